package fileset

import (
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
		padded.AppendValue(cast.Pad(v.Get(row), t))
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
