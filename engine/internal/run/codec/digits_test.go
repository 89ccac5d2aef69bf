package codec

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
)

func TestANumberFitsADoubleIfItComesBackFromOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := fmt.Sprintf("%d.%d", r.Int64()>>(23+r.IntN(40)), r.Int64()>>(23+r.IntN(40)))
		value, _ := strconv.ParseFloat(text, 64)
		written, _ := new(big.Rat).SetString(text)
		back, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'f', -1, 64))

		want := written.Cmp(back) == 0
		if digits, ok := DigitsOf(text); !ok || digits.FitsDouble() != want {
			t.Fatalf("%s fits a DOUBLE: got %t, want %t", text, digits.FitsDouble(), want)
		}
	}
}

func TestShortNumeralsNeedWhatTheGeneralWayFinds(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	proven := 0
	for range 100_000 {
		f := (r.Float64() - 0.5) * math.Pow10(r.IntN(20)-3)
		if r.IntN(10) == 0 {
			f = math.Ldexp(1+float64(r.IntN(9)-4)/(1<<52), r.IntN(50)) // where the steps change their size
		}
		printed := strconv.FormatFloat(f, 'f', -1, 64)
		digit := strconv.Itoa(r.IntN(10))
		for _, text := range []string{
			printed, printed + digit, printed[:len(printed)-1] + digit, strconv.FormatFloat(f, 'f', r.IntN(18), 64),
		} {
			got, _ := DigitsOf(text)
			if want, _ := digitsOfAny(text); got != want {
				t.Fatalf("%s needs %+v, want %+v", text, got, want)
			}
		}
		n, scale, ok := decimal.ParsePlain(printed)
		proven += vec.Bit(ok && n >= 1e15 && isShortest(uint64(n), scale))
	}
	if proven < 20_000 {
		t.Errorf("only %d long numerals were told quickly", proven)
	}
}

func BenchmarkDigitsOf(b *testing.B) {
	for b.Loop() {
		DigitsOf("-31.121000000000002")
	}
}
