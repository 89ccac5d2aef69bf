// Package earley follows a statement through the grammar a token at a time, along every path at once, as Earley's
// algorithm does. It builds no tree. Unlike the parser, it knows the very token at which a text goes wrong and what
// could have stood there; it can go on from any earlier token, and it can keep a keyword from being read as a name.
package earley

import (
	"slices"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
)

// Role is what a keyword may be read as.
type Role uint8

// The roles.
const (
	KeywordOrName Role = iota // as the parser reads it
	KeywordFirst              // a name only where it cannot be a keyword
	KeywordOnly
)

// Prefix is the start of a statement, and all the ways in which it can go on. It never changes.
type Prefix struct {
	reached []item // by the last token
	waiting []item // for the next one
}

// item is a place in a rule.
type item struct {
	state int
	call  *call
}

// call is one use of a rule. All that need the rule at the same token share it, which keeps the work linear.
type call struct {
	invocation
	returns []item
}

type invocation struct{ rule, precedence int }

func (i item) readsName() bool {
	return i.call.rule == g.SqlParserRULE_keyword || i.call.rule == g.SqlParserRULE_relationKeyword
}

// Start returns the prefix of no tokens.
func Start() *Prefix {
	const rule = g.SqlParserRULE_wholeStatement
	return newPrefix([]item{{grammar().starts[rule], &call{invocation: invocation{rule: rule}}}})
}

func newPrefix(reached []item) *Prefix {
	waiting, _ := closure(reached, nil)
	return &Prefix{reached, waiting}
}

// Next returns p followed by a token, or nil if no statement begins so. A whole statement takes antlr.TokenEOF.
func (p *Prefix) Next(token int, role Role) *Prefix {
	var reached, asName []item
	for _, i := range p.waiting {
		switch e := grammar().edges[i.state][0]; {
		case !e.takes(token):
		case i.readsName():
			asName = append(asName, item{e.target, i.call})
		default:
			reached = append(reached, item{e.target, i.call})
		}
	}
	if role == KeywordOrName || role == KeywordFirst && reached == nil {
		reached = append(reached, asName...)
	}
	if reached == nil {
		return nil
	}
	return newPrefix(reached)
}

// Expected returns the tokens that may come next, without the keywords that would only be names.
// Those of the wholes, which are rules, that may begin here are returned in place of their tokens.
func (p *Prefix) Expected(wholes ...int) (tokens, rules []int) {
	waiting, rules := closure(p.reached, wholes)
	for _, i := range waiting {
		if e := grammar().edges[i.state][0]; !i.readsName() && e.kind != antlr.TransitionNOTSET {
			tokens = append(tokens, e.tokens...)
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens), rules
}

// closure returns the items that wait for a token, of all to which the given ones lead without one.
// It does not enter the rules in wholes, and returns those that it came to.
func closure(from []item, wholes []int) (waiting []item, met []int) {
	a := grammar()
	pending := slices.Clone(from)
	seen := map[item]bool{}
	begun := map[invocation]*call{}
	ended := map[*call]bool{}
	for len(pending) > 0 {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[i] {
			continue
		}
		seen[i] = true

		if len(a.edges[i.state]) == 0 {
			ended[i.call] = true
			pending = append(pending, i.call.returns...)
		}
		for _, e := range a.edges[i.state] {
			after := item{e.target, i.call}
			switch {
			case e.takesToken():
				waiting = append(waiting, i)
			case e.kind == antlr.TransitionPRECEDENCE && e.precedence < i.call.precedence:
			case e.kind != antlr.TransitionRULE:
				pending = append(pending, after)
			case slices.Contains(wholes, e.rule):
				met = append(met, e.rule)
			default:
				wanted := invocation{e.rule, e.precedence}
				called := begun[wanted]
				if called == nil {
					called = &call{invocation: wanted}
					begun[wanted] = called
					pending = append(pending, item{a.starts[e.rule], called})
				}
				called.returns = append(called.returns, after)
				if ended[called] { // the rule may be empty
					pending = append(pending, after)
				}
			}
		}
	}
	return waiting, met
}
