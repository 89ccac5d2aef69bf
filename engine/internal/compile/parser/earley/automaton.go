package earley

import (
	"slices"
	"sync"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
)

// automaton is the grammar as ANTLR compiles it: a graph for each rule.
// An edge takes a token, calls a rule or is free.
type automaton struct {
	edges  [][]edge // those that leave each state; the last state of a rule has none
	starts []int    // the first state of each rule
}

type edge struct {
	kind       int // one of ANTLR's Transition constants
	target     int // for a call, the state to return to
	rule       int // that is called
	precedence int // that a call passes on, or that an operator has
	tokens     []int
}

func (e edge) takesToken() bool { return e.tokens != nil }

func (e edge) takes(kind int) bool {
	if e.kind == antlr.TransitionNOTSET {
		return kind != antlr.TokenEOF && !slices.Contains(e.tokens, kind)
	}
	return slices.Contains(e.tokens, kind)
}

// grammar decodes the generated parser's own automaton, since ANTLR's runtime keeps the ends of its edges private.
var grammar = sync.OnceValue(func() *automaton {
	d := decoder{g.SerializedATN()}
	d.skip(3) // the version, the kind of grammar and the last token
	a := &automaton{edges: make([][]edge, d.states())}
	d.skip(d.next()) // the states that are not greedy
	d.skip(d.next()) // the rules that have operators
	for range d.next() {
		a.starts = append(a.starts, d.next())
	}
	d.skip(d.next()) // a lexer's modes

	sets := make([][]int, d.next())
	for i := range sets {
		sets[i] = d.set()
	}
	for range d.next() {
		source := d.next()
		a.edges[source] = append(a.edges[source], d.edge(sets))
	}
	return a
})

// decoder reads version 4 of ANTLR's serialized form, in which each list begins with its length.
type decoder struct{ rest []int32 }

func (d *decoder) skip(count int) { d.rest = d.rest[count:] }

func (d *decoder) next() int {
	value := d.rest[0]
	d.skip(1)
	return int(value)
}

// states passes over the states, and returns their number.
func (d *decoder) states() int {
	count := d.next()
	for range count {
		switch d.next() {
		case antlr.ATNStateInvalidType:
		case antlr.ATNStateLoopEnd,
			antlr.ATNStateBlockStart, antlr.ATNStatePlusBlockStart, antlr.ATNStateStarBlockStart:
			d.skip(2) // its rule, and the other end of its loop or block
		default:
			d.skip(1) // its rule
		}
	}
	return count
}

func (d *decoder) set() (tokens []int) {
	ranges := d.next()
	if hasEOF := d.next() != 0; hasEOF {
		tokens = append(tokens, antlr.TokenEOF)
	}
	for range ranges {
		first := d.next()
		last := d.next()
		for token := first; token <= last; token++ {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

func (d *decoder) edge(sets [][]int) edge {
	e := edge{target: d.next(), kind: d.next()}
	arguments := [...]int{d.next(), d.next(), d.next()}
	switch e.kind {
	case antlr.TransitionRULE:
		e.rule = arguments[1]
		e.precedence = arguments[2]
	case antlr.TransitionPRECEDENCE:
		e.precedence = arguments[0]
	case antlr.TransitionSET, antlr.TransitionNOTSET:
		e.tokens = sets[arguments[0]]
	case antlr.TransitionATOM:
		e.tokens = []int{arguments[0]}
		if isEOF := arguments[2] != 0; isEOF {
			e.tokens[0] = antlr.TokenEOF
		}
	}
	return e
}
