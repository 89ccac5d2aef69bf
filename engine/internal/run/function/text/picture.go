package text

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var numberFormats = []*fn.Def{
	toNumber,
	toNumber.Trying("try_to_number", "to_number, with NULL for text that does not fit the picture.",
		fn.Examples{"try_to_number('12a', '999')": "NULL"}),
	{
		Name:    "to_char",
		Aliases: []string{"to_varchar"},
		Doc: "A number in a picture as for to_number, a date or timestamp in a pattern, " +
			"or bytes as 'base64', 'hex' or 'utf-8'.",
		Examples: fn.Examples{
			"to_char(-1250.5, '9,999.00MI')":     "1,250.50-",
			"to_char(DATE'2024-07-04', 'd MMM')": "4 Jul",
		},
		Args:   fn.Args(fn.Any, textOrNull),
		Inline: true,
		Rewrite: func(s *fn.Site) plan.Expr {
			switch {
			case s.Type(0).IsDatetime():
				return s.Call("date_format", s.Args...)
			case s.Type(0).Kind == types.BinaryKind:
				return bytesToChar(s)
			default:
				return s.CallDef(numberToChar, s.Args...)
			}
		},
	},
}

// textOrNull leaves a bare NULL without a type, since Spark has another error for it.
var textOrNull = fn.Accepts{Label: "STRING", Coerce: fn.OneOf(types.String, types.Null).Coerce}

func bytesToChar(s *fn.Site) plan.Expr {
	if !plan.Foldable(s.Args[1]) || s.Type(1).Kind == types.NullKind {
		s.Fail(sqlerr.New("NON_FOLDABLE_ARGUMENT", "The format of `%s` must be a constant string.", s.Name))
	}
	if s.Value(1) == nil {
		s.Fail(sqlerr.New("INVALID_PARAMETER_VALUE.NULL", "The format of `%s` cannot be NULL.", s.Name))
	}
	switch format, _ := s.Value(1).(string); strings.ToLower(strings.TrimSpace(format)) {
	case "base64":
		return s.Call("base64", s.Args[0])
	case "hex":
		return s.Call("hex", s.Args[0])
	case "utf-8":
		return s.Call("decode", s.Args...)
	default:
		s.Fail(sqlerr.New("INVALID_PARAMETER_VALUE.BINARY_FORMAT", "The format must be 'base64', 'hex' or 'utf-8'."))
		return nil
	}
}

var toNumber = &fn.Def{
	Name: "to_number",
	Doc: "Text read as a DECIMAL by a picture: 0 or 9 for a digit, . or D for the point, " +
		"a comma or G between groups, $, S or MI for a sign, and PR for <negative>.",
	Examples: fn.Examples{"to_number('$1,250.50', '$9,999.99')": "1250.50", "to_number('<75>', '99PR')": "-75"},
	Args:     fn.Args(types.String, fn.Constant(types.String)),
	Result: func(s *fn.Site) *types.Type {
		p, err := pictureOf(s.Args[1])
		s.Fail(err)
		return p.t
	},
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		p, _ := pictureOf(c.Args[1])
		return fn.Checked2(func(s, written string) (decimal.Int128, error) {
			x, ok := p.parse(s)
			if !ok && c.Env.Mode == plan.Try {
				return x, fn.ErrNull
			}
			if !ok {
				return x, sqlerr.New("INVALID_FORMAT.MISMATCH_INPUT", "'%s' does not fit the picture '%s'.", s, written)
			}
			return x, nil
		}).Total()
	}),
}

var numberToChar = &fn.Def{
	Name: "to_char",
	Args: fn.Args(fn.AsDecimal, fn.Constant(types.String)),
	Prepare: func(s *fn.Site) error {
		s.CastArg(0, decimal.TypeFor(s.Type(0)))
		_, err := pictureOf(s.Args[1])
		return err
	},
	Result: fn.Returns(types.String),
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		p, _ := pictureOf(c.Args[1])
		scale := c.Args[0].Type().Scale
		return fn.Append1(func(b []byte, x decimal.Int128) []byte { return p.appendFormatted(b, x, scale) })
	}),
}

// picture is a format of to_number and to_char. Before and after the digits stand $, S, M for MI, and < > for PR.
type picture struct {
	before, after string
	groups        []string // of the digits before the point
	point         bool
	t             *types.Type
}

var (
	pictureSynonyms = strings.NewReplacer("G", ",", "D", ".", "MI", "M", "PR", ">", "M", "?", ">", "?")
	pictureSyntax   = regexp.MustCompile(`^([SM]?\$?)([09]+(?:,[09]+)*)?(\.[09]*)?([SM>]?)$`)
)

// pictureOf compiles a literal. NULL gives a picture that no row will use.
func pictureOf(e plan.Expr) (picture, error) {
	written, ok := fn.LiteralText(e)
	if !ok {
		return picture{t: types.Decimal(10, 0)}, nil
	}
	m := pictureSyntax.FindStringSubmatch(pictureSynonyms.Replace(strings.ToUpper(written)))
	if m == nil || !strings.ContainsAny(m[0], "09") || m[4] != "" && strings.Contains(m[1], m[4]) {
		return picture{}, sqlerr.New("INVALID_FORMAT.UNEXPECTED_TOKEN", "'%s' is not a picture of a number.", written).
			WithHint("A typical picture is S$999,999.99.")
	}

	p := picture{before: m[1], after: m[4], groups: strings.Split(m[2], ","), point: m[3] != ""}
	if p.after == ">" {
		p.before = "<" + p.before
	}

	scale := max(len(m[3])-1, 0)
	p.t = types.Decimal(len(strings.Join(p.groups, ""))+scale, scale)
	if p.t.Precision > types.MaxPrecision {
		return p, sqlerr.New("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION",
			"The picture has more than %d digits.", types.MaxPrecision)
	}
	return p, nil
}

// cutRun cuts s after its leading bytes that are among some, or that are not.
func cutRun(s, some string, among bool) (run, rest string) {
	n := 0
	for n < len(s) && (strings.IndexByte(some, s[n]) >= 0) == among {
		n++
	}
	return s[:n], s[n:]
}

func withoutSpaces(s string) string {
	if strings.ContainsFunc(s, unicode.IsSpace) {
		return strings.Join(strings.Fields(s), "")
	}
	return s
}

func (p *picture) parse(s string) (x decimal.Int128, ok bool) {
	const digitsAndSpaces = "0123456789 \t\n\f\r"
	before, rest := cutRun(s, digitsAndSpaces+",.", false)
	whole, rest := cutRun(rest, digitsAndSpaces+",", true)
	rest, hasPoint := strings.CutPrefix(rest, ".")
	fraction, after := "", rest
	if hasPoint {
		fraction, after = cutRun(rest, digitsAndSpaces, true)
	}
	before, whole = withoutSpaces(before), withoutSpaces(whole)
	fraction, after = withoutSpaces(fraction), withoutSpaces(after)

	bracketed := strings.HasPrefix(before, "<")
	switch {
	case !fitsMarks(before, p.before), !fitsMarks(after, p.after), bracketed != (after == ">"):
		return x, false
	case hasPoint && !p.point, len(fraction) > p.t.Scale, !p.fitsGroups(whole):
		return x, false
	}

	x = withDigits(withDigits(x, whole), fraction)
	x, _ = decimal.Rescale(x, len(fraction), p.t.Scale, decimal.Down)
	minuses := strings.Count(before, "-") + strings.Count(after, "-")
	if (minuses%2 == 1) != bracketed {
		x = x.Neg()
	}
	return x, len(whole)+len(fraction) > strings.Count(whole, ",")
}

// withDigits returns x with more digits after its own. It passes over commas.
func withDigits(x decimal.Int128, digits string) decimal.Int128 {
	for _, digit := range []byte(digits) {
		if digit != ',' {
			x, _ = x.MulChecked(decimal.Pow10(1))
			x = x.Add(decimal.FromInt64(int64(digit - '0')))
		}
	}
	return x
}

// fitsGroups matches the digits between commas with the picture's, from the right.
func (p *picture) fitsGroups(whole string) bool {
	comma := 0
	for _, wanted := range slices.Backward(p.groups) {
		comma = strings.LastIndexByte(whole, ',')
		size := len(whole) - comma - 1
		if size > len(wanted) || size < len(wanted) && wanted[0] == '0' {
			return false
		}
		whole = whole[:max(comma, 0)]
	}
	return comma < 0
}

// fitsMarks reports whether text is what the marks of a picture allow. Only $ must be there.
func fitsMarks(text, marks string) bool {
	for _, mark := range []byte(marks) {
		switch {
		case text != "" && allows(mark, text[0]):
			text = text[1:]
		case mark == '$':
			return false
		}
	}
	return text == ""
}

func allows(mark, c byte) bool {
	switch mark {
	case 'S':
		return c == '+' || c == '-'
	case 'M':
		return c == '-'
	default:
		return c == mark
	}
}

// appendFormatted writes # for every digit of a number that does not fit.
func (p *picture) appendFormatted(b []byte, x decimal.Int128, scale int) []byte {
	const overflow = "######################################"
	numeral := decimal.Append(make([]byte, 0, 48), x.Abs(), scale)
	whole, fraction, _ := strings.Cut(vec.Borrow(numeral), ".")
	whole = strings.TrimLeft(whole, "0")
	fraction = strings.TrimRight(fraction, "0")
	if room := p.t.Precision - p.t.Scale; len(whole) > room || len(fraction) > p.t.Scale {
		whole, fraction = overflow[:room], overflow[:p.t.Scale]
	}

	start := len(b)
	b = p.appendWhole(b, whole)
	signAt := start
	if !strings.Contains(p.before, "$") {
		signAt = len(b) - len(bytes.TrimLeft(b[start:], " ")) // a sign stays next to the digits
	}
	b = insertMarks(b, signAt, p.before, x.Sign() < 0)
	if p.point && len(b) > start && b[len(b)-1] == ' ' {
		b[len(b)-1] = '0'
	}

	if p.t.Scale > 0 {
		b = append(append(b, '.'), fraction...)
		b = insertRepeated(b, len(b), '0', p.t.Scale-len(fraction))
	} else if p.point {
		b = append(b, ' ')
	}
	return insertMarks(b, start+len(bytes.TrimRight(b[start:], " ")), p.after, x.Sign() < 0)
}

// appendWhole spreads digits over the picture's groups, from the right.
func (p *picture) appendWhole(b []byte, digits string) []byte {
	next := len(digits) - (p.t.Precision - p.t.Scale)
	for i, group := range p.groups {
		if i > 0 && b[len(b)-1]-'0' <= 9 {
			b = append(b, ',')
		} else if i > 0 {
			b = append(b, ' ')
		}
		for range len(group) {
			switch {
			case next >= 0:
				b = append(b, digits[next])
			case group[0] == '0':
				b = append(b, '0')
			default:
				b = append(b, ' ')
			}
			next++
		}
	}
	return b
}

func insertMarks(b []byte, at int, marks string, negative bool) []byte {
	for _, mark := range slices.Backward([]byte(marks)) {
		switch {
		case negative && (mark == 'S' || mark == 'M'):
			b = slices.Insert(b, at, '-')
		case negative || mark == '$':
			b = slices.Insert(b, at, mark)
		case mark == 'S':
			b = slices.Insert(b, at, '+')
		case mark == 'M':
			b = slices.Insert(b, at, ' ')
		case mark == '>':
			b = slices.Insert(b, at, ' ', ' ')
		}
	}
	return b
}
