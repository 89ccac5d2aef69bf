package arithmetic

import (
	"math/bits"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// decimalOp is the shape of package decimal's operations.
type decimalOp func(x decimal.Int128, xScale int, y decimal.Int128, yScale int, t *types.Type) (decimal.Int128, bool)

// liftDecimal is the plain path of every operator. byZero is the error for a zero on the right, if that is one.
func liftDecimal(c *plan.Call, symbol string, apply decimalOp, byZero error) fn.Impl {
	xScale, yScale := c.Args[0].Type().Scale, c.Args[1].Type().Scale
	return fn.Checked2(func(x, y decimal.Int128) (decimal.Int128, error) {
		if byZero != nil && y.IsZero() {
			return y, byZero
		}
		result, fits := apply(x, xScale, y, yScale, c.T)
		if !fits {
			return result, decimal.OutOfRange(decimal.Format(x, xScale)+" "+symbol+" "+decimal.Format(y, yScale), c.T)
		}
		return result, nil
	})
}

func subtractDecimals(
	x decimal.Int128, xScale int, y decimal.Int128, yScale int, t *types.Type,
) (decimal.Int128, bool) {
	return decimal.Add(x, xScale, y.Neg(), yScale, t)
}

func onDecimals(op basicOp, c *plan.Call) fn.Impl {
	a, b := c.Args[0].Type(), c.Args[1].Type()
	apply := map[basicOp]decimalOp{
		addition: decimal.Add, subtraction: subtractDecimals, multiplication: decimal.Mul,
	}[op]
	impl := liftDecimal(c, string(op), apply, nil).Total()
	if c.T.Precision < types.MaxPrecision {
		impl = impl.Safe()
	} else {
		impl = impl.NullUnlessANSI()
	}

	// The fast paths apply where nothing is rounded. Their results then always fit the type: either
	// it was not cut to 38 digits, or it has more than they can produce.
	switch aZeros, bZeros := c.T.Scale-a.Scale, c.T.Scale-b.Scale; {
	case op == multiplication && c.T.Scale == a.Scale+b.Scale:
		return impl.WithFastPath(narrowProduct)
	case op != multiplication && min(aZeros, bZeros) >= 0 && max(aZeros, bZeros) <= decimal.MaxInt64Digits:
		return impl.WithFastPath(narrowSum(decimal.Pow10Int64(aZeros), decimal.Pow10Int64(bZeros), op == subtraction))
	default:
		return impl
	}
}

// narrowSum adds or subtracts decimals held in 64 bits, each first multiplied to the result's scale.
// Were it inlined, Go would inline nothing into its loop.
//
//go:noinline
func narrowSum(aFactor, bFactor int64, subtract bool) fn.FastPath {
	aRoom := 61 - bits.Len64(uint64(aFactor))
	bRoom := 61 - bits.Len64(uint64(bFactor))
	if subtract {
		bFactor = -bFactor
	}
	return func(args []*vec.Vector, out *vec.Vector) bool {
		if args[0].Wide || args[1].Wide {
			return false
		}
		results := vec.Values[int64](out)
		a := vec.Values[int64](args[0])[:len(results)]
		b := vec.Values[int64](args[1])[:len(results)]
		var aBits, bBits uint64
		for i, x := range a {
			y := b[i]
			results[i] = x*aFactor + y*bFactor
			aBits |= magnitude(x)
			bBits |= magnitude(y)
		}
		return bits.Len64(aBits) <= aRoom && bits.Len64(bBits) <= bRoom
	}
}

// narrowProduct multiplies decimals held in 64 bits, and does it again in 128 if they may overflow.
func narrowProduct(args []*vec.Vector, out *vec.Vector) bool {
	if args[0].Wide || args[1].Wide {
		return false
	}
	a, b := vec.Values[int64](args[0]), vec.Values[int64](args[1])
	if !integerLoop(multiplication, a, b, vec.Values[int64](out)) {
		results := vec.Values[decimal.Int128](out.ResetWide(len(a)))
		for i := range results {
			results[i] = decimal.Mul64(a[i], b[i])
		}
	}
	return true
}
