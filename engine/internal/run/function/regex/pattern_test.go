package regex

import (
	"strings"
	"testing"

	"matchbook/engine/sqlerr"
)

func TestJavaSyntax(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`[a-z&&[^aeiou]]+`, "strength", "str|ngth"},
		{`(?i)[^a]`, "aAb", "b"},
		{`(?<c>.)\k<c>`, "ébééo", "éé"},
		{`(?>a??a+?)ab`, "aaab", "aab"},
		{`\d++5`, "125", ""},
		{`\Q.*\E\p{Punct}`, "a.*!", ".*!"},
		{`x*`, "xa", "x||"},
		{`(?x) \w $ # the last letter`, "ab\n", "b"},
		{`(?<=\$)\d+`, "7 $12", "12"},
		{`\p{IsGreek}\x{1F600}`, "aβ😀", "β😀"},
		{`\uD83D\uDE00`, "a😀", "😀"},
		{`(?x)[a b] + c`, "ab c abc", "abc"},
		{`(a)|\2b`, "ab", "a"},
		{`\uD800`, "\uFFFD", ""},
	} {
		p, err := Compile(c.pattern)
		if err != nil {
			t.Error(err)
			continue
		}
		var found []string
		for _, m := range allMatches(t, p, c.text) {
			found = append(found, m.text(c.text, 0))
		}
		if got := strings.Join(found, "|"); got != c.want {
			t.Errorf("%s finds %q in %q; want %q", c.pattern, got, c.text, c.want)
		}
	}
}

func TestMalformedPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{
		"(", ")", "[a", "*a", `a\`, "a{", `\y`, "[z-a]", `\p{Nope}`, `\p{L`, "(?<n>a)(?<n>b)", `\x{110000}`,
	} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%s compiled", pattern)
		}
	}
}

func TestWhatJavaAloneHasIsNotImplemented(t *testing.T) {
	for _, pattern := range []string{`\X`, `\N{DIGIT ONE}`, `(?c)a`, `\p{InOgham}`, `(?i)(.)\1`} {
		p, err := Compile(pattern)
		if err == nil {
			_, err = p.Matches(t.Context(), "äÄ")
		}
		if err == nil || sqlerr.From(err).Class != "NOT_IMPLEMENTED" {
			t.Errorf("%s gave %v", pattern, err)
		}
	}
}
