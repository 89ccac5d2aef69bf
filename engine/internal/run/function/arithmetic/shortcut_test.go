package arithmetic

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// bind returns a function that applies an operator to two columns of the given types.
func bind(t testing.TB, operator *fn.Def, a, b *types.Type) func(x, y *vec.Vector) (*vec.Vector, error) {
	site := fn.Site{Binder: fn.Binder{Env: plan.Env{ANSI: true}}, Args: []plan.Expr{&plan.Attribute{T: a}, &plan.Attribute{T: b}}}
	e, err := site.Bind(operator)
	if err != nil {
		t.Fatal(err)
	}
	call := e.(*plan.Call)
	loop, out, in := operator.Impl(call).Loop, vec.New(call.T), fn.Input{Args: make([]*vec.Vector, 2), Context: t.Context()}
	return func(x, y *vec.Vector) (*vec.Vector, error) {
		in.Args[0], in.Args[1], in.Len = x, y, x.Len()
		return out, loop(in, out.Reset(in.Len))
	}
}

func column(t *types.Type, values ...int64) *vec.Vector {
	v := vec.New(t).Reset(len(values))
	copy(vec.Values[int64](v), values)
	return v
}

// boundaries are the numbers around each power of two, where the shortcuts decide whether to decline.
func boundaries() []int64 {
	values := []int64{math.MaxInt64, math.MinInt64}
	for bit := range 63 {
		values = append(values, 1<<bit, 1<<bit-1, -1<<bit, -1<<bit-1)
	}
	return values
}

var exactOperators = map[*fn.Def]func(z, x, y *big.Rat) *big.Rat{plus: (*big.Rat).Add, minus: (*big.Rat).Sub, times: (*big.Rat).Mul}

func ratio(x decimal.Int128, scale int) *big.Rat {
	return new(big.Rat).SetFrac(x.Big(), decimal.BigPow10(scale))
}

func TestShortcutsAreExactOrDecline(t *testing.T) {
	for _, operands := range [][2]*types.Type{{types.Long, types.Long}, {types.Decimal(19, 2), types.Decimal(19, 4)}, {types.Decimal(19, 0), types.Decimal(19, 0)}} {
		a, b := operands[0], operands[1]
		for operator, exact := range exactOperators {
			apply := bind(t, operator, a, b)
			for _, x := range boundaries() {
				for _, y := range boundaries() {
					want := exact(new(big.Rat), ratio(decimal.FromInt64(x), a.Scale), ratio(decimal.FromInt64(y), b.Scale))
					out, err := apply(column(a, x), column(b, y))
					if overflows := a == types.Long && !want.Num().IsInt64(); overflows != (err != nil) {
						t.Fatalf("%d %s %d as %s: error %v", x, operator.Name, y, a, err)
					}
					if err == nil && ratio(out.Decimal(0), out.Type.Scale).Cmp(want) != 0 {
						t.Fatalf("%d %s %d as %s: got %s, want %s", x, operator.Name, y, a, out.Decimal(0), want)
					}
				}
			}
		}
	}
}

func TestWhatANullRowHoldsRaisesNoError(t *testing.T) {
	x := column(types.Long, math.MaxInt64, 3)
	x.SetNull(0)
	out, err := bind(t, times, types.Long, types.Long)(x, column(types.Long, 2, 2))
	if err != nil || out.Get(0) != nil || out.Get(1) != int64(6) {
		t.Errorf("got %v, %v and the error %v", out.Get(0), out.Get(1), err)
	}
}

func BenchmarkOperators(b *testing.B) {
	values := make([]int64, vec.BatchSize)
	for i := range values {
		values[i] = 1 + rand.Int64N(1e7)
	}
	for _, t := range []*types.Type{types.Long, types.Decimal(15, 2)} {
		for _, operator := range []*fn.Def{plus, times, remainder} {
			b.Run(t.String()+operator.Name, func(b *testing.B) {
				apply, x := bind(b, operator, t, t), column(t, values...)
				for b.Loop() {
					if _, err := apply(x, x); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(values)), "ns/row")
			})
		}
	}
}
