// Package keysample makes up keys for the tests of grouping, joining and sorting.
package keysample

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Column makes up the values of one column, in a way that leads to a certain fast path.
type Column struct {
	Name  string
	Type  *types.Type
	Value func(*rand.Rand) any
}

func oneOf[T any](values ...T) func(*rand.Rand) any {
	return func(r *rand.Rand) any { return values[r.IntN(len(values))] }
}

var (
	CloseInts  = Column{"close ints", types.Int, func(r *rand.Rand) any { return r.Int32N(200) - 100 }}
	RareInts   = Column{"rare ints", types.Int, func(r *rand.Rand) any { return r.Int32N(1 << 16) }}
	FarLongs   = Column{"far longs", types.Long, func(r *rand.Rand) any { return (r.Int64N(300) - 150) << 40 }}
	EdgeLongs  = Column{"edge longs", types.Long, oneOf[int64](math.MinInt64, math.MaxInt64, -1, 0)}
	TinyInts   = Column{"tiny ints", types.Byte, oneOf[int8](-128, -1, 0, 127)}
	booleans   = Column{"booleans", types.Boolean, oneOf(true, false)}
	doubles    = Column{"doubles", types.Double, oneOf(0.0, math.Copysign(0, -1), math.NaN(), math.Inf(-1), -1.5, 2.5)}
	ShortTexts = Column{"short texts", types.String, oneOf("", "a", "a\x00", "é", "abcdefg", "abcdefgh")}
	LongTexts  = Column{"long texts", types.String, func(r *rand.Rand) any {
		return strings.Repeat("x", 7*r.IntN(3)*(1+r.IntN(2)*40)) + fmt.Sprint(r.IntN(40))
	}}
	wideDecimals = Column{"wide decimals", types.Decimal(38, 0), func(r *rand.Rand) any {
		return decimal.Int128{Hi: r.Int64N(5) - 2, Lo: r.Uint64N(3)}
	}}
	arrays = Column{"arrays", types.Array(types.Int, true), oneOf([]any{}, []any{nil}, []any{int32(1), nil})}
)

// keySamples are keys of one column and of several.
var keySamples = [][]Column{
	{CloseInts}, {RareInts}, {FarLongs}, {EdgeLongs}, {booleans}, {doubles},
	{ShortTexts}, {LongTexts}, {wideDecimals}, {arrays},
	{CloseInts, TinyInts}, {booleans, FarLongs}, {ShortTexts, LongTexts}, {EdgeLongs, doubles},
	{EdgeLongs, booleans, doubles, ShortTexts, wideDecimals, FarLongs},
}

// Rows makes up n rows, in which each value is NULL by a chance.
func Rows(r *rand.Rand, key []Column, n int, nullChance float64) *vec.Batch {
	b := &vec.Batch{Len: n}
	for _, s := range key {
		column := vec.New(s.Type)
		for range n {
			if r.Float64() < nullChance {
				column.AppendValue(nil)
			} else {
				column.AppendValue(s.Value(r))
			}
		}
		b.Cols = append(b.Cols, column)
	}
	return b
}

// ForEach calls try for every sample key, with and without NULLs.
func ForEach(try func(name string, key []Column, rows func(n int) *vec.Batch)) {
	for i, key := range keySamples {
		for _, nullChance := range []float64{0, 0.1} {
			name := fmt.Sprint("NULLs ", nullChance)
			for _, s := range key {
				name += ", " + s.Name
			}
			r := rand.New(rand.NewPCG(uint64(i), 0))
			try(name, key, func(n int) *vec.Batch { return Rows(r, key, n, nullChance) })
		}
	}
}
