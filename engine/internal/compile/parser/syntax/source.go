// Package syntax runs the generated parser over a text and reads the parts of
// SQL that need no plan: names, strings, types and schemas.
package syntax

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/unwind"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
)

// Source is a text and its tokens. Its methods, and the code that reads its
// parse trees, report errors through Fail and must run under Catch.
type Source struct {
	Text string
	// Constant evaluates the argument of IDENTIFIER(). Without it, only strings are accepted there.
	Constant func(g.IExpressionContext) string

	ctx        context.Context
	characters antlr.CharStream
	stream     *antlr.CommonTokenStream
	bytes      []int // the byte offset of each character; nil if Text is ASCII
}

// Tree is any part of a parse tree that covers a range of tokens.
type Tree interface {
	GetStart() antlr.Token
	GetStop() antlr.Token
}

// failure carries an error from Fail to Catch.
type failure struct{ Err error }

// Fail abandons the innermost Catch with err.
func Fail(err error) { panic(failure{err}) }

// Catch returns what read returns, or the error that it failed with.
func Catch[T any](read func() T) (T, error) { return unwind.Catch[failure](read) }

// Lex splits text into tokens. Any character is a token, so only a text past the limits fails.
func Lex(text string) *Source { return LexUntil(context.Background(), text) }

// LexUntil is Lex for a text that may be long. All work on the Source fails once ctx is done.
func LexUntil(ctx context.Context, text string) *Source {
	s := &Source{Text: text, ctx: ctx}
	s.characters = watchedCharacters{antlr.NewInputStream(text), s}
	s.stream = antlr.NewCommonTokenStream(s.lexerAt(0), antlr.TokenDefaultChannel)
	if utf8.RuneCountInString(text) != len(text) {
		for offset := range text {
			s.bytes = append(s.bytes, offset)
		}
		s.bytes = append(s.bytes, len(text))
	}
	s.fillWithinLimits()
	return s
}

func (s *Source) lexerAt(character int) watchedLexer {
	s.characters.Seek(character)
	lexer := g.NewSqlLexer(s.characters)
	lexer.RemoveErrorListeners()
	return watchedLexer{lexer, s}
}

// Tokens returns every token but the final EOF, hidden ones included.
func (s *Source) Tokens() []antlr.Token {
	all := s.stream.GetAllTokens()
	return all[:len(all)-1]
}

// Parse reads s with one of the grammar's entry rules. It tries the fast SLL
// prediction first, and full LL only for a text that SLL rejects.
func Parse[T antlr.Tree](s *Source, rule func(*g.SqlParser) T) T {
	s.checkTokens()
	attempt := func(mode int) T {
		s.stream.Seek(0)
		p, done := newParser(watchedTokens{s.stream, s})
		defer done()
		p.RemoveErrorListeners()
		p.AddErrorListener(&firstError{source: s})
		p.AddParseListener(&ruleDepth{source: s})
		p.GetInterpreter().SetPredictionMode(mode)
		return rule(p)
	}

	tree, err := Catch(func() T { return attempt(antlr.PredictionModeSLL) })
	if err != nil {
		if sqlerr.From(err).Class == tooComplexClass {
			Fail(err)
		}
		tree = attempt(antlr.PredictionModeLL)
	}

	s.checkChains(tree)
	return tree
}

// checkTokens rejects an empty text and an unclosed comment.
func (s *Source) checkTokens() {
	tokens := s.Tokens()
	if !slices.ContainsFunc(tokens, func(t antlr.Token) bool { return t.GetChannel() == antlr.TokenDefaultChannel }) {
		Fail(sqlerr.New("PARSE_EMPTY_STATEMENT", "There is nothing to parse."))
	}
	if last := tokens[len(tokens)-1]; last.GetTokenType() == g.SqlLexerUNCLOSED_COMMENT {
		Fail(sqlerr.New("UNCLOSED_BRACKETED_COMMENT", "This comment is never closed.").
			WithHint("Comments nest, so each /* needs its own */.").At(s.TokenSpan(last)))
	}
}

// firstError stops parsing at the first syntax error.
type firstError struct {
	antlr.DefaultErrorListener
	source *Source
}

func (l *firstError) SyntaxError(_ antlr.Recognizer, offender any, _, _ int, _ string, _ antlr.RecognitionException) {
	l.source.Unexpected(offender.(antlr.Token))
}

// Unexpected fails with a syntax error at token.
func (s *Source) Unexpected(token antlr.Token) {
	err := sqlerr.New("PARSE_SYNTAX_ERROR", "The syntax is wrong at or just before %s.", token.GetText())
	switch text := token.GetText(); {
	case token.GetTokenType() == antlr.TokenEOF:
		err.Message = "The statement ends before it is complete."
		if s.count(g.SqlLexerLPAREN) > s.count(g.SqlLexerRPAREN) {
			err.Hint = "A parenthesis is still open."
		}
	case slices.Contains([]string{"'", `"`, "`"}, text):
		err.Message = "The quote " + text + " is never closed."
	case strings.HasPrefix(text, `"`):
		err.Hint = "Double quotes make a string. Quote a name with backticks."
	}
	Fail(err.At(s.TokenSpan(token)))
}

func (s *Source) count(tokenType int) (n int) {
	for _, token := range s.Tokens() {
		if token.GetTokenType() == tokenType {
			n++
		}
	}
	return n
}

// Reject fails with an error of the given class, placed at tree.
func (s *Source) Reject(tree Tree, class, format string, args ...any) {
	Fail(sqlerr.New(class, format, args...).At(s.Span(tree)))
}

// NotImplemented fails because Matchbook does not have the feature at tree.
func (s *Source) NotImplemented(tree Tree, feature string, args ...any) {
	Fail(sqlerr.NotImplemented(feature, args...).At(s.Span(tree)))
}

// Check fails with err, placed at tree, unless it is nil.
func (s *Source) Check(tree Tree, err error) {
	if err != nil {
		Fail(sqlerr.At(err, s.Span(tree)))
	}
}

// Span returns the place of tree.
func (s *Source) Span(tree Tree) sqlerr.Span { return s.Between(tree.GetStart(), tree.GetStop()) }

// TokenSpan returns the place of token.
func (s *Source) TokenSpan(token antlr.Token) sqlerr.Span { return s.Between(token, token) }

// Between returns the place from the start of first to the end of last.
func (s *Source) Between(first, last antlr.Token) sqlerr.Span {
	s.poll() // every part of a plan asks for its place
	start := s.offset(first.GetStart())
	return sqlerr.Span{Text: s.Text, Start: start, End: max(start, s.offset(last.GetStop()+1))}
}

// Original returns the text of tree as it was written.
func (s *Source) Original(tree Tree) string { return s.Span(tree).Fragment() }

// Keywords returns the tokens of tree in upper case, separated by single spaces.
func (s *Source) Keywords(tree Tree) string {
	var words []string
	for _, token := range s.Tokens()[tree.GetStart().GetTokenIndex() : tree.GetStop().GetTokenIndex()+1] {
		if token.GetChannel() == antlr.TokenDefaultChannel {
			words = append(words, strings.ToUpper(token.GetText()))
		}
	}
	return strings.Join(words, " ")
}

func (s *Source) offset(character int) int {
	if s.bytes == nil {
		return min(character, len(s.Text))
	}
	return s.bytes[min(character, len(s.bytes)-1)]
}

// Each returns the result of read for each of trees, or nil for none, which is how a plan says that a clause is absent.
func Each[T, R any](trees []T, read func(T) R) []R {
	if len(trees) == 0 {
		return nil
	}
	return slice.Map(trees, read)
}
