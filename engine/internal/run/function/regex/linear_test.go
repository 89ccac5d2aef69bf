package regex

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func allMatches(t *testing.T, p *Pattern, s string) (all []match) {
	t.Helper()
	err := p.each(t.Context(), s, func(m match) bool {
		all = append(all, slices.Clone(m))
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestBothEnginesFindTheSameMatches(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func(n int, pieces ...string) (text string) {
		for range 1 + random.IntN(n) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for round := range 2000 {
		p, err := Compile(draw(5, "a", "b", "é", ".", "[ab]+",
			"(a|bc)", "(b*)", "c?", "a{2}", " ", "|", "(?i)A", `\w+?`,
			`\b`, `\B`, "^", "$", "(?m)", "(?d)", `\Z`, `\R+`))
		if err != nil || p.linear == nil {
			t.Fatalf("round %d: %v", round, err)
		}
		if round%2 == 0 {
			p.linear.size = maxUnwatchedSteps // so that every text is long
		}
		if round%3 == 0 {
			p = withoutBacktrackers(p)
		}
		plain := *withoutBacktrackers(p)
		plain.linear = nil

		for range 20 {
			s := draw(12, "a", "b", "c", "a", "b", "c", "é", " ", "A", "\n", "\r")
			want := allMatches(t, &plain, s)
			if got := allMatches(t, p, s); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", p.text, s, got, want)
			}
			if found, err := p.Matches(t.Context(), s); err != nil || found != (want != nil) {
				t.Fatalf("%q in %q: got %t, %v", p.text, s, found, err)
			}
		}
	}
}
