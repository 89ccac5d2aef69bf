package text

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var formatters = []*fn.Def{
	{
		Name:    "format_string",
		Aliases: []string{"printf"},
		Doc:     "The arguments written into a format with Java's % conversions.",
		Examples: fn.Examples{
			"format_string('%s has %,d of %.1f', 'Ada', 12000, 2.25D)": "Ada has 12,000 of 2.3",
			"printf('%03x', 42)": "02a",
		},
		Args:   fn.Args(types.String, fn.Optional(fn.Repeated(fn.Any))),
		Null:   plan.NullIfFirstIs,
		Result: fn.SameAs(0),
		Impl:   printf,
	},
	formatNumber,
}

var conversionSyntax = regexp.MustCompile(`%(?:(\d+)\$)?([-#+ 0,(<]*)(\d{1,6})?(?:\.(\d{1,6}))?(.?)`)

// conversion is one % of a format, with the plain text before it. The last has only that text.
type conversion struct {
	plain, written   string
	verb             byte // in lower case, or zero
	capitals         bool
	arg              int
	width, precision int // the precision is negative if there is none

	leftAligned, alternate, zeroFilled, grouped bool
	plus, minus, afterMinus                     string
}

func compileFormat(format string) (conversions []conversion, _ error) {
	next, current := 0, 0
	for format != "" {
		plain, _, found := strings.Cut(format, "%")
		if !found {
			return append(conversions, conversion{plain: plain}), nil
		}
		m := conversionSyntax.FindStringSubmatch(format[len(plain):])
		format = format[len(plain)+len(m[0]):]

		v := newConversion(m[2], m[5])
		v.plain, v.written = plain, m[0]
		v.width, _ = strconv.Atoi(m[3])
		v.precision, _ = strconv.Atoi(cmp.Or(m[4], "-1"))
		switch {
		case v.verb == '%' || v.verb == 'n':
		case m[1] != "":
			current, _ = strconv.Atoi(m[1])
		case !strings.Contains(m[2], "<"):
			next++
			current = next
		}
		v.arg = current
		conversions = append(conversions, v)
	}
	return conversions, nil
}

func newConversion(flags, verb string) conversion {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	v := conversion{
		verb: '?', capitals: verb != strings.ToLower(verb), minus: "-",
		leftAligned: has("-"), alternate: has("#"), zeroFilled: has("0"), grouped: has(","),
	}
	if len(verb) == 1 && verb != "\x00" {
		v.verb = strings.ToLower(verb)[0]
	}
	if has("(") {
		v.minus, v.afterMinus = "(", ")"
	}
	if has("+") {
		v.plus = "+"
	} else if has(" ") {
		v.plus = " "
	}
	return v
}

// printer writes one row of arguments at a time.
type printer struct {
	env    plan.Env
	args   []*vec.Vector
	row    int
	digits []byte
}

// printf writes a NULL argument as null, so only the format's NULLs count.
func printf(c *plan.Call) fn.Body {
	var scratch fn.Scratch
	p := printer{env: c.Env}
	compiled := fn.Memo(compileFormat)
	printed := fn.CheckedRows(func(in fn.Input) func(int) (string, error) {
		return func(row int) (string, error) {
			conversions, _ := compiled(in.Args[0].Str(row))
			p.row = row
			b, err := p.appendAll(scratch.Empty(), conversions)
			return scratch.Text(b), err
		}
	})(c).Loop
	return fn.Body{Total: true, CanFail: true, Loop: func(in fn.Input, out *vec.Vector) error {
		p.args = in.Args
		in.Args = in.Args[:1]
		return printed(in, out)
	}}
}

func (p *printer) appendAll(b []byte, conversions []conversion) ([]byte, error) {
	for i := range conversions {
		v := &conversions[i]
		b = append(b, v.plain...)
		start := len(b)
		switch {
		case v.verb == 0:
		case v.verb == '%':
			b = v.pad(append(b, '%'), start)
		case v.verb == 'n':
			b = append(b, '\n')
		case v.verb == 'h' || v.verb == 'a' || v.verb == 't':
			return nil, sqlerr.NotImplemented("the conversion %s", v.written)
		case v.arg < 1 || v.arg >= len(p.args):
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.ZERO_INDEX",
				"There is no argument for %s: they count from 1$.", v.written)
		default:
			var ok bool
			b, ok = p.appendValue(b, v, p.args[v.arg])
			if !ok {
				return nil, sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN",
					"%s cannot write a value of %s.", v.written, p.args[v.arg].Type.SQL())
			}
			if v.capitals {
				b = append(b[:start], bytes.ToUpper(b[start:])...)
			}
			b = v.pad(b, start)
		}
		if len(b) > fn.MaxTextBytes {
			return nil, fn.ErrTooLong
		}
	}
	return b, nil
}

// pad brings what follows start to the conversion's width.
func (v *conversion) pad(b []byte, start int) []byte {
	if v.width == 0 {
		return b
	}
	missing := v.width - characters.count(vec.Borrow(b[start:]))
	if v.leftAligned {
		start = len(b)
	}
	return insertRepeated(b, start, ' ', missing)
}

func insertRepeated(b []byte, at int, fill byte, n int) []byte {
	if n <= 0 {
		return b
	}
	b = slices.Grow(b, n)[:len(b)+n]
	copy(b[at+n:], b[at:])
	for i := range n {
		b[at+i] = fill
	}
	return b
}

func (p *printer) appendValue(b []byte, v *conversion, arg *vec.Vector) ([]byte, bool) {
	switch t := arg.Type; {
	case v.verb == 'b':
		return strconv.AppendBool(b, !arg.IsNull(p.row) && arg.Get(p.row) != false), true
	case v.verb == 's' || arg.IsNull(p.row):
		s := p.text(arg)
		if v.precision >= 0 {
			s = s[:characters.skip(s, v.precision)]
		}
		return append(b, s...), true
	case t.IsIntegral():
		return p.appendInteger(b, v, cast.IntegerAt(arg, p.row), t)
	case t.IsFloating() && (v.verb == 'e' || v.verb == 'f' || v.verb == 'g'):
		return p.appendDouble(b, v, cast.DoubleAt(arg, p.row)), true
	case t.IsNumeric() && (v.verb == 'e' || v.verb == 'f' || v.verb == 'g'):
		n, _ := decimal.ParseNumber(p.text(arg))
		return v.appendSigned(b, n.Negative, v.fractional(n)), true
	default:
		return b, false
	}
}

func (p *printer) text(arg *vec.Vector) string {
	if arg.Type.Kind == types.StringKind && !arg.IsNull(p.row) {
		return arg.Str(p.row)
	}
	return cast.Text(arg.Get(p.row), arg.Type, p.env)
}

func (p *printer) appendInteger(b []byte, v *conversion, n int64, t *types.Type) ([]byte, bool) {
	base, prefix := 16, "0x"
	switch v.verb {
	case 'c':
		return utf8.AppendRune(b, rune(n)), true
	case 'd':
		p.digits = strconv.AppendUint(p.digits[:0], decimal.FromInt64(n).Abs().Lo, 10)
		return v.appendSigned(b, n < 0, vec.Borrow(p.digits)), true
	case 'o':
		base, prefix = 8, "0"
	case 'x':
	default:
		return b, false
	}

	start := len(b)
	if v.alternate {
		b = append(b, prefix...)
	}
	digits := len(b)
	unused := 64 - 8*vec.Width(t)
	return v.fill(strconv.AppendUint(b, uint64(n)<<unused>>unused, base), start, digits), true
}

func (p *printer) appendDouble(b []byte, v *conversion, x float64) []byte {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return spell.AppendDouble(b, x)
	}
	if v.verb == 'f' && v.places() <= decimal.MaxInt64Digits {
		t := types.Type{Kind: types.DecimalKind, Precision: types.MaxPrecision, Scale: v.places()}
		if rounded, fits := decimal.FromFloat(math.Abs(x), &t); fits {
			p.digits = decimal.Append(p.digits[:0], rounded, t.Scale)
			return v.appendSigned(b, math.Signbit(x), vec.Borrow(p.digits))
		}
	}
	return v.appendSigned(b, math.Signbit(x), v.fractional(decimal.NumberOf(x, 64)))
}

func (v *conversion) places() int {
	if v.precision < 0 {
		return 6
	}
	return v.precision
}

// fractional spells a magnitude. Java rounds its shortest digits half up.
func (v *conversion) fractional(n decimal.Number) string {
	precision := v.places()
	if v.verb == 'f' {
		return n.Round(precision, decimal.HalfUp).Plain()
	}

	if v.verb == 'g' {
		precision = max(precision, 1) - 1
	}
	if n.Digits == "" {
		n.Scale = 0
	}
	n = n.Round(precision+1-n.WholeDigits(), decimal.HalfUp)
	exponent := n.WholeDigits() - 1
	if n.Digits == "" {
		exponent = 0
	}

	if v.verb == 'g' && exponent >= -4 && exponent <= precision {
		return n.Round(precision-exponent, decimal.HalfUp).Plain()
	}
	n.Scale += exponent
	return fmt.Sprintf("%se%+03d", n.Round(precision, decimal.HalfUp).Plain(), exponent)
}

func (v *conversion) appendSigned(b []byte, negative bool, magnitude string) []byte {
	before, after := v.plus, ""
	if negative {
		before, after = v.minus, v.afterMinus
	}
	start := len(b)
	b = appendGrouped(append(b, before...), magnitude, 3*vec.Bit(v.grouped))
	return v.fill(append(b, after...), start, start+len(before))
}

// fill puts zeros before the digits of the number that follows start, if the conversion asks for them.
func (v *conversion) fill(b []byte, start, digits int) []byte {
	if !v.zeroFilled {
		return b
	}
	return insertRepeated(b, digits, '0', v.width-(len(b)-start))
}

// appendGrouped puts commas into the whole part of a numeral without a sign, unless size is zero.
func appendGrouped(b []byte, numeral string, size int) []byte {
	whole, _, _ := strings.Cut(numeral, ".")
	if size == 0 || len(whole) <= size {
		return append(b, numeral...)
	}
	from := 0
	for to := (len(whole)-1)%size + 1; to < len(whole); from, to = to, to+size {
		b = append(append(b, numeral[from:to]...), ',')
	}
	return append(b, numeral[from:]...)
}
