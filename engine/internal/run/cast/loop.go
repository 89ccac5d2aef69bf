package cast

import (
	"context"
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/checked"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Loop returns the loop of a cast in a plan.
func Loop(c *plan.Cast) fn.Loop {
	return func(in fn.Input, out *vec.Vector) error {
		return inColumn(c, vectorUntil(in.Context, in.Args[0], out, c.Env))
	}
}

// Vector converts the flat vector in to out's type. It resets out, which may become a view of in.
func Vector(in, out *vec.Vector, env plan.Env) error {
	return vectorUntil(context.Background(), in, out, env)
}

func vectorUntil(ctx context.Context, in, out *vec.Vector, env plan.Env) error {
	if keepsElements(in.Type, out.Type) {
		out.Alias(in)
		return nil
	}
	if in.Type.Kind == types.VariantKind {
		return fromVariants(ctx, in, out.Reset(in.Len()), env)
	}
	if convertBatch(in, out.Reset(in.Len())) {
		out.AddNulls(in)
		return nil
	}
	return rows{ctx, in, out.Reset(in.Len()), env}.convert()
}

func keepsElements(from, to *types.Type) bool {
	switch from.Kind {
	case types.DecimalKind:
		return to.Kind == from.Kind && to.Scale == from.Scale && to.Precision >= from.Precision
	case types.StringKind, types.BinaryKind:
		return to.Kind == types.StringKind || to.Kind == types.BinaryKind
	default:
		return from.Equal(to)
	}
}

// convertBatch converts every row, if the types have a loop and no row is out of the ordinary.
func convertBatch(in, out *vec.Vector) bool {
	switch in.Type.Kind {
	case types.ByteKind:
		return fromIntegers[int8](in, out)
	case types.ShortKind:
		return fromIntegers[int16](in, out)
	case types.IntKind:
		return fromIntegers[int32](in, out)
	case types.LongKind:
		return fromIntegers[int64](in, out)
	case types.FloatKind:
		return fromFloats[float32](in, out)
	case types.DoubleKind:
		return fromFloats[float64](in, out)
	case types.DecimalKind:
		return !in.Wide && fromDecimals(in, out)
	default:
		return false
	}
}

type number interface {
	checked.Int | float32 | float64
}

func convert[From, To number](in, out *vec.Vector) bool {
	results := vec.Values[To](out)
	for i, x := range vec.Values[From](in)[:len(results)] {
		results[i] = To(x)
	}
	return true
}

// convertWithin converts values whose magnitudes are all at most limit.
func convertWithin[From, To number](in, out *vec.Vector, limit float64) bool {
	for i, x := range vec.Values[From](in) {
		if within := math.Abs(float64(x)) <= limit; !within && !in.IsNull(i) {
			return false
		}
	}
	return convert[From, To](in, out)
}

func fromIntegers[T checked.Int](in, out *vec.Vector) bool {
	switch out.Type.Kind {
	case types.DecimalKind:
		return scaleUp[T](in, out, out.Type.Scale)
	case types.LongKind:
		return convert[T, int64](in, out)
	default:
		return fromFloats[T](in, out)
	}
}

func fromFloats[T number](in, out *vec.Vector) bool {
	switch out.Type.Kind {
	case types.IntKind:
		return convertWithin[T, int32](in, out, math.MaxInt32)
	case types.LongKind:
		return convertWithin[T, int64](in, out, 1<<62)
	case types.FloatKind:
		return convert[T, float32](in, out)
	case types.DoubleKind:
		return convert[T, float64](in, out)
	default:
		return false
	}
}

func largest(t *types.Type) int64 {
	return decimal.Pow10Int64(min(t.Precision, decimal.MaxInt64Digits)) - 1
}

// scaleUp writes narrow decimals that have digits more zeros at the end.
func scaleUp[T checked.Int](in, out *vec.Vector, digits int) bool {
	if digits > decimal.MaxInt64Digits {
		return false
	}
	factor := decimal.Pow10Int64(digits)
	limit := largest(out.Type) / factor
	results := vec.Values[int64](out)
	for i, x := range vec.Values[T](in)[:len(results)] {
		if uint64(int64(x)+limit) > uint64(2*limit) && !in.IsNull(i) {
			return false
		}
		results[i] = int64(x) * factor
	}
	return true
}

// exactInDouble bounds the whole numbers that a DOUBLE holds without a gap.
const exactInDouble = 1 << 53

func fromDecimals(in, out *vec.Vector) bool {
	switch scale := in.Type.Scale; {
	case scale > decimal.MaxInt64Digits:
		return false
	case out.Type.Kind == types.DecimalKind && out.Type.Scale >= scale:
		return scaleUp[int64](in, out, out.Type.Scale-scale)
	case out.Type.Kind == types.DecimalKind:
		divisor := decimal.Pow10Int64(scale - out.Type.Scale)
		limit := largest(out.Type)
		return each(in, out, func(x int64) (int64, bool) {
			rounded := x/divisor + x%divisor*2/divisor
			return rounded, max(rounded, -rounded) <= limit
		})
	case out.Type.Kind == types.DoubleKind && convertWithin[int64, float64](in, out, exactInDouble-1):
		divisor := math.Pow10(scale)
		results := vec.Values[float64](out)
		for i := range results {
			results[i] /= divisor
		}
		return true
	default:
		return false
	}
}

func each[From, To any](in, out *vec.Vector, convert func(From) (To, bool)) bool {
	results := vec.Values[To](out)
	for i, x := range vec.Values[From](in) {
		var ok bool
		results[i], ok = convert(x)
		if !ok && !in.IsNull(i) {
			return false
		}
	}
	return true
}
