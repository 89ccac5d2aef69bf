package cast

import (
	"strconv"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Text spells a boxed value as CAST AS STRING does. NULL is spelled as it is inside an array.
func Text(value any, t *types.Type, env plan.Env) string {
	switch v := value.(type) {
	case nil:
		return "null"
	case bool:
		return strconv.FormatBool(v)
	case float32:
		return spell.Float(v)
	case float64:
		return spell.Double(v)
	case decimal.Int128:
		if env.Mode == plan.Legacy {
			return decimal.FormatScientific(v, t.Scale)
		}
		return decimal.Format(v, t.Scale)
	case datetime.Interval:
		return v.String()
	case string:
		if t.Kind == types.VariantKind {
			return variant.Open(v).JSON(env.Zone)
		}
		return v
	case vec.Map:
		entries := make([]string, len(v.Keys))
		for i, key := range v.Keys {
			entries[i] = Text(key, t.Key, env) + " -> " + Text(v.Values[i], t.Elem, env)
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case []any:
		members := make([]string, len(v))
		for i, member := range v {
			members[i] = Text(member, MemberType(t, i), env)
		}
		if t.Kind == types.ArrayKind {
			return "[" + strings.Join(members, ", ") + "]"
		}
		return "{" + strings.Join(members, ", ") + "}"
	default:
		return integerText(Integer(value), t, env)
	}
}

func integerText(n int64, t *types.Type, env plan.Env) string {
	switch t.Kind {
	case types.DateKind:
		return datetime.FormatDate(int32(n))
	case types.TimestampKind:
		return datetime.FormatTimestamp(n, env.Zone)
	case types.TimestampNTZKind:
		return datetime.FormatLocal(n)
	case types.YearMonthKind, types.DayTimeKind:
		return datetime.FormatInterval(n, t)
	default:
		return strconv.FormatInt(n, 10)
	}
}
