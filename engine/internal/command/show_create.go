package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/types"
	"matchbook/internal/secret"
)

const defaultSchemaMode = "COMPENSATION"

func (r Runner) showCreateTable(s *statement.ShowCreateTable) (*Outcome, error) {
	t, err := r.lookupCurrent(s.Table)
	if err != nil {
		return nil, err
	}
	if t.Name.IsTemporary() {
		return nil, notPermanent(s.Table, "SHOW CREATE TABLE")
	}
	clauses := tableClauses
	if t.IsView() {
		clauses = viewClauses
	}
	lines := slices.DeleteFunc(clauses(t, r.Settings.Redactor()), func(clause string) bool { return clause == "" })
	return column("createtab_stmt", []string{strings.Join(lines, "\n") + "\n"}), nil
}

func tableClauses(t *catalog.Table, redactor secret.Redactor) []string {
	columns := slice.Map(t.Columns, declaration)
	lines := []string{
		fmt.Sprintf("CREATE TABLE %s.%s %s", catalog.SessionCatalog, t.Name, block(columns)),
		"USING " + t.Storage.Format,
		propertyBlock("OPTIONS ", redactor.Map(t.Storage.Options)),
		nameList("PARTITIONED BY ", catalog.ColumnNames(t.PartitionColumns())),
	}
	if b := t.Storage.Buckets; b != nil {
		lines = append(lines, nameList("CLUSTERED BY ", b.Columns), nameList("SORTED BY ", b.SortedBy), fmt.Sprintf("INTO %d BUCKETS", b.Count))
	}
	return append(lines, quoted("COMMENT ", t.Comment), quoted("LOCATION ", prefixed("file:", t.Storage.Location)), propertyBlock("TBLPROPERTIES ", redactor.Map(t.Properties)))
}

func declaration(c catalog.Column) string {
	return types.QuoteName(c.Name) + " " + c.Type.SQL() + prefixed(" DEFAULT ", c.Default) + quoted(" COMMENT ", c.Comment)
}

func viewClauses(t *catalog.Table, redactor secret.Redactor) []string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = types.QuoteName(c.Name) + quoted(" COMMENT ", c.Comment)
	}
	return []string{
		fmt.Sprintf("CREATE VIEW %s %s", t.Name, block(columns)),
		quoted("COMMENT ", t.Comment),
		propertyBlock("TBLPROPERTIES ", redactor.Map(t.Properties)),
		"WITH SCHEMA " + cmp.Or(t.View.SchemaMode, defaultSchemaMode),
		"AS " + secret.InSQL(t.View.Text),
	}
}

// prefixed and the functions after it spell a clause, which is empty if it has nothing to say.
func prefixed(keyword, value string) string {
	if value == "" {
		return ""
	}
	return keyword + value
}

func quoted(keyword, value string) string {
	if value == "" {
		return ""
	}
	return keyword + quote(value)
}

func nameList(keyword string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	spelled := slice.Map(names, types.QuoteName)
	return keyword + "(" + strings.Join(spelled, ", ") + ")"
}

func propertyBlock(keyword string, properties map[string]string) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		entries = append(entries, quote(key)+" = "+quote(properties[key]))
	}
	return prefixed(keyword, block(entries))
}

func block(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(\n  " + strings.Join(items, ",\n  ") + ")"
}
