package arithmetic

import (
	"errors"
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
	site := fn.Site{
		Binder: fn.Binder{Env: plan.Env{ANSI: true}}, Args: []plan.Expr{&plan.Attribute{T: a}, &plan.Attribute{T: b}},
	}
	e, err := site.Bind(operator)
	if err != nil {
		t.Fatal(err)
	}
	call := e.(*plan.Call)
	loop := operator.Impl(call).Loop
	out := vec.New(call.T)
	in := fn.Input{Args: make([]*vec.Vector, 2), Context: t.Context()}
	return func(x, y *vec.Vector) (*vec.Vector, error) {
		in.Args[0] = x
		in.Args[1] = y
		in.Len = x.Len()
		return out, loop(in, out.Reset(in.Len))
	}
}

func column(t *types.Type, values ...int64) *vec.Vector {
	v := vec.New(t).Reset(len(values))
	copy(vec.Values[int64](v), values)
	return v
}

// boundaries are the numbers around each power of two, where the fast paths decide whether to decline.
func boundaries() []int64 {
	values := []int64{math.MaxInt64, math.MinInt64}
	for bit := range 63 {
		values = append(values, 1<<bit, 1<<bit-1, -1<<bit, -1<<bit-1)
	}
	return values
}

var exactOperators = map[*fn.Def]func(z, x, y *big.Rat) *big.Rat{
	plus: (*big.Rat).Add, minus: (*big.Rat).Sub, times: (*big.Rat).Mul,
}

func ratio(x decimal.Int128, scale int) *big.Rat {
	return new(big.Rat).SetFrac(x.Big(), decimal.BigPow10(scale))
}

func TestFastPathsAreExactOrDecline(t *testing.T) {
	for _, operands := range [][2]*types.Type{
		{types.Long, types.Long},
		{types.Decimal(19, 2), types.Decimal(19, 4)},
		{types.Decimal(19, 0), types.Decimal(19, 0)},
	} {
		a, b := operands[0], operands[1]
		for operator, exact := range exactOperators {
			apply := bind(t, operator, a, b)
			for _, x := range boundaries() {
				for _, y := range boundaries() {
					left := ratio(decimal.FromInt64(x), a.Scale)
					right := ratio(decimal.FromInt64(y), b.Scale)
					want := exact(new(big.Rat), left, right)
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

// A batch with a zero divisor is declined, even if that row is NULL, and so takes the plain path as a whole.
func TestRemaindersAreTheSameOnEitherPath(t *testing.T) {
	for _, operator := range []*fn.Def{remainder, pmod} {
		apply := bind(t, operator, types.Long, types.Long)
		for _, x := range boundaries() {
			for _, y := range []int64{math.MinInt64, -7, -1, 1, 2, 7, 1 << 32, math.MaxInt64} {
				fast, err := apply(column(types.Long, x), column(types.Long, y))
				if err != nil {
					t.Fatal(err)
				}
				got := fast.Get(0)
				divisors := column(types.Long, y, 0)
				divisors.SetNull(1)
				plain, err := apply(column(types.Long, x, 1), divisors)
				if err != nil || plain.Get(0) != got {
					t.Fatalf("%d %s %d is %v, and on the plain path %v, %v",
						x, operator.Name, y, got, plain.Get(0), err)
				}
			}
		}
	}
}

func TestOnlyAZeroThatIsThereStopsADivision(t *testing.T) {
	apply := bind(t, divide, types.Double, types.Double)
	doubles := func(a, b any) *vec.Vector { return vec.BatchOf([]*types.Type{types.Double}, [][]any{{a}, {b}}).Cols[0] }
	out, err := apply(doubles(7.0, 1.0), doubles(2.0, nil))
	if err != nil || out.Get(0) != 3.5 || out.Get(1) != nil {
		t.Errorf("by NULL: got %v, %v and the error %v", out.Get(0), out.Get(1), err)
	}
	out, err = apply(doubles(7.0, nil), doubles(2.0, 0.0))
	if err != nil || out.Get(0) != 3.5 || out.Get(1) != nil {
		t.Errorf("NULL by zero: got %v, %v and the error %v", out.Get(0), out.Get(1), err)
	}
	if _, err := apply(doubles(7.0, 1.0), doubles(2.0, 0.0)); !errors.Is(err, errDivideByZero) {
		t.Errorf("by zero: got %v", err)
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
				apply := bind(b, operator, t, t)
				x := column(t, values...)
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

func TestFloatRemaindersAreThoseOfTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	draw := func() float64 {
		odd := []float64{0, math.Inf(1), math.NaN(), math.MaxFloat64, 5e-324, math.Float64frombits(r.Uint64())}
		if r.IntN(8) == 0 {
			return odd[r.IntN(len(odd))]
		}
		return float64(int64(r.Uint64())>>r.IntN(64)) / math.Pow10(r.IntN(4))
	}
	for range 100_000 {
		x, y := draw(), draw()
		got, want := floatRemainder(x, y), math.Mod(x, y)
		if math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%v %% %v is %v, want %v", x, y, got, want)
		}
	}
}
