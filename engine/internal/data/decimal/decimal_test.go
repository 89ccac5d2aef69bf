package decimal

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"matchbook/engine/types"
)

func randomValue(r *rand.Rand) Int128 {
	b := Int128{Lo: r.Uint64(), Hi: r.Int64() >> 1}.Big()
	x, _ := FromBig(b.Rsh(b, r.UintN(126)))
	return x.negatedIf(r.IntN(2) == 0)
}

func TestInt128AgreesWithBigInt(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		x, y := randomValue(r), randomValue(r)
		want, fits := FromBig(new(big.Int).Mul(x.Big(), y.Big()))
		if got, ok := x.MulChecked(y); ok != fits || ok && got != want {
			t.Fatalf("%v * %v = %v, %v; want %v, %v", x, y, got, ok, want, fits)
		}
		if y.IsZero() {
			continue
		}
		for rounding := HalfUp; rounding <= Ceiling; rounding++ {
			if got, want := x.DivRound(y, rounding), DivRoundBig(x.Big(), y.Big(), rounding); got.Big().Cmp(want) != 0 {
				t.Fatalf("%v / %v with rounding %d = %v; want %v", x, y, rounding, got, want)
			}
		}
	}
}

func TestArithmeticRoundsToTheResultType(t *testing.T) {
	type operation = func(Int128, int, Int128, int, *types.Type) (Int128, bool)
	for _, c := range []struct {
		x, y   string
		op     operation
		result func(a, b *types.Type) *types.Type
		want   string
	}{
		{"1.25", "-3.5", Add, AddType, "-2.25"},
		{"2", "3", Div, DivType, "0.666667"},
		{"-7.5", "2", Rem, RemType, "-1.5"},
		{"1234567890123456789.5", "1.00000000000000000001", Mul, MulType, "1234567890123456789.51234567890123457"},
		{"99999999999999999999999999999999999999", "1", Add, AddType, "overflow"},
	} {
		x, xType, _ := ParseLiteral(c.x)
		y, yType, _ := ParseLiteral(c.y)
		result := c.result(xType, yType)
		got := "overflow"
		if z, ok := c.op(x, xType.Scale, y, yType.Scale, result); ok {
			got = Format(z, result.Scale)
		}
		if got != c.want {
			t.Errorf("%s and %s give %s; want %s", c.x, c.y, got, c.want)
		}
	}
}

func TestLiteralsTakeTheNarrowestType(t *testing.T) {
	for literal, want := range map[string]string{
		"0.00": "decimal(2,2)", "012.30": "decimal(4,2)", "1e3": "decimal(4,0)", "5e-4": "decimal(4,4)",
	} {
		if _, got, err := ParseLiteral(literal); err != nil || got.String() != want {
			t.Errorf("%s has type %v, %v; want %s", literal, got, err, want)
		}
	}
}

func remainder(a, b *big.Rat) *big.Rat {
	ratio := new(big.Rat).Quo(a, b)
	whole := new(big.Rat).SetInt(new(big.Int).Quo(ratio.Num(), ratio.Denom()))
	return new(big.Rat).Sub(a, whole.Mul(whole, b))
}

func TestArithmeticAgreesWithExactFractions(t *testing.T) {
	type operation = func(Int128, int, Int128, int, *types.Type) (Int128, bool)
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		x, y := randomValue(r), randomValue(r)
		xScale, yScale := r.IntN(20), r.IntN(20)
		if y.IsZero() {
			continue
		}

		a := new(big.Rat).SetFrac(x.Big(), BigPow10(xScale))
		b := new(big.Rat).SetFrac(y.Big(), BigPow10(yScale))
		result := types.Decimal(types.MaxPrecision, r.IntN(20))
		for _, c := range []struct {
			sign  string
			op    operation
			exact *big.Rat
		}{
			{"+", Add, new(big.Rat).Add(a, b)},
			{"*", Mul, new(big.Rat).Mul(a, b)},
			{"/", Div, new(big.Rat).Quo(a, b)},
			{"%", Rem, remainder(a, b)},
		} {
			want, fits := FromRatio(c.exact.Num(), c.exact.Denom(), result)
			if got, ok := c.op(x, xScale, y, yScale, result); ok != fits || ok && got != want {
				t.Fatalf("%v %s %v as %s is %v, %t; want %v, %t", a, c.sign, b, result, got, ok, want, fits)
			}
		}

		if got, want := Compare(x, xScale, y, yScale), a.Cmp(b); got != want {
			t.Fatalf("%v against %v is %d; want %d", a, b, got, want)
		}
		if want, _ := a.Float64(); Float64(x, xScale) != want {
			t.Fatalf("%v as a DOUBLE is %v; want %v", a, Float64(x, xScale), want)
		}
		if got, want := Format(x, xScale), a.FloatString(xScale); got != want {
			t.Fatalf("%s is spelled %s", want, got)
		}
	}
}
