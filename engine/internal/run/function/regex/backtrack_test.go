package regex

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	for range 1 + r.IntN(3) {
		switch kind := r.IntN(10); {
		case kind == 0:
			pattern += pick(r, "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", `\z`, "|")
			continue
		case kind <= 3 && depth > 0:
			pattern += pick(r, "(", "(?:", "(?i:") + randomPattern(r, depth-1) + pick(r, ")", ")", "|b)", "|)")
		default:
			pattern += pick(r, "a", "b", "ab", "é", "/", ".", "(?s:.)", "[^/]", "[^é]", "[ab]", "[aé😀]", `\w`, `\W`,
				`\pL`, `\uD800`, "[a&&b]")
		}
		pattern += pick(r, "", "", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{1,3}", "{2,}", "{0,2}?", "{2,}?")
	}
	return pattern
}

func randomText(r *rand.Rand) (text string) {
	for range r.IntN(14) {
		text += pick(r, "a", "a", "b", "b", "A", "é", "è", "😀", "\uFFFD", "/", " ", "\n", "abab/aaab")
	}
	return text
}

// withoutBacktracker returns p as Go's engine runs it.
func withoutBacktracker(p *Pattern) *Pattern {
	plain, linear := *p, *p.linear
	linear.quick = nil
	plain.linear = &linear
	return &plain
}

func TestTheBacktrackerFindsWhatGoDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	tried := 0
	for range 4000 {
		p, err := Compile(randomPattern(r, 2))
		if err != nil || p.linear == nil || p.linear.quick == nil {
			continue
		}
		tried++
		plain := withoutBacktracker(p)
		for range 15 {
			s := randomText(r)
			if !p.linearServes(s) {
				continue
			}
			if got, want := allMatches(t, p, s), allMatches(t, plain, s); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", p.text, s, got, want)
			}
		}
	}
	if tried < 2000 {
		t.Errorf("only %d patterns suited the backtracker", tried)
	}
}

func TestGoTakesOverWhereTheBacktrackerGivesUp(t *testing.T) {
	for pattern, text := range map[string]string{
		`(a+)+b|c`:    "cc" + strings.Repeat("a", 64) + "c",
		`(?:a|aa)+$`:  strings.Repeat("a", 64) + "!a",
		`(?:(a)|a)+.`: strings.Repeat("a", 2*maxChoices),
	} {
		p, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		got, want := allMatches(t, p, text), allMatches(t, withoutBacktracker(p), text)
		if !p.linear.quick.gaveUp || got == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: gave up %t, and found %v for %v", pattern, p.linear.quick.gaveUp, got, want)
		}
	}
}

func TestAnInterruptStopsTheBacktracker(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, _ := Compile(`(?:ab)+[cd]`)
	text := strings.Repeat("ab", maxUnwatchedSteps)
	quick := p.linear.quick
	quick.begin(text)
	if v := quick.search(ctx, text, 0); v != unsure || quick.reserve <= 0 {
		t.Errorf("it ended with the verdict %d, and %d steps in reserve", v, quick.reserve)
	}
}

func TestSplittingAtAByteAgreesWithStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 1000 {
		s := randomText(r) + pick(r, "", "/.", "//", "\xaf")
		var got []string
		for _, part := range appendSplitAtByte(nil, s, '/') {
			got = append(got, textOf(s, part))
		}
		if !slices.Equal(got, strings.Split(s, "/")) {
			t.Fatalf("%q was split into %q", s, got)
		}
	}
}

func BenchmarkMatching(b *testing.B) {
	const line = `203.0.113.9 - ada@example.org [04/Jul/2024:09:30:15] "GET https://example.org/tea?cups=2" 200 5120`
	for name, pattern := range map[string]string{
		"fields": `^(\S+) - (\S+) \[(.*?)\] "(\w+) ([^"]*)" (\d{3}) (\d+)$`, "address": `[\w.]+@\w+\.\w+`,
		"numbers": `\d+`, "words": `(?i)post|put|delete`,
	} {
		p, _ := Compile(pattern)
		for engine, p := range map[string]*Pattern{"backtracker": p, "go": withoutBacktracker(p)} {
			b.Run(name+"/"+engine, func(b *testing.B) {
				for b.Loop() {
					_ = p.each(b.Context(), line, func(match) bool { return true })
				}
			})
		}
	}
}
