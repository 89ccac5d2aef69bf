package cast

import (
	"errors"
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (c conversion) parse(text string) (any, error) {
	var value any
	var ok bool
	switch trimmed := datetime.Trim(text); c.to.Kind {
	case types.BinaryKind:
		return text, nil
	case types.BooleanKind:
		value, ok = booleanWords[strings.ToLower(trimmed)]
	case types.FloatKind:
		var f float64
		f, ok = parseFloat(trimmed, 32)
		value = float32(f)
	case types.DoubleKind:
		value, ok = parseFloat(trimmed, 64)
	case types.DecimalKind:
		return c.parseDecimal(trimmed)
	case types.DateKind:
		value, ok = datetime.ParseDate(text)
	case types.TimestampKind:
		value, ok = datetime.ParseTimestamp(text, c.env.Zone)
	case types.TimestampNTZKind:
		value, ok = datetime.ParseLocal(text)
	case types.YearMonthKind, types.DayTimeKind:
		n, err := datetime.ParseQualifiedInterval(text, c.to)
		return BoxInteger(n, c.to), err
	case types.CalendarIntervalKind:
		if interval, err := datetime.ParseInterval(text); err == nil {
			return interval, nil
		}
		return nil, nil
	default:
		value, ok = c.parseInteger(trimmed)
	}

	if !ok {
		return c.refuse(c.invalid(text))
	}
	return value, nil
}

var booleanWords = map[string]bool{
	"t": true, "true": true, "y": true, "yes": true, "1": true,
	"f": false, "false": false, "n": false, "no": false, "0": false,
}

func (c conversion) parseInteger(text string) (any, bool) {
	whole, fraction, hasPoint := strings.Cut(text, ".")
	if hasPoint && (c.env.Mode != plan.Legacy || strings.Trim(fraction, "0123456789") != "") {
		return nil, false
	}
	if hasPoint && (whole == "" || whole == "-" || whole == "+") {
		whole = "0"
	}
	n, err := strconv.ParseInt(whole, 10, 64)
	return BoxInteger(n, c.to), err == nil && fits(n, c.to)
}

// parseFloat also takes Java's suffixes, as in 1.5d.
func parseFloat(text string, bitSize int) (float64, bool) {
	n := len(text)
	if n > 1 && strings.ContainsAny(text[n-1:], "dDfF") && strings.ContainsAny(text[n-2:n-1], "0123456789.") {
		text = text[:n-1]
	}
	if text == "+NaN" || text == "-NaN" { // which Java reads, and Go does not
		text = text[1:]
	}
	f, err := strconv.ParseFloat(text, bitSize)
	return f, (err == nil || errors.Is(err, strconv.ErrRange)) && !strings.Contains(text, "_")
}

func (c conversion) parseDecimal(text string) (any, error) {
	n, ok := decimal.ParseNumber(text)
	if !ok {
		return c.refuse(c.invalid(text))
	}
	if n.WholeDigits() > types.MaxPrecision {
		return c.refuse(sqlerr.New("NUMERIC_OUT_OF_SUPPORTED_RANGE",
			"%s has more digits than any DECIMAL holds.", text))
	}
	x, ok := n.To(c.to)
	if !ok {
		return c.refuse(decimal.OutOfRange(text, c.to))
	}
	return x, nil
}
