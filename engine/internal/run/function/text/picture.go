package text

import (
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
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
		return fn.Row2(func(x decimal.Int128, _ string) string { return p.format(x, c.Args[0].Type().Scale) })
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

var pictured = regexp.MustCompile(`^([^\d,.\s]*)([\d,\s]*)(\.[\d\s]*)?(\D*)$`)

func (p picture) parse(s string) (decimal.Int128, bool) {
	m := pictured.FindStringSubmatch(s)
	for i := range m {
		m[i] = strings.Join(strings.Fields(m[i]), "")
	}
	if m == nil || m[3] != "" && !p.point || len(m[3]) > p.t.Scale+1 {
		return decimal.Int128{}, false
	}
	isBalanced := strings.Contains(m[1], "<") == strings.Contains(m[4], ">")
	if !fitsMarks(m[1], p.before) || !fitsMarks(m[4], p.after) || !isBalanced {
		return decimal.Int128{}, false
	}

	groups := strings.Split(m[2], ",")
	if len(groups) > len(p.groups) {
		return decimal.Int128{}, false
	}
	groups = slices.Concat(make([]string, len(p.groups)-len(groups)), groups)
	for i, wanted := range p.groups {
		if len(groups[i]) > len(wanted) || strings.HasPrefix(wanted, "0") && len(groups[i]) < len(wanted) {
			return decimal.Int128{}, false
		}
	}

	n, ok := decimal.ParseNumber(strings.Join(groups, "") + m[3])
	n.Negative = strings.Count(m[1]+m[4], "-")%2 == 1 != strings.Contains(m[1], "<")
	x, fits := n.To(p.t)
	return x, ok && fits
}

// fitsMarks reports whether text is what the marks of a picture allow. Only $ must be there.
func fitsMarks(text, marks string) bool {
	for _, mark := range marks {
		allowed := map[rune]string{'S': "+-", 'M': "-", '$': "$", '<': "<", '>': ">"}[mark]
		if text != "" && strings.Contains(allowed, text[:1]) {
			text = text[1:]
		} else if mark == '$' {
			return false
		}
	}
	return text == ""
}

// format writes # for every digit of a number that does not fit.
func (p picture) format(x decimal.Int128, scale int) string {
	whole, fraction, _ := strings.Cut(decimal.Format(x.Abs(), scale), ".")
	whole = strings.TrimLeft(whole, "0")
	fraction = strings.TrimRight(fraction, "0")
	room := p.t.Precision - p.t.Scale
	if len(whole) > room || len(fraction) > p.t.Scale {
		whole = strings.Repeat("#", room)
		fraction = strings.Repeat("#", p.t.Scale)
	}
	whole = strings.Repeat(" ", room-len(whole)) + whole

	var digits string
	for i, group := range p.groups {
		if i > 0 && strings.ContainsAny(digits[len(digits)-1:], "0123456789") {
			digits += ","
		} else if i > 0 {
			digits += " "
		}
		part := whole[:len(group)]
		whole = whole[len(group):]
		if strings.HasPrefix(group, "0") {
			part = strings.ReplaceAll(part, " ", "0")
		}
		digits += part
	}

	marks := positiveMarks
	if x.Sign() < 0 {
		marks = negativeMarks
	}
	shown := digits
	if !strings.Contains(p.before, "$") {
		shown = strings.TrimLeft(digits, " ") // a sign stays next to the digits
	}
	text := digits[:len(digits)-len(shown)] + marks.Replace(p.before) + shown
	if shorter, blank := strings.CutSuffix(text, " "); blank && p.point {
		text = shorter + "0"
	}

	if p.t.Scale > 0 {
		text += "." + fraction + strings.Repeat("0", p.t.Scale-len(fraction))
	} else if p.point {
		text += " "
	}

	shown = strings.TrimRight(text, " ")
	return shown + marks.Replace(p.after) + text[len(shown):]
}

var (
	positiveMarks = strings.NewReplacer("S", "+", "M", " ", "<", "", ">", "  ")
	negativeMarks = strings.NewReplacer("S", "-", "M", "-")
)
