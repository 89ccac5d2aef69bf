package magic

import (
	"regexp"
	"slices"
	"strings"

	"matchbook/display/chart"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// plotRows are the rows of a chart, as text.
type plotRows struct {
	columns []types.Field
	cells   [][]string
}

func newPlotRows(result *backend.Result) plotRows {
	r := plotRows{columns: result.Columns}
	for row := range result.Cells(backend.Readable) {
		texts := make([]string, len(row))
		for c, value := range row {
			texts[c] = value.Text
		}
		r.cells = append(r.cells, texts)
	}
	r.takeStartsOfWindows()
	return r
}

var windowStart = regexp.MustCompile(`^\{"start":([^,]*),`)

// takeStartsOfWindows lets what window() gives stand for the time at which it starts.
func (r *plotRows) takeStartsOfWindows() {
	r.columns = slices.Clone(r.columns)
	for c, column := range r.columns {
		fields := column.Type.Fields
		if len(fields) != 2 || fields[0].Name != "start" || fields[1].Name != "end" || !fields[0].Type.IsDatetime() {
			continue
		}
		r.columns[c].Type = fields[0].Type
		for _, row := range r.cells {
			if found := windowStart.FindStringSubmatch(row[c]); found != nil {
				row[c] = found[1]
			}
		}
	}
}

func pick[T any](all []T, positions []int) (picked []T) {
	for _, position := range positions {
		picked = append(picked, all[position])
	}
	return picked
}

func (r plotRows) names(positions []int) (names []string) {
	for _, column := range pick(r.columns, positions) {
		names = append(names, column.Name)
	}
	return names
}

func (r plotRows) values(column int) (values []string) {
	for _, row := range r.cells {
		values = append(values, row[column])
	}
	return values
}

// distinct counts the combinations of values in some columns.
func (r plotRows) distinct(columns ...int) int {
	seen := map[string]bool{}
	for _, row := range r.cells {
		seen[strings.Join(pick(row, columns), "\x00")] = true
	}
	return len(seen)
}

// where returns the columns that pass a test, other than those that are taken.
func (r plotRows) where(test func(column int) bool, taken ...[]int) (columns []int) {
	skipped := slices.Concat(taken...)
	for column := range r.columns {
		if !slices.Contains(skipped, column) && test(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func anyColumn(int) bool { return true }

func (r plotRows) isNumeric(column int) bool { return r.columns[column].Type.IsNumeric() }

const calendarPart = `year|quarter|month|week|weekofyear|weekday|day|dayofweek|dayofmonth|dayofyear|hour|minute`

var (
	calendarName = regexp.MustCompile(`(?i)^(` + calendarPart + `|extract|date_part)(\(|$)`)
	yearName     = regexp.MustCompile(`(?i)year|yr|fy|^y$`)
	yearValue    = regexp.MustCompile(`^((19|20)\d\d(\.0)?|NULL)$`)
	keyName      = regexp.MustCompile(`(?i:^id|[^a-z](id|key|code))$|[a-z](Id|ID|Key|Code)$`)
)

// isYear goes by the values, and by the name or else the type: counts and sums are never INT.
func (r plotRows) isYear(column int) bool {
	c := r.columns[column]
	isNoYear := func(row []string) bool { return !yearValue.MatchString(row[column]) }
	mayBe := r.isNumeric(column) && (yearName.MatchString(c.Name) || c.Type.Kind == types.IntKind)
	return mayBe && len(r.cells) > 0 && !slices.ContainsFunc(r.cells, isNoYear)
}

// isCalendarPart reports whether a column of numbers holds years, months or the like.
func (r plotRows) isCalendarPart(column int) bool {
	c := r.columns[column]
	return c.Type.IsIntegral() && calendarName.MatchString(c.Name) || r.isYear(column)
}

// isMeasure reports whether a column holds amounts, and not numbers that only name something.
func (r plotRows) isMeasure(column int) bool {
	c := r.columns[column]
	return r.isNumeric(column) && !r.isCalendarPart(column) && (!c.Type.IsIntegral() || !keyName.MatchString(c.Name))
}

func (r plotRows) isTime(column int) bool {
	t := r.columns[column].Type
	return t.IsDatetime() || r.isCalendarPart(column) || t.Kind == types.StringKind && chart.AreTimes(r.values(column))
}

// find returns the columns of some names.
func (r plotRows) find(names []string) (columns []int, err error) {
	all := r.names(r.where(anyColumn))
	for _, name := range names {
		column := slices.Index(all, name)
		if column < 0 {
			column = slices.IndexFunc(all, func(other string) bool { return looseName(other) == looseName(name) })
		}
		if column < 0 {
			return nil, sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "The query has no column `%s`.", name).
				Suggesting(name, all)
		}
		if !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns, nil
}

// looseName lets a column be named as its expression was written, although count(*) is called count(1).
func looseName(name string) string {
	return strings.NewReplacer("(*)", "(1)", ", ", ",").Replace(strings.ToLower(name))
}
