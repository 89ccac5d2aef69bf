package backend

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// Text yields r's rows. Each slice is overwritten by the next row.
func (r *Result) Text() iter.Seq[[]Cell] {
	return func(yield func([]Cell) bool) {
		env := plan.Env{Zone: cmp.Or(r.Zone, time.UTC)}
		row := make([]Cell, len(r.Columns))
		for b, batch := range r.Batches {
			columns := r.vectors(b)
			for i := range int(batch.NumRows()) {
				for c, column := range columns {
					row[c] = cellOf(column, i, r.Columns[c].Type, env)
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

func cellOf(column *vec.Vector, row int, t *types.Type, env plan.Env) Cell {
	if t.Kind == types.StringKind && column.Dict == nil && !column.IsNull(row) {
		return Cell{Text: cast.ValidUTF8(column.Str(row))} // a result's vectors never change
	}
	value := column.Get(row)
	if value == nil {
		return Cell{Text: "NULL", Null: true}
	}
	return Cell{Text: cast.ValidUTF8(spell(value, t, env))}
}

// TSV returns every row as the spark-sql command prints it, without a final newline.
func (r *Result) TSV() string {
	var b strings.Builder
	separator := ""
	for row := range r.Text() {
		if r.Style == NamesOnly {
			row = row[1:2]
		}
		for _, value := range row {
			b.WriteString(separator)
			separator = "\t"
			switch {
			case r.Style != Padded:
				b.WriteString(value.Text)
			case value.Null:
				fmt.Fprintf(&b, "%20s", "")
			default:
				fmt.Fprintf(&b, "%-20s", value.Text)
			}
		}
		separator = "\n"
	}
	return b.String()
}

func spell(value any, t *types.Type, env plan.Env) string {
	var members []string
	switch t.Kind {
	case types.YearMonthKind, types.DayTimeKind:
		return datetime.FormatIntervalPlain(cast.Integer(value), t)
	case types.TimestampKind:
		return strings.TrimPrefix(cast.Text(value, t, env), "+") // which a cast puts before a year past 9999
	case types.ArrayKind:
		for _, element := range value.([]any) {
			members = append(members, spellMember(element, t.Elem, env))
		}
		return "[" + strings.Join(members, ",") + "]"
	case types.MapKind:
		m := value.(vec.Map)
		for i, key := range m.Keys {
			members = append(members, spellMember(key, t.Key, env)+":"+spellMember(m.Values[i], t.Elem, env))
		}
		slices.Sort(members)
	case types.StructKind:
		for i, field := range value.([]any) {
			members = append(members, `"`+t.Fields[i].Name+`":`+spellMember(field, t.Fields[i].Type, env))
		}
	default:
		return cast.Text(value, t, env)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func spellMember(value any, t *types.Type, env plan.Env) string {
	switch {
	case value == nil:
		return "null"
	case t.Kind == types.StringKind:
		return `"` + value.(string) + `"`
	default:
		return spell(value, t, env)
	}
}
