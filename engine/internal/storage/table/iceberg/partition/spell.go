package partition

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

// Key is equal for the files of one partition.
func Key(f *manifest.File) string { return fmt.Sprintf("%d %#v", f.SpecID, f.Partition) }

// Clause spells a partition field as PARTITIONED BY takes it. The path leads to its source.
func Clause(transform metadata.Transform, path []*metadata.Field) string {
	column := strings.Join(slice.Map(path, func(f *metadata.Field) string { return types.QuoteName(f.Name) }), ".")
	switch {
	case transform.Name == metadata.Identity:
		return column
	case countsTime(transform):
		return fmt.Sprintf("%ss(%s)", transform.Name, column)
	case transform.Argument > 0:
		return fmt.Sprintf("%s(%d, %s)", transform.Name, transform.Argument, column)
	default:
		return fmt.Sprintf("%s(%s)", transform.Name, column)
	}
}

// Spell returns the boxed result of a transform, whose type is t, as Iceberg shows it to people.
func Spell(transform metadata.Transform, t *types.Type, value any) string {
	text := func(value any, t *types.Type) string { return cast.Text(value, t, plan.Env{Zone: time.UTC}) }
	count, _ := value.(int32)
	switch {
	case value == nil:
		return "null"
	case transform.Name == metadata.Year:
		return fmt.Sprintf("%04d", epochYear+count)
	case transform.Name == metadata.Month:
		years := int32(datetime.FloorDiv(int64(count), 12))
		return fmt.Sprintf("%04d-%02d", epochYear+years, count-12*years+1)
	case transform.Name == metadata.Hour:
		days := int32(datetime.FloorDiv(int64(count), hoursPerDay))
		return fmt.Sprintf("%s-%02d", text(days, types.Date), count-hoursPerDay*days)
	case t.Kind == types.TimestampKind:
		return strings.Replace(text(value, t), " ", "T", 1) + "+00:00"
	case t.Kind == types.TimestampNTZKind:
		return strings.Replace(text(value, t), " ", "T", 1)
	case t.Kind == types.BinaryKind:
		return base64.StdEncoding.EncodeToString([]byte(value.(string)))
	default:
		return text(value, t)
	}
}
