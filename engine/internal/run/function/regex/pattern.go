// Package regex holds the functions that match patterns: LIKE, and Java's regular expressions.
package regex

import (
	"context"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// matchTimeLimit bounds the backtracking engine's search for one match, which cannot be interrupted.
const matchTimeLimit = time.Second

// The engine's clock ticks ten times a second by default, and it may overrun a limit by two ticks.
func init() { regexp2.SetTimeoutCheckPeriod(10 * time.Millisecond) }

// Pattern is a compiled Java regular expression. Each worker needs its own.
//
// A backtracker has the first try at each text. Where it gives up, or there is none, Go's engine takes over if it can
// run the pattern, and otherwise regexp2.
type Pattern struct {
	text   string
	groups int
	names  map[string]int

	linear      *linearMatcher // nil if the pattern needs backtracking
	approximate approximations // the linear matcher's

	backtracking   *regexp2.Regexp // nil until it is needed
	foldsASCIIOnly bool

	// plain serves the texts that the linear matcher does, and exact the others. Either may be nil.
	plain *backtracker
	exact func() *backtracker

	template template // the latest replacement
}

// match is where each group starts and ends, in bytes, or -1 twice. Group 0 is the whole.
type match []int

func (m match) text(s string, group int) string {
	if m[2*group] < 0 {
		return ""
	}
	return s[m[2*group]:m[2*group+1]]
}

// Compile compiles a regular expression in Java's syntax.
func Compile(text string) (*Pattern, error) {
	t := translate(text, linear)
	if t.err != nil {
		return nil, t.err
	}
	p := &Pattern{
		text: text, groups: t.groups, names: t.names, approximate: t.approximate, foldsASCIIOnly: t.foldsASCIIOnly,
	}
	if t.lastReferred == 0 { // Go would read \12 as an octal escape
		p.linear = newLinearMatcher(string(t.out))
	}
	p.exact = sync.OnceValue(func() *backtracker {
		return newBacktracker(parseDisguised(string(translate(text, backtracking).out)), p.groups)
	})
	if p.linear == nil {
		return p, p.compileBacktracking()
	}
	p.plain = newBacktracker(p.linear.tree, p.groups)
	return p, nil
}

func (p *Pattern) compileBacktracking() error {
	compiled, err := regexp2.Compile(string(translate(p.text, backtracking).out))
	if err != nil {
		return invalidPattern(p.text, "its groups or repetitions are malformed")
	}
	compiled.MatchTimeout = matchTimeLimit
	p.backtracking = compiled
	return nil
}

// linearServes reports whether Go's engine agrees with Java's on whether s has a match.
func (p *Pattern) linearServes(s string) bool { return p.linear != nil && p.approximate.holdIn(s) }

func (p *Pattern) backtrackerFor(s string) *backtracker {
	if p.linearServes(s) {
		return p.plain
	}
	return p.exact()
}

// Matches reports whether p matches some part of s, which is valid UTF-8.
func (p *Pattern) Matches(ctx context.Context, s string) (bool, error) {
	if p.linear != nil && p.linear.literal != "" {
		return strings.Contains(s, p.linear.literal), nil
	}
	if b := p.backtrackerFor(s); b != nil {
		if b == p.plain && !b.hasTextToSeek() {
			if v := p.linear.prefilter.decide(s); v != unsure {
				return v == present, nil
			}
		}
		found := false
		_, finished := b.each(ctx, s, func(match) bool {
			found = true
			return false
		})
		if finished || ctx.Err() != nil {
			return found, ctx.Err()
		}
	}

	if p.linearServes(s) {
		return p.linear.matches(ctx, s)
	}
	if err := p.prepareBacktracking(s); err != nil {
		return false, err
	}
	found, err := p.backtracking.MatchString(s)
	return found, p.gaveUp(ctx, err)
}

// each passes the matches to visit in order, until it returns false. A match is borrowed until the return.
func (p *Pattern) each(ctx context.Context, s string, visit func(match) bool) error {
	b := p.backtrackerFor(s)
	if b == nil {
		return p.eachByLibrary(ctx, s, visit)
	}
	visited, finished := b.each(ctx, s, visit)
	if finished {
		return nil
	}
	return p.eachByLibrary(ctx, s, func(m match) bool {
		visited--
		return visited >= 0 || visit(m)
	})
}

func (p *Pattern) eachByLibrary(ctx context.Context, s string, visit func(match) bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if p.linearServes(s) && !p.linear.repeatsEmpty {
		return p.linear.each(ctx, s, visit)
	}
	if err := p.prepareBacktracking(s); err != nil {
		return err
	}
	found, err := p.backtracking.FindStringMatch(s)
	for found != nil && ctx.Err() == nil && visit(boundsOf(found)) {
		found, err = p.backtracking.FindNextMatch(found)
	}
	return p.gaveUp(ctx, err)
}

func boundsOf(found *regexp2.Match) (m match) {
	for _, group := range found.Groups() {
		start := -1
		length := 0
		if len(group.Captures) > 0 {
			start, length = group.ByteRange()
		}
		m = append(m, start, start+length)
	}
	return m
}

func (p *Pattern) prepareBacktracking(s string) error {
	// The engine ignores the case of every letter in a back reference, or of none.
	if p.foldsASCIIOnly && hasBothCasesBeyondASCII(s) {
		return sqlerr.NotImplemented(
			"a back reference that ignores the case of ASCII letters alone, in text with others in both cases").
			WithHint("Write (?iu) in place of (?i) to ignore the case of all letters.")
	}
	if p.backtracking == nil {
		return p.compileBacktracking()
	}
	return nil
}

func hasBothCasesBeyondASCII(s string) bool {
	seen := map[rune]rune{} // by its lower case
	for _, r := range s {
		other, met := seen[unicode.ToLower(r)]
		if met && other != r && max(other, r) >= utf8.RuneSelf {
			return true
		}
		seen[unicode.ToLower(r)] = r
	}
	return false
}

func (p *Pattern) gaveUp(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN",
		"The regular expression '%s' backtracks too much: it had %s for one match.",
		p.text, matchTimeLimit)
}

// eachGroup passes where a group of each match lies to visit, until it returns false.
func (p *Pattern) eachGroup(ctx context.Context, s string, group int, visit func(vec.Span) bool) error {
	var noGroup bool
	err := p.each(ctx, s, func(m match) bool {
		noGroup = group < 0 || group > p.groups
		return !noGroup && visit(spanOf(max(m[2*group], 0), max(m[2*group+1], 0)))
	})
	if noGroup {
		return sqlerr.New("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "'%s' has no group %d.", p.text, group).
			WithHint("Group 0 is the whole match, and each pair of parentheses adds one.")
	}
	return err
}

// Groups returns how many the pattern has, beside the whole.
func (p *Pattern) Groups() int { return p.groups }

// FirstMatch returns the whole of the first match and each group, which is nil if it took no part. It is nil for none.
func (p *Pattern) FirstMatch(ctx context.Context, s string) (groups []*string, _ error) {
	err := p.each(ctx, s, func(m match) bool {
		groups = make([]*string, p.groups+1)
		for group := range groups {
			if m[2*group] >= 0 {
				groups[group] = new(m.text(s, group))
			}
		}
		return false
	})
	return groups, err
}
