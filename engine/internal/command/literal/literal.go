// Package literal spells values as SQL.
package literal

import (
	"fmt"
	"strings"
	"time"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/types"
)

var stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// Quote spells a string.
func Quote(s string) string { return "'" + stringEscapes.Replace(s) + "'" }

var numberSuffixes = map[types.Kind]string{
	types.BooleanKind: "", types.ByteKind: "Y", types.ShortKind: "S", types.IntKind: "", types.LongKind: "L",
	types.FloatKind: "F", types.DoubleKind: "D", types.DecimalKind: "BD",
}

// Of spells a boxed value as SQL that gives it back.
func Of(value any, t *types.Type, env plan.Env) string {
	env.Mode = plan.ANSI
	t = coerce.Unbounded(t)
	typed := func(sql string) string { return fmt.Sprintf("CAST(%s AS %s)", sql, t.SQL()) }
	spelled := cast.Text(value, t, env)
	suffix, isNumber := numberSuffixes[t.Kind]
	switch {
	case t.Kind == types.NullKind:
		return "NULL"
	case value == nil:
		return typed("NULL")
	case t.IsFloating() && strings.ContainsAny(spelled, "NI"): // NaN and Infinity
		return typed(Quote(spelled))
	case isNumber:
		return spelled + suffix
	case t.Kind == types.TimestampKind:
		return "TIMESTAMP " + Quote(spelled+offsetIfNeeded(value.(int64), env.Zone))
	case t.IsDatetime():
		return t.SQL() + " " + Quote(spelled)
	case t.IsNested():
		constructor, members := nested(value, t, env)
		if len(members) == 0 {
			return typed(constructor + "()")
		}
		return constructor + "(" + strings.Join(members, ", ") + ")"
	case t.Kind == types.CalendarIntervalKind:
		return typed(Quote(spelled))
	case t.IsInterval():
		return spelled
	case t.Kind == types.BinaryKind:
		return fmt.Sprintf("X'%X'", value)
	case t.Kind == types.VariantKind:
		return "PARSE_JSON(" + Quote(spelled) + ")"
	case t.Collation != "":
		return Quote(spelled) + " COLLATE " + t.Collation
	default:
		return Quote(spelled)
	}
}

// offsetIfNeeded tells the second of two instants at which the clocks show the same time from the first.
func offsetIfNeeded(micros int64, zone *time.Location) string {
	instant := time.UnixMicro(micros).In(zone)
	change, _ := instant.ZoneBounds()
	_, offset := instant.Zone()
	_, earlierOffset := change.Add(-time.Second).Zone()
	if change.IsZero() || instant.Sub(change) >= time.Duration(earlierOffset-offset)*time.Second {
		return ""
	}
	return instant.Format("-07:00:00")
}

func nested(value any, t *types.Type, env plan.Env) (constructor string, members []string) {
	switch t.Kind {
	case types.ArrayKind:
		for _, element := range value.([]any) {
			members = append(members, Of(element, t.Elem, env))
		}
		return "ARRAY", members
	case types.MapKind:
		m := value.(vec.Map)
		for i, key := range m.Keys {
			members = append(members, Of(key, t.Key, env), Of(m.Values[i], t.Elem, env))
		}
		return "MAP", members
	default:
		for i, field := range value.([]any) {
			members = append(members, Quote(t.Fields[i].Name), Of(field, t.Fields[i].Type, env))
		}
		return "NAMED_STRUCT", members
	}
}
