package regex

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// program is a pattern as instructions for the backtracker.
type program []instruction

type opcode uint8

const (
	opLiteral opcode = iota
	opClass          // one character of class
	opGreedy         // from least to most characters of class, as many as will do
	opLazy           // any number of characters of class, as few as will do
	opFork           // on to next, and to other if that fails
	opJump           // on to next
	opSave           // the position, as a bound of a group
	opAssert
	opReference // what a group has captured
	opAhead     // opAhead, opBehind and opAtomic run the instructions between them and next
	opBehind    // over at most most characters of class
	opAtomic
	opMatch
)

type instruction struct {
	op          opcode
	assertion   syntax.EmptyOp
	givesBack   bool // a shorter run than the longest may be the one that matches
	negated     bool
	next, other int
	bound       int // the index in a match
	least, most int // most is negative if there is no limit
	literal     string
	class       *byteClass
	first       *byteSet // what must come next in the text for a match to go on from here
}

// maxInstructions bounds the memory of a program, in which each instruction has a table.
const maxInstructions = 1 << 11

// compileProgram returns nil for a long pattern. The pattern must not repeat what may be empty.
func compileProgram(re *syntax.Regexp) program {
	var p program
	p.add(re)
	p.emit(instruction{op: opMatch})
	if len(p) > maxInstructions {
		return nil
	}
	for pc := range p {
		in := &p[pc]
		in.first = p.firstOf(pc)
		in.givesBack = in.op == opGreedy && in.least != in.most && in.class.starts.overlaps(p.firstOf(in.next))
	}
	return p
}

func (p *program) emit(in instruction) (pc int) {
	pc = len(*p)
	in.next = pc + 1
	*p = append(*p, in)
	return pc
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

func (p *program) add(re *syntax.Regexp) {
	if len(*p) > maxInstructions {
		return
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		p.addLiteral(re)
	case syntax.OpCapture:
		if !captures(re) {
			p.addDisguised(re)
			return
		}
		p.emit(instruction{op: opSave, bound: 2 * re.Cap})
		p.add(re.Sub[0])
		p.emit(instruction{op: opSave, bound: 2*re.Cap + 1})
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			p.add(sub)
		}
	case syntax.OpAlternate:
		p.addAlternatives(re.Sub)
	case syntax.OpStar:
		p.addRepetition(re, 0, -1)
	case syntax.OpPlus:
		p.addRepetition(re, 1, -1)
	case syntax.OpQuest:
		p.addRepetition(re, 0, 1)
	case syntax.OpRepeat:
		p.addRepetition(re, re.Min, re.Max)
	default:
		if set, ok := characterSet(re); ok {
			p.emit(instruction{op: opClass, class: newByteClass(set)})
		} else {
			p.emit(instruction{op: opAssert, assertion: assertions[re.Op]})
		}
	}
}

// plainText returns all that re matches, if that is one text.
func plainText(re *syntax.Regexp) string {
	if re.Op != syntax.OpLiteral || re.Flags&syntax.FoldCase != 0 || !slices.Equal([]rune(string(re.Rune)), re.Rune) {
		return ""
	}
	return string(re.Rune)
}

func (p *program) addLiteral(re *syntax.Regexp) {
	if text := plainText(re); text != "" {
		p.emit(instruction{op: opLiteral, literal: text})
		return
	}
	for _, r := range re.Rune[:min(len(re.Rune), maxInstructions)] {
		p.emit(instruction{op: opClass, class: newByteClass(casesOf(r, re.Flags))})
	}
}

func casesOf(r rune, flags syntax.Flags) runeSet {
	set := single(r)
	for other := unicode.SimpleFold(r); flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
		set = append(set, single(other)...)
	}
	return set
}

// characterSet returns what re matches, if that is always one character.
func characterSet(re *syntax.Regexp) (set runeSet, ok bool) {
	switch re.Op {
	case syntax.OpNoMatch:
		return nil, true
	case syntax.OpAnyChar:
		return everyRune, true
	case syntax.OpAnyCharNotNL:
		return single('\n').complement(), true
	case syntax.OpLiteral:
		return casesOf(re.Rune[0], re.Flags), len(re.Rune) == 1
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(re.Rune, 2) {
			set = append(set, [2]rune(bounds))
		}
		return set, true
	default:
		return nil, false
	}
}

func (p *program) addAlternatives(choices []*syntax.Regexp) {
	var exits []int
	for _, choice := range choices[:len(choices)-1] {
		fork := p.emit(instruction{op: opFork})
		p.add(choice)
		exits = append(exits, p.emit(instruction{op: opJump}))
		(*p)[fork].other = len(*p)
	}
	p.add(choices[len(choices)-1])
	for _, exit := range exits {
		(*p)[exit].next = len(*p)
	}
}

func (p *program) addRepetition(re *syntax.Regexp, least, most int) {
	body := re.Sub[0]
	lazy := re.Flags&syntax.NonGreedy != 0
	set, isCharacter := characterSet(body)
	if isCharacter && !lazy {
		p.emit(instruction{op: opGreedy, class: newByteClass(set), least: least, most: most})
		return
	}

	for range least {
		p.add(body)
	}
	var forks []int
	switch {
	case most >= 0:
		for range most - least {
			forks = append(forks, p.emit(instruction{op: opFork}))
			p.add(body)
		}
	case isCharacter:
		p.emit(instruction{op: opLazy, class: newByteClass(set), most: -1})
	default:
		forks = append(forks, p.emit(instruction{op: opFork}))
		p.add(body)
		again := p.emit(instruction{op: opJump})
		(*p)[again].next = forks[0]
	}

	for _, pc := range forks {
		fork := &(*p)[pc]
		fork.other = len(*p)
		if lazy {
			fork.next, fork.other = fork.other, fork.next
		}
	}
}

// firstOf works out an instruction's first. It ends, because every loop reads a character.
func (p program) firstOf(pc int) *byteSet {
	in := &p[pc]
	switch {
	case in.first != nil:
	case in.op == opMatch, in.op == opReference:
		in.first = &anyBoundary
	case in.op == opLiteral:
		in.first = new(byteSet)
		in.first[in.literal[0]] = true
	case in.op == opClass, in.op == opGreedy && in.least > 0:
		in.first = &in.class.starts
	case in.op == opGreedy, in.op == opLazy:
		in.first = in.class.starts.union(p.firstOf(in.next))
	case in.op == opFork:
		in.first = p.firstOf(in.next).union(p.firstOf(in.other))
	case in.op == opAtomic, in.op == opAhead && !in.negated && p[in.next].op == opMatch:
		in.first = p.firstOf(pc + 1)
	case in.assertion == syntax.EmptyEndText:
		in.first = &byteSet{endOfText: true}
	default:
		in.first = p.firstOf(in.next)
	}
	return in.first
}

// opening returns the first instruction that does more than save a position.
func (p program) opening() *instruction {
	return &p[slices.IndexFunc(p, func(in instruction) bool { return in.op != opSave })]
}

// anyBoundary is all that may follow a whole character.
var anyBoundary = func() (set byteSet) {
	for b := range set {
		set[b] = b == endOfText || utf8.RuneStart(byte(b))
	}
	return set
}()
