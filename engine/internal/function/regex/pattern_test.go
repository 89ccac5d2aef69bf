package regex

import (
	"strings"
	"testing"
)

func TestJavaSyntax(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`[a-z&&[^aeiou]]+`, "strength", "str|ngth"},
		{`(?i)[^a]`, "aAb", "b"},
		{`(?<c>.)\k<c>`, "ébééo", "éé"},
		{`\d++5`, "125", ""},
		{`\Q.*\E\p{Punct}`, "a.*!", ".*!"},
		{`x*`, "xa", "x||"},
		{`(?x) \w $ # the last letter`, "ab\n", "b"},
		{`(?<=\$)\d+`, "7 $12", "12"},
		{`\p{IsGreek}\x{1F600}`, "aβ😀", "β😀"},
	} {
		p, err := Compile(c.pattern)
		if err != nil {
			t.Error(err)
			continue
		}
		matches, err := p.find(c.text, -1)
		var found []string
		for _, m := range matches {
			found = append(found, groupText(c.text, m, 0))
		}
		if got := strings.Join(found, "|"); err != nil || got != c.want {
			t.Errorf("%s finds %q in %q, %v; want %q", c.pattern, got, c.text, err, c.want)
		}
	}
}

func TestMalformedPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"(", ")", "[a", "*a", `a\`, "a{", `\y`, "[z-a]"} {
		if _, err := Compile(pattern); err == nil {
			t.Errorf("%s compiled", pattern)
		}
	}
}
