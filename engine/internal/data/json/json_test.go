package json

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	lenient := Syntax{SingleQuotes: true, UnquotedKeys: true, Comments: true, NonFiniteNumbers: true}
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{
			Syntax{},
			` {"b": [1.50, 2e3, null], "a": "\ud83d\ude00\n\/", "b": true}`,
			`{"b":[1.5,2000.0,null],"a":"😀\n/","b":true}`,
		},
		{lenient, `{key: 'it\'s', /* why */ "n": NaN}`, `{"key":"it's","n":"NaN"}`},
		{Syntax{}, `{'a': 1}`, ""},
		{Syntax{}, `[1,]`, ""},
		{Syntax{}, `01`, ""},
		{Syntax{}, `"open`, ""},
		{Syntax{}, strings.Repeat("[", 1<<20), ""},
	} {
		got := ""
		if v, _, ok := c.syntax.Parse(c.text); ok {
			got = v.String()
		}
		if got != c.want {
			t.Errorf("%.40s reads as %q; want %q", c.text, got, c.want)
		}
	}
}
