package state

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/test/valuesample"
	"matchbook/engine/types"
)

func TestEveryKindOfColumnComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c codec
	roundTrip := func(v *vec.Vector) {
		t.Helper()
		encoded := append(c.encode(nil, v.Clone()), make([]byte, wordBytes)...)
		for skipped, rows := range map[int][]int32{v.Len() / 2: vec.Identity(v.Len())[v.Len()/2:], 0: nil} {
			decoded := vec.New(v.Type)
			rest, err := c.decode(encoded, rows, decoded)
			check(t, err)
			if len(rest) != wordBytes || decoded.Len() != v.Len()-skipped {
				t.Fatalf("%s: %d rows came back as %d, before %d bytes", v.Type, v.Len(), decoded.Len(), len(rest))
			}
			for row := range decoded.Len() {
				if got, want := decoded.Get(row), v.Get(skipped+row); !reflect.DeepEqual(got, want) {
					t.Fatalf("%s: got %v, want %v", v.Type, got, want)
				}
			}
		}
	}

	for _, shape := range valuesample.Shapes {
		for _, rows := range []int{0, 1, 300} {
			roundTrip(valuesample.New(random, 3, 1<<62).Column(shape, rows))
			roundTrip(valuesample.New(random, valuesample.Never, 2).Column(shape, rows))
		}
	}
	records := [][]any{{"16 bytes, a pair"}, {"and another pair"}, {"a word.."}}
	roundTrip(vec.BatchOf([]*types.Type{types.Binary}, records[:2]).Cols[0])
	roundTrip(vec.BatchOf([]*types.Type{types.Binary}, records).Cols[0])
}
