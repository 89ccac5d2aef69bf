package regex

import (
	"context"
	"regexp/syntax"
	"strings"
)

// backtracker tries a program's choices depth first, on the bytes of valid UTF-8. For the patterns that people write
// that is many times quicker than Go's engine. It has a budget of steps for each text, and gives up past it.
type backtracker struct {
	program  program
	opening  *instruction
	anchored bool
	required string // a text that lies within every match

	found   match
	choices []choice
	steps   int // left until the next look at the context
	reserve int // the rest of the budget
	gaveUp  bool
}

// choice is what to do after a failure: resume a fork or a run, or undo a save.
type choice struct {
	pc, at int
	floor  int // the earliest end of a greedy run
}

// The budget is about what Go's engine would spend on the text.
const (
	stepsPerText = 256
	stepsPerByte = 32
	maxChoices   = 1 << 16
)

// newBacktracker returns nil for a pattern that it cannot run.
func newBacktracker(re *syntax.Regexp, anchored bool) *backtracker {
	if anyPart(re, repeatsEmpty) {
		return nil
	}
	p := compileProgram(re)
	if p == nil {
		return nil
	}
	b := &backtracker{program: p, opening: p.opening(), anchored: anchored, found: make(match, 2*re.MaxCap()+2)}
	if required := requiredText(re); !anchored && required != b.opening.literal {
		b.required = required
	}
	return b
}

// requiredText returns the longest literal that re cannot do without.
func requiredText(re *syntax.Regexp) (longest string) {
	if re.Op != syntax.OpConcat && re.Op != syntax.OpCapture && re.Op != syntax.OpPlus {
		return plainText(re)
	}
	for _, sub := range re.Sub {
		if text := requiredText(sub); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

// begin sets the budget for all searches in s.
func (b *backtracker) begin(s string) {
	budget := stepsPerText + stepsPerByte*len(s)
	b.steps = min(budget, maxUnwatchedSteps)
	b.reserve = budget - b.steps
	b.gaveUp = false
}

// refill takes more steps from the reserve, unless it is time to give up.
func (b *backtracker) refill(ctx context.Context) bool {
	b.reserve += b.steps
	if b.reserve <= 0 || ctx.Err() != nil {
		b.gaveUp = true
		return false
	}
	b.steps = min(b.reserve, maxUnwatchedSteps)
	b.reserve -= b.steps
	return true
}

// search leaves in found the first match that starts at from or later. It is unsure if it has given up.
func (b *backtracker) search(ctx context.Context, s string, from int) verdict {
	if b.anchored {
		return b.attempt(ctx, s, from)
	}
	if from == 0 && !strings.Contains(s, b.required) {
		return absent
	}
	for at := b.nextStart(s, from); at <= len(s); at = b.nextStart(s, at+1) {
		if v := b.attempt(ctx, s, at); v != absent {
			return v
		}
		if b.opening.most < 0 {
			// A later start within the opening run could only end it where this one has tried to.
			end := b.opening.class.skipAll(s, at)
			b.steps -= end - at
			at = end
		}
	}
	return absent
}

// nextStart returns where a match could begin, or a position past the end.
func (b *backtracker) nextStart(s string, at int) int {
	if at > len(s) {
		return at
	}
	if b.opening.op == opLiteral {
		if n := strings.Index(s[at:], b.opening.literal); n >= 0 {
			return at + n
		}
		return len(s) + 1
	}
	first := b.opening.first
	for ; uint(at) < uint(len(s)); at++ {
		if first[s[at]] {
			return at
		}
	}
	if first[endOfText] {
		return at
	}
	return at + 1
}

// attempt looks for a match that starts just at a position.
func (b *backtracker) attempt(ctx context.Context, s string, at int) verdict {
	for i := range b.found {
		b.found[i] = -1
	}
	b.found[0] = at
	b.choices = b.choices[:0]

	for pc := 0; ; {
		b.steps--
		if b.steps < 0 && !b.refill(ctx) {
			return unsure
		}

		in := &b.program[pc]
		next := in.next
		ok := true
		switch in.op {
		case opLiteral:
			ok = in.first.admits(s, at) && (len(in.literal) == 1 || strings.HasPrefix(s[at:], in.literal))
			at += len(in.literal)
			b.steps -= len(in.literal) / 16
		case opClass:
			size := in.class.width(s, at)
			ok = size > 0
			at += size
		case opGreedy:
			at, ok = b.takeMost(s, pc, at)
		case opLazy:
			at, ok = b.takeFewest(s, pc, at)
		case opFork:
			if !b.program[next].first.admits(s, at) {
				next = in.other
			} else if b.program[in.other].first.admits(s, at) {
				b.push(pc, at, 0)
			}
		case opSave:
			if len(b.choices) > 0 {
				b.push(pc, b.found[in.bound], 0)
			}
			b.found[in.bound] = at
		case opAssert:
			ok = holds(in.assertion, s, at)
		case opMatch:
			b.found[1] = at
			return present
		}

		pc = next
		if !ok {
			pc, at, ok = b.backtrack(s)
		}
		if !ok {
			return absent
		}
	}
}

func (b *backtracker) push(pc, at, floor int) {
	b.choices = append(b.choices, choice{pc, at, floor})
	if len(b.choices) > maxChoices {
		b.steps, b.reserve = -1, 0
	}
}

// backtrack returns where to go on from the latest choice that has another option.
func (b *backtracker) backtrack(s string) (pc, at int, ok bool) {
	for !ok && len(b.choices) > 0 {
		c := b.choices[len(b.choices)-1]
		b.choices = b.choices[:len(b.choices)-1]
		in := &b.program[c.pc]
		pc, at = in.next, c.at
		switch in.op {
		case opFork:
			pc, ok = in.other, true
		case opSave:
			b.found[in.bound] = at
		case opGreedy:
			at, ok = b.giveBack(s, c.pc, at-1, c.floor)
		case opLazy:
			at, ok = b.takeFewest(s, c.pc, at)
		}
	}
	return pc, at, ok
}

func (b *backtracker) takeMost(s string, pc, at int) (end int, ok bool) {
	in := &b.program[pc]
	b.steps -= in.least
	floor, missing := in.class.skip(s, at, in.least)
	if missing > 0 {
		return at, false
	}
	if in.most < 0 {
		end = in.class.skipAll(s, floor)
	} else {
		end, _ = in.class.skip(s, floor, in.most-in.least)
	}
	b.steps -= end - floor
	if !in.givesBack {
		return end, true
	}
	return b.giveBack(s, pc, end, floor)
}

// giveBack ends a greedy run at the last place, from end down to floor, where the rest of the pattern could begin.
// The bytes that it passes were charged when the run took them.
func (b *backtracker) giveBack(s string, pc, end, floor int) (int, bool) {
	follows := b.program[pc+1].first
	for end >= floor && !follows.admits(s, end) {
		end--
	}
	if end > floor {
		b.push(pc, end, floor)
	}
	return end, end >= floor
}

// takeFewest ends a lazy run at the first place where the rest of the pattern could begin.
func (b *backtracker) takeFewest(s string, pc, at int) (end int, ok bool) {
	class := b.program[pc].class
	follows := b.program[pc+1].first
	end = at
	size := class.width(s, end)
	for size > 0 && !follows.admits(s, end) {
		end += size
		size = class.width(s, end)
	}
	b.steps -= end - at
	if size > 0 {
		b.push(pc, end+size, 0)
	}
	return end, true
}

func holds(assertion syntax.EmptyOp, s string, at int) bool {
	switch assertion {
	case syntax.EmptyBeginText:
		return at == 0
	case syntax.EmptyEndText:
		return at == len(s)
	}
	// The others tell only ASCII characters apart, so a byte can stand for its character.
	before, after := rune(-1), rune(-1)
	if at > 0 {
		before = rune(s[at-1])
	}
	if at < len(s) {
		after = rune(s[at])
	}
	return syntax.EmptyOpContext(before, after)&assertion != 0
}
