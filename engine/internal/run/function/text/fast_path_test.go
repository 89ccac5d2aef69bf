package text

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

func TestSkippingBytesAgreesWithSkippingCharacters(t *testing.T) {
	for _, s := range []string{"", "abc", "éab", "aéb", "abé", "😀😀", "ab😀c"} {
		runes := []rune(s)
		for n := -1; n <= len(s)+1; n++ {
			want := len(string(runes[:min(max(n, 0), len(runes))]))
			if got := characters.skip(s, n); got != want {
				t.Errorf("%d characters of %q take %d bytes, want %d", n, s, got, want)
			}
		}
	}
}

func TestASCIIHasTheSameCasesEitherWay(t *testing.T) {
	for b := range rune(utf8.RuneSelf) {
		s := "a" + string(b) + "Z"
		sameUpper := strings.ToUpper(s) == cases.Upper(language.Und).String(s)
		sameLower := strings.ToLower(s) == cases.Lower(language.Und).String(s)
		if !isASCII(s) || !sameUpper || !sameLower {
			t.Errorf("%q is not recased alike", s)
		}
	}
	if isASCII("a\u0080") {
		t.Error("U+0080 is taken for ASCII")
	}
}
