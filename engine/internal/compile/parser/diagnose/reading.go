package diagnose

import (
	"slices"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	"matchbook/engine/internal/compile/parser/earley"
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
)

const (
	// maxTokens is how far a statement is read.
	maxTokens = 10_000
	// lookBack is how many tokens before the one that does not fit may be at fault.
	lookBack = 4
)

// reading is how far a statement follows the grammar.
type reading struct {
	*statement
	stop     int                    // the first token that was not read
	prefixes map[int]*earley.Prefix // what stands before that token, and before those that a repair may change
	isStuck  bool                   // that token does not fit
}

func read(s *statement) *reading { return readUpTo(s, min(len(s.tokens), maxTokens)) }

func readUpTo(s *statement, end int) *reading {
	r := &reading{statement: s, prefixes: map[int]*earley.Prefix{0: earley.Start()}}
	for r.stop < end {
		if err := s.ctx.Err(); err != nil {
			syntax.Fail(err)
		}
		next := s.narrowed(r.stop).after(r.prefixes[r.stop])
		if next == nil {
			r.isStuck = true
			break
		}
		delete(r.prefixes, r.stop-horizon)
		r.stop++
		r.prefixes[r.stop] = next
	}
	return r
}

// narrowed returns a token so that it cannot be a name where only one rare token could follow that:
// as a script's label, or as the kind of functions to SHOW.
func (s *statement) narrowed(i int) token {
	t := s.tokens[i]
	isNoLabel := i == 0 && !s.at(1).is(g.SqlLexerCOLON)
	isNoKind := i == 1 && s.at(0).is(g.SqlLexerSHOW) && !s.at(2).is(g.SqlLexerFUNCTIONS)
	if isNoLabel || isNoKind {
		t.role = earley.KeywordOnly
		if t.is(g.SqlLexerWORD, g.SqlLexerBACKTICKED) {
			t.kind = g.SqlLexerOTHER_CHARACTER
		}
	}
	return t
}

func (t token) after(p *earley.Prefix) *earley.Prefix { return p.Next(t.kind, t.role) }

// misfit says what was expected where r is stuck.
func (r *reading) misfit(hint string) *cause {
	t := r.tokens[r.stop]
	expected := oneOf(expectations(r.prefixes[r.stop]))
	switch {
	case r.stop == 0:
		return &cause{t.Span, "No statement begins with " + t.String() + ".", hint}
	case t.is(antlr.TokenEOF):
		return &cause{t.Span, "The statement ends before it is complete: expected " + expected + ".", hint}
	default:
		return &cause{t.Span, "Expected " + expected + ", but found " + t.String() + ".", hint}
	}
}

// wholes are the rules that a message names in place of their tokens, in the order in which it does.
var wholes = []struct {
	name  string
	rules []int
}{
	{"an expression", []int{g.SqlParserRULE_expression, g.SqlParserRULE_operand}},
	{"a table", []int{g.SqlParserRULE_relation, g.SqlParserRULE_source}},
	{"a statement", []int{g.SqlParserRULE_statement}},
	{"a query", []int{g.SqlParserRULE_query, g.SqlParserRULE_queryBody}},
	{"a type", []int{g.SqlParserRULE_dataType}},
	{"a name", []int{g.SqlParserRULE_name, g.SqlParserRULE_aliasName, g.SqlParserRULE_word}},
	{"a string", []int{g.SqlParserRULE_text}},
	{"a number", []int{g.SqlParserRULE_integer}},
}

// common are the tokens that a message names when many would fit, likeliest first.
var common = []int{
	g.SqlLexerTHEN, g.SqlLexerWHEN, g.SqlLexerELSE, g.SqlLexerEND, g.SqlLexerCOMMA, g.SqlLexerRPAREN,
	g.SqlLexerRBRACKET, g.SqlLexerAS, g.SqlLexerFROM, g.SqlLexerON, g.SqlLexerJOIN, g.SqlLexerWHERE, g.SqlLexerASC,
	g.SqlLexerDESC, g.SqlLexerGROUP, g.SqlLexerHAVING, g.SqlLexerORDER, g.SqlLexerLIMIT, g.SqlLexerPARTITION,
	g.SqlLexerTABLE, g.SqlLexerVIEW, g.SqlLexerTABLES, g.SqlLexerVIEWS, g.SqlLexerCOLUMNS, g.SqlLexerDATABASE,
	g.SqlLexerDATABASES, g.SqlLexerFUNCTION, g.SqlLexerFUNCTIONS, g.SqlLexerUSING, g.SqlLexerADD, g.SqlLexerDROP,
	g.SqlLexerRENAME, g.SqlLexerSET, g.SqlLexerDAY, g.SqlLexerMONTH, g.SqlLexerYEAR, g.SqlLexerHOUR,
	g.SqlLexerPRECEDING, g.SqlLexerFOLLOWING,
}

const maxExpectations = 7

// expectations returns what may follow a prefix, in a person's words.
func expectations(p *earley.Prefix) (names []string) {
	var rules []int
	for _, whole := range wholes {
		rules = append(rules, whole.rules...)
	}
	tokens, met := p.Expected(rules...)
	for _, whole := range wholes {
		if slices.ContainsFunc(whole.rules, func(rule int) bool { return slices.Contains(met, rule) }) {
			names = append(names, whole.name)
		}
	}

	mayEnd := slices.Contains(tokens, antlr.TokenEOF)
	switch {
	case slices.Contains(tokens, g.SqlLexerCARET): // an expression has just ended, which an alias could also follow
		names = []string{"an operator"}
		hasCondition := slices.Contains(tokens, g.SqlLexerIS)
		tokens = slices.DeleteFunc(tokens, func(kind int) bool {
			return !slices.Contains(common, kind) && (kind != g.SqlLexerAND || hasCondition)
		})
	case len(names) > 0 && names[0] == wholes[0].name: // all else is one way or another to begin it
		return names[:1]
	case mayEnd || len(tokens) > maxExpectations: // an alias would do, but is seldom what is lacking
		names = slices.DeleteFunc(names, func(name string) bool { return name == "a name" })
	}

	for _, kind := range worthNaming(tokens) {
		names = append(names, nameOf(kind))
	}
	names = names[:min(len(names), maxExpectations)]
	if mayEnd {
		names = append(names, "the end of the statement")
	}
	return names
}

// worthNaming returns all the tokens if they are few, and otherwise the common ones.
func worthNaming(tokens []int) []int {
	tokens = slices.DeleteFunc(tokens, func(kind int) bool {
		return spelling(kind) == "" || kind == g.SqlLexerSEMICOLON || kind == g.SqlLexerDOT || kind == g.SqlLexerDASH
	})
	likely := slices.DeleteFunc(slices.Clone(common), func(kind int) bool { return !slices.Contains(tokens, kind) })
	if len(tokens) > maxExpectations && len(likely) > 0 {
		return likely
	}
	rare := slices.DeleteFunc(tokens, func(kind int) bool { return slices.Contains(likely, kind) })
	return append(likely, rare...)
}

func nameOf(kind int) string {
	switch {
	case kind == g.SqlLexerCOMMA:
		return "a comma"
	case kind == g.SqlLexerGROUP || kind == g.SqlLexerORDER:
		return spelling(kind) + " BY"
	case isKeyword(kind):
		return spelling(kind)
	default:
		return "`" + spelling(kind) + "`"
	}
}

func oneOf(choices []string) string {
	switch last := len(choices) - 1; last {
	case -1:
		return "something else"
	case 0:
		return choices[0]
	default:
		return strings.Join(choices[:last], ", ") + " or " + choices[last]
	}
}
