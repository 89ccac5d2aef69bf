package command

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (r Runner) analyzeTable(s *statement.AnalyzeTable) (*Outcome, error) {
	t, err := r.lookupCurrent(s.Table)
	if err != nil {
		return nil, err
	}
	if t.IsView() && r.Cache.Find(t.Name.Parts()) == nil {
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.ANALYZE_VIEW", "`%s` is a view, which has no statistics.", s.Table).At(s.Table.Span)
	}
	columns, err := analyzedColumns(t, s)
	if err == nil && s.Partition != nil {
		_, err = r.partitionSpec(t, s.Partition)
	}
	if err != nil || t.IsView() || s.NoScan { // sizes come from the files, and pinned rows are measured as they are pinned
		return confirmUnless(err, "The statistics of %s are current", t.Name)
	}
	return confirmUnless(r.gatherStatistics(t, columns), "Gathered the statistics of %s", t.Name)
}

func analyzedColumns(t *catalog.Table, s *statement.AnalyzeTable) (columns []catalog.Column, err error) {
	if s.AllColumns {
		columns = t.Columns
	}
	for _, name := range s.Columns {
		at := catalog.FindColumn(t.Columns, name)
		if at < 0 {
			return nil, sqlerr.New("COLUMN_NOT_FOUND", "%s has no column `%s`.", t.Name, name).Suggesting(name, catalog.ColumnNames(t.Columns))
		}
		columns = append(columns, t.Columns[at])
	}
	if i := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Type.IsNested() || !c.Type.Orderable() }); i >= 0 {
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE", "`%s` is %s, which has no statistics.", columns[i].Name, columns[i].Type.SQL())
	}
	return columns, nil
}

func (r Runner) analyzeTables(s *statement.AnalyzeTables) (*Outcome, error) {
	database, err := r.database(s.Database)
	if err != nil {
		return nil, err
	}
	tables, err := r.Catalog.Tables.All(database.Name)
	for _, t := range tables {
		if err == nil && t.Storage != nil && !s.NoScan {
			err = r.gatherStatistics(t, nil)
		}
	}
	return confirmUnless(err, "Gathered the statistics of the tables in %s", database.Name)
}

// gatherStatistics reads a table once, and keeps what it counted with the table's definition.
func (r Runner) gatherStatistics(t *catalog.Table, columns []catalog.Column) error {
	measures := []string{"count(*)"}
	for _, c := range columns {
		measures = append(measures, strings.ReplaceAll(measuresOf(c.Type.Type), "$", "`"+strings.ReplaceAll(c.Name, "`", "``")+"`"))
	}
	parsed, err := r.Parser().Query(fmt.Sprintf("SELECT %s FROM `%s`.`%s`", strings.Join(measures, ", "), t.Name.Database, t.Name.Object))
	if err != nil {
		return err
	}
	x := r.NewExecution(parsed)
	rows, err := x.Rows(1)
	if err != nil {
		return err
	}
	analyzed, _ := x.Analyzed()
	read, _ := tree.Find[*plan.Relation](analyzed)
	gathered := &catalog.Statistics{Files: catalog.DigestOf(read.Table), Rows: rows[0][0].(int64), Columns: map[string]catalog.ColumnStatistics{}}
	if t.Statistics != nil && t.Statistics.Files == gathered.Files {
		maps.Copy(gathered.Columns, t.Statistics.Columns)
	}
	for i, values := range rows[0][1:] {
		gathered.Columns[columns[i].Name] = columnStatistics(values.([]any))
	}
	return r.Catalog.SetStatistics(t.Name, gathered)
}

// measuresOf returns a struct of aggregates of the column $, in the order of ColumnStatistics.
func measuresOf(t *types.Type) string {
	const counts = "count(*) - count($), least(approx_count_distinct($), count($))"
	if vec.IsText(t) {
		return "struct(NULL, NULL, " + counts + ", string(ceil(avg(length($)))), string(max(length($))))"
	}
	return fmt.Sprintf("struct(string(min($)), string(max($)), %s, '%d', '%[2]d')", counts, vec.Width(t))
}

func columnStatistics(values []any) catalog.ColumnStatistics {
	text := func(i int) string {
		s, _ := values[i].(string)
		return s
	}
	return catalog.ColumnStatistics{Min: text(0), Max: text(1), Nulls: values[2].(int64), Distinct: values[3].(int64), AverageLength: text(4), MaxLength: text(5)}
}

// statisticsRows returns what DESCRIBE EXTENDED says of a column.
func statisticsRows(t *catalog.Table, column string) (rows [][]any) {
	values := make([]string, len(statisticNames))
	if t.Statistics != nil {
		if c, ok := t.Statistics.Columns[column]; ok {
			copy(values, []string{c.Min, c.Max, strconv.FormatInt(c.Nulls, 10), strconv.FormatInt(c.Distinct, 10), c.AverageLength, c.MaxLength})
		}
	}
	for i, name := range statisticNames {
		rows = append(rows, []any{name, cmp.Or(values[i], "NULL")})
	}
	return rows
}

var statisticNames = []string{"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"}
