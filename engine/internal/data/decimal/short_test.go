package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"matchbook/engine/types"
)

func TestShortNumeralsAreReadAsLongOnesAre(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	wide := types.Decimal(38, 19)
	for range 50_000 {
		var text []byte
		for range r.IntN(22) {
			text = append(text, "0123456789012345678901234567890123456789..-+ e"[r.IntN(46)])
		}
		unscaled, scale, ok := ParseShort(string(text))
		if !ok {
			continue
		}
		n, isNumber := ParseNumber(string(text))
		want, _ := n.To(wide)
		if got, _ := Convert(FromInt64(unscaled), scale, wide); !isNumber || got != want {
			t.Fatalf("%s is read as %d at scale %d", text, unscaled, scale)
		}
	}
}

func TestFloatsAreRoundedAsTheirNumeralsAre(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 100_000 {
		f := float64(r.Int64()>>r.IntN(63)*5) / math.Pow10(r.IntN(20))
		to := types.Decimal(20+r.IntN(19), r.IntN(21))
		want, wantFits := NumberOf(f, 64).To(to)
		if got, fits := FromFloat(f, to); fits != wantFits || fits && got != want {
			t.Fatalf("%v as %s is %s, %t; want %s, %t", f, to, got, fits, want, wantFits)
		}
	}
}

func TestWideValuesAgreeWithBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 50_000 {
		x, _ := Mul64(int64(r.Uint64())>>r.IntN(64), Pow10Int64(r.IntN(19))).MulChecked(FromInt64(1 + r.Int64N(15)))
		scale := r.IntN(39)
		exact := new(big.Rat).SetFrac(x.Big(), BigPow10(scale))
		double, _ := exact.Float64()
		float, _ := exact.Float32()
		if Format(x, scale) != exact.FloatString(scale) || Float64(x, scale) != double || Float32(x, scale) != float {
			t.Fatalf("%s is %s, %v and %v", exact.FloatString(scale), Format(x, scale), Float64(x, scale),
				Float32(x, scale))
		}
	}
}

func TestNumeralsRoundAsBigNumbersDo(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 50_000 {
		x := []int64{5, 25, 995, 9999, 1, 50, r.Int64N(100_000) + 1}[r.IntN(7)] * int64(1-2*r.IntN(2))
		dropped, mode := 1+r.IntN(7), Rounding(r.IntN(5))
		n, _ := ParseNumber(strconv.FormatInt(x, 10))
		want, _ := ParseNumber(DivRoundBig(big.NewInt(x), BigPow10(dropped), mode).String())
		if got := n.Round(-dropped, mode); got.Digits != want.Digits {
			t.Fatalf("%d less %d digits, in mode %d, is %q; want %q", x, dropped, mode, got.Digits, want.Digits)
		}
	}
}
