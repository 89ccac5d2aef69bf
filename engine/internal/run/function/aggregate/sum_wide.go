package aggregate

import (
	"math/big"
	"math/bits"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// wideTotal is a sum of decimals in 192 bits, and how many there were. In a window, Spark lets a
// total grow past 38 digits, and asks only that the result fit.
type wideTotal struct {
	low, middle uint64
	high, count int64
}

func (t *wideTotal) add(other wideTotal) {
	var carry uint64
	t.low, carry = bits.Add64(t.low, other.low, 0)
	t.middle, carry = bits.Add64(t.middle, other.middle, carry)
	t.high += other.high + int64(carry)
	t.count += other.count
}

// narrow returns the sum, if it fits 128 bits.
func (t *wideTotal) narrow() (decimal.Int128, bool) {
	return decimal.Int128{Lo: t.low, Hi: int64(t.middle)}, t.high == int64(t.middle)>>63
}

func (t *wideTotal) big() *big.Int {
	sum := big.NewInt(t.high)
	for _, word := range []uint64{t.middle, t.low} {
		sum.Lsh(sum, 64)
		sum.Add(sum, new(big.Int).SetUint64(word))
	}
	return sum
}

func wideTotals(c *plan.AggCall, mean bool) fn.Accumulator {
	return &folding[wideTotal]{
		add: func(totals []wideTotal, groups []int32, args []*vec.Vector) {
			for i, group := range groups {
				x := args[0].Decimal(i)
				totals[group].add(wideTotal{low: x.Lo, middle: uint64(x.Hi), high: x.Hi >> 63, count: 1})
			}
		},
		merge: (*wideTotal).add,
		result: func(t *wideTotal, out *vec.Vector, row int) error {
			if t.count == 0 {
				out.SetNull(row)
				return nil
			}
			result, fits := t.narrow()
			if mean {
				result, fits = t.mean(c)
			}
			switch {
			case fits && result.Fits(out.Type.Precision):
				out.SetDecimal(row, result)
			case nullsOverflow(c):
				out.SetNull(row)
			default:
				return outOfRange(c)
			}
			return nil
		},
	}
}

func (t *wideTotal) mean(c *plan.AggCall) (decimal.Int128, bool) {
	scale := c.Call.Args[0].Type().Scale
	if sum, fits := t.narrow(); fits {
		return decimal.Div(sum, scale, decimal.FromInt64(t.count), 0, c.Type())
	}
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	divisor.Mul(divisor, big.NewInt(t.count))
	// FloatString rounds half away from zero, as Spark does.
	mean, _ := decimal.ParseNumber(new(big.Rat).SetFrac(t.big(), divisor).FloatString(c.Type().Scale))
	return mean.To(c.Type())
}
