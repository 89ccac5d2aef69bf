package regex

import (
	"context"
	"math"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Go's parser lacks looking around, atomic groups and back references. It reads them disguised as named groups,
// which a translated pattern has no other use for.

const (
	ahead      = "ahead"
	notAhead   = "notAhead"
	behind     = "behind"
	notBehind  = "notBehind"
	atomic     = "atomic"
	referredTo = "group" // and its number
)

var (
	disguises = strings.NewReplacer("(?=", "(?<"+ahead+">", "(?!", "(?<"+notAhead+">",
		"(?<=", "(?<"+behind+">", "(?<!", "(?<"+notBehind+">", "(?>", "(?<"+atomic+">")
	backReference       = regexp.MustCompile(`\(\?:\\(\d+)\)`)
	foldedBackReference = regexp.MustCompile(`\(\?i:\\\d`)
)

// parseDisguised reads a pattern that was translated for backtracking.
// It returns nil for one that the backtracker might not match as Java does.
func parseDisguised(source string) *syntax.Regexp {
	if foldedBackReference.MatchString(source) {
		return nil
	}
	source = backReference.ReplaceAllString(disguises.Replace(source), "(?<"+referredTo+"$1>)")
	re, err := syntax.Parse(source, syntax.Perl)
	if err != nil || anyPart(re, dependsOnDirection) {
		return nil
	}
	if n := (numberer{closed: map[int]bool{}}); !n.number(re) {
		return nil
	}
	return re
}

// numberer gives each group its number in the pattern as it was written.
type numberer struct {
	groups int
	closed map[int]bool
}

// number reports false for a reference to a group that has not ended yet.
func (n *numberer) number(re *syntax.Regexp) bool {
	if digits, ok := strings.CutPrefix(re.Name, referredTo); ok {
		re.Cap, _ = strconv.Atoi(digits)
		re.Name = referredTo
		return n.closed[re.Cap]
	}

	re.Cap = 0
	if captures(re) {
		n.groups++
		re.Cap = n.groups
	}
	for _, sub := range re.Sub {
		if !n.number(sub) {
			return false
		}
	}
	n.closed[re.Cap] = true
	return true
}

func captures(re *syntax.Regexp) bool    { return re.Op == syntax.OpCapture && re.Name == "" }
func refersBack(re *syntax.Regexp) bool  { return strings.HasPrefix(re.Name, referredTo) }
func looksBehind(re *syntax.Regexp) bool { return re.Name == behind || re.Name == notBehind }
func looksAround(re *syntax.Regexp) bool {
	return re.Name == ahead || re.Name == notAhead || looksBehind(re)
}

// dependsOnDirection marks a look behind in which it matters how the text is matched, and not only whether.
func dependsOnDirection(re *syntax.Regexp) bool {
	return looksBehind(re) && anyPart(re, func(part *syntax.Regexp) bool {
		return captures(part) || refersBack(part) || part.Name == atomic
	})
}

// addDisguised adds an instruction, and after it the program that it runs.
func (p *program) addDisguised(re *syntax.Regexp) {
	in := instruction{op: opAhead, negated: re.Name == notAhead || re.Name == notBehind}
	switch body := re.Sub[0]; {
	case refersBack(re):
		p.emit(instruction{op: opReference, bound: 2 * re.Cap})
		return
	case re.Name == atomic:
		in.op = opAtomic
	case looksBehind(re):
		in.op = opBehind
		in.class = newByteClass(alphabet(body))
		in.most = longest(body)
		in.literal = plainText(body)
	}
	pc := p.emit(in)
	p.add(re.Sub[0])
	p.emit(instruction{op: opMatch})
	(*p)[pc].next = len(*p)
}

// alphabet returns a set that has every character that re may consume.
func alphabet(re *syntax.Regexp) runeSet {
	set, _ := characterSet(re)
	if re.Op == syntax.OpLiteral {
		for _, r := range re.Rune {
			set = append(set, casesOf(r, re.Flags)...)
		}
	}
	for _, sub := range re.Sub {
		set = slices.Concat(set, alphabet(sub))
	}
	return set
}

// longest returns a bound on how many characters re consumes.
func longest(re *syntax.Regexp) (n int) {
	const unbounded = math.MaxInt32
	if _, ok := characterSet(re); ok {
		return 1
	}
	for _, sub := range re.Sub {
		n += longest(sub)
	}
	switch {
	case re.Op == syntax.OpLiteral:
		return len(re.Rune)
	case re.Op == syntax.OpStar, re.Op == syntax.OpPlus, re.Op == syntax.OpRepeat && re.Max < 0:
		return unbounded
	case re.Op == syntax.OpRepeat:
		n *= re.Max
	}
	return min(n, unbounded)
}

// look runs the program that belongs to an instruction, and returns where the match goes on.
func (b *backtracker) look(ctx context.Context, s string, pc, at int) (verdict, int) {
	in := &b.program[pc]
	if in.literal != "" {
		b.steps -= len(in.literal) / bytesPerStep
		if strings.HasSuffix(s[:at], in.literal) == in.negated {
			return absent, at
		}
		return present, at
	}

	base := len(b.choices)
	v, end := b.runInner(ctx, s, pc, at)
	if v == unsure {
		return unsure, at
	}

	// No choice within is tried again, but a failure further on must still undo the saves.
	kept := b.choices[:base]
	for _, c := range b.choices[base:] {
		if b.program[c.pc].op == opSave {
			kept = append(kept, c)
		}
	}
	b.choices = kept

	switch {
	case (v == present) == in.negated:
		return absent, at
	case in.op == opAtomic:
		return present, end
	default:
		return present, at
	}
}

func (b *backtracker) runInner(ctx context.Context, s string, pc, at int) (verdict, int) {
	in := &b.program[pc]
	b.push(pc, at, 0) // so that every save within is undone
	if in.op != opBehind {
		return b.run(ctx, s, pc+1, at, anywhere)
	}

	for start, taken := at, 0; ; taken++ {
		b.steps--
		if b.program[pc+1].first.admits(s, start) {
			if v, _ := b.run(ctx, s, pc+1, start, at); v != absent {
				return v, at
			}
		}
		_, size := utf8.DecodeLastRuneInString(s[:start])
		start -= size
		if size == 0 || taken == in.most || in.class.width(s, start) == 0 {
			return absent, at
		}
	}
}

// repeatGroup matches what a group has captured.
func (b *backtracker) repeatGroup(s string, bound, at int) (end int, ok bool) {
	from, to := b.found[bound], b.found[bound+1]
	if to < 0 {
		return at, false
	}
	b.steps -= (to - from) / bytesPerStep
	return at + to - from, strings.HasPrefix(s[at:], s[from:to])
}
