package regex

import (
	"context"
	"regexp/syntax"
	"strings"
)

// backtracker tries a program's choices depth first, on the bytes of valid UTF-8. For the patterns that people write
// that is many times quicker than Go's engine. It has a budget of steps for each text, and gives up past it.
type backtracker struct {
	program       program
	opening       *instruction
	anchored      bool
	required      string // a text that lies within every match
	skipsRun      bool   // the pattern opens with a run, and nothing depends on where that starts
	takesWholeRun bool   // and that run gives nothing back

	found   match
	choices []choice
	steps   int // left until the next look at the context
	reserve int // the rest of the budget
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
	bytesPerStep = 16 // of a comparison of texts
	maxChoices   = 1 << 16
)

// newBacktracker returns nil for a pattern that it cannot run.
func newBacktracker(re *syntax.Regexp, groups int) *backtracker {
	if re == nil || anyPart(re, repeatsEmpty) {
		return nil
	}
	p := compileProgram(re)
	if p == nil {
		return nil
	}
	opening := p.opening()
	b := &backtracker{
		program:  p,
		opening:  opening,
		anchored: opening.assertion == syntax.EmptyBeginText,
		skipsRun: opening.most < 0 && !anyPart(re, refersBack),
		found:    make(match, 2*groups+2),
	}
	b.takesWholeRun = b.skipsRun && opening.op == opGreedy && !opening.givesBack
	if required := requiredText(re); !b.anchored && required != opening.literal {
		b.required = required
	}
	return b
}

// requiredText returns the longest literal that re cannot do without.
func requiredText(re *syntax.Regexp) (longest string) {
	if re.Op != syntax.OpConcat && !captures(re) && re.Op != syntax.OpPlus {
		return plainText(re)
	}
	for _, sub := range re.Sub {
		if text := requiredText(sub); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

// hasTextToSeek reports whether a search can pass over most bytes without trying them.
func (b *backtracker) hasTextToSeek() bool { return b.opening.op == opLiteral || len(b.required) > 1 }

// each passes the matches to visit, until it returns false. If it gives up, it tells how many it has passed.
func (b *backtracker) each(ctx context.Context, s string, visit func(match) bool) (visited int, finished bool) {
	if b.required != "" && !strings.Contains(s, b.required) {
		return 0, true
	}
	budget := stepsPerText + stepsPerByte*len(s)
	b.steps = min(budget, maxUnwatchedSteps)
	b.reserve = budget - b.steps

	for from := 0; ; visited++ {
		v := b.search(ctx, s, from)
		if v != present || !visit(b.found) || b.anchored {
			return visited, v != unsure
		}
		from = max(b.found[1], b.found[0]+1) // and no match starts within a character
	}
}

// refill takes more steps from the reserve, unless it is time to give up.
func (b *backtracker) refill(ctx context.Context) bool {
	b.reserve += b.steps
	if b.reserve <= 0 || ctx.Err() != nil {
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
	for at := b.nextStart(s, from); at <= len(s); at = b.nextStart(s, at+1) {
		if b.takesWholeRun {
			// Most runs are not followed by what the pattern wants, and need no attempt.
			if end := b.opening.class.skipAll(s, at); !b.program[b.opening.next].first.admits(s, end) {
				b.steps -= end - at
				at = end
				continue
			}
		}
		if v := b.attempt(ctx, s, at); v != absent {
			return v
		}
		if b.skipsRun {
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
	v, end := b.run(ctx, s, 0, at, anywhere)
	b.found[1] = end
	return v
}

// anywhere is the goal of a match that may end where it will.
const anywhere = -1

// run follows the program from an instruction to an opMatch. It backtracks only over its own choices.
func (b *backtracker) run(ctx context.Context, s string, pc, at, goal int) (v verdict, end int) {
	base := len(b.choices)
	for {
		b.steps--
		if b.steps < 0 && !b.refill(ctx) {
			return unsure, at
		}

		in := &b.program[pc]
		next := in.next
		ok := true
		switch in.op {
		case opLiteral:
			ok = in.first.admits(s, at) && (len(in.literal) == 1 || strings.HasPrefix(s[at:], in.literal))
			at += len(in.literal)
			b.steps -= len(in.literal) / bytesPerStep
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
		case opReference:
			at, ok = b.repeatGroup(s, in.bound, at)
		case opAhead, opBehind, opAtomic:
			v, at = b.look(ctx, s, pc, at)
			if v == unsure {
				return unsure, at
			}
			ok = v == present
		case opMatch:
			if goal == anywhere || at == goal {
				return present, at
			}
			ok = false
		}

		pc = next
		if !ok {
			pc, at, ok = b.backtrack(s, base)
		}
		if !ok {
			return absent, at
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
func (b *backtracker) backtrack(s string, base int) (pc, at int, ok bool) {
	for !ok && len(b.choices) > base {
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
	floor := at
	for range in.least {
		size := in.class.width(s, floor)
		if size == 0 {
			b.steps -= floor - at
			return at, false
		}
		floor += size
	}
	if in.most < 0 {
		end = in.class.skipAll(s, floor)
	} else {
		end = in.class.skip(s, floor, in.most-in.least)
	}
	b.steps -= end - at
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
