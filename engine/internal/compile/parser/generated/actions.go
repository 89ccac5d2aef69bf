// Package generated is the lexer and parser that ANTLR makes from grammar/.
// Only this file is written by hand; grammar/generate.sh rewrites the others.
package generated

import (
	"strings"

	"github.com/antlr4-go/antlr/v4"
)

// endFraction takes back a fraction that does not end its word: db.1st is a name, not db followed by .1 and st.
// A predicate would say the same, but the lexer cannot cache the steps that lead to one.
func (l *SqlLexer) endFraction() {
	input := l.GetInputStream()
	if c := input.LA(1); c != '_' && (c < '0' || c > '9') && (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') {
		return
	}
	kind, length := SqlLexerDIGITS, strings.IndexByte(l.GetText(), '.')
	if length == 0 {
		kind, length = SqlLexerDOT, 1
	}
	l.SetType(kind)
	input.Seek(l.TokenStartCharIndex + length)
	l.Interpreter.(*antlr.LexerATNSimulator).CharPositionInLine = l.TokenStartColumn + length
}

// isLongText reports whether the text is too long for anyone to look at its tokens or its parse tree.
func (l *SqlLexer) isLongText() bool { return l.GetInputStream().Size() > 1<<16 }

// SerializedATN returns the parser's grammar as ANTLR writes it down: an automaton for each rule.
func SerializedATN() []int32 {
	SqlParserInit()
	return SqlParserParserStaticData.serializedATN
}
