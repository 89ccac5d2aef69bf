package maths

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"matchbook/engine/internal/data/decimal"
)

func TestPowersOfTenAreExact(t *testing.T) {
	for n := -22; n <= 22; n++ {
		power, _ := strconv.ParseFloat("1e"+strconv.Itoa(n), 64)
		if pow(10, float64(n)) != power || log10(power) != float64(n) {
			t.Errorf("pow(10, %d) is %g, and log10(%g) is %g", n, pow(10, float64(n)), power, log10(power))
		}
	}
}

func TestPreciseFunctionsStayNearGos(t *testing.T) {
	for name, pair := range map[string][2]func(float64) float64{
		"exp": {exp, math.Exp}, "log10": {log10, math.Log10}, "sin": {sin, math.Sin}, "cos": {cos, math.Cos},
		"tan": {tan, math.Tan}, "asin": {asin, math.Asin}, "acos": {acos, math.Acos},
		"pow": {func(x float64) float64 { return pow(x, -3) }, func(x float64) float64 { return math.Pow(x, -3) }},
	} {
		for _, x := range []float64{0, 1, -1, 0.3, -0.999, 1e-300, 7.5, -40, 1000, 1e300, math.Inf(1), math.NaN()} {
			got, want := pair[0](x), pair[1](x)
			near := got == want || math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= 1e-13*math.Abs(want)
			if !near {
				t.Errorf("%s(%g): got %g, want about %g", name, x, got, want)
			}
		}
	}
}

func TestTablesAreAsPreciseAsTheSeries(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		x := exact((random.Float64() - 0.5) * 1.4 / math.Pow10(random.IntN(4)))
		square := x.mul(x).neg()
		sin, cos := sinCos(x.hi)
		for name, pair := range map[string][2]wide{
			"exp": {x.exp(), series(x, 0, 1)},
			"sin": {sin, x.mul(series(square, 1, 2))},
			"cos": {cos, series(square, 0, 2)},
		} {
			if gap := pair[0].add(pair[1].neg()).hi; math.Abs(gap/pair[1].hi) > 0x1p-62 {
				t.Fatalf("%s(%v) is off by %g", name, x.hi, gap)
			}
		}
	}
}

func TestRoundingFloatsAgreesWithRoundingTheirNumerals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		// Many end in a 5 just after the last place, and some are too long for the fast path.
		digits := random.Int64N(int64(math.Pow10(1 + random.IntN(16))))
		scale := random.IntN(25)
		magnitude, _ := strconv.ParseFloat(fmt.Sprintf("%de-%d", digits, scale), 64)
		places := scale - random.IntN(4)
		for _, mode := range []decimal.Rounding{decimal.HalfUp, decimal.HalfEven} {
			want, _ := strconv.ParseFloat(decimal.NumberOf(magnitude, 64).Round(places, mode).Plain(), 64)
			// A negative number that rounds to zero loses its sign.
			for x, want := range map[float64]float64{magnitude: want, -magnitude: 0 - want} {
				if got := roundFloat(x, places, mode, 64); math.Float64bits(got) != math.Float64bits(want) {
					t.Fatalf("round(%v, %d) in mode %d: got %v, want %v", x, places, mode, got, want)
				}
			}
		}
	}
}
