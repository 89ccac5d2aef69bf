package partition

import (
	"encoding/binary"
	"math"
	"math/big"

	"github.com/google/uuid"
	"github.com/twmb/murmur3"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

const (
	epochYear     = 1970
	microsPerHour = 60 * 60 * 1_000_000
	hoursPerDay   = 24
)

// apply transforms a boxed value of a type. It returns nil if it cannot tell the result.
func apply(transform metadata.Transform, t *metadata.Type, value any) any {
	switch name := transform.Name; {
	case name == metadata.Identity:
		return value
	case name == metadata.Bucket && transform.Argument > 0:
		return bucket(t, value, transform.Argument)
	case name == metadata.Truncate && transform.Argument > 0:
		return truncate(t, value, transform.Argument)
	case countsTime(transform) && t.SQL.IsDatetime():
		return sinceEpoch(name, value)
	default:
		return nil
	}
}

func countsTime(t metadata.Transform) bool {
	return t.Name == metadata.Year || t.Name == metadata.Month || t.Name == metadata.Day || t.Name == metadata.Hour
}

func bucket(t *metadata.Type, value any, buckets int32) any {
	var hashed []byte
	switch value := value.(type) {
	case int32:
		hashed = binary.LittleEndian.AppendUint64(nil, uint64(value))
	case int64:
		hashed = binary.LittleEndian.AppendUint64(nil, uint64(value))
	case decimal.Int128:
		hashed = shortestBytes(value)
	case string:
		hashed = []byte(value)
		if id, err := uuid.Parse(value); err == nil && t.Name == metadata.UUIDType {
			hashed = id[:]
		}
	default:
		return nil
	}
	return int32(murmur3.Sum32(hashed)&math.MaxInt32) % buckets
}

// shortestBytes spells a number in big-endian two's complement, without the bytes that only repeat its sign.
func shortestBytes(x decimal.Int128) []byte {
	bytes := binary.BigEndian.AppendUint64(nil, uint64(x.Hi))
	bytes = binary.BigEndian.AppendUint64(bytes, x.Lo)
	for len(bytes) > 1 && int8(bytes[0]) == int8(bytes[1])>>7 {
		bytes = bytes[1:]
	}
	return bytes
}

func truncate(t *metadata.Type, value any, width int32) any {
	switch value := value.(type) {
	case int32:
		return roundDown(value, width)
	case int64:
		return roundDown(value, int64(width))
	case decimal.Int128:
		remainder := new(big.Int).Mod(value.Big(), big.NewInt(int64(width)))
		return value.Sub(decimal.FromInt64(remainder.Int64()))
	case string:
		if t.SQL.Kind == types.BinaryKind {
			return value[:min(len(value), int(width))]
		}
		return firstRunes(value, int(width))
	default:
		return nil
	}
}

// roundDown overflows for the very least numbers, as writers do.
func roundDown[T int32 | int64](x, width T) T {
	remainder := x % width
	if remainder < 0 {
		remainder += width
	}
	return x - remainder
}

func firstRunes(text string, n int) string {
	for at := range text {
		if n == 0 {
			return text[:at]
		}
		n--
	}
	return text
}

// sinceEpoch counts the whole years, months, days or hours before a date or a timestamp, in UTC.
func sinceEpoch(unit string, value any) any {
	var hours int64
	switch value := value.(type) {
	case int32:
		hours = int64(value) * hoursPerDay
	case int64:
		hours = datetime.FloorDiv(value, microsPerHour)
	default:
		return nil
	}

	days := int32(datetime.FloorDiv(hours, hoursPerDay))
	year, month, _ := datetime.Civil(days)
	switch {
	case unit == metadata.Year:
		return int32(year - epochYear)
	case unit == metadata.Month:
		return int32((year-epochYear)*12 + month - 1)
	case unit == metadata.Day:
		return days
	case hours == int64(int32(hours)):
		return int32(hours)
	default:
		return nil
	}
}
