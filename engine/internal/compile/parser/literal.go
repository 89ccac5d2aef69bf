package parser

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"
	"unicode"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (b *builder) literal(tree g.ILiteralContext) plan.Expr {
	var literal *plan.Literal
	switch t := tree.(type) {
	case *g.NullLiteralContext:
		literal = plan.Lit(nil, types.Null)
	case *g.BooleanLiteralContext:
		literal = plan.Lit(t.TRUE() != nil, types.Boolean)
	case *g.NumberLiteralContext:
		literal = b.number(t, t.GetText())
	case *g.IntervalLiteralContext:
		literal = intervalLiteral(b.intervalValue(t.Interval()))
	case *g.TextLiteralContext:
		literal = text(b.String(t.Text()))
	case *g.TypedLiteralContext:
		if t.GetStart() == b.streamKeyword { // SELECT STREAM 'text'
			literal = text(syntax.Unquote(t.GetStop().GetText()))
		} else {
			literal = b.typedLiteral(t, b.Keywords(t.Word()))
		}
	}
	literal.Origin = b.at(tree)
	return literal
}

func text(value string) *plan.Literal { return plan.Lit(value, types.String) }

// plainLiteral reads a literal from its tokens, where the parser did not see it as one.
func (b *builder) plainLiteral(t syntax.Tree) plan.Expr {
	var literal *plan.Literal
	switch kind := t.GetStart().GetTokenType(); kind {
	case g.SqlLexerNULL:
		literal = plan.Lit(nil, types.Null)
	case g.SqlLexerTRUE, g.SqlLexerFALSE:
		literal = plan.Lit(kind == g.SqlLexerTRUE, types.Boolean)
	case g.SqlLexerQUOTED_TEXT:
		literal = text(syntax.Unquote(b.Original(t)))
	case g.SqlLexerWORD, g.SqlLexerTIMESTAMP:
		literal = b.typedLiteral(t, strings.ToUpper(t.GetStart().GetText()))
	default:
		literal = b.number(t, b.Original(t))
	}
	literal.Origin = b.at(t)
	return literal
}

func (b *builder) number(t syntax.Tree, written string) *plan.Literal {
	spelled := strings.ToUpper(written)
	digits := strings.TrimRight(spelled, "LSYFDB")
	inRange := func(err error, kind *types.Type) *types.Type {
		if err != nil {
			b.Reject(t, "INVALID_NUMERIC_LITERAL_RANGE", "%s is out of range for %s.", digits, kind.SQL())
		}
		return kind
	}

	suffix := spelled[len(digits):]
	if suffix == "" && strings.Contains(digits, "E") {
		suffix = "D"
	}
	switch suffix {
	case "Y":
		n, err := strconv.ParseInt(digits, 10, 8)
		return plan.Lit(int8(n), inRange(err, types.Byte))
	case "S":
		n, err := strconv.ParseInt(digits, 10, 16)
		return plan.Lit(int16(n), inRange(err, types.Short))
	case "L":
		n, err := strconv.ParseInt(digits, 10, 64)
		return plan.Lit(n, inRange(err, types.Long))
	case "F":
		f, err := strconv.ParseFloat(digits, 32)
		return plan.Lit(float32(f), inRange(err, types.Float))
	case "D":
		f, err := strconv.ParseFloat(digits, 64)
		return plan.Lit(f, inRange(err, types.Double))
	}

	if n, err := strconv.ParseInt(spelled, 10, 64); err == nil {
		if int64(int32(n)) == n {
			return plan.Lit(int32(n), types.Int)
		}
		return plan.Lit(n, types.Long)
	}
	value, kind, err := decimal.ParseLiteral(digits)
	b.Check(t, err)
	return plan.Lit(value, kind)
}

func (b *builder) typedLiteral(t syntax.Tree, kind string) *plan.Literal {
	value := syntax.Unquote(t.GetStop().GetText())
	var literal *plan.Literal
	switch kind {
	case "DATE":
		if date, ok := datetime.ParseDate(value); ok {
			literal = plan.Lit(date, types.Date)
		} else if local, ok := b.specialLocalTime(value); ok {
			literal = plan.Lit(datetime.DateOf(local, time.UTC), types.Date)
		}
	case "TIMESTAMP", "TIMESTAMP_LTZ":
		instant, ok := datetime.ParseTimestamp(value, b.parser.Zone)
		if !ok {
			instant, ok = datetime.ParseSpecial(value, time.Now().UnixMicro(), b.parser.Zone)
		}
		if ok {
			literal = &plan.Literal{Value: instant, T: types.Timestamp, Zone: b.parser.Zone}
		}
	case "TIMESTAMP_NTZ":
		local, ok := datetime.ParseLocal(value)
		if !ok {
			local, ok = b.specialLocalTime(value)
		}
		if ok {
			literal = plan.Lit(local, types.TimestampNTZ)
		}
	case "INTERVAL":
		if _, err := datetime.ParseInterval(value); err == nil {
			amount, kind, err := datetime.ParseIntervalLiteral(value)
			b.Check(t, err)
			literal = intervalLiteral(amount, kind)
		}
	case "X":
		if bytes, err := hex.DecodeString(strings.Repeat("0", len(value)%2) + value); err == nil {
			literal = plan.Lit(string(bytes), types.Binary)
		}
	case "TIME":
		b.RejectTime(t)
	default:
		const hint = "A string may follow DATE, TIMESTAMP, TIMESTAMP_NTZ, INTERVAL or X. " +
			"An alias needs backticks, not quotes."
		err := sqlerr.New("UNSUPPORTED_TYPED_LITERAL", "There are no literals of the type %s.", kind)
		b.Check(t, err.WithHint(hint))
	}

	if literal == nil {
		b.Reject(t, "INVALID_TYPED_LITERAL", "%q is not a valid %s literal.", value, kind)
	}
	return literal
}

// specialLocalTime reads words such as today by the session's wall clock.
func (b *builder) specialLocalTime(word string) (int64, bool) {
	return datetime.ParseSpecial(word, datetime.ToLocal(time.Now().UnixMicro(), b.parser.Zone), time.UTC)
}

func intervalLiteral(amount int64, kind *types.Type) *plan.Literal {
	if kind.Kind == types.YearMonthKind {
		return plan.Lit(int32(amount), kind)
	}
	return plan.Lit(amount, kind)
}

// intervalValue returns the months or microseconds of an interval literal, and its type.
func (b *builder) intervalValue(t g.IIntervalContext) (int64, *types.Type) {
	parts := t.AllIntervalPart()
	var words []string
	for _, part := range parts {
		if part.TO() != nil {
			if len(parts) > 1 {
				b.Reject(t, "_LEGACY_ERROR_TEMP_0024", "An interval with TO cannot have other parts.")
			}
			return b.qualifiedInterval(part)
		}
		amount := b.intervalAmount(part)
		if part.Text() != nil && strings.ContainsFunc(amount, unicode.IsLetter) {
			b.Reject(part, "_LEGACY_ERROR_TEMP_0026", "Only a number may come before %s.", b.Keywords(part.GetUnit()))
		}
		if strings.TrimSpace(amount) == "" {
			b.Reject(part, "INVALID_INTERVAL_FORMAT.UNRECOGNIZED_NUMBER",
				"%s needs a number before it.", b.Keywords(part.GetUnit()))
		}
		words = append(words, amount, part.GetUnit().GetText())
	}

	amount, kind, err := datetime.ParseIntervalLiteral(strings.Join(words, " "))
	b.Check(t, err)
	return amount, kind
}

// intervalAmount returns the amount of one part, with the sign that precedes it applied.
func (b *builder) intervalAmount(part g.IIntervalPartContext) string {
	var amount string
	switch {
	case part.Text() != nil:
		amount = b.String(part.Text())
	case part.DIGITS() != nil:
		amount = part.DIGITS().GetText()
	default:
		amount = part.NUMBER().GetText()
	}
	if part.DASH() == nil {
		return amount
	}
	if magnitude, negative := strings.CutPrefix(amount, "-"); negative {
		return magnitude
	}
	return "-" + amount
}

func (b *builder) qualifiedInterval(part g.IIntervalPartContext) (int64, *types.Type) {
	if part.Text() == nil {
		b.Reject(part, "_LEGACY_ERROR_TEMP_0027", "An interval with TO takes its value in quotes.")
	}

	from, fromKnown := syntax.IntervalUnits[strings.ToLower(part.GetUnit().GetText())]
	to, toKnown := syntax.IntervalUnits[strings.ToLower(part.GetTo().GetText())]
	if !fromKnown || !toKnown {
		b.Unexpected(part.GetTo().GetStart())
	}
	if from >= to || (from <= types.Month) != (to <= types.Month) {
		b.Reject(part, "INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION",
			"There is no interval from %s to %s.", from, to)
	}

	kind := types.Interval(from, to)
	amount, err := datetime.ParseQualifiedInterval(b.intervalAmount(part), kind)
	isMalformed := err != nil && sqlerr.From(err).Class == "INVALID_INTERVAL_FORMAT.INTERVAL_PARSING"
	if isMalformed && kind.Kind == types.DayTimeKind {
		b.Reject(part, "_LEGACY_ERROR_TEMP_0063", "%s", sqlerr.From(err).Message)
	}
	b.Check(part, err)
	return amount, kind
}
