package jsonl

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/types"
)

// JSON cannot say that keys are in order, that an object is a map, or that a string is bytes. An export says so
// in a mark: white space after its first object, which every reader of JSON passes over. A tab says that the keys
// are in the order of the columns. The columns themselves may follow, as SQL text with a blank or a tab for each bit.
const (
	markStart = "\t"
	markBits  = " \t"
)

// markFor returns the mark of an export, which is empty if its objects say all.
func markFor(row *types.Type) string {
	switch {
	case row.Contains(isDisguised):
		return markStart + asBits(readable(row).SQL())
	case row.Contains(func(t *types.Type) bool { return !slices.IsSortedFunc(t.Fields, byName) }):
		return markStart
	default:
		return ""
	}
}

// isDisguised reports whether values of type t pass for others in JSON.
func isDisguised(t *types.Type) bool {
	return t.Kind == types.MapKind || t.Kind == types.BinaryKind || t.Kind == types.VariantKind
}

// readable returns the type as which values of type t are read back.
func readable(t *types.Type) *types.Type {
	switch {
	case t.Kind == types.StructKind:
		fields := make([]types.Field, len(t.Fields))
		for i, field := range t.Fields {
			fields[i] = types.Field{Name: field.Name, Type: readable(field.Type), Nullable: true}
		}
		return types.Struct(fields...)
	case t.Kind == types.ArrayKind:
		return types.Array(readable(t.Elem), true)
	case t.Kind == types.MapKind:
		return types.Map(types.String, readable(t.Elem), true)
	case t.IsNumeric() || t.IsDatetime() || t.Kind == types.BooleanKind || isDisguised(t):
		return t
	default:
		return types.String
	}
}

func asBits(text string) string {
	var spelled strings.Builder
	for _, b := range []byte(text) {
		for bit := range 8 {
			spelled.WriteByte(markBits[b>>bit&1])
		}
	}
	return spelled.String()
}

// readMark reports whether a line has a mark, and returns the row's type if that declares it.
func readMark(line string) (marked bool, declared *types.Type) {
	if strings.HasSuffix(line, "}") {
		return false, nil
	}
	spelled, marked := strings.CutPrefix(line[len(strings.TrimRight(line, markBits)):], markStart)
	if !marked || spelled == "" {
		return marked, nil
	}
	text := make([]byte, len(spelled)/8)
	for i := range 8 * len(text) {
		text[i/8] |= byte(strings.IndexByte(markBits, spelled[i])) << (i % 8)
	}
	declared, err := syntax.Schema(string(text))
	if err != nil || declared.Kind != types.StructKind {
		return true, nil // it is only white space
	}
	return true, readable(declared)
}
