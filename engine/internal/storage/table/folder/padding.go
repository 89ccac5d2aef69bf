package folder

import (
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// A CHAR is compared with text that is padded to its length. Another program's files and folders may hold
// shorter values, so these are padded as they are read. As in Spark, longer ones stay as they are.

func hasChar(t *types.Type) bool {
	return t.Contains(func(t *types.Type) bool { return t.Bound == types.CharBound })
}

// padVector returns v, or a copy if it may hold a CHAR that is too short for its place in t.
func padVector(v *vec.Vector, t *types.Type) *vec.Vector {
	if !t.IsNested() && !hasShortText(v, t.Length) {
		return v
	}
	padded := vec.New(v.Type)
	for row := range v.Len() {
		padded.AppendValue(padValue(v.Get(row), t))
	}
	return padded
}

func hasShortText(v *vec.Vector, length int) bool {
	entries := v
	var codes []int32
	if v.Dict != nil {
		entries = v.Dict
		codes = vec.Values[int32](v)
	}
	for row := range v.Len() {
		entry := row
		if codes != nil {
			entry = int(codes[row])
		}
		if !v.IsNull(row) && utf8.RuneCountInString(entries.Str(entry)) < length {
			return true
		}
	}
	return false
}

// padValue returns a boxed value of type t with its CHARs padded. It does not change the original.
func padValue(value any, t *types.Type) any {
	switch v := value.(type) {
	case string:
		if t.Bound == types.CharBound {
			return v + strings.Repeat(" ", max(0, t.Length-utf8.RuneCountInString(v)))
		}
	case []any:
		return padEach(v, func(i int) *types.Type { return cast.MemberType(t, i) })
	case vec.Map:
		return vec.Map{
			Keys:   padEach(v.Keys, func(int) *types.Type { return t.Key }),
			Values: padEach(v.Values, func(int) *types.Type { return t.Elem }),
		}
	}
	return value
}

func padEach(values []any, typeOf func(i int) *types.Type) []any {
	padded := make([]any, len(values))
	for i, value := range values {
		padded[i] = padValue(value, typeOf(i))
	}
	return padded
}
