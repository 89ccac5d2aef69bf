package datetime

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func badInterval(subclass, text, reason string) error {
	return sqlerr.New("INVALID_INTERVAL_FORMAT."+subclass, "Cannot read %q as an interval: %s.", text, reason)
}

var quotedInterval = regexp.MustCompile(`(?i)^(INTERVAL\s+)([+-]?)'([^']*)'\s+(\w+(?:\s+TO\s+\w+)?)$`)

// ParseQualifiedInterval reads '1-2' or '1 02:03', or a whole literal such as INTERVAL '1-2' YEAR TO MONTH,
// as the months or microseconds of the interval type t.
func ParseQualifiedInterval(text string, t *types.Type) (int64, error) {
	s := scanner{rest: Trim(text)}
	sign := int64(1)
	if m := quotedInterval.FindStringSubmatch(s.rest); m != nil {
		s.require(strings.EqualFold(strings.Join(strings.Fields(m[1]+m[4]), " "), t.String()))
		s.rest = m[3]
		if m[2] == "-" {
			sign = -1
		}
	}
	sign *= int64(s.sign())

	total := int64(0)
	inRange := true
	add := func(n, length int64) {
		var fits bool
		total, fits = checked.MulAdd(sign*n, length, total)
		inRange = inRange && fits
	}

	add(int64(s.number(1, 18)), UnitLength(t.From))
	for u := t.From + 1; u <= t.To; u++ {
		s.require(s.accept(separatorBefore(u)))
		n := int64(s.number(1, 2))
		inRange = inRange && n*UnitLength(u) < UnitLength(u-1)
		add(n, UnitLength(u))
	}
	if t.To == types.Second && s.accept('.') {
		add(int64(s.fraction(1, 9)), 1)
	}

	if s.failed || s.rest != "" {
		subclass := "UNMATCHED_FORMAT_STRING"
		if t.Kind == types.DayTimeKind {
			subclass += "_WITH_NOTICE"
		}
		return 0, badInterval(subclass, text, "expected a value like "+FormatInterval(UnitLength(t.From), t))
	}
	if !inRange || t.Kind == types.YearMonthKind && int64(int32(total)) != total {
		return 0, badInterval("INTERVAL_PARSING", text, "a field is out of range")
	}
	return total, nil
}

// intervalWords gives each unit word the field that it fills and its length in that field's measure:
// months, days or microseconds.
var intervalWords = map[string]struct {
	field  types.Unit
	length int64
}{
	"year": {types.Year, 12}, "month": {types.Month, 1}, "week": {types.Day, 7}, "day": {types.Day, 1},
	"hour": {types.Hour, Hour}, "minute": {types.Minute, Minute}, "second": {types.Second, Second},
	"millisecond": {types.Second, Millisecond}, "microsecond": {types.Second, 1},
}

// ParseInterval reads amounts and their units, such as '1 year -2 days', as a calendar interval.
func ParseInterval(text string) (Interval, error) {
	i, _, _, err := parseUnits(text)
	return i, err
}

// ParseIntervalLiteral reads amounts and their units as the months or microseconds of the
// year-month or day-time type that spans those units.
func ParseIntervalLiteral(text string) (int64, *types.Type, error) {
	i, from, to, err := parseUnits(text)
	switch {
	case err != nil:
		return 0, nil, err
	case to <= types.Month:
		return int64(i.Months), types.Interval(from, to), nil
	case from <= types.Month:
		return 0, nil, sqlerr.New("_LEGACY_ERROR_TEMP_0029",
			"An interval literal cannot mix years or months with days or less.").
			WithHint("Use make_interval, or add the two parts one after the other.")
	}
	micros, ok := checked.MulAdd(int64(i.Days), Day, i.Micros)
	if !ok {
		return 0, nil, ErrIntervalOverflow
	}
	return micros, types.Interval(from, to), nil
}

// parseUnits also returns the largest and smallest units that text names.
func parseUnits(text string) (i Interval, from, to types.Unit, err error) {
	words := strings.Fields(strings.ToLower(Trim(text)))
	if len(words) > 0 && words[0] == "interval" {
		words = words[1:]
	}
	if len(words) == 0 {
		return i, 0, 0, badInterval("INPUT_IS_EMPTY", text, "it has no amounts")
	}

	from = types.Second
	to = types.Year
	for len(words) > 0 {
		amount := words[0]
		words = words[1:]
		if (amount == "-" || amount == "+") && len(words) > 0 {
			amount += words[0]
			words = words[1:]
		}
		if len(words) == 0 {
			return i, 0, 0, badInterval("MISSING_UNIT", text, amount+" has no unit")
		}

		field, err := i.add(amount, strings.TrimSuffix(words[0], "s"), text)
		if err != nil {
			return i, 0, 0, err
		}
		from = min(from, field)
		to = max(to, field)
		words = words[1:]
	}
	return i, from, to, nil
}

// add adds an amount of one unit to i, and returns the field that the unit fills.
func (i *Interval) add(amount, word, text string) (types.Unit, error) {
	s := scanner{rest: amount}
	sign := int64(s.sign())
	digits := s.rest[:s.digitsAhead()]
	s.rest = s.rest[len(digits):]
	var micros int64
	if s.accept('.') {
		micros = int64(s.fraction(max(1-len(digits), 0), math.MaxInt))
	} else {
		s.require(digits != "")
	}

	_, fraction, hasPoint := strings.Cut(amount, ".")
	unit, known := intervalWords[word]
	switch {
	case s.failed || s.rest != "":
		return 0, badInterval("INVALID_VALUE", text, amount+" is not a number")
	case len(fraction) > 9:
		return 0, badInterval("INVALID_PRECISION", text, "seconds take at most nine decimals")
	case !known:
		return 0, badInterval("INVALID_UNIT", text, word+" is not a unit")
	case hasPoint && word != "second":
		return 0, badInterval("INVALID_FRACTION", text, "only seconds may have a fraction")
	}

	n, err := strconv.ParseInt("0"+digits, 10, 64)
	n, fits := checked.MulAdd(sign*n, unit.length, sign*micros)
	var sumFits bool
	switch {
	case unit.field <= types.Month:
		i.Months, sumFits = checked.Narrow[int32](int64(i.Months) + n)
	case unit.field == types.Day:
		i.Days, sumFits = checked.Narrow[int32](int64(i.Days) + n)
	default:
		i.Micros, sumFits = checked.Add(i.Micros, n)
	}
	if err != nil || !fits || !sumFits {
		return 0, badInterval("ARITHMETIC_EXCEPTION", text, "it is out of range")
	}
	return unit.field, nil
}
