package codec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPlainFieldsAgreeWithTheGeneralWay(t *testing.T) {
	pieces := []string{",", ",", ",", "a", "-", "12345", " ", `"`, `\`, "à", "\u00a0", "¬"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		d := Dialect{
			Separator: ",", Quote: '"', Escape: '"', TrimLeft: random.IntN(2) == 0, TrimRight: random.IntN(2) == 0,
		}
		record := ""
		for range random.IntN(30) {
			record += pieces[random.IntN(len(pieces))]
		}
		var want []Field
		most := 1 + random.IntN(10)
		for rest, more := record, true; more && len(want) < most; {
			var f Field
			f, rest, _, more = d.field(rest)
			want = append(want, f)
		}
		if got, _ := d.Leading(record, nil, most); !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", record, got, want)
		}
	}
}
