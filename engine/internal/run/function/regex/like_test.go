package regex

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// words returns every string of at most so many letters of an alphabet.
func words(alphabet string, length int) []string {
	all := []string{""}
	if length > 0 {
		for _, rest := range words(alphabet, length-1) {
			for _, letter := range alphabet {
				all = append(all, string(letter)+rest)
			}
		}
	}
	return all
}

func TestLikeAgreesWithARegularExpression(t *testing.T) {
	texts := words("aé", 5)
	for _, pattern := range words("aé%_", 5) {
		w, err := compileLike(pattern, `\`)
		if err != nil {
			t.Fatal(err)
		}
		plain := regexp.MustCompile("^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		for _, s := range texts {
			if w.matches(t.Context(), s) != plain.MatchString(s) {
				t.Fatalf("%q LIKE %q gives %t", s, pattern, w.matches(t.Context(), s))
			}
		}
	}
}

func TestSplitAtALiteralAgreesWithSplitAtAGroup(t *testing.T) {
	literal, _ := Compile("a")
	group, _ := Compile("(a)")
	for _, s := range words("ab", 6) {
		for limit := -1; limit <= 3; limit++ {
			got, _ := literal.appendSplit(t.Context(), nil, s, limit)
			if want, _ := group.appendSplit(t.Context(), nil, s, limit); !slices.Equal(got, want) {
				t.Fatalf("split(%q, 'a', %d): got %v, want %v", s, limit, got, want)
			}
		}
	}
}

func BenchmarkLike(b *testing.B) {
	w, _ := compileLike("%late%parcel%", `\`)
	for b.Loop() {
		w.matches(b.Context(), "the driver was late and left no note about the delivery")
	}
}
