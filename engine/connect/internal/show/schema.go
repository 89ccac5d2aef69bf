package show

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/command/literal"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Schema returns what printSchema prints, down to a depth.
func Schema(columns []types.Field, depth int) string {
	var b strings.Builder
	b.WriteString("root\n")
	writeMembers(&b, types.Struct(columns...), " |", depth)
	return b.String()
}

func writeMembers(b *strings.Builder, t *types.Type, margin string, depth int) {
	if depth == 0 {
		return
	}
	write := func(name string, member *types.Type, remark string) {
		fmt.Fprintf(b, "%s-- %s: %s%s\n", margin, escapes.Replace(name), typeName(member), remark)
		writeMembers(b, member, margin+"    |", depth-1)
	}
	switch t.Kind {
	case types.ArrayKind:
		write("element", t.Elem, fmt.Sprintf(" (containsNull = %t)", t.ElemNull))
	case types.MapKind:
		write("key", t.Key, "")
		write("value", t.Elem, fmt.Sprintf(" (valueContainsNull = %t)", t.ElemNull))
	default:
		for _, f := range t.Fields {
			write(f.Name, f.Type, fmt.Sprintf(" (nullable = %t)", f.Nullable))
		}
	}
}

// typeNames are those that differ from what typeof gives.
var typeNames = map[types.Kind]string{
	types.ByteKind: "byte", types.ShortKind: "short", types.IntKind: "integer", types.LongKind: "long",
	types.ArrayKind: "array", types.MapKind: "map", types.StructKind: "struct",
}

func typeName(t *types.Type) string {
	if name := typeNames[t.Kind]; name != "" {
		return name
	}
	return t.String()
}

// DDL returns columns as CREATE TABLE lists them.
func DDL(columns []types.Field) string {
	return strings.Join(slice.Map(columns, func(f types.Field) string {
		definition := types.QuoteName(f.Name) + " " + f.Type.SQL()
		if !f.Nullable {
			definition += " NOT NULL"
		}
		if f.Comment != "" {
			definition += " COMMENT " + literal.Quote(f.Comment)
		}
		return definition
	}), ",")
}
