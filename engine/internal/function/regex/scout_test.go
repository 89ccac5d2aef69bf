package regex

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestScoutChangesNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func(n int, pieces ...string) (text string) {
		for range 1 + random.IntN(n) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 2000 {
		p, err := Compile(draw(5, "a", "b", "é", ".", "[ab]+", "(a|bc)", "(b*)", "c?", "a{2}", " ", `\b`, "^", "$", "|", "(?i)A", `\w+?`))
		if err != nil || p.linear == nil {
			continue
		}
		for range 20 {
			s := draw(12, "a", "b", "c", "é", " ", "A", "\n")
			if got, want := p.findLinear(s, -1), p.linear.FindAllStringSubmatchIndex(s, -1); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", p.text, s, got, want)
			}
			if verdict, _ := p.scout.survey(s); verdict == present && !p.linear.MatchString(s) {
				t.Fatalf("%q is not in %q", p.text, s)
			}
		}
	}
}
