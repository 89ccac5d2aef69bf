package plan

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/spell"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

func (s Style) literal(value any, t *types.Type, zone *time.Location) string {
	switch x := value.(type) {
	case nil:
		return s.Pick("null", "NULL")
	case float32:
		return spell.Float(x)
	case float64:
		return spell.Double(x)
	case decimal.Int128:
		return decimal.FormatScientific(x, t.Scale)
	case datetime.Interval:
		return fmt.Sprintf(s.Pick("%s", "INTERVAL '%s'"), x)
	case int32:
		return s.number(int64(x), t, zone)
	case int64:
		return s.number(x, t, zone)
	case string:
		if t.Kind == types.StringKind {
			return x
		}
		return fmt.Sprintf(s.Pick("0x%X", "X'%X'"), x)
	case vec.Map:
		keys := s.literal(x.Keys, types.Array(t.Key, false), zone)
		values := s.literal(x.Values, types.Array(t.Elem, true), zone)
		return "map(keys: " + keys + ", values: " + values + ")"
	case []any:
		items := make([]string, len(x))
		for i, item := range x {
			if t.Kind == types.ArrayKind {
				items[i] = s.literal(item, t.Elem, zone)
			} else {
				items[i] = s.literal(item, t.Fields[i].Type, zone)
			}
		}
		return s.Pick("["+strings.Join(items, ",")+"]", "ARRAY("+strings.Join(items, ", ")+")")
	default:
		return fmt.Sprint(x)
	}
}

func (s Style) number(x int64, t *types.Type, zone *time.Location) string {
	switch t.Kind {
	case types.DateKind:
		return fmt.Sprintf(s.Pick("%s", "DATE '%s'"), datetime.FormatDate(int32(x)))
	case types.TimestampKind:
		return fmt.Sprintf(s.Pick("%s", "TIMESTAMP '%s'"), datetime.FormatTimestamp(x, cmp.Or(zone, time.UTC)))
	case types.TimestampNTZKind:
		return fmt.Sprintf(s.Pick("%s", "TIMESTAMP_NTZ '%s'"), datetime.FormatLocal(x))
	case types.YearMonthKind, types.DayTimeKind:
		return datetime.FormatInterval(x, t)
	default:
		return strconv.FormatInt(x, 10)
	}
}
