package diagnose

import (
	"context"
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	"matchbook/engine/internal/compile/parser/earley"
	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
)

// statement is the text that failed.
type statement struct {
	ctx    context.Context
	text   string
	tokens []token // without spaces and comments, and with one for the end
}

type token struct {
	sqlerr.Span
	kind int
	role earley.Role
}

func lex(ctx context.Context, text string) *statement {
	s := &statement{ctx: ctx, text: text}
	source := syntax.LexUntil(ctx, text)
	end := 0
	for _, t := range source.Tokens() {
		if t.GetChannel() == antlr.TokenDefaultChannel {
			s.tokens = append(s.tokens, token{Span: source.TokenSpan(t), kind: t.GetTokenType()})
			end = source.TokenSpan(t).End
		}
	}
	s.tokens = append(s.tokens, token{Span: sqlerr.Span{Text: text, Start: end, End: end}, kind: antlr.TokenEOF})
	for i := range s.tokens {
		s.tokens[i].role = s.roleOf(i)
	}
	return s
}

// asParsed returns s with no word reserved.
func (s *statement) asParsed() *statement {
	tokens := slices.Clone(s.tokens)
	for i := range tokens {
		tokens[i].role = earley.KeywordOrName
	}
	return &statement{s.ctx, s.text, tokens}
}

var (
	// reserved are the keywords that give a statement its shape.
	reserved = []int{
		g.SqlLexerSELECT, g.SqlLexerFROM, g.SqlLexerWHERE, g.SqlLexerGROUP, g.SqlLexerHAVING, g.SqlLexerQUALIFY,
		g.SqlLexerORDER, g.SqlLexerBY, g.SqlLexerLIMIT, g.SqlLexerUNION, g.SqlLexerINTERSECT, g.SqlLexerJOIN,
		g.SqlLexerON, g.SqlLexerWITH, g.SqlLexerINTO, g.SqlLexerAS, g.SqlLexerDISTINCT, g.SqlLexerOVER,
		g.SqlLexerCASE, g.SqlLexerWHEN, g.SqlLexerTHEN, g.SqlLexerELSE, g.SqlLexerEND,
		g.SqlLexerAND, g.SqlLexerOR, g.SqlLexerNOT, g.SqlLexerIS, g.SqlLexerIN, g.SqlLexerLIKE, g.SqlLexerBETWEEN,
		g.SqlLexerCREATE, g.SqlLexerINSERT, g.SqlLexerDROP,
	}
	alsoFunctions = []int{g.SqlLexerAND, g.SqlLexerOR, g.SqlLexerIN, g.SqlLexerLIKE}
	comparisons   = []int{
		g.SqlLexerEQ, g.SqlLexerDIAMOND, g.SqlLexerBANG_EQ, g.SqlLexerLT, g.SqlLexerLE, g.SqlLexerGT, g.SqlLexerGE,
	}
	afterName = append([]int{
		g.SqlLexerCOMMA, g.SqlLexerDOT, g.SqlLexerRPAREN, g.SqlLexerLBRACKET, g.SqlLexerRBRACKET, g.SqlLexerCOLON,
		g.SqlLexerDOUBLE_COLON, g.SqlLexerSLASH, g.SqlLexerDOUBLE_BAR, g.SqlLexerAS, g.SqlLexerASC, g.SqlLexerDESC,
	}, comparisons...)
	afterEither = []int{antlr.TokenEOF, g.SqlLexerSEMICOLON, g.SqlLexerSTAR, g.SqlLexerPLUS, g.SqlLexerDASH}
)

// roleOf tells by its neighbours whether a reserved word may be meant as a name, as in "SELECT from, to FROM flight".
func (s *statement) roleOf(i int) earley.Role {
	switch t, next := s.at(i), s.at(i+1); {
	case !t.isReserved() || s.isMember(i) || next.is(afterName...):
		return earley.KeywordOrName
	case next.is(g.SqlLexerBY, g.SqlLexerCASE, g.SqlLexerSELECT):
		return earley.KeywordOnly
	case next.isReserved() || next.is(afterEither...) || next.is(g.SqlLexerLPAREN) && t.is(alsoFunctions...):
		return earley.KeywordFirst
	default:
		return earley.KeywordOnly
	}
}

// isMember reports whether a token comes right after a dot.
func (s *statement) isMember(i int) bool {
	return s.at(i-1).is(g.SqlLexerDOT) && s.at(i-1).End == s.at(i).Start
}

// at returns a token of no kind outside the statement.
func (s *statement) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{}
	}
	return s.tokens[i]
}

// indexAt returns the token at a place, or the first after it.
func (s *statement) indexAt(place sqlerr.Span) int {
	i := slices.IndexFunc(s.tokens, func(t token) bool { return t.End > place.Start })
	if i < 0 {
		return len(s.tokens) - 1
	}
	return i
}

// before yields the tokens before one, nearest first, passing over each pair of parentheses with what it holds.
func (s *statement) before(i int) iter.Seq2[int, token] {
	return func(yield func(int, token) bool) {
		depth := 0
		for j, t := range slices.Backward(s.tokens[:i]) {
			switch {
			case t.is(g.SqlLexerRPAREN):
				depth++
			case depth > 0 && t.is(g.SqlLexerLPAREN):
				depth--
			case depth == 0 && !yield(j, t):
				return
			}
		}
	}
}

// holds reports whether a place has a token of some kind.
func (s *statement) holds(place sqlerr.Span, kind int) bool {
	return slices.ContainsFunc(s.tokens, func(t token) bool { return t.is(kind) && overlap(t.Span, place) })
}

func (s *statement) count(kind int) (n int) {
	for _, t := range s.tokens {
		if t.is(kind) {
			n++
		}
	}
	return n
}

func (t token) is(kinds ...int) bool { return slices.Contains(kinds, t.kind) }

func (t token) isReserved() bool { return t.is(reserved...) }

// isWord reports whether t is a keyword, or a name without backticks.
func (t token) isWord() bool { return t.is(g.SqlLexerWORD) || isKeyword(t.kind) }

func (t token) isPlainWord() bool { return t.isWord() && !t.isReserved() }

// inner returns what stands between a token's quotes.
func (t token) inner() string { return t.Text[t.Start+1 : t.End-1] }

// maxQuoted is the longest token that a message repeats.
const maxQuoted = 60

// String names t in a sentence.
func (t token) String() string {
	switch text := t.Fragment(); {
	case t.is(antlr.TokenEOF):
		return "the end of the statement"
	case t.is(g.SqlLexerQUOTED_TEXT, g.SqlLexerRAW_TEXT):
		return "this string"
	case t.is(g.SqlLexerCOMMA):
		return "a comma"
	case len(text) > maxQuoted:
		return "this"
	case t.isReserved():
		return strings.ToUpper(text)
	case t.is(g.SqlLexerBACKTICKED):
		return text
	default:
		return "`" + text + "`"
	}
}

// spelling returns the text of a kind of token that has only one, or else "".
func spelling(kind int) string {
	literals := g.SqlLexerLexerStaticData.LiteralNames
	switch {
	case kind == g.SqlLexerTEMPORARY:
		return "TEMPORARY"
	case kind == g.SqlLexerEQ:
		return "="
	case kind < 0 || kind >= len(literals):
		return ""
	default:
		return strings.Trim(literals[kind], "'")
	}
}

func isKeyword(kind int) bool {
	first, _ := utf8.DecodeRuneInString(spelling(kind))
	return unicode.IsLetter(first)
}
