package magic

import (
	"context"
	"fmt"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/types"
)

const summaryUsage = "%summary SQL"

// shapeSQL draws how the finite values of an expression %[1]s over a table %[2]s are spread, in ten bins.
// Values with a step, %[3]s, get a bin each if they take up to 24 steps, as hours do.
// Of more, a bin's count is divided by the steps that it holds.
const shapeSQL = `(
  WITH v AS (SELECT x FROM (SELECT CAST(%[1]s AS DOUBLE) AS x FROM %[2]s) WHERE abs(x) < double('Infinity')),
  extent AS (
    SELECT low, high, step, if(high / 2 - low / 2 < 1E9, rint((high - low) / step) + 1, NULL) AS steps
    FROM (SELECT min(x) AS low, max(x) AS high, %[3]s AS step FROM v)),
  counts AS (
    SELECT steps, bins, count(*) AS n, coalesce(
      int(rint((x - low) / step) * bins / steps),
      least(9, coalesce(int(try_divide(x / 2 - low / 2, high / 2 - low / 2) * 10), 0))) AS bin
    FROM v, (SELECT *, if(steps <= 24, int(steps), 10) AS bins FROM extent) GROUP BY 1, 2, 4),
  heights AS (
    SELECT bins, bin, n / coalesce(ceil((bin + 1) * steps / bins) - ceil(bin * steps / bins), 1) AS height FROM counts)
  SELECT array_join(transform(sequence(0, bins - 1),
    i -> substr(' ▁▂▃▄▅▆▇█', 1 + ceil(8 * coalesce(by_bin[i], 0) / most), 1)), '')
  FROM (
    SELECT map_from_entries(collect_list(struct(bin, height))) AS by_bin, max(height) AS most, max(bins) AS bins
    FROM heights)
  WHERE most > 0)`

// plainAmountSQL spells a DOUBLE or a FLOAT %[1]s as a table does, without an exponent if it is of an ordinary size.
const plainAmountSQL = `if(abs(%[1]s) >= 1E-6 AND abs(%[1]s) < 1E16,
  regexp_replace(string(try_cast(string(%[1]s) AS DECIMAL(38, 22))), r'(\.\d+?)0*$', '$1'), string(%[1]s))`

// asText spells a value of type t as a table does.
func asText(value string, t *types.Type) string {
	switch t.Kind {
	case types.FloatKind, types.DoubleKind:
		return fmt.Sprintf(plainAmountSQL, value)
	case types.BinaryKind:
		return "hex(" + value + ")"
	default:
		return "string(" + value + ") COLLATE UTF8_BINARY"
	}
}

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
		result.FileWarnings = rows.FileWarnings
		result.Bounded = true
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
		low = asText("min("+c+")", column.Type)
		high = asText("max("+c+")", column.Type)
	}
	if column.Type.IsNumeric() || column.Type.IsDatetime() {
		quartiles = ""
		for _, share := range []string{"0.25", "0.5", "0.75"} {
			quartiles += asText("percentile_approx("+c+", "+share+")", column.Type) + ", "
		}
		shape = fmt.Sprintf(shapeSQL, asNumber(c, column.Type), from, stepSQL)
	}

	return fmt.Sprintf("SELECT *, %s FROM (SELECT %d, %s, %s, count(*) - count(%s), %s, %s, %s%s FROM %s)",
		shape, position, literal(column.Name), literal(column.Type.String()), c, distinct, low, quartiles, high, from)
}

// asNumber counts dates and times in days, so that those at midnight are whole numbers.
func asNumber(value string, t *types.Type) string {
	if t.IsDatetime() {
		return fmt.Sprintf("unix_date(date(%[1]s)) + (hour(%[1]s) * 3600 + minute(%[1]s) * 60 + second(%[1]s)) / 86400",
			value)
	}
	return value
}

// literal spells any text as SQL, in a way that neither quotes nor ${...} can disturb.
func literal(text string) string { return fmt.Sprintf("string(X'%X')", text) }
