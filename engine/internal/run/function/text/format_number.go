package text

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var formatNumber = &fn.Def{
	Name:     "format_number",
	Doc:      "A number with commas and so many decimal places, or in a pattern of Java's DecimalFormat.",
	Examples: fn.Examples{"format_number(1234567.891, 2)": "1,234,567.89", "format_number(0.256, '0.#%')": "25.6%"},
	Args:     fn.Args(fn.Exactly("a number", (*types.Type).IsNumeric, types.Double), placesOrPattern),
	Result:   fn.Returns(types.String),
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		compiled := fn.Memo(compileDecimalFormat)
		return fn.Boxed(func(args []any) (any, error) {
			if places, ok := args[1].(int32); ok && places < 0 {
				return nil, nil
			} else if ok {
				digits := min(int(places), maxFractionDigits)
				format := decimalFormat{minWhole: 1, minFraction: digits, maxFraction: digits, group: 3}
				return format.spell(args[0], c), nil
			}
			format, err := compiled(cmp.Or(args[1].(string), "#,##0"))
			return format.spell(args[0], c), err
		})
	}),
}

var placesOrPattern = fn.Exactly("INT or STRING", fn.IsKind(types.IntKind, types.StringKind), types.Int)

const maxFractionDigits = 340

// decimalFormat is a pattern of Java's DecimalFormat.
type decimalFormat struct {
	prefix, suffix string
	// the prefix and suffix of negative numbers, if they have their own
	negative                                  []string
	minWhole, minFraction, maxFraction, group int
	percent                                   bool
}

var decimalFormatSyntax = regexp.MustCompile(
	`^([^#0,.;]*)([#,]*[0,]*)(?:\.(0*)(#*))?([^#0,.;]*)(?:;([^#0,.]*)[#0,.]*(.*))?$`)

func compileDecimalFormat(pattern string) (decimalFormat, error) {
	m := decimalFormatSyntax.FindStringSubmatch(pattern)
	if m == nil || m[2]+m[3]+m[4] == "" && strings.Contains(pattern, ".") {
		return decimalFormat{}, sqlerr.NotImplemented("the number pattern '%s'", pattern)
	}

	unquote := strings.NewReplacer("''", "'", "'", "").Replace
	f := decimalFormat{
		prefix: unquote(m[1]), suffix: unquote(m[5]), percent: strings.Contains(m[1]+m[5], "%"),
		minWhole: strings.Count(m[2], "0"), minFraction: len(m[3]), maxFraction: len(m[3] + m[4]),
	}
	if f.minWhole == 0 && f.minFraction == 0 && m[2] != "" {
		f.minWhole = 1
	}
	if comma := strings.LastIndexByte(m[2], ','); comma >= 0 {
		f.group = len(m[2]) - comma - 1
	}
	if m[6]+m[7] != "" {
		f.negative = []string{unquote(m[6]), unquote(m[7])}
	}
	return f, nil
}

func (f decimalFormat) spell(value any, c *plan.Call) string {
	t := c.Args[0].Type()
	shift := 0
	if f.percent {
		shift = 2
	}

	numeral := cast.Text(value, t, c.Env)
	if t.IsFloating() {
		double, _ := cast.Value(value, t, types.Double, c.Env)
		x := double.(float64)
		switch {
		case math.IsNaN(x):
			return numeral
		case math.IsInf(x, 0):
			return f.signed(x < 0, "∞")
		case decimal.NumberOf(x, 64).Scale <= f.maxFraction+shift:
			numeral = spell.Scientific(x, 64)
		default:
			numeral = strconv.FormatFloat(x, 'f', f.maxFraction+shift, 64)
		}
	}

	n, _ := decimal.ParseNumber(numeral)
	n.Scale -= shift
	whole, fraction, _ := strings.Cut(n.Round(f.maxFraction, decimal.HalfEven).Plain(), ".")

	whole = strings.TrimLeft(whole, "0")
	digits := grouped(strings.Repeat("0", max(f.minWhole-len(whole), 0))+whole, f.group)
	fraction = fraction[:max(f.minFraction, len(strings.TrimRight(fraction, "0")))]
	if fraction != "" {
		digits += "." + fraction
	}
	return f.signed(n.Negative, cmp.Or(digits, "0"))
}

func (f decimalFormat) signed(negative bool, digits string) string {
	switch {
	case !negative:
		return f.prefix + digits + f.suffix
	case f.negative != nil:
		return f.negative[0] + digits + f.negative[1]
	default:
		return "-" + f.prefix + digits + f.suffix
	}
}
