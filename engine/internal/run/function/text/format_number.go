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
	"matchbook/engine/internal/data/vec"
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
	Impl: fn.PerCall(func(*plan.Call) fn.Impl {
		var w numberWriter
		compiled := fn.Memo(compileDecimalFormat)
		return fn.CheckedRows(func(in fn.Input) func(int) (string, error) {
			numbers, formats := in.Args[0], in.Args[1]
			return func(row int) (string, error) {
				if formats.Type.Kind == types.StringKind {
					format, err := compiled(cmp.Or(formats.Str(row), "#,##0"))
					return w.spell(&format, numbers, row), err
				}
				places := min(int(vec.Values[int32](formats)[row]), maxFractionDigits)
				if places < 0 {
					return "", fn.ErrNull
				}
				format := decimalFormat{minWhole: 1, minFraction: places, maxFraction: places, group: 3}
				return w.spell(&format, numbers, row), nil
			}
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

// numberWriter keeps its memory from row to row.
type numberWriter struct{ numeral, text []byte }

// spell's result is valid until the next call.
func (w *numberWriter) spell(f *decimalFormat, numbers *vec.Vector, row int) string {
	var negative bool
	if numbers.Type.IsFloating() {
		x := cast.DoubleAt(numbers, row)
		if math.IsNaN(x) {
			return "NaN"
		}
		negative = math.Signbit(x)
		w.numeral = f.appendDouble(w.numeral[:0], math.Abs(x))
	} else {
		x := cast.ExactAt(numbers, row)
		negative = x.Sign() < 0
		w.numeral = f.appendExact(w.numeral[:0], x.Abs(), numbers.Type.Scale)
	}

	prefix, suffix := f.prefix, f.suffix
	w.text = w.text[:0]
	if negative && f.negative != nil {
		prefix, suffix = f.negative[0], f.negative[1]
	} else if negative {
		w.text = append(w.text, '-')
	}
	w.text = w.appendDigits(append(w.text, prefix...), f)
	w.text = append(w.text, suffix...)
	return vec.Borrow(w.text)
}

// places is how many of a number's own decimal places are shown at most.
func (f *decimalFormat) places() int { return f.maxFraction + 2*vec.Bit(f.percent) }

const infinity = "∞"

// appendDouble appends a magnitude with maxFraction places, as do appendExact and appendNumeral.
func (f *decimalFormat) appendDouble(b []byte, x float64) []byte {
	scaled := x * math.Pow10(f.places())
	switch rounded := math.RoundToEven(scaled); {
	case math.IsInf(x, 0):
		return append(b, infinity...)
	case f.places() <= decimal.MaxInt64Digits && scaled < 1e12 && math.Abs(scaled-rounded) < 0.499:
		return decimal.Append(b, decimal.FromInt64(int64(rounded)), f.maxFraction)
	case decimal.NumberOf(x, 64).Scale <= f.places():
		return f.appendNumeral(b, spell.Scientific(x, 64))
	default:
		return f.appendNumeral(b, strconv.FormatFloat(x, 'f', f.places(), 64))
	}
}

func (f *decimalFormat) appendExact(b []byte, x decimal.Int128, scale int) []byte {
	rounded, fits := decimal.Rescale(x, scale, f.places(), decimal.HalfEven)
	if fits && f.places() <= types.MaxPrecision {
		return decimal.Append(b, rounded, f.maxFraction)
	}
	return f.appendNumeral(b, decimal.Format(x, scale))
}

func (f *decimalFormat) appendNumeral(b []byte, numeral string) []byte {
	n, _ := decimal.ParseNumber(numeral)
	n.Scale -= f.places() - f.maxFraction
	return append(b, n.Round(f.maxFraction, decimal.HalfEven).Plain()...)
}

// appendDigits appends the numeral with as many zeros as the format wants at either end.
func (w *numberWriter) appendDigits(b []byte, f *decimalFormat) []byte {
	if string(w.numeral) == infinity {
		return append(b, infinity...)
	}
	w.numeral = insertRepeated(w.numeral, 0, '0', f.minWhole)
	whole, fraction, _ := strings.Cut(vec.Borrow(w.numeral), ".")
	whole = whole[len(whole)-max(f.minWhole, len(strings.TrimLeft(whole, "0"))):]
	fraction = fraction[:max(f.minFraction, len(strings.TrimRight(fraction, "0")))]
	if fraction == "" {
		return appendGrouped(b, cmp.Or(whole, "0"), f.group)
	}
	return append(append(appendGrouped(b, whole, f.group), '.'), fraction...)
}
