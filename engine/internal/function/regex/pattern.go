// Package regex holds the functions that match patterns: LIKE, and Java's regular expressions.
package regex

import (
	"cmp"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"

	"matchbook/engine/sqlerr"
)

const matchTimeLimit = time.Second

// Pattern is a compiled Java regular expression. Each worker needs its own.
type Pattern struct {
	text         string
	groups       int
	names        map[string]int
	linear       *regexp.Regexp // nil if the pattern needs backtracking
	scout        *scout         // may be nil
	backtracking *regexp2.Regexp
	mayBeEmpty   bool
	literal      string // all that the pattern matches, if that is one text
}

// Compile compiles a regular expression in Java's syntax.
func Compile(text string) (*Pattern, error) {
	t := translate(text)
	p := &Pattern{text: text, groups: t.groups, names: t.names}
	var err error
	if p.backtracking, err = regexp2.Compile(string(t.out)); err != nil {
		t.fail("its groups or repetitions are malformed")
	}
	if t.fault != "" {
		return nil, sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "'%s' is not a regular expression: %s.", text, t.fault)
	}
	p.backtracking.MatchTimeout = matchTimeLimit
	if tree, err := syntax.Parse(string(t.out), syntax.Perl); err == nil {
		p.linear, _ = regexp.Compile(string(t.out))
		p.mayBeEmpty, p.scout = mayBeEmpty(tree), newScout(tree)
		if tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0 {
			p.literal = string(tree.Rune)
		}
	}
	return p, nil
}

func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpStar, syntax.OpQuest:
		return true
	default:
		return re.Op == syntax.OpRepeat && re.Min == 0 ||
			!slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	}
}

// linearServes reports whether Go's engine agrees with Java's on s: only Java's $ matches before a final newline.
func (p *Pattern) linearServes(s string) bool { return p.linear != nil && !strings.HasSuffix(s, "\n") }

// Matches reports whether p matches some part of s.
func (p *Pattern) Matches(s string) (bool, error) {
	if p.linearServes(s) {
		verdict, from := p.scout.survey(s)
		return verdict == present || verdict == unsure && p.linear.MatchString(s[from:]), nil
	}
	found, err := p.backtracking.MatchString(s)
	return found, p.gaveUp(err)
}

// find returns the first limit matches, or all if it is negative, as Go's regexp lays them out.
func (p *Pattern) find(s string, limit int) ([][]int, error) {
	// Go skips an empty match that touches the one before, and Java does not.
	if p.linearServes(s) && (limit == 1 || !p.mayBeEmpty) {
		return p.findLinear(s, limit), nil
	}
	var matches [][]int
	m, err := p.backtracking.FindStringMatch(s)
	for ; m != nil; m, err = p.backtracking.FindNextMatch(m) {
		var bounds []int
		for _, group := range m.Groups() {
			start, length := group.ByteRange()
			if len(group.Captures) == 0 {
				start, length = -1, 0
			}
			bounds = append(bounds, start, start+length)
		}
		if matches = append(matches, bounds); len(matches) == limit {
			break
		}
	}
	return matches, p.gaveUp(err)
}

func (p *Pattern) findLinear(s string, limit int) [][]int {
	verdict, from := p.scout.survey(s)
	if verdict == absent {
		return nil
	}
	matches := p.linear.FindAllStringSubmatchIndex(s[from:], limit)
	for _, bounds := range matches {
		for i, bound := range bounds {
			if bound >= 0 {
				bounds[i] += from
			}
		}
	}
	return matches
}

func (p *Pattern) gaveUp(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "The regular expression '%s' backtracks too much: it had %s for one value.",
		p.text, matchTimeLimit)
}

// Split cuts s around the matches of p, into at most limit parts if that is positive.
func (p *Pattern) Split(s string, limit int) ([]string, error) {
	if p.text == "" && s != "" {
		return strings.SplitN(s, "", cmp.Or(limit, -1)), nil
	}
	if p.literal != "" {
		return strings.SplitN(s, p.literal, cmp.Or(limit, -1)), nil
	}
	matches, err := p.find(s, -1)
	var parts []string
	from := 0
	for _, m := range matches {
		if m[1] > 0 && len(parts)+1 != limit {
			parts, from = append(parts, s[from:m[0]]), m[1]
		}
	}
	return append(parts, s[from:]), err
}

func groupText(s string, match []int, group int) string {
	if match[2*group] < 0 {
		return ""
	}
	return s[match[2*group]:match[2*group+1]]
}

// expand appends a replacement, in which $1 and ${name} stand for groups and \ escapes.
func (p *Pattern) expand(b []byte, replacement, s string, match []int) ([]byte, bool) {
	for {
		i := strings.IndexAny(replacement, `\$`)
		if i < 0 || i == len(replacement)-1 {
			return append(b, replacement...), i < 0
		}
		b = append(b, replacement[:i]...)
		if replacement[i] == '\\' {
			b, replacement = append(b, replacement[i+1]), replacement[i+2:]
			continue
		}
		group, rest, ok := p.reference(replacement[i+1:])
		if !ok {
			return b, false
		}
		b, replacement = append(b, groupText(s, match, group)...), rest
	}
}

// reference reads what follows a $, taking as many digits as still name a group.
func (p *Pattern) reference(text string) (group int, rest string, ok bool) {
	if text[0] == '{' {
		name, rest, closed := strings.Cut(text[1:], "}")
		return p.names[name], rest, closed && p.names[name] > 0
	}
	for text != "" && text[0]-'0' <= 9 && group*10+int(text[0]-'0') <= p.groups {
		group, text, ok = group*10+int(text[0]-'0'), text[1:], true
	}
	return group, text, ok
}
