package document

import (
	"cmp"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/types"
)

// lineSpeller returns what writes a boxed row as a line, or as NULL where that would be empty.
func (c csvCodec) lineSpeller(schema []types.Field) func(row []any) any {
	spellers := slice.Map(schema, func(f types.Field) speller { return c.speller(f.Type) })
	fields := make([]string, len(schema))
	// The first field is quoted if it would make the line a comment.
	first := c
	first.Writing.Comment = cmp.Or(c.comment, '#')

	return func(row []any) any {
		for i, value := range row {
			if i == 0 {
				fields[i] = first.field(value, spellers[i], schema[i].Type)
			} else {
				fields[i] = c.field(value, spellers[i], schema[i].Type)
			}
		}
		if line := strings.Join(fields, c.Writing.Separator); line != "" {
			return line
		}
		return nil
	}
}

func (c *csvCodec) field(value any, spell speller, t *types.Type) string {
	if value != nil {
		return c.SpellField(c.Writing.Trim(spell(value)), vec.IsText(t))
	}
	if null := c.Writing.Trim(c.Null); null != "" || c.QuoteAll {
		return c.Writing.Spell(null, c.QuoteAll)
	}
	return ""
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
