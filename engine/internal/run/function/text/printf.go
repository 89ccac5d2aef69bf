package text

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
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
		Result: fn.SameAs(0),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			return fn.BoxedWithNulls(func(args []any) (any, error) {
				if args[0] == nil {
					return nil, nil
				}
				return printf(c, args)
			}).Total()
		}),
	},
	formatNumber,
}

var conversionSyntax = regexp.MustCompile(`%(?:(\d+)\$)?([-#+ 0,(<]*)(\d{1,6})?(?:\.(\d{1,6}))?(.?)`)

// conversion is one % of a format.
type conversion struct {
	flags            string
	width, precision int // the precision is negative if there is none
	verb             string
}

func printf(c *plan.Call, args []any) (text string, err error) {
	next, current := 0, 0
	fail := func(cause error) {
		if err == nil {
			err = cause
		}
	}
	text = conversionSyntax.ReplaceAllStringFunc(args[0].(string), func(written string) string {
		m := conversionSyntax.FindStringSubmatch(written)
		v := conversion{flags: m[2], verb: strings.ToLower(m[5])}
		v.width, _ = strconv.Atoi(m[3])
		v.precision, _ = strconv.Atoi(cmp.Or(m[4], "-1"))

		switch {
		case v.verb == "%":
			return v.pad("%")
		case v.verb == "n":
			return "\n"
		case v.verb == "h" || v.verb == "a" || v.verb == "t":
			fail(sqlerr.NotImplemented("the conversion %s", written))
			return ""
		case m[1] != "":
			current, _ = strconv.Atoi(m[1])
		case !v.has("<"):
			next++
			current = next
		}
		if current < 1 || current >= len(args) {
			fail(sqlerr.New("INVALID_PARAMETER_VALUE.ZERO_INDEX",
				"There is no argument for %s: they count from 1$.", written))
			return ""
		}

		t := c.Args[current].Type()
		spelled, ok := v.spell(args[current], t, c.Env)
		if !ok {
			fail(sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "%s cannot write a value of %s.", written, t.SQL()))
		}
		if m[5] != v.verb {
			spelled = strings.ToUpper(spelled)
		}
		return v.pad(spelled)
	})
	return text, err
}

func (v conversion) has(flag string) bool { return strings.Contains(v.flags, flag) }

func (v conversion) pad(s string) string {
	spaces := strings.Repeat(" ", max(v.width-characters.count(s), 0))
	if v.has("-") {
		return s + spaces
	}
	return spaces + s
}

func (v conversion) spell(value any, t *types.Type, env plan.Env) (string, bool) {
	switch {
	case v.verb == "b":
		return strconv.FormatBool(value != nil && value != false), true
	case v.verb == "s" || value == nil:
		s := cast.Text(value, t, env)
		if v.precision >= 0 {
			s = s[:characters.skip(s, v.precision)]
		}
		return s, true
	case t.IsIntegral():
		return v.integer(cast.Integer(value), t)
	case t.IsNumeric() && (v.verb == "e" || v.verb == "f" || v.verb == "g"):
		f, _ := cast.Value(value, t, types.Double, env)
		if x := f.(float64); math.IsNaN(x) || math.IsInf(x, 0) {
			return cast.Text(x, types.Double, env), true
		}
		n := decimal.NumberOf(f.(float64), 64)
		if t.Kind == types.DecimalKind {
			n, _ = decimal.ParseNumber(cast.Text(value, t, env))
		}
		return v.signed(n.Negative, v.fractional(n)), true
	default:
		return "", false
	}
}

func (v conversion) integer(n int64, t *types.Type) (string, bool) {
	unused := 64 - 8*vec.Width(t)
	base := 16
	prefix := "0x"
	switch v.verb {
	case "c":
		return string(rune(n)), true
	case "d":
		return v.signed(n < 0, strings.TrimPrefix(strconv.FormatInt(n, 10), "-")), true
	case "o":
		base = 8
		prefix = "0"
	case "x":
	default:
		return "", false
	}

	if !v.has("#") {
		prefix = ""
	}
	return v.filled(prefix, strconv.FormatUint(uint64(n)<<unused>>unused, base), ""), true
}

// fractional spells a magnitude. Java rounds its shortest digits half up.
func (v conversion) fractional(n decimal.Number) string {
	precision := v.precision
	if precision < 0 {
		precision = 6
	}
	if v.verb == "f" {
		return n.Round(precision, decimal.HalfUp).Plain()
	}

	if v.verb == "g" {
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

	if v.verb == "g" && exponent >= -4 && exponent <= precision {
		return n.Round(precision-exponent, decimal.HalfUp).Plain()
	}
	n.Scale += exponent
	return fmt.Sprintf("%se%+03d", n.Round(precision, decimal.HalfUp).Plain(), exponent)
}

func (v conversion) signed(negative bool, magnitude string) string {
	if v.has(",") {
		magnitude = grouped(magnitude, 3)
	}
	switch {
	case negative && v.has("("):
		return v.filled("(", magnitude, ")")
	case negative:
		return v.filled("-", magnitude, "")
	case v.has("+"):
		return v.filled("+", magnitude, "")
	case v.has(" "):
		return v.filled(" ", magnitude, "")
	default:
		return v.filled("", magnitude, "")
	}
}

func (v conversion) filled(before, digits, after string) string {
	if v.has("0") {
		before += strings.Repeat("0", max(v.width-len(before+digits+after), 0))
	}
	return before + digits + after
}

// grouped puts commas into the whole part of a numeral without a sign.
func grouped(numeral string, size int) string {
	whole, _, _ := strings.Cut(numeral, ".")
	for at := len(whole) - size; at > 0 && size > 0; at -= size {
		numeral = numeral[:at] + "," + numeral[at:]
	}
	return numeral
}
