package regex

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// prefilter is a DFA over ASCII, built as it is used, that runs ahead of Go's engine. It takes a few
// nanoseconds a byte where that takes dozens, and tells it whether to look at all, and from where.
//
// It takes every assertion, such as ^ or \b, to hold. With any, it can only rule a text out.
type prefilter struct {
	program *syntax.Prog
	asserts bool

	threads [][]uint32 // of each state: where the matches begun before this byte have got to
	next    [][utf8.RuneSelf]int16
	known   map[string]int16
}

// The states are numbered from firstState, which has no threads.
const (
	unexplored = iota
	matched
	firstState
	maxStates = 1 << 10
)

// newPrefilter returns nil for a long pattern, and for one that may match the empty text.
func newPrefilter(tree *syntax.Regexp, program *syntax.Prog) *prefilter {
	if mayBeEmpty(tree) || len(program.Inst) > maxStates/4 {
		return nil
	}
	asserts := slices.ContainsFunc(program.Inst, func(i syntax.Inst) bool { return i.Op == syntax.InstEmptyWidth })
	s := &prefilter{program: program, asserts: asserts, known: map[string]int16{}}
	s.stateOf(nil)
	return s
}

// verdict is what is known of a match in a text.
type verdict uint8

const (
	unsure verdict = iota
	absent
	present
)

// decide is scan for a caller that has a better way than Go's engine, and so wants no scan that is bound to be unsure.
func (s *prefilter) decide(text string) verdict {
	if s == nil || s.asserts {
		return unsure
	}
	v, _ := s.scan(text)
	return v
}

// scan also returns a position before which no match starts, and which changes none.
func (s *prefilter) scan(text string) (v verdict, from int) {
	if s == nil {
		return unsure, 0
	}
	state := int16(firstState)
	for i := 0; i < len(text) && state > matched; i++ {
		if state == firstState {
			from = i
		}
		if b := text[i]; b >= utf8.RuneSelf {
			state = unexplored
		} else if next := s.next[state-firstState][b]; next != unexplored {
			state = next
		} else {
			state = s.explore(state, b)
		}
	}
	switch {
	case state > matched:
		return absent, 0
	case s.asserts:
		return unsure, 0
	case state == matched:
		return present, from
	default:
		return unsure, from
	}
}

func (s *prefilter) explore(state int16, b byte) int16 {
	var after []uint32
	for _, pc := range s.follow(slices.Clone(s.threads[state-firstState]), uint32(s.program.Start)) {
		switch i := &s.program.Inst[pc]; i.Op {
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if i.MatchRune(rune(b)) {
				after = s.follow(after, i.Out)
			}
		}
	}
	next := s.stateOf(after)
	s.next[state-firstState][b] = next
	return next
}

// follow adds an instruction, and all that it leads to without reading.
func (s *prefilter) follow(threads []uint32, pc uint32) []uint32 {
	if slices.Contains(threads, pc) {
		return threads
	}
	threads = append(threads, pc)
	switch i := &s.program.Inst[pc]; i.Op {
	case syntax.InstAlt, syntax.InstAltMatch:
		return s.follow(s.follow(threads, i.Out), i.Arg)
	case syntax.InstCapture, syntax.InstNop, syntax.InstEmptyWidth:
		return s.follow(threads, i.Out)
	default:
		return threads
	}
}

func (s *prefilter) stateOf(threads []uint32) int16 {
	slices.Sort(threads)
	var key []byte
	for _, pc := range threads {
		if s.program.Inst[pc].Op == syntax.InstMatch {
			return matched
		}
		key = binary.AppendUvarint(key, uint64(pc))
	}
	if _, seen := s.known[string(key)]; !seen && len(s.threads) < maxStates {
		s.known[string(key)] = int16(firstState + len(s.threads))
		s.threads = append(s.threads, threads)
		s.next = append(s.next, [utf8.RuneSelf]int16{})
	}
	return s.known[string(key)]
}
