package codec

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
	"matchbook/internal/formula"
)

// CSV is how Spark's options say that rows are spelled.
type CSV struct {
	Values
	Reading, Writing Dialect
	Null             string
	Empty            string // what is written for an empty string
	QuoteAll         bool
	NoDates          bool // dates are inferred to be timestamps
	GuardFormulas    bool // puts an apostrophe before text that a spreadsheet would compute
}

const emptyInQuotes = `""`

// CSVOf reads the options of a record of CSV.
func CSVOf(o *Options, env plan.Env) CSV {
	d := Dialect{
		Separator: cmp.Or(SeparatorOf(o), ","),
		Quote:     o.Character(`"`, "quote"),
		Escape:    o.Character(`\`, "escape"),
	}
	c := CSV{
		Values:        ValuesOf(o, env),
		Reading:       d,
		Writing:       d,
		Null:          o.Text("", "nullValue"),
		Empty:         o.Text(emptyInQuotes, "emptyValue"),
		QuoteAll:      o.Flag(false, "quoteAll"),
		GuardFormulas: o.Flag(false, "guardFormulas"),
	}

	c.Writing.BareQuotes = !o.Flag(true, "escapeQuotes")
	c.NoDates = !o.Flag(true, "preferDate")
	c.Reading.Empty = o.Text("", "emptyValue")
	c.NonFinite = map[string]string{
		o.Text("NaN", "nanValue"):     "NaN",
		o.Text("Inf", "positiveInf"):  "Infinity",
		o.Text("-Inf", "negativeInf"): "-Infinity",
	}

	// Left to itself, Spark keeps the spaces that it reads, and trims those that it writes.
	c.Reading.TrimLeft = o.Flag(false, "ignoreLeadingWhiteSpace")
	c.Writing.TrimLeft = o.Flag(true, "ignoreLeadingWhiteSpace")
	c.Reading.TrimRight = o.Flag(false, "ignoreTrailingWhiteSpace")
	c.Writing.TrimRight = o.Flag(true, "ignoreTrailingWhiteSpace")
	return c
}

// IsNull reports whether a field stands for NULL.
func (c *CSV) IsNull(f Field) bool { return f.Text == c.Null || f == Field{} }

// RowWriter returns what writes a row as a record.
func (c CSV) RowWriter(schema []types.Field) RowAppender {
	writers := slice.Map(schema, func(f types.Field) Appender { return c.FieldWriter(f.Type, c.Appender(f.Type)) })
	var null []byte
	if c.Null != "" || c.QuoteAll {
		null = c.Writing.AppendField(nil, c.Null, c.QuoteAll)
	}
	return func(b []byte, columns []*vec.Vector, row int) []byte {
		for i, v := range columns {
			if i > 0 {
				b = append(b, c.Writing.Separator...)
			}
			if v.IsNull(row) {
				b = append(b, null...)
			} else {
				b = writers[i](b, v, row)
			}
		}
		return b
	}
}

// plainCharacters are those of numbers, and of times in the default patterns.
const plainCharacters = "0123456789+-.:ETZ" + "NaN" + "Infinity"

// FieldWriter returns what writes a value that is not NULL as a field, given what spells it. It is for one goroutine.
func (c *CSV) FieldWriter(t *types.Type, spell Appender) Appender {
	if t.Kind == types.StringKind || t.Kind == types.BinaryKind {
		return func(b []byte, v *vec.Vector, row int) []byte {
			return c.appendField(b, c.Writing.Trim(v.Str(row)), true)
		}
	}
	isPlain := t.IsNumeric() || t.IsDatetime() && c.Patterns[t.Kind] == ""
	if isPlain && !c.QuoteAll && !c.Writing.mayQuote(plainCharacters) {
		return spell
	}
	var text []byte
	return func(b []byte, v *vec.Vector, row int) []byte {
		text = spell(text[:0], v, row)
		return c.appendField(b, c.Writing.Trim(vec.Borrow(text)), false)
	}
}

// SpellField writes a field that is not NULL.
func (c *CSV) SpellField(text string, isText bool) string {
	return string(c.appendField(nil, text, isText))
}

func (c *CSV) appendField(b []byte, text string, isText bool) []byte {
	if c.GuardFormulas && isText && formula.Is(text) {
		text = "'" + text
	}
	if text == "" && c.Empty != emptyInQuotes {
		text = c.Empty
		if text == "" && !c.QuoteAll {
			return b
		}
	}
	return c.Writing.AppendField(b, text, c.QuoteAll)
}

// SeparatorOf returns the separator that options give, or an empty one.
func SeparatorOf(o *Options) string {
	separator, given := o.Lookup("sep", "delimiter")
	if given && (separator == "" || strings.ContainsAny(separator, "\r\n")) {
		o.Refuse("sep", separator, "one or more characters on a line")
	}
	return separatorEscapes.Replace(separator)
}

var separatorEscapes = strings.NewReplacer(`\t`, "\t", `\b`, "\b",
	`\f`, "\f", `\"`, `"`, `\'`, `'`, `\\`, `\`, `\u0000`, "\x00")

// Character returns the value of an option that is one character, or 0 if it is empty.
func (o *Options) Character(fallback, key string) byte {
	text := o.Text(fallback, key)
	if utf8.RuneCountInString(text) > 1 {
		o.Refuse(key, text, "one character")
	} else if len(text) > 1 {
		o.Fail(sqlerr.NotImplemented("a character beyond ASCII as the option %s", key))
	}
	return (text + "\x00")[0]
}

var wholeDecimal = types.Decimal(types.MaxPrecision, 0)

// Classifier returns what gives the narrowest type that reads a field.
func (c *CSV) Classifier() func(text string) *types.Type {
	candidates := []*types.Type{
		types.Int, types.Long, wholeDecimal, types.Double, types.Date, types.Timestamp, types.Boolean, types.String,
	}
	if c.NoDates {
		candidates = slices.DeleteFunc(candidates, types.Date.Equal)
	}
	parsers := slice.Map(candidates, c.Parser)
	return func(text string) *types.Type {
		if t := ShortNumberType(text); t != nil {
			return t
		}
		if t := c.shortType(text); t != nil {
			return t
		}
		for i, t := range candidates {
			switch {
			case t == wholeDecimal && strings.Trim(strings.TrimPrefix(text, "-"), "0123456789") != "":
			case t == types.Date && c.Patterns[t.Kind] == "" && len(text) != len(time.DateOnly):
				// A cast would drop a time of day.
			case parsers[i](text) == nil:
			case t == wholeDecimal:
				return types.Decimal(len(strings.TrimLeft(text, "-0")), 0)
			default:
				return t
			}
		}
		return types.String
	}
}

// shortType returns the type of the commonest spellings other than numbers, and otherwise nil.
func (c *CSV) shortType(text string) *types.Type {
	if text == "true" || text == "false" {
		return types.Boolean
	}
	if len(c.Patterns) > 0 {
		return nil
	}
	if _, ok := ShortDate(text); ok && !c.NoDates {
		return types.Date
	}
	if _, ok := shortTimestamp(text, time.UTC); ok {
		return types.Timestamp
	}
	return nil
}

// ShortNumberType returns the narrowest type for what decimal.ParsePlain reads, and otherwise nil.
func ShortNumberType(text string) *types.Type {
	switch n, scale, ok := decimal.ParsePlain(text); {
	case !ok:
		return nil
	case scale > 0:
		return types.Double
	case n == int64(int32(n)):
		return types.Int
	default:
		return types.Long
	}
}

// ladders are the kinds that widen to one another, the narrowest first.
var ladders = [][]types.Kind{
	{types.IntKind, types.LongKind, types.DecimalKind, types.DoubleKind}, {types.DateKind, types.TimestampKind},
}

// Wider returns the type that reads the values of both. The first may be nil.
func Wider(a, b *types.Type) *types.Type {
	if a == nil || a == b {
		return b
	}
	for _, ladder := range ladders {
		i, j := slices.Index(ladder, a.Kind), slices.Index(ladder, b.Kind)
		switch {
		case i < 0 || j < 0:
		case ladder[max(i, j)] == types.DecimalKind:
			return types.Decimal(max(decimal.TypeFor(a).Precision, decimal.TypeFor(b).Precision), 0)
		case i < j:
			return b
		default:
			return a
		}
	}
	return types.String
}
