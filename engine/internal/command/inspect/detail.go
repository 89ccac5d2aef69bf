package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/internal/secret"
)

// detail is one line of what EXTENDED adds.
type detail struct{ label, value string }

func withoutEmpty(details []detail) []detail {
	return slice.Keep(details, func(d detail) bool { return d.value != "" })
}

// locationOf returns the path of a table's files, or of the one partition that a clause names. A view has none.
func locationOf(scope *query.Scope, t *catalog.Table, clause []statement.PartitionValue) (string, error) {
	if t.Storage == nil {
		return "", nil
	}
	if clause == nil {
		return scope.Catalog.Location(scope.Context, t)
	}
	partitions, err := resolve.PartitionsOf(scope, t)
	if err != nil {
		return "", err
	}
	p, err := partitions.OneExisting(clause)
	return p.Location, err
}

// detailsOf returns those of a table or view.
func detailsOf(scope *query.Scope, t *catalog.Table, location string) []detail {
	redactor := scope.Settings.Redactor()
	details := []detail{
		{"Catalog", t.Name.Catalog},
		{"Database", t.Name.Database},
		{"Table", t.Name.Object},
		{"Created Time", createdTime(scope, t)},
		{"Type", kindOf(t)},
		{"Comment", t.Comment},
		{"Table Properties", settingList(redactor.Map(t.Properties))},
	}
	if v := t.View; v != nil {
		namespace := v.Namespace(t.Name)
		details = append(details,
			detail{"View Text", secret.InSQL(v.Text)},
			detail{"View Schema Mode", cmp.Or(v.SchemaMode, analyzer.Compensation)},
			detail{"View Catalog and Namespace", namespace.Catalog + "." + namespace.Database},
			detail{"View Query Output Columns", enclosed("[", v.Sources, "]")})
	}
	if s := t.Storage; s != nil {
		details = append(details,
			detail{"Provider", s.Format},
			detail{"Location", store.URI(location)},
			detail{"Storage Properties", settingList(redactor.Map(s.Options))})
		if b := s.Buckets; b != nil {
			details = append(details,
				detail{"Num Buckets", strconv.Itoa(b.Count)},
				detail{"Bucket Columns", enclosed("[", b.Columns, "]")},
				detail{"Sort Columns", enclosed("[", b.SortedBy, "]")})
		}
	}
	return withoutEmpty(details)
}

// createdTime is empty if the table's catalog does not say.
func createdTime(scope *query.Scope, t *catalog.Table) string {
	if t.Created.IsZero() {
		return ""
	}
	return t.Created.In(scope.Settings.Zone).Format(time.UnixDate)
}

func kindOf(t *catalog.Table) string {
	switch {
	case t.IsView():
		return "VIEW"
	case t.IsManaged():
		return "MANAGED"
	default:
		return "EXTERNAL"
	}
}

// statisticsOf returns what ANALYZE TABLE has counted in a column, if anything.
func statisticsOf(t *catalog.Table, column string) []detail {
	var c catalog.ColumnStatistics
	var isCounted bool
	if t.Statistics != nil {
		c, isCounted = t.Statistics.Columns[column]
	}
	count := func(n int64) string {
		if !isCounted {
			return ""
		}
		return strconv.FormatInt(n, 10)
	}
	return []detail{
		{"min", c.Min},
		{"max", c.Max},
		{"num_nulls", count(c.Nulls)},
		{"distinct_count", count(c.Distinct)},
		{"avg_col_len", c.AverageLength},
		{"max_col_len", c.MaxLength},
		{"histogram", ""},
	}
}

func settingList(properties map[string]string) string {
	return enclosed("[", pairs("%s=%s", properties), "]")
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
