package maths

import (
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

func TestRoundingFloatsAgreesWithRoundingTheirNumerals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x := float64(random.IntN(2_000_000)) / 1000
		places := random.IntN(4)
		want, _ := strconv.ParseFloat(decimal.NumberOf(x, 64).Round(places, decimal.HalfUp).Plain(), 64)
		if got := roundFloat(x, places, decimal.HalfUp, 64); got != want {
			t.Fatalf("round(%v, %d): got %v, want %v", x, places, got, want)
		}
	}
}
