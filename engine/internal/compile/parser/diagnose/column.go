package diagnose

import (
	"fmt"
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

// unknownColumn explains a name that is no column because it was meant as something else.
func (s *statement) unknownColumn(e *sqlerr.Error) *cause {
	if !isOf(e, noColumn, badStar) {
		return nil
	}
	i := s.indexAt(e.Span)
	t := s.tokens[i]
	isOneWord := t.End == e.Span.End && isOf(e, noColumn)
	start, within := s.queryAround(i)
	list, next := s.selectList(start)
	beginsItem := s.at(i-1).is(g.SqlLexerSELECT, g.SqlLexerCOMMA) && slices.Contains(list, t)
	keyword := ""
	if isOneWord {
		keyword = s.misspeltKeyword(i)
	}

	hint := ""
	switch {
	case isOneWord && start >= 0 && (within == whereClause || within == joinClause) && definesAlias(list, t):
		hint = fmt.Sprintf("%s is an alias of the SELECT list, which is computed after WHERE and ON. "+
			"Repeat its expression here or, if that is an aggregate, write HAVING.", t)
	case hasNearName(e):
		return nil
	case keyword != "":
		hint = "Did you mean " + keyword + "?"
	case isOf(e, noColumns, badStar) && start >= 0 && next != fromClause && !s.hasFromBefore(start):
		hint = "This SELECT has no FROM."
	case isOneWord && beginsItem && s.at(i+1).is(g.SqlLexerEQ):
		hint = strings.TrimSpace("To name a result, write it as value AS " + t.Fragment() + ". " + e.Hint)
	case isOneWord && s.standsAsValue(i):
		hint = strings.TrimSpace(fmt.Sprintf("If it is text, put it in single quotes: '%s'. %s", t.Fragment(), e.Hint))
	default:
		return nil
	}
	return &cause{span: e.Span, hint: hint}
}

func definesAlias(list []token, name token) bool {
	for i := 1; i < len(list); i++ {
		if list[i-1].is(g.SqlLexerAS) && strings.EqualFold(list[i].Fragment(), name.Fragment()) {
			return true
		}
	}
	return false
}

// hasFromBefore reports whether a SELECT may take its rows from what precedes it, as in a pipe.
func (s *statement) hasFromBefore(start int) bool {
	for _, t := range s.before(start) {
		switch t.kind {
		case g.SqlLexerFROM, g.SqlLexerPIPE_ARROW:
			return true
		case g.SqlLexerLPAREN, g.SqlLexerUNION, g.SqlLexerINTERSECT, g.SqlLexerEXCEPT, g.SqlLexerSEMICOLON:
			return false
		}
	}
	return false
}

// misspeltKeyword returns the keyword that a name is one slip away from, if the statement reads well with it; or "".
func (s *statement) misspeltKeyword(i int) string {
	word := s.tokens[i].Fragment()
	for _, kind := range []int{g.SqlLexerDISTINCT, g.SqlLexerNULL, g.SqlLexerTRUE, g.SqlLexerFALSE, g.SqlLexerNOT} {
		if i > maxTokens || sqlerr.Nearest(word, []string{spelling(kind)}) == "" {
			continue
		}
		r := readUpTo(s, i)
		if !r.isStuck && r.reach(replacement(i, kind)) == r.horizon() {
			return spelling(kind)
		}
	}
	return ""
}

// standsAsValue reports whether a word stands where a condition or an option usually has a constant.
func (s *statement) standsAsValue(i int) bool {
	_, within := s.queryAround(i)
	previous := s.at(i - 1)
	beginsList := previous.is(g.SqlLexerLPAREN) && s.at(i-2).is(g.SqlLexerIN)
	isCompared := previous.is(g.SqlLexerEQ, g.SqlLexerDIAMOND, g.SqlLexerBANG_EQ, g.SqlLexerLIKE) || beginsList
	isInCondition := within == whereClause || within == havingClause
	return s.at(i).isWord() && (isCompared && isInCondition || previous.is(g.SqlLexerFAT_ARROW))
}
