package regex

import (
	"context"
	"flag"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var patterns = flag.Int("patterns", 1000, "how many regular expressions to generate")

func pick(r *rand.Rand, choices ...string) string { return choices[r.IntN(len(choices))] }

func randomPattern(r *rand.Rand, depth int) (pattern string) {
	for range 1 + r.IntN(3) {
		switch kind := r.IntN(10); {
		case kind == 0:
			pattern += pick(r, "^", "$", `\b`, `\B`, "(?m:^)", "(?m:$)", `\z`, "|")
			continue
		case kind == 1 && depth > 0:
			pattern += pick(r, "(?=", "(?!", "(?<=", "(?<!") + randomPattern(r, depth-1) + ")"
			pattern += pick(r, "", "", `(\w|b?)/?\1`, "[ab]*+", "(?>(a)|ab)", "(?>.+?/)")
			continue
		case kind <= 3 && depth > 0:
			pattern += pick(r, "(", "(?:", "(?i:") + randomPattern(r, depth-1) + pick(r, ")", ")", "|b)", "|)")
		default:
			pattern += pick(r, "a", "b", "ab", "é", "/", ".", "(?s:.)", "[^/]", "[^é]", "[ab]", "[aé😀]", `\w`, `\W`,
				`\pL`, "[a&&b]")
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

// withoutBacktrackers returns p as the libraries run it.
func withoutBacktrackers(p *Pattern) *Pattern {
	plain := *p
	plain.plain = nil
	plain.exact = func() *backtracker { return nil }
	return &plain
}

func backtrackerFinishes(t *testing.T, p *Pattern, s string) bool {
	b := p.backtrackerFor(s)
	if b == nil {
		return false
	}
	_, finished := b.each(t.Context(), s, func(match) bool { return true })
	return finished
}

func TestTheBacktrackerFindsWhatTheLibrariesDo(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	tried := map[bool]int{}
	for range *patterns {
		p, err := Compile(randomPattern(r, 2))
		if err != nil {
			continue
		}
		plain := withoutBacktrackers(p)
		for range 15 {
			s := randomText(r)
			if !backtrackerFinishes(t, p, s) {
				continue
			}
			tried[p.linearServes(s)]++
			if got, want := allMatches(t, p, s), allMatches(t, plain, s); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q in %q: got %v, want %v", p.text, s, got, want)
			}
		}
	}
	if min(tried[true], tried[false]) < *patterns {
		t.Errorf("too few texts suited a backtracker: %v", tried)
	}
}

func TestALibraryTakesOverWhereTheBacktrackerGivesUp(t *testing.T) {
	for pattern, text := range map[string]string{
		`(a+)+b|c`:       "cc" + strings.Repeat("a", 64) + "c",
		`(?:a|aa)+$`:     strings.Repeat("a", 64) + "!a",
		`(?:(a)|a)+.`:    strings.Repeat("a", 2*maxChoices),
		`(?=(a+)+b|c)\w`: "cc" + strings.Repeat("a", 14) + "c",
	} {
		p, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		finished := backtrackerFinishes(t, p, text)
		got, want := allMatches(t, p, text), allMatches(t, withoutBacktrackers(p), text)
		if finished || got == nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: finished %t, and found %v for %v", pattern, finished, got, want)
		}
	}
}

func TestAnInterruptStopsTheBacktracker(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p, _ := Compile(`(?:ab)+[cd]`)
	if _, err := p.Matches(ctx, strings.Repeat("ab", maxUnwatchedSteps)); err == nil || p.plain.reserve <= 0 {
		t.Errorf("it ended with %v, and %d steps in reserve", err, p.plain.reserve)
	}
}

func TestSplittingAtAByteAgreesWithStrings(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 1000 {
		s := strings.Repeat(randomText(r), 1+r.IntN(6)) + pick(r, "", "/.", "//", "\xaf")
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
		"numbers": `\d+`, "words": `(?i)post|put|delete`, "looking": `(?<=cups=)\d+(?=")`,
	} {
		p, _ := Compile(pattern)
		for engine, p := range map[string]*Pattern{"backtracker": p, "library": withoutBacktrackers(p)} {
			b.Run(name+"/"+engine, func(b *testing.B) {
				for b.Loop() {
					_ = p.each(b.Context(), line, func(match) bool { return true })
				}
			})
		}
	}
}
