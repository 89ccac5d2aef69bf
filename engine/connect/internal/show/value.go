package show

import (
	"fmt"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

// spell is a cast to STRING, but for NULL, bytes and the exponents of decimals.
func spell(value any, t *types.Type, env plan.Env) string {
	var members []string
	switch {
	case value == nil:
		return "NULL"
	case t.Kind == types.BinaryKind:
		return fmt.Sprintf("[% X]", value)
	case t.Kind == types.DecimalKind:
		return decimal.Format(value.(decimal.Int128), t.Scale)
	case t.Kind == types.ArrayKind:
		for _, element := range value.([]any) {
			members = append(members, spell(element, t.Elem, env))
		}
		return "[" + strings.Join(members, ", ") + "]"
	case t.Kind == types.MapKind:
		m := value.(vec.Map)
		for i, key := range m.Keys {
			members = append(members, spell(key, t.Key, env)+" -> "+spell(m.Values[i], t.Elem, env))
		}
	case t.Kind == types.StructKind:
		for i, field := range value.([]any) {
			members = append(members, spell(field, t.Fields[i].Type, env))
		}
	default:
		return cast.Text(value, t, env)
	}
	return "{" + strings.Join(members, ", ") + "}"
}
