// Package regex holds the functions that match patterns: LIKE, and Java's regular expressions.
package regex

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// matchTimeLimit bounds the backtracking engine's search for one match, which cannot be interrupted.
const matchTimeLimit = time.Second

// The engine's clock ticks ten times a second by default, and it may overrun a limit by two ticks.
func init() { regexp2.SetTimeoutCheckPeriod(10 * time.Millisecond) }

// Pattern is a compiled Java regular expression. Each worker needs its own.
type Pattern struct {
	text   string
	groups int
	names  map[string]int

	linear      *linearMatcher // nil if the pattern needs backtracking
	approximate approximations // the linear matcher's

	backtracking   *regexp2.Regexp // nil until it is needed
	foldsASCIIOnly bool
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
	if p.linear == nil {
		return p, p.compileBacktracking()
	}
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

// Matches reports whether p matches some part of s.
func (p *Pattern) Matches(ctx context.Context, s string) (bool, error) {
	if p.linearServes(s) {
		return p.linear.matches(ctx, s)
	}
	if err := p.prepareBacktracking(s); err != nil {
		return false, err
	}
	found, err := p.backtracking.MatchString(s)
	return found, p.gaveUp(ctx, err)
}

// each passes the matches to visit in order, until it returns false.
func (p *Pattern) each(ctx context.Context, s string, visit func(match) bool) error {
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

// split cuts s around the matches of p, into at most limit parts if that is positive.
func (p *Pattern) split(ctx context.Context, s string, limit int) (parts []string, err error) {
	if limit <= 0 || limit > fn.MaxElements {
		limit = fn.MaxElements + 1
	}
	switch {
	case p.text == "" && s != "":
		parts = strings.SplitN(s, "", limit)
	case p.linear != nil && p.linear.literal != "":
		parts = strings.SplitN(s, p.linear.literal, min(limit, strings.Count(s, p.linear.literal)+1))
	default:
		from := 0
		err = p.each(ctx, s, func(m match) bool {
			if m[1] > 0 && len(parts)+1 < limit {
				parts = append(parts, s[from:m[0]])
				from = m[1]
			}
			return len(parts)+1 < limit
		})
		parts = append(parts, s[from:])
	}
	if len(parts) > fn.MaxElements {
		return nil, fn.ErrTooManyElements
	}
	return parts, err
}

// extract returns a group of each match, up to a limit.
func (p *Pattern) extract(ctx context.Context, s string, group, limit int) (texts []string, err error) {
	var noGroup bool
	err = p.each(ctx, s, func(m match) bool {
		noGroup = group < 0 || group > p.groups
		if noGroup {
			return false
		}
		texts = append(texts, m.text(s, group))
		return len(texts) < limit
	})
	switch {
	case noGroup:
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", "'%s' has no group %d.", p.text, group).
			WithHint("Group 0 is the whole match, and each pair of parentheses adds one.")
	case len(texts) > fn.MaxElements:
		return nil, fn.ErrTooManyElements
	}
	return texts, err
}

func (p *Pattern) replace(ctx context.Context, s, replacement string) (string, error) {
	var replaced []byte
	from := 0
	wellFormed := true
	err := p.each(ctx, s, func(m match) bool {
		replaced = append(replaced, s[from:m[0]]...)
		replaced, wellFormed = p.expand(replaced, replacement, s, m)
		from = m[1]
		return wellFormed && len(replaced) <= fn.MaxTextBytes
	})
	switch {
	case !wellFormed:
		return "", sqlerr.New("INVALID_REGEXP_REPLACE",
			"The replacement '%s' has a stray \\ or names no group of '%s'.", replacement, p.text)
	case len(replaced) > fn.MaxTextBytes:
		return "", fn.ErrTooLong
	}
	return string(replaced) + s[from:], err
}

// expand appends a replacement, in which $1 and ${name} stand for groups and \ escapes.
func (p *Pattern) expand(b []byte, replacement, s string, m match) ([]byte, bool) {
	for {
		i := strings.IndexAny(replacement, `\$`)
		if i < 0 || i == len(replacement)-1 {
			return append(b, replacement...), i < 0
		}
		b = append(b, replacement[:i]...)
		if replacement[i] == '\\' {
			b = append(b, replacement[i+1])
			replacement = replacement[i+2:]
			continue
		}
		group, rest, ok := p.reference(replacement[i+1:])
		if !ok {
			return b, false
		}
		b = append(b, m.text(s, group)...)
		replacement = rest
	}
}

// reference reads what follows a $, taking as many digits as still name a group.
func (p *Pattern) reference(text string) (group int, rest string, ok bool) {
	if text[0] == '{' {
		name, rest, closed := strings.Cut(text[1:], "}")
		return p.names[name], rest, closed && p.names[name] > 0
	}
	for text != "" && text[0]-'0' <= 9 && group*10+int(text[0]-'0') <= p.groups {
		group = group*10 + int(text[0]-'0')
		text = text[1:]
		ok = true
	}
	return group, text, ok
}
