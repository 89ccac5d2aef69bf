package checked

import (
	"math"
	"math/big"
	"testing"
)

func wantExact[T Int](t *testing.T, x, y T) {
	for sign, c := range map[string]struct {
		checked func(x, y T) (T, bool)
		exact   func(z, x, y *big.Int) *big.Int
	}{"+": {Add[T], (*big.Int).Add}, "-": {Sub[T], (*big.Int).Sub}, "*": {Mul[T], (*big.Int).Mul}} {
		want := c.exact(new(big.Int), big.NewInt(int64(x)), big.NewInt(int64(y)))
		fits := want.IsInt64() && int64(T(want.Int64())) == want.Int64()
		if got, ok := c.checked(x, y); ok != fits || ok && int64(got) != want.Int64() {
			t.Fatalf("%d %s %d as %T is %d, %t; want %d", x, sign, y, x, got, ok, want)
		}
	}
}

func TestOverflowAgreesWithBigInt(t *testing.T) {
	edges := []int64{math.MinInt64, math.MaxInt64, 3_037_000_500} // the last is just past the root of the largest
	for bit := range 63 {
		edges = append(edges, 1<<bit, 1<<bit-1, -1<<bit)
	}
	for _, x := range edges {
		for _, y := range edges {
			wantExact(t, x, y)
			wantExact(t, int32(x), int32(y))
			wantExact(t, int8(x), int8(y))
		}
	}
}
