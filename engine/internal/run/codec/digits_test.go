package codec

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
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
