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

// Fit returns a boxed value as a column of type t stores it: with its CHARs padded, and without the spaces
// past the end of a CHAR or VARCHAR.
func Fit(value any, t *types.Type) (any, error) { return mapStrings(value, t, fitString) }

// Pad returns a boxed value with its CHARs padded. As in Spark, text that is too long stays as it is.
func Pad(value any, t *types.Type) any {
	padded, _ := mapStrings(value, t, func(s string, t *types.Type) (string, error) { return padString(s, t), nil })
	return padded
}

type stringChange func(string, *types.Type) (string, error)

// mapStrings returns a copy of a boxed value, with each string in it changed.
func mapStrings(value any, t *types.Type, change stringChange) (any, error) {
	switch v := value.(type) {
	case string:
		return change(v, t)
	case []any:
		return mapMembers(v, func(i int) *types.Type { return MemberType(t, i) }, change)
	case vec.Map:
		keys, err := mapMembers(v.Keys, func(int) *types.Type { return t.Key }, change)
		if err != nil {
			return nil, err
		}
		values, err := mapMembers(v.Values, func(int) *types.Type { return t.Elem }, change)
		return vec.Map{Keys: keys, Values: values}, err
	default:
		return value, nil
	}
}

func mapMembers(members []any, typeOf func(i int) *types.Type, change stringChange) ([]any, error) {
	changed := make([]any, len(members))
	for i, member := range members {
		value, err := mapStrings(member, typeOf(i), change)
		if err != nil {
			return nil, err
		}
		changed[i] = value
	}
	return changed, nil
}

func padString(s string, t *types.Type) string {
	if t.Bound != types.CharBound {
		return s
	}
	return s + strings.Repeat(" ", max(0, t.Length-utf8.RuneCountInString(s)))
}

func fitString(s string, t *types.Type) (string, error) {
	s, err := TrimToLength(s, t)
	return padString(s, t), err
}

// TrimToLength takes off the spaces that make s too long for a CHAR or VARCHAR. Any other excess is an error.
func TrimToLength(s string, t *types.Type) (string, error) {
	if t.Bound == types.Unbounded || len(s) <= t.Length {
		return s, nil
	}
	excess := max(0, utf8.RuneCountInString(s)-t.Length)
	trailingSpaces := len(s) - len(strings.TrimRight(s, " "))
	if excess > trailingSpaces {
		return "", sqlerr.New("EXCEED_LIMIT_LENGTH", "'%s' is too long for %s.", s, t.SQL())
	}
	return s[:len(s)-excess], nil
}
