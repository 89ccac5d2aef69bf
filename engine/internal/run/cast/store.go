package cast

import (
	"errors"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var errOverflow = &sqlerr.Error{Class: "CAST_OVERFLOW"}

// inColumn has the failure of a cast name the column, if any, that could not take the value.
func inColumn(c *plan.Cast, err error) error {
	if err == nil || c.IntoColumn == "" || sqlerr.IsCancellation(err) {
		return err
	}
	if !errors.Is(err, errOverflow) && c.To.Kind != types.DecimalKind {
		return err
	}
	return sqlerr.New("CAST_OVERFLOW_IN_TABLE_INSERT",
		"A value is too large for the column `%s`. %s", c.IntoColumn, sqlerr.From(err).Message)
}

// Fit pads the CHARs in a boxed value, which it may change, and drops spaces past the end of a CHAR or VARCHAR.
func Fit(value any, t *types.Type) (any, error) {
	switch v := value.(type) {
	case string:
		return fitString(v, t)
	case []any:
		return v, fitEach(v, func(i int) *types.Type { return MemberType(t, i) })
	case vec.Map:
		if err := fitEach(v.Keys, func(int) *types.Type { return t.Key }); err != nil {
			return nil, err
		}
		return v, fitEach(v.Values, func(int) *types.Type { return t.Elem })
	default:
		return value, nil
	}
}

func fitEach(values []any, typeOf func(i int) *types.Type) error {
	for i, value := range values {
		fitted, err := Fit(value, typeOf(i))
		if err != nil {
			return err
		}
		values[i] = fitted
	}
	return nil
}

func fitString(s string, t *types.Type) (any, error) {
	if t.Bound == types.Unbounded {
		return s, nil
	}
	excess := utf8.RuneCountInString(s) - t.Length
	trailingSpaces := len(s) - len(strings.TrimRight(s, " "))
	switch {
	case excess > trailingSpaces:
		return nil, sqlerr.New("EXCEED_LIMIT_LENGTH", "'%s' is too long for %s.", s, t.SQL())
	case excess > 0:
		return s[:len(s)-excess], nil
	case t.Bound == types.CharBound:
		return s + strings.Repeat(" ", -excess), nil
	default:
		return s, nil
	}
}
