package inspect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/command/literal"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/internal/secret"
)

func showCreateTable(scope *query.Scope, s *statement.ShowCreateTable) (*outcome.Outcome, error) {
	t, err := resolve.CurrentTable(scope, s.Table)
	if err != nil {
		return nil, err
	}
	if t.Name.IsTemporary() {
		return nil, resolve.NotPermanent(s.Table, "SHOW CREATE TABLE")
	}
	clauses := tableClauses
	switch {
	case t.IsView():
		clauses = viewClauses
	case s.AsSerDe && !t.Storage.Hive:
		return nil, sqlerr.New("UNSUPPORTED_SHOW_CREATE_TABLE.ON_DATA_SOURCE_TABLE_WITH_AS_SERDE",
			"`%s` was created with USING, and has no SerDe.", s.Table).WithHint("Leave out AS SERDE.").At(s.Table.Span)
	case t.Storage.Unreadable != nil:
		return nil, t.Storage.Unreadable
	case t.Logged != nil:
		clauses = loggedClauses
	case s.AsSerDe || serde.HasOnlyClasses(t.Storage.Format):
		clauses = hiveClauses
	}
	lines := slice.Keep(clauses(t, scope.Settings.Redactor()), func(clause string) bool { return clause != "" })
	return outcome.Column("createtab_stmt", []string{strings.Join(lines, "\n") + "\n"}), nil
}

func tableClauses(t *catalog.Table, redactor secret.Redactor) []string {
	columns := slice.Map(t.Columns, declaration)
	lines := []string{
		fmt.Sprintf("CREATE TABLE %s %s", statement.Name{Parts: t.Name.Parts()}, block(columns)),
		"USING " + t.Storage.Format,
		propertyBlock("OPTIONS ", redactor.Map(t.Storage.Options)),
		nameList("PARTITIONED BY ", catalog.ColumnNames(t.PartitionColumns())),
	}
	lines = append(lines, bucketClauses(t.Storage.Buckets)...)
	lines = append(lines, quoted("COMMENT ", t.Comment))
	return append(lines, lastClauses(t, redactor)...)
}

func hiveClauses(t *catalog.Table, redactor secret.Redactor) []string {
	kind := "TABLE"
	if !t.IsManaged() {
		kind = "EXTERNAL TABLE"
	}
	columns := slice.Map(t.Columns, declaration)
	stored := len(columns) - t.Storage.Partitioned
	classes, _ := serde.Of(t.Storage.Format) // as every table of Hive's has
	return slices.Concat(
		[]string{
			fmt.Sprintf("CREATE %s %s %s", kind, t.Name, block(columns[:stored])),
			quoted("COMMENT ", t.Comment),
			enclosed("PARTITIONED BY (", columns[stored:], ")"),
		},
		bucketClauses(t.Storage.Buckets),
		[]string{
			quoted("ROW FORMAT SERDE ", classes.SerDe),
			propertyBlock("WITH SERDEPROPERTIES ", redactor.Map(t.Storage.Options)),
			"STORED AS",
			quoted("  INPUTFORMAT ", classes.Input),
			quoted("  OUTPUTFORMAT ", classes.Output),
		},
		lastClauses(t, redactor))
}

func bucketClauses(b *catalog.Buckets) []string {
	if b == nil {
		return nil
	}
	return []string{
		nameList("CLUSTERED BY ", b.Columns),
		nameList("SORTED BY ", b.SortedBy),
		fmt.Sprintf("INTO %d BUCKETS", b.Count),
	}
}

func lastClauses(t *catalog.Table, redactor secret.Redactor) (lines []string) {
	if !t.IsManaged() {
		lines = append(lines, quoted("LOCATION ", store.URI(t.Storage.Location)))
	}
	return append(lines, propertyBlock("TBLPROPERTIES ", redactor.Map(t.Properties)))
}

func declaration(c catalog.Column) string {
	typed := types.QuoteName(c.Name) + " " + c.Type.SQL()
	return typed + prefixed(" DEFAULT ", c.Default) + quoted(" COMMENT ", c.Comment)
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
		"WITH SCHEMA " + cmp.Or(t.View.SchemaMode, analyzer.Compensation),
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
	return keyword + literal.Quote(value)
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
		entries = append(entries, literal.Quote(key)+" = "+literal.Quote(properties[key]))
	}
	return prefixed(keyword, block(entries))
}

func block(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "(\n  " + strings.Join(items, ",\n  ") + ")"
}
