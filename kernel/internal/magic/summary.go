package magic

import (
	"context"
	"fmt"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/types"
)

const summaryUsage = "%summary SQL"

// shapeSQL draws, in ten characters, how the finite values of a column %[1]s in the table %[2]s are spread.
const shapeSQL = `(
  WITH v AS (SELECT x FROM (SELECT CAST(%[1]s AS DOUBLE) AS x FROM %[2]s) WHERE abs(x) < double('Infinity')),
  bins AS (
    SELECT least(9, coalesce(int(try_divide(x / 2 - low / 2, high / 2 - low / 2) * 10), 0)) AS bin, count(*) AS n
    FROM v, (SELECT min(x) AS low, max(x) AS high FROM v) GROUP BY 1)
	SELECT array_join(transform(sequence(0, 9),
		i -> substr(' ▁▂▃▄▅▆▇█', 1 + ceil(8 * coalesce(counts[i], 0) / most), 1)), '')
  FROM (SELECT map_from_entries(collect_list(struct(bin, n))) AS counts, max(n) AS most FROM bins) WHERE most > 0)`

// summary asks the back end for one row about each column, so its output is a table like any other.
func summary(ctx context.Context, b backend.Backend, sql string) (Output, error) {
	if sql == "" {
		return Output{}, misused("%summary needs a query, or the name of a table.", summaryUsage)
	}

	rows, err := examine(ctx, b, sql)
	if err != nil {
		return Output{}, err
	}

	selects := make([]string, len(rows.Columns))
	for i, column := range rows.Columns {
		selects[i] = columnSummary(i, column, subjectAs(rows.Columns))
	}
	query := "SELECT column, type, nulls, `distinct`, histogram, min, p25, median, p75, max " +
		"FROM (" + strings.Join(selects, " UNION ALL ") + ") " +
		"AS s(position, column, type, nulls, `distinct`, min, p25, median, p75, max, histogram) ORDER BY position"

	result, err := b.Execute(ctx, backend.Request{SQL: query, ResultName: subject, Aside: true})
	if err == nil {
		result.Warnings = rows.Warnings
		result.Pinned = rows.Pinned
		result.Elapsed += rows.Elapsed
	}
	return Output{Result: result}, err
}

func columnSummary(position int, column types.Field, from string) string {
	const nothing = "string(NULL)"
	c := fmt.Sprint("c", position)
	distinct := "bigint(NULL)"
	low, high, shape := nothing, nothing, nothing
	quartiles := strings.Repeat(nothing+", ", 3)

	if column.Type.Orderable() {
		distinct = "count(DISTINCT " + c + ")"
		low = "string(min(" + c + ")) COLLATE UTF8_BINARY"
		high = "string(max(" + c + ")) COLLATE UTF8_BINARY"
	}
	if column.Type.IsNumeric() || column.Type.IsDatetime() {
		quartiles = fmt.Sprintf("string(percentile_approx(%[1]s, 0.25)), "+
			"string(percentile_approx(%[1]s, 0.5)), string(percentile_approx(%[1]s, 0.75)), ", c)
		shape = fmt.Sprintf(shapeSQL, c, from)
		if column.Type.IsDatetime() {
			shape = fmt.Sprintf(shapeSQL, "timestamp("+c+")", from)
		}
	}

	return fmt.Sprintf("SELECT *, %s FROM (SELECT %d, %s, %s, count(*) - count(%s), %s, %s, %s%s FROM %s)",
		shape, position, literal(column.Name), literal(column.Type.String()), c, distinct, low, quartiles, high, from)
}

// literal spells any text as SQL, in a way that neither quotes nor ${...} can disturb.
func literal(text string) string { return fmt.Sprintf("string(X'%X')", text) }
