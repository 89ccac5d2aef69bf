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
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/types"
)

// Text yields r's rows as the spark-sql command spells them. Each slice is overwritten by the next row.
func (r *Result) Text() iter.Seq[[]Cell] { return r.Cells(SparkSQL) }

func (r *Result) env() plan.Env { return plan.Env{Zone: cmp.Or(r.Zone, time.UTC)} }

// Cells is Text in any notation.
func (r *Result) Cells(notation Notation) iter.Seq[[]Cell] {
	return func(yield func([]Cell) bool) {
		s := speller{r.env(), notation}
		row := make([]Cell, len(r.Columns))
		for b, batch := range r.Batches {
			columns := r.vectors(b)
			for i := range int(batch.NumRows()) {
				for c, column := range columns {
					row[c] = s.cell(column, i, r.Columns[c].Type)
				}
				if !yield(row) {
					return
				}
			}
		}
	}
}

// JSON yields each row as an object, with its values as an export has them.
func (r *Result) JSON() iter.Seq[string] {
	return func(yield func(string) bool) {
		options := codec.ExactTimes()
		options["ignoreNullFields"] = "false"
		appendRow := codec.JSONOf(codec.NewOptions(options), r.env()).RowWriter(r.Columns)
		var object []byte
		for b, batch := range r.Batches {
			columns := slice.Map(r.vectors(b), func(v *vec.Vector) *vec.Vector { return new(vec.Vector).Flatten(v) })
			for i := range int(batch.NumRows()) {
				object = appendRow(object[:0], columns, i)
				if !yield(cast.ValidUTF8(string(object))) {
					return
				}
			}
		}
	}
}

type speller struct {
	env      plan.Env
	notation Notation
}

func (s speller) cell(column *vec.Vector, row int, t *types.Type) Cell {
	if t.Kind == types.StringKind && column.Dict == nil && !column.IsNull(row) {
		return Cell{Text: cast.ValidUTF8(column.Str(row))} // a result's vectors never change
	}
	value := column.Get(row)
	if value == nil {
		return Cell{Text: "NULL", Null: true}
	}
	return Cell{Text: cast.ValidUTF8(s.spell(value, t))}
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

func (s speller) spell(value any, t *types.Type) string {
	var members []string
	switch t.Kind {
	case types.YearMonthKind, types.DayTimeKind:
		return datetime.FormatIntervalPlain(cast.Integer(value), t)
	case types.TimestampKind:
		return strings.TrimPrefix(cast.Text(value, t, s.env), "+") // which a cast puts before a year past 9999
	case types.ArrayKind:
		for _, element := range value.([]any) {
			members = append(members, s.member(element, t.Elem))
		}
		return "[" + strings.Join(members, ",") + "]"
	case types.MapKind:
		m := value.(vec.Map)
		for i, key := range m.Keys {
			members = append(members, s.member(key, t.Key)+":"+s.member(m.Values[i], t.Elem))
		}
		slices.Sort(members)
	case types.StructKind:
		for i, field := range value.([]any) {
			members = append(members, `"`+t.Fields[i].Name+`":`+s.member(field, t.Fields[i].Type))
		}
	default:
		return s.scalar(value, t)
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (s speller) scalar(value any, t *types.Type) string {
	plain := ""
	switch {
	case s.notation == SparkSQL:
	case t.Kind == types.BinaryKind:
		return hexadecimal(value.(string))
	case t.Kind == types.FloatKind:
		plain = plainAmount(float64(value.(float32)), 32)
	case t.Kind == types.DoubleKind:
		value = s.notation.round(value.(float64))
		plain = plainAmount(value.(float64), 64)
	}
	if plain != "" {
		return plain
	}
	return cast.Text(value, t, s.env)
}

func (s speller) member(value any, t *types.Type) string {
	switch {
	case value == nil:
		return "null"
	case t.Kind == types.StringKind:
		return `"` + value.(string) + `"`
	default:
		return s.spell(value, t)
	}
}
