package vec

import (
	"bytes"
	"cmp"
	"math"
	"strings"
	"testing"

	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/types"
)

// ascending has values of each type in Spark's order. Those in one group are equal.
var ascending = map[*types.Type][][]any{
	types.Short: {{int16(math.MinInt16)}, {int16(0)}, {int16(1)}},
	types.Int:   {{int32(math.MinInt32)}, {int32(0)}, {int32(1)}},
	types.Long:  {{int64(math.MinInt64)}, {int64(0)}, {int64(math.MaxInt64)}},
	types.Float: {{float32(-1)}, {float32(0)}, {float32(math.NaN())}},
	types.Double: {
		{math.Inf(-1)}, {-2.0}, {-1.0}, {math.Copysign(0, -1), 0.0}, {math.Inf(1)}, {math.NaN(), -math.NaN()},
	},
	types.String: {{""}, {"A"}, {"a"}, {"é"}},

	types.Collated("UTF8_LCASE"): {{"a", "A"}, {"b"}},
	types.Decimal(38, 0):         {{decimal.Pow10(30).Neg()}, {decimal.FromInt64(-1)}, {decimal.Pow10(30)}},
}

func TestWordsKeysAndHashesAgreeWithTheOrder(t *testing.T) {
	for dataType, groups := range ascending {
		v := New(dataType)
		var ranks []int
		for rank, group := range groups {
			for _, value := range group {
				v.AppendValue(value)
				ranks = append(ranks, rank)
			}
		}

		compare := Comparer(v, v)
		encode := KeyEncoder(v)
		hashes := Hash([]*Vector{v}, v.Len(), nil)
		for i := range ranks {
			for j := range ranks {
				want := cmp.Compare(ranks[i], ranks[j])
				agrees := map[string]bool{
					"Comparer":      compare(i, j) == want,
					"CompareValues": CompareValues(dataType, v.Get(i), v.Get(j)) == want,
					"KeyEncoder":    bytes.Equal(encode(nil, i), encode(nil, j)) == (want == 0),
					"Hash":          (hashes[i] == hashes[j]) == (want == 0),
				}
				if IsWhole(dataType) || dataType.IsFloating() {
					words := Words(v, new([]int64))
					agrees["Words"] = cmp.Compare(words[i], words[j]) == want
				}
				for name, ok := range agrees {
					if !ok {
						t.Errorf("%s is wrong about the %s values %v and %v", name, dataType, v.Get(i), v.Get(j))
					}
				}
			}
		}
	}
}

func TestADecimalIsTheSameInEitherWidth(t *testing.T) {
	for _, n := range []int64{math.MinInt64, -1, 0, 1, math.MaxInt64} {
		narrow := New(types.Decimal(38, 0))
		narrow.AppendValue(decimal.FromInt64(n))
		wide := narrow.Clone()
		wide.Widen()
		sameHash := Hash([]*Vector{narrow}, 1, nil)[0] == Hash([]*Vector{wide}, 1, nil)[0]
		sameKey := bytes.Equal(KeyEncoder(narrow)(nil, 0), KeyEncoder(wide)(nil, 0))
		if !sameHash || !sameKey || Comparer(narrow, wide)(0, 0) != 0 {
			t.Errorf("%d differs once it is widened", n)
		}
	}
}

func TestShortAndLongTextIsCopiedWhole(t *testing.T) {
	original := New(types.String)
	for n := 2 * shortText; n >= 0; n-- { // the shortest come last, where a fixed move would pass the heap's end
		original.AppendValue(strings.Repeat(string(rune('A'+n)), n))
	}
	backwards := make([]int32, original.Len())
	for i := range backwards {
		backwards[i] = int32(original.Len() - 1 - i)
	}
	copied := New(types.String)
	copied.Append(original, backwards)
	for i, row := range backwards {
		if got, want := copied.Str(i), original.Str(int(row)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
