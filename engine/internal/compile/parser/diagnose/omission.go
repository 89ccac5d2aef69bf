package diagnose

import (
	"fmt"
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"

	"github.com/antlr4-go/antlr/v4"
)

// omitted are the tokens that are most often left out. Where several would do, the first is the likeliest.
var omitted = []int{
	g.SqlLexerBY, g.SqlLexerTHEN, g.SqlLexerWHEN, g.SqlLexerELSE, g.SqlLexerCASE, g.SqlLexerINTO, g.SqlLexerAS,
	g.SqlLexerIS, g.SqlLexerFROM, g.SqlLexerON, g.SqlLexerLIMIT, g.SqlLexerCOMMA, g.SqlLexerWHERE, g.SqlLexerJOIN,
	g.SqlLexerSET, g.SqlLexerVALUES, g.SqlLexerTABLE, g.SqlLexerCOLUMN, g.SqlLexerSELECT, g.SqlLexerLPAREN,
	g.SqlLexerAND,
}

// isTest reports whether t shows an expression to be a condition.
func (t token) isTest() bool {
	return t.is(comparisons...) || t.is(g.SqlLexerIS, g.SqlLexerIN, g.SqlLexerLIKE, g.SqlLexerBETWEEN)
}

// omissions puts in a token that was left out.
func (r *reading) omissions() (repairs []repair) {
	for _, kind := range omitted {
		for _, i := range r.suspects(1) {
			if r.mayLack(i, kind) {
				repairs = append(repairs, repair{edit: insertion(i, kind), cause: r.omission(i, kind)})
			}
		}
	}
	if i, ok := r.firstInside(); ok && r.at(i-1).is(g.SqlLexerCASE) {
		repairs = append(repairs, repair{edit: insertion(i, g.SqlLexerWHEN), cause: r.omission(i, g.SqlLexerWHEN)})
	}
	if r.at(0).is(g.SqlLexerFROM) {
		found := r.misfit("Begin the query with SELECT *.")
		repairs = append(repairs, repair{edit: insertion(r.stop, g.SqlLexerSELECT, g.SqlLexerSTAR), cause: found})
	}
	isTable := r.at(0).is(g.SqlLexerWORD, g.SqlLexerQUOTED_TEXT) && !r.at(1).isPlainWord() &&
		!strings.Contains(r.at(0).Fragment(), " ")
	if r.stop == 0 && isTable {
		found := r.misfit("To see the rows of a table or a file, put SELECT * FROM before it.")
		opening := insertion(0, g.SqlLexerSELECT, g.SqlLexerSTAR, g.SqlLexerFROM)
		repairs = append(repairs, repair{edit: opening, cause: found})
	}
	return repairs
}

// mayLack rules out what the grammar would accept, but nobody means.
func (r *reading) mayLack(i, kind int) bool {
	t, previous := r.at(i), r.at(i-1)
	switch {
	case i == 0:
		return kind == g.SqlLexerSELECT && r.hasFromAfter(i) && !t.isReserved() && !r.at(1).isPlainWord()
	case r.at(r.stop).is(antlr.TokenEOF): // it is unfinished, and its last word is no name
		return false
	case t.Start == previous.End && previous.isWord(), previous.is(g.SqlLexerINTERVAL): // as in sum(x)
		return false
	case r.count(g.SqlLexerRPAREN) > r.count(g.SqlLexerLPAREN):
		return kind == g.SqlLexerLPAREN
	default:
		return r.suits(i, kind)
	}
}

// suits reports whether a kind of token is to be expected in the clause where another stands, and before that one.
func (r *reading) suits(i, kind int) bool {
	t, previous := r.at(i), r.at(i-1)
	start, within := r.queryAround(i)
	switch kind {
	case g.SqlLexerFROM:
		_, next := r.selectList(start)
		lacksFrom := within == selectClause && next != fromClause && !r.hasFromBefore(start)
		return lacksFrom || previous.is(g.SqlLexerDELETE)
	case g.SqlLexerLIMIT:
		return t.is(g.SqlLexerDIGITS) && !previous.is(g.SqlLexerDIGITS) &&
			within != selectClause && within != whereClause
	case g.SqlLexerCOMMA:
		return !t.is(g.SqlLexerSTAR, g.SqlLexerNULLS, g.SqlLexerASC, g.SqlLexerDESC) && !r.isInBracketedCondition(i)
	case g.SqlLexerAND:
		return within < orderClause && !t.isReserved()
	case g.SqlLexerWHERE, g.SqlLexerON:
		return slices.ContainsFunc(r.tokens[i:min(i+convincing, len(r.tokens))], token.isTest)
	case g.SqlLexerVALUES:
		return r.at(0).is(g.SqlLexerINSERT) && within == noClause && t.is(g.SqlLexerLPAREN)
	case g.SqlLexerSET:
		return r.at(0).is(g.SqlLexerUPDATE)
	case g.SqlLexerTABLE, g.SqlLexerCOLUMN:
		return i == r.stop && within == noClause && previous.isWord() && !previous.is(g.SqlLexerAS)
	case g.SqlLexerSELECT:
		return r.hasFromAfter(i) &&
			previous.is(g.SqlLexerLPAREN, g.SqlLexerRPAREN, g.SqlLexerAS, g.SqlLexerUNION, g.SqlLexerALL)
	case g.SqlLexerJOIN:
		return i == r.stop
	default:
		return kind != g.SqlLexerLPAREN
	}
}

func (s *statement) hasFromAfter(i int) bool {
	return slices.ContainsFunc(s.tokens[i:], func(t token) bool { return t.is(g.SqlLexerFROM) })
}

// isInBracketedCondition reports whether a token follows a test, within parentheses that are no call's or list's.
func (s *statement) isInBracketedCondition(i int) bool {
	hasTest := false
	for j, t := range s.before(i) {
		switch {
		case t.is(g.SqlLexerLPAREN):
			return hasTest && !s.at(j-1).isPlainWord()
		case t.is(g.SqlLexerCOMMA, g.SqlLexerSELECT, g.SqlLexerBY):
			return false
		}
		hasTest = hasTest || t.isTest()
	}
	return false
}

func (r *reading) omission(i, kind int) *cause {
	t, previous := r.at(i), r.at(i-1)
	missing := nameOf(kind)
	switch {
	case kind == g.SqlLexerAND:
		missing = "AND, or another operator,"
	case kind == g.SqlLexerTABLE && r.reach(insertion(i, g.SqlLexerVIEW)) == r.horizon():
		missing = "TABLE or VIEW"
	}

	hint := fmt.Sprintf("Is %s missing before %s?", missing, t)
	if (kind == g.SqlLexerCOMMA || kind == g.SqlLexerAND) && r.mayBeOneName(i-1) {
		both := previous.Fragment() + " " + t.Fragment()
		if r.standsAsValue(i - 1) {
			hint += " If " + both + " is text, it needs single quotes."
		} else {
			hint += " If `" + both + "` is one name, it needs backticks."
		}
	}
	if i == r.stop || i == 0 {
		return r.misfit(hint)
	}
	return r.blame(i, fmt.Sprintf("Something is missing between %s and %s.", previous, t), hint)
}

// mayBeOneName reports whether a word and the next could be a name with a space in it.
func (r *reading) mayBeOneName(i int) bool {
	first, second := r.at(i), r.at(i+1)
	areWords := first.isPlainWord() && second.isPlainWord() && r.text[first.End:second.Start] == " "
	return areWords && !r.at(i+2).is(g.SqlLexerDOT, g.SqlLexerLPAREN) &&
		r.reach(edit{i, 2, []int{g.SqlLexerWORD}}) == r.horizon()
}
