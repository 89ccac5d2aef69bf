package command

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

var stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func quote(s string) string { return "'" + stringEscapes.Replace(s) + "'" }

var numberSuffixes = map[types.Kind]string{
	types.BooleanKind: "", types.ByteKind: "Y", types.ShortKind: "S", types.IntKind: "", types.LongKind: "L",
	types.FloatKind: "F", types.DoubleKind: "D", types.DecimalKind: "BD",
}

// literal spells a boxed value as SQL that gives it back.
func literal(value any, t *types.Type, env plan.Env) string {
	env.Mode, t = plan.ANSI, coerce.Unbounded(t)
	typed := func(sql string) string { return fmt.Sprintf("CAST(%s AS %s)", sql, t.SQL()) }
	spelled := cast.Text(value, t, env)
	suffix, isNumber := numberSuffixes[t.Kind]
	switch {
	case t.Kind == types.NullKind:
		return "NULL"
	case value == nil:
		return typed("NULL")
	case t.IsFloating() && strings.ContainsAny(spelled, "NI"): // NaN and Infinity
		return typed(quote(spelled))
	case isNumber:
		return spelled + suffix
	case t.IsDatetime():
		return t.SQL() + " " + quote(spelled)
	case t.IsNested():
		constructor, members := nestedLiteral(value, t, env)
		if len(members) == 0 {
			return typed(constructor + "()")
		}
		return constructor + "(" + strings.Join(members, ", ") + ")"
	case t.Kind == types.CalendarIntervalKind:
		return typed(quote(spelled))
	case t.IsInterval():
		return spelled
	case t.Kind == types.BinaryKind:
		return fmt.Sprintf("X'%X'", value)
	case t.Kind == types.VariantKind:
		return "PARSE_JSON(" + quote(spelled) + ")"
	case t.Collation != "":
		return quote(spelled) + " COLLATE " + t.Collation
	default:
		return quote(spelled)
	}
}

func nestedLiteral(value any, t *types.Type, env plan.Env) (constructor string, members []string) {
	switch t.Kind {
	case types.ArrayKind:
		for _, element := range value.([]any) {
			members = append(members, literal(element, t.Elem, env))
		}
		return "ARRAY", members
	case types.MapKind:
		m := value.(vec.Map)
		for i, key := range m.Keys {
			members = append(members, literal(key, t.Key, env), literal(m.Values[i], t.Elem, env))
		}
		return "MAP", members
	default:
		for i, field := range value.([]any) {
			members = append(members, quote(t.Fields[i].Name), literal(field, t.Fields[i].Type, env))
		}
		return "NAMED_STRUCT", members
	}
}
