package document

import (
	"cmp"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// toCSV writes a struct as a line, or as NULL where that would be empty.
func toCSV(call *plan.Call) fn.RowSetter {
	c := csvOf(optionsIn(call.Args, 1), call.Env)
	var writers []codec.Appender
	for i, f := range call.Args[0].Type().Fields {
		own := c
		if i == 0 { // it is quoted if it would make the line a comment
			own.Writing.Comment = cmp.Or(c.comment, '#')
		}
		writers = append(writers, own.fieldWriter(f.Type))
	}

	var line []byte
	return func(args []*vec.Vector, out *vec.Vector, row int) error {
		line = line[:0]
		for i, write := range writers {
			if i > 0 {
				line = append(line, c.Writing.Separator...)
			}
			line = write(line, args[0].Kids[i], row)
		}
		if len(line) == 0 {
			return fn.ErrNull
		}
		out.SetStr(row, vec.Borrow(line))
		return nil
	}
}

// fieldWriter returns what writes a value, which may be NULL.
func (c *csvCodec) fieldWriter(t *types.Type) codec.Appender {
	null := c.Writing.Trim(c.Null)
	if null != "" || c.QuoteAll {
		null = c.Writing.Spell(null, c.QuoteAll)
	}
	appendValue := c.ScientificAppender(t)
	if t.IsNested() {
		spell := c.speller(t)
		appendValue = func(b []byte, v *vec.Vector, row int) []byte { return append(b, spell(v.Get(row))...) }
	}

	write := c.FieldWriter(t, appendValue)
	return func(b []byte, v *vec.Vector, row int) []byte {
		if v.IsNull(row) || t.Kind == types.NullKind {
			return append(b, null...)
		}
		return write(b, v, row)
	}
}

// speller writes a boxed value that is not NULL.
type speller = func(value any) string

// scalarSpeller is the codec's, except that Spark's functions write a small DECIMAL with an exponent.
func scalarSpeller(v codec.Values, t *types.Type) speller {
	if t.Kind == types.DecimalKind {
		return func(value any) string { return decimal.FormatScientific(value.(decimal.Int128), t.Scale) }
	}
	return v.Speller(t)
}

func (c csvCodec) speller(t *types.Type) speller {
	switch t.Kind {
	case types.ArrayKind:
		element := c.speller(t.Elem)
		return func(value any) string { return "[" + c.list(value.([]any), func(int) speller { return element }) + "]" }
	case types.StructKind:
		fields := slice.Map(t.Fields, func(f types.Field) speller { return c.speller(f.Type) })
		return func(value any) string {
			return "{" + c.list(value.([]any), func(i int) speller { return fields[i] }) + "}"
		}
	case types.MapKind:
		spellKey, spellValue := c.speller(t.Key), c.speller(t.Elem)
		return func(value any) string {
			m := value.(vec.Map)
			entries := make([]string, len(m.Keys))
			for i, key := range m.Keys {
				entries[i] = spellKey(key) + " ->" + c.member(m.Values[i], " ", spellValue)
			}
			return "{" + strings.Join(entries, ", ") + "}"
		}
	default:
		return scalarSpeller(c.Values, t)
	}
}

func (c csvCodec) list(members []any, spellerOf func(int) speller) string {
	texts := make([]string, len(members))
	gap := ""
	for i, member := range members {
		texts[i] = c.member(member, gap, spellerOf(i))
		gap = " "
	}
	return strings.Join(texts, ",")
}

// member writes a part of a nested value. A NULL is nothing at all, unless the options have a text for it.
func (c csvCodec) member(value any, gap string, spell speller) string {
	switch {
	case value != nil:
		return gap + spell(value)
	case c.hasNull:
		return " " + c.Null
	default:
		return ""
	}
}
