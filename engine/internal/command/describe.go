package command

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

func (r Runner) describeDatabase(s *statement.DescribeDatabase) (*Outcome, error) {
	d, err := r.database(s.Database)
	if err != nil {
		return nil, err
	}
	rows := [][]any{
		{"Catalog Name", catalog.SessionCatalog}, {"Namespace Name", d.Name},
		{"Comment", d.Comment}, {"Location", fileURI(r.Catalog.Folder(d))},
	}
	if s.Extended {
		rows = append(rows, []any{"Properties", enclosed("(", pairs("(%s,%s)", r.Settings.Redactor().Map(d.Properties)), ")")})
	}
	return table(text("info_name", "info_value"), rows), nil
}

func fileURI(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return "file:" + path
}

func pairs(format string, properties map[string]string) (spelled []string) {
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		spelled = append(spelled, fmt.Sprintf(format, key, properties[key]))
	}
	return spelled
}

func enclosed(open string, items []string, end string) string {
	if len(items) == 0 {
		return ""
	}
	return open + strings.Join(items, ", ") + end
}

// description is the rows of a DESCRIBE.
type description [][]any

func (d *description) add(name, dataType, comment string) {
	*d = append(*d, []any{name, dataType, comment})
}

func (d *description) addColumns(columns []catalog.Column) {
	for _, c := range columns {
		row := []any{c.Name, c.Type.String(), nil}
		if c.Comment != "" {
			row[2] = c.Comment
		}
		*d = append(*d, row)
	}
}

func (d *description) addHeading(title string) {
	d.add("", "", "")
	d.add("# "+title, "", "")
}

func (d *description) outcome() *Outcome {
	outcome := table(text("col_name", "data_type", "comment"), *d)
	outcome.Style = backend.Padded
	return outcome
}

func (r Runner) describeQuery(s *statement.DescribeQuery) (*Outcome, error) {
	columns, err := outputColumns(r.NewExecution(s.Query))
	var d description
	d.addColumns(columns)
	return d.outcome(), err
}

func (r Runner) describeTable(s *statement.DescribeTable) (*Outcome, error) {
	t, err := r.lookupCurrent(s.Table)
	switch {
	case err != nil:
		return r.describeStream(s, err)
	case s.Column.Parts != nil:
		return describeColumn(t, s)
	case s.Partition != nil && t.IsView():
		return nil, sqlerr.New("FORBIDDEN_OPERATION", "`%s` is a view, which has no partitions.", s.Table).At(s.Table.Span)
	}
	if err := r.checkPartition(t, s.Partition); err != nil {
		return nil, err
	}
	var d description
	d.addColumns(t.Columns)
	if t.Name.IsTemporary() {
		return d.outcome(), nil
	}
	if partitioned := t.PartitionColumns(); len(partitioned) > 0 {
		d.add("# Partition Information", "", "")
		d.add("# col_name", "data_type", "comment")
		d.addColumns(partitioned)
	}
	if s.Extended {
		d.addHeading("Detailed Table Information")
		for _, fact := range r.facts(t, s.Partition) {
			d.add(fact.label, fact.value, "")
		}
	}
	if defaulted := slices.DeleteFunc(t.Columns, func(c catalog.Column) bool { return c.Default == "" }); len(defaulted) > 0 {
		d.addHeading("Column Default Values")
		for _, c := range defaulted {
			d.add(c.Name, c.Type.String(), c.Default)
		}
	}
	return d.outcome(), nil
}

func describeColumn(t *catalog.Table, s *statement.DescribeTable) (*Outcome, error) {
	at := catalog.FindColumn(t.Columns, s.Column.Last())
	if len(s.Column.Parts) > 1 && catalog.FindColumn(t.Columns, s.Column.Parts[0]) >= 0 {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1060", "DESCRIBE takes a whole column, not a field of one.").At(s.Column.Span)
	}
	if at < 0 {
		return nil, noColumn(t, s.Column.Last()).At(s.Column.Span)
	}
	c := t.Columns[at]
	rows := [][]any{{"col_name", c.Name}, {"data_type", c.Type.String()}, {"comment", cmp.Or(c.Comment, "NULL")}}
	if s.Extended {
		rows = append(rows, statisticsRows(t, c.Name)...)
	}
	return table(text("info_name", "info_value"), rows), nil
}

type fact struct{ label, value string }

// facts returns the details of a table or view, and of one of its partitions if a clause names one.
func (r Runner) facts(t *catalog.Table, partition []statement.PartitionValue) []fact {
	kind := "EXTERNAL"
	if t.IsView() {
		kind = "VIEW"
	} else if t.IsManaged() {
		kind = "MANAGED"
	}
	redactor := r.Settings.Redactor()
	facts := []fact{
		{"Catalog", catalog.SessionCatalog}, {"Database", t.Name.Database}, {"Table", t.Name.Object},
		{"Created Time", t.Created.In(r.Settings.Zone).Format(time.UnixDate)}, {"Type", kind},
		{"Comment", t.Comment}, {"Table Properties", enclosed("[", pairs("%s=%s", redactor.Map(t.Properties)), "]")},
	}
	if v := t.View; v != nil {
		facts = append(facts,
			fact{"View Text", secret.InSQL(v.Text)}, fact{"View Schema Mode", cmp.Or(v.SchemaMode, defaultSchemaMode)},
			fact{"View Catalog and Namespace", catalog.SessionCatalog + "." + v.Database},
			fact{"View Query Output Columns", enclosed("[", v.Sources, "]")})
	}
	if s := t.Storage; s != nil {
		path, _ := r.Catalog.Location(t) // the table was found, so its database is there
		if partition != nil {
			path, _, _ = r.onePartition(t, partition) // checked by the caller
		}
		facts = append(facts,
			fact{"Provider", s.Format}, fact{"Location", fileURI(path)},
			fact{"Storage Properties", enclosed("[", pairs("%s=%s", redactor.Map(s.Options)), "]")})
		if b := s.Buckets; b != nil {
			facts = append(facts,
				fact{"Num Buckets", strconv.Itoa(b.Count)},
				fact{"Bucket Columns", enclosed("[", b.Columns, "]")}, fact{"Sort Columns", enclosed("[", b.SortedBy, "]")})
		}
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.value == "" })
}
