package codec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPlainFieldsAgreeWithTheGeneralWay(t *testing.T) {
	pieces := []string{
		",", ",", ",", "a", "-", "12345", `"ab"`,
		`,"a long text in quotes",`, " ", `"`, `\`, "à", "\u00a0", "¬",
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		d := Dialect{
			Separator: ",", Quote: '"', Escape: `"\`[random.IntN(2)],
			TrimLeft: random.IntN(2) == 0, TrimRight: random.IntN(2) == 0,
		}
		record := ""
		for range random.IntN(30) {
			record += pieces[random.IntN(len(pieces))]
		}
		var want []Field
		most := 1 + random.IntN(20)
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

func BenchmarkFields(b *testing.B) {
	const record = `48213,2025-03-01 12:00:07,"Zoë Müller",https://example.org/~zoe/index.html?tab=2,,true,1299.95,DE`
	d := Dialect{Separator: ",", Quote: '"', Escape: '"', TrimLeft: true, TrimRight: true}
	var fields []Field
	b.SetBytes(int64(len(record)))
	for b.Loop() {
		fields, _ = d.Fields(record, fields[:0])
	}
}
