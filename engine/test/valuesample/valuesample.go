// Package valuesample makes random values of any type, for the tests of what stores them.
package valuesample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// StructOf names its fields a, b and so on.
func StructOf(fieldTypes ...*types.Type) *types.Type {
	var fields []types.Field
	for i, t := range fieldTypes {
		fields = append(fields, types.Field{Name: string(rune('a' + i)), Type: t, Nullable: true})
	}
	return types.Struct(fields...)
}

// ArrayOf may hold NULLs.
func ArrayOf(t *types.Type) *types.Type { return types.Array(t, true) }

// Shapes has each kind of leaf, and ways to nest them.
var Shapes = []*types.Type{
	types.Boolean, types.Byte, types.Short, types.Int, types.Long, types.Float, types.Double, types.String,
	types.Binary, types.Date, types.Timestamp, types.Decimal(9, 2), types.Decimal(18, 0), types.Decimal(25, 3),
	ArrayOf(types.Int),
	ArrayOf(ArrayOf(types.String)),
	StructOf(types.Double, StructOf(types.String, types.Boolean)),
	StructOf(ArrayOf(types.Long), types.Int),
	ArrayOf(StructOf(types.Decimal(38, 0), ArrayOf(types.Boolean), StructOf(types.String))),
	types.Map(types.String, StructOf(types.Int, types.Map(types.Long, types.String, true)), true),
}

// Generator makes values of which about one in rarity is NULL, and whose leaves are among so many different ones.
type Generator struct {
	*rand.Rand
	rarity   int
	distinct uint64
}

// Never is the rarity of NULL in values that have none.
const Never = math.MaxInt

// New returns a Generator that draws from random.
func New(random *rand.Rand, rarity int, distinct uint64) Generator {
	return Generator{random, rarity, distinct}
}

// Value returns one, boxed.
func (g Generator) Value(t *types.Type) any {
	if g.IntN(g.rarity) == 0 {
		return nil
	}
	x := int64(g.Uint64N(g.distinct) * 0x9E3779B97F4A7C15)
	switch t.Kind {
	case types.BooleanKind:
		return x < 0
	case types.ByteKind:
		return int8(x)
	case types.ShortKind:
		return int16(x)
	case types.IntKind, types.DateKind:
		return int32(x)
	case types.LongKind, types.TimestampKind:
		return x
	case types.FloatKind:
		return float32(x)
	case types.DoubleKind:
		return float64(x)
	case types.DecimalKind:
		if !vec.IsWhole(t) {
			return decimal.Int128{Hi: x >> 50, Lo: uint64(x)}
		}
		return decimal.FromInt64(x % int64(math.Pow10(t.Precision)))
	case types.StringKind, types.BinaryKind:
		return strings.Repeat(fmt.Sprintf("%016x", uint64(x)), 3)[:uint64(x)>>8%48]
	case types.ArrayKind:
		return g.Values(t.Elem, g.IntN(5))
	case types.MapKind:
		n := g.IntN(4)
		return vec.Map{Keys: Generator{g.Rand, Never, g.distinct}.Values(t.Key, n), Values: g.Values(t.Elem, n)}
	}
	var fields []any
	for _, field := range t.Fields {
		fields = append(fields, g.Value(field.Type))
	}
	return fields
}

// Values returns n, boxed.
func (g Generator) Values(t *types.Type, n int) []any {
	values := make([]any, n)
	for i := range values {
		values[i] = g.Value(t)
	}
	return values
}

// Column returns n as a vector.
func (g Generator) Column(t *types.Type, n int) *vec.Vector {
	v := vec.New(t).Reset(n)
	for i := range n {
		v.Set(i, g.Value(t))
	}
	return v
}
