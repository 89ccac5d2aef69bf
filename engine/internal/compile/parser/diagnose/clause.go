package diagnose

import (
	"matchbook/engine/internal/compile/parser/earley"
	g "matchbook/engine/internal/compile/parser/generated"
)

// clause is one of a query or a window. They compare in the order in which they are written.
type clause int

const (
	noClause clause = iota
	selectClause
	fromClause
	joinClause
	whereClause
	groupClause
	havingClause
	qualifyClause
	setOperation
	partitionClause
	orderClause
	limitClause
	offsetClause
)

var clauses = map[int]clause{
	g.SqlLexerSELECT: selectClause, g.SqlLexerFROM: fromClause, g.SqlLexerJOIN: joinClause,
	g.SqlLexerWHERE: whereClause, g.SqlLexerGROUP: groupClause, g.SqlLexerHAVING: havingClause,
	g.SqlLexerQUALIFY: qualifyClause, g.SqlLexerUNION: setOperation, g.SqlLexerINTERSECT: setOperation,
	g.SqlLexerPARTITION: partitionClause, g.SqlLexerORDER: orderClause, g.SqlLexerLIMIT: limitClause,
	g.SqlLexerOFFSET: offsetClause,
}

var (
	takeBy    = []int{g.SqlLexerGROUP, g.SqlLexerPARTITION, g.SqlLexerORDER}
	joinKinds = []int{g.SqlLexerINNER, g.SqlLexerLEFT, g.SqlLexerRIGHT, g.SqlLexerFULL, g.SqlLexerCROSS}
)

// clauseAt returns the clause that a token begins, and its keywords.
func (s *statement) clauseAt(i int) (clause, string) {
	switch t, previous, next := s.at(i), s.at(i-1), s.at(i+1); {
	case t.is(joinKinds...) && next.is(g.SqlLexerJOIN, g.SqlLexerOUTER):
		return joinClause, "JOIN"
	case t.is(takeBy...) && next.is(g.SqlLexerBY):
		return clauses[t.kind], spelling(t.kind) + " BY"
	case t.is(g.SqlLexerOFFSET) && next.is(g.SqlLexerDIGITS):
		return offsetClause, "OFFSET"
	case t.is(takeBy...) || t.is(g.SqlLexerOFFSET) || previous.is(g.SqlLexerDOT):
		return noClause, ""
	case t.is(g.SqlLexerFROM) && previous.is(g.SqlLexerDISTINCT), next.is(g.SqlLexerCOMMA):
		return noClause, ""
	default:
		return clauses[t.kind], spelling(t.kind)
	}
}

// misplacedClause explains a clause that comes too late, or a second time.
func (r *reading) misplacedClause() *cause {
	late, name := r.clauseAt(r.stop)
	mayBeName := r.at(r.stop).isReserved() && r.at(r.stop).role == earley.KeywordOrName
	isPaired := r.count(g.SqlLexerLPAREN) == r.count(g.SqlLexerRPAREN) // or the clauses may be of different queries
	if late <= selectClause || mayBeName || !isPaired {
		return nil
	}

	first, firstName := noClause, ""
	for i, t := range r.before(r.stop) {
		if t.is(g.SqlLexerLPAREN) && late != partitionClause {
			return nil // that of a window or a call, which is not closed
		}
		if t.is(g.SqlLexerLPAREN, g.SqlLexerSELECT, g.SqlLexerSEMICOLON, g.SqlLexerPIPE_ARROW) {
			break
		}
		isRepeat := func(c clause) bool { return c == late && c != joinClause && i < r.stop-1 }
		if earlier, earlierName := r.clauseAt(i); earlier > late || isRepeat(earlier) {
			first, firstName = earlier, earlierName
		}
	}

	message := name + " cannot come after " + firstName + "."
	switch {
	case first == noClause || first == setOperation:
		return nil
	case first == late && (late == whereClause || late == havingClause):
		return r.blame(r.stop, "This query already has "+name+".", "Join the conditions with AND.")
	case first == late:
		return r.blame(r.stop, "This query already has "+name+".", "")
	case late == setOperation:
		return r.blame(r.stop, message,
			"Move "+firstName+" to the end, or put the query before "+name+" in parentheses.")
	case late == whereClause && first == groupClause:
		return r.blame(r.stop, message, "Move it before GROUP BY. To filter the groups, write HAVING.")
	default:
		return r.blame(r.stop, message, "Move it before "+firstName+".")
	}
}

// queryAround returns the SELECT of the query that holds a token, or -1, and the clause that the token is in.
func (s *statement) queryAround(i int) (start int, within clause) {
	for j := range s.before(i) {
		c, _ := s.clauseAt(j)
		if within == noClause && c != partitionClause {
			within = c
		}
		if c == selectClause {
			return j, within
		}
	}
	return -1, within
}

// selectList returns the tokens that follow a SELECT, outside parentheses, and the clause that ends them.
func (s *statement) selectList(start int) (list []token, next clause) {
	depth := 0
	for i := start + 1; i < len(s.tokens) && depth >= 0; i++ {
		c, _ := s.clauseAt(i)
		switch t := s.tokens[i]; {
		case t.is(g.SqlLexerLPAREN):
			depth++
		case t.is(g.SqlLexerRPAREN):
			depth--
		case depth > 0:
		case c != noClause:
			return list, c
		default:
			list = append(list, t)
		}
	}
	return list, noClause
}
