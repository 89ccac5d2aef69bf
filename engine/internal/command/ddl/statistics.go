package ddl

import (
	"fmt"
	"maps"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

func analyzeTable(scope *query.Scope, s *statement.AnalyzeTable) (*outcome.Outcome, error) {
	t, err := resolve.CurrentTable(scope, s.Table)
	if err != nil {
		return nil, err
	}
	if t.IsView() && scope.Cache.Find(t.Name.Parts()) == nil {
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.ANALYZE_VIEW", "`%s` is a view, which has no statistics.", s.Table).
			At(s.Table.Span)
	}
	if t.IsSelection() {
		return nil, errSelection(s.Table)
	}
	if t.ByPath || t.Logged != nil && s.Partition != nil {
		return nil, sqlerr.New("NOT_SUPPORTED_COMMAND_FOR_V2_TABLE",
			"Statistics are kept for the whole of a Delta table, and only for one that a catalog names.").
			At(s.Table.Span)
	}
	columns, err := analyzedColumns(t, s)
	if err != nil {
		return nil, err
	}
	if _, err := resolve.Spec(scope, t, s.Partition); err != nil {
		return nil, err
	}
	if t.IsView() || s.NoScan { // sizes come from the files, and pinned rows are measured as they are pinned
		return outcome.Confirm("The statistics of %s are current", t.Name)
	}
	return outcome.ConfirmUnless(gatherStatistics(scope, t, columns), "Gathered the statistics of %s", t.Name)
}

func analyzedColumns(t *catalog.Table, s *statement.AnalyzeTable) (columns []catalog.Column, err error) {
	if s.AllColumns {
		columns = t.Columns
	}
	for _, name := range s.Columns {
		at := catalog.FindColumn(t.Columns, name)
		if at < 0 {
			return nil, sqlerr.New("COLUMN_NOT_FOUND", "%s has no column `%s`.", t.Name, name).
				Suggesting(name, catalog.ColumnNames(t.Columns))
		}
		columns = append(columns, t.Columns[at])
	}
	for _, c := range columns {
		if c.Type.IsNested() || !c.Type.Orderable() {
			return nil, sqlerr.New("UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE",
				"`%s` is %s, which has no statistics.", c.Name, c.Type.SQL())
		}
	}
	return columns, nil
}

func analyzeTables(scope *query.Scope, s *statement.AnalyzeTables) (*outcome.Outcome, error) {
	database, err := resolve.Database(scope, s.Database)
	if err != nil {
		return nil, err
	}
	tables, err := scope.Catalog.Tables.All(scope.Context, database.Namespace())
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if t.Storage == nil || s.NoScan {
			continue
		}
		if err := gatherStatistics(scope, t, nil); err != nil {
			return nil, err
		}
	}
	return outcome.Confirm("Gathered the statistics of the tables in %s", database.Namespace())
}

// gatherStatistics reads a table once, and keeps what it counted with the table's definition.
func gatherStatistics(scope *query.Scope, t *catalog.Table, columns []catalog.Column) error {
	measures := append([]string{"count(*)"}, slice.Map(columns, measuresOf)...)
	name := strings.Join(slice.Map(t.Name.Parts(), backquoted), ".")
	parsed, err := scope.Parser().Query("SELECT " + strings.Join(measures, ", ") + " FROM " + name)
	if err != nil {
		return err
	}
	x := scope.NewExecution(parsed)
	rows, err := x.Rows(1)
	if err != nil {
		return err
	}

	analyzed, _ := x.Analyzed() // which has just run
	read, _ := tree.Find[*plan.Relation](analyzed)
	gathered := &catalog.Statistics{
		Files:   catalog.DigestOf(read.Table),
		Rows:    rows[0][0].(int64),
		Columns: map[string]catalog.ColumnStatistics{},
	}
	if t.Statistics != nil && t.Statistics.Files == gathered.Files {
		maps.Copy(gathered.Columns, t.Statistics.Columns)
	}
	for i, values := range rows[0][1:] {
		gathered.Columns[columns[i].Name] = columnStatistics(values.([]any))
	}
	return scope.Catalog.SetStatistics(scope.Context, t.Name, gathered)
}

func backquoted(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// measuresOf returns, as SQL, a struct of aggregates of a column, in the order of ColumnStatistics.
func measuresOf(c catalog.Column) string {
	const counts = "count(*) - count($), least(approx_count_distinct($), count($))"
	measures := "NULL, NULL, " + counts + ", string(ceil(avg(length($)))), string(max(length($)))"
	if !vec.IsText(c.Type.Type) {
		measures = fmt.Sprintf("string(min($)), string(max($)), %s, '%d', '%[2]d'", counts, vec.Width(c.Type.Type))
	}
	return "struct(" + strings.ReplaceAll(measures, "$", backquoted(c.Name)) + ")"
}

func columnStatistics(values []any) catalog.ColumnStatistics {
	text := func(i int) string {
		s, _ := values[i].(string)
		return s
	}
	return catalog.ColumnStatistics{
		Min:           text(0),
		Max:           text(1),
		Nulls:         values[2].(int64),
		Distinct:      values[3].(int64),
		AverageLength: text(4),
		MaxLength:     text(5),
	}
}
