package syntax

import (
	"sync"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
)

// maxDecisionStates bounds what ANTLR remembers of one decision, at about 12 KB a state. It keeps every path that
// it has looked ahead along, and some decisions look past a whole subquery, so each new statement would add to it.
var maxDecisionStates = 6000

// predictions is what all parsers share, under a read lock.
var predictions = struct {
	sync.RWMutex
	contexts *antlr.PredictionContextCache
}{contexts: antlr.NewPredictionContextCache()}

// newParser returns a parser of tokens, and what to call when it is done.
func newParser(tokens antlr.TokenStream) (p *g.SqlParser, done func()) {
	predictions.RLock()
	p = g.NewSqlParser(tokens)
	decisions := p.Interpreter.DecisionToDFA()
	p.Interpreter = antlr.NewParserATNSimulator(p, p.GetATN(), decisions, predictions.contexts)
	return p, func() {
		predictions.RUnlock()
		if !predictions.TryLock() {
			return // the last parser to finish sees to it
		}
		defer predictions.Unlock()
		for i, decision := range decisions {
			if decision.Len() > maxDecisionStates {
				decisions[i] = antlr.NewDFA(p.GetATN().DecisionToState[i], i)
				predictions.contexts = antlr.NewPredictionContextCache()
			}
		}
	}
}
