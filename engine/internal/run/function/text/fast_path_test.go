package text

import (
	"math/rand/v2"
	"strings"
	"testing"

	"matchbook/engine/internal/data/collation"
)

func TestSkippingBytesAgreesWithSkippingCharacters(t *testing.T) {
	for _, s := range []string{"", "abc", "éab", "aéb", "abé", "😀😀", "ab😀c", "a long éclair, and a longer"} {
		runes := []rune(s)
		if got := characters.count(s); got != len(runes) {
			t.Errorf("%q has %d characters, want %d", s, got, len(runes))
		}
		for n := -1; n <= len(s)+1; n++ {
			want := len(string(runes[:min(max(n, 0), len(runes))]))
			if got := characters.skip(s, n); got != want {
				t.Errorf("%d characters of %q take %d bytes, want %d", n, s, got, want)
			}
		}
	}
}

func randomText(r *rand.Rand, most int, pieces ...string) (s string) {
	for range r.IntN(most) {
		s += pieces[r.IntN(len(pieces))]
	}
	return s
}

func TestRecasingAgreesWithTheLibrary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []*recaser{toUpper(), toLower()} {
		for character := range rune(twoByteRunes + 100) {
			for range 8 {
				s := randomText(r, 12, string(character), string(character), "aZ@[`{", "I", " ", "\u0307", "é")
				s += randomText(r, 2, "Σ", "\xff", "", "")
				if got, want := string(c.append([]byte("> "), s)), "> "+c.general.String(s); got != want {
					t.Fatalf("%q becomes %q, want %q", s, got, want)
				}
			}
		}
	}
}

func TestEditDistancesAgree(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	d := editDistance{ctx: t.Context()}
	for range 5000 {
		a, b := randomText(r, 80, "a", "b", "c", "é"), randomText(r, 70, "a", "b", "c")
		if got, want := d.between(a, b), d.byTable(a, b); got != want {
			t.Fatalf("%s and %s are %d apart, want %d", a, b, got, want)
		}
	}
}

func TestRuneMapsAgreeWithStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	c := collation.Of("").Searcher(t.Context())
	pieces := []string{"a", "b", "c", "é", "😀", "\x00", "\xff"}
	for range 1000 {
		m := runeMap{mapping: translation(c, []rune(randomText(r, 5, pieces...)), []rune(randomText(r, 5, pieces...)))}
		s := randomText(r, 20, pieces...)
		if got, want := string(m.append(nil, s)), strings.Map(m.mapping, s); got != want {
			t.Fatalf("%q becomes %q, want %q", s, got, want)
		}
	}
}
