package regex

import (
	"context"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// linearMatcher runs a pattern on Go's engine, whose work is at most the pattern's size for each byte.
type linearMatcher struct {
	tree      *syntax.Regexp
	re        *regexp.Regexp
	prefilter *prefilter // may be nil
	size      int        // in instructions

	literal   string // all that the pattern matches, if that is one text
	anchored  bool   // it matches only at the start of the text
	looksBack bool   // it has an anchor that depends on the character before
	// resumed is the pattern in a group, after any one character. Go cannot begin in the midst of a text, so
	// a search that looks back begins one character early.
	resumed *regexp.Regexp

	// repeatsEmpty marks a repetition of what may be empty, where Go may settle on another match than Java.
	repeatsEmpty bool
}

// newLinearMatcher returns nil for a pattern that needs backtracking.
func newLinearMatcher(source string) *linearMatcher {
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil
	}

	m := &linearMatcher{
		tree:         tree,
		prefilter:    newPrefilter(tree, program),
		size:         len(program.Inst),
		literal:      plainText(tree),
		anchored:     program.StartCond()&syntax.EmptyBeginText != 0,
		looksBack:    anyPart(tree, looksBack),
		repeatsEmpty: anyPart(tree, repeatsEmpty),
	}

	m.re, err = regexp.Compile(source)
	if err != nil {
		return nil
	}
	if m.looksBack && !m.anchored {
		m.resumed, err = regexp.Compile("(?s:.)(" + source + ")")
		if err != nil {
			return nil
		}
	}
	return m
}

func anyPart(re *syntax.Regexp, test func(*syntax.Regexp) bool) bool {
	return test(re) || slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return anyPart(sub, test) })
}

func looksBack(re *syntax.Regexp) bool {
	return re.Op == syntax.OpBeginText || re.Op == syntax.OpBeginLine ||
		re.Op == syntax.OpWordBoundary || re.Op == syntax.OpNoWordBoundary
}

func repeatsEmpty(re *syntax.Regexp) bool {
	return (re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat) && mayBeEmpty(re.Sub[0])
}

func mayBeEmpty(re *syntax.Regexp) bool {
	if looksAround(re) {
		return true
	}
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

// maxUnwatchedSteps is the work, some hundredths of a second, that may pass without a look at the context.
const maxUnwatchedSteps = 1 << 22

func (m *linearMatcher) isQuickOn(s string) bool { return len(s) <= maxUnwatchedSteps/m.size }

func (m *linearMatcher) matches(ctx context.Context, s string) (bool, error) {
	verdict, from := m.prefilter.scan(s)
	switch {
	case verdict != unsure:
		return verdict == present, nil
	case m.isQuickOn(s[from:]):
		return m.re.MatchString(s[from:]), nil
	}
	found := m.re.MatchReader(watchedText{ctx, strings.NewReader(s[from:])})
	return found, ctx.Err()
}

// each passes the matches to visit, until it returns false.
func (m *linearMatcher) each(ctx context.Context, s string, visit func(match) bool) error {
	for from := 0; from <= len(s); {
		found := m.next(ctx, s, from)
		if err := ctx.Err(); err != nil {
			return err
		}
		if found == nil || !visit(found) || m.anchored {
			break
		}
		// Go would skip an empty match that touches the one before, and Java does not.
		from = found[1]
		if found[0] == found[1] {
			_, size := utf8.DecodeRuneInString(s[from:])
			from += max(size, 1)
		}
	}
	return nil
}

// next returns the first match that starts at from or later.
func (m *linearMatcher) next(ctx context.Context, s string, from int) match {
	verdict, skipped := m.prefilter.scan(s[from:])
	if verdict == absent {
		return nil
	}
	if from == 0 || !m.looksBack {
		return m.search(ctx, m.re, s, from+skipped)
	}

	_, size := utf8.DecodeLastRuneInString(s[:from])
	if found := m.search(ctx, m.resumed, s, from-size); found != nil {
		return found[2:]
	}
	return nil
}

func (m *linearMatcher) search(ctx context.Context, re *regexp.Regexp, s string, from int) (found match) {
	if m.isQuickOn(s[from:]) {
		found = re.FindStringSubmatchIndex(s[from:])
	} else {
		found = re.FindReaderSubmatchIndex(watchedText{ctx, strings.NewReader(s[from:])})
	}
	for i, bound := range found {
		if bound >= 0 {
			found[i] += from
		}
	}
	return found
}

// watchedText ends early once its context is done, which is the one way to stop Go's engine.
type watchedText struct {
	ctx  context.Context
	text *strings.Reader
}

func (w watchedText) ReadRune() (r rune, size int, err error) {
	if err := w.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return w.text.ReadRune()
}
