package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

func (t token) isLoneQuote() bool {
	return t.is(g.SqlLexerOTHER_CHARACTER) && strings.ContainsAny(t.Fragment(), "'\"`")
}

func (t token) isDoubleQuoted() bool { return t.Text[t.Start] == '"' }

// quotes names those around a string.
func (t token) quotes() string {
	if t.isDoubleQuoted() {
		return "Double quotes"
	}
	return "Single quotes"
}

func backticksHint(quoted token) string {
	return fmt.Sprintf("%s make a string. A name goes in backticks: `%s`.", quoted.quotes(), quoted.inner())
}

// openQuote explains a quote without its partner. One that is missing makes the later ones pair up wrongly,
// so the fault may be in what reads as a whole string.
func (r *reading) openQuote() *cause {
	hasLone := slices.ContainsFunc(r.tokens, token.isLoneQuote)
	for _, i := range slices.Backward(r.suspects(lookBack)) {
		t, next := r.at(i), r.at(i+1)
		if t.isLoneQuote() {
			return r.unclosed(t)
		}
		if !t.is(g.SqlLexerQUOTED_TEXT, g.SqlLexerBACKTICKED) || i == r.stop {
			continue
		}

		last, _ := utf8.DecodeLastRuneInString(t.inner())
		runsOn := next.Start == t.End && (next.isPlainWord() || next.is(g.SqlLexerDIGITS, g.SqlLexerNUMBER))
		endsLikeCode := strings.ContainsRune(" \n(=,", last) && strings.ContainsFunc(t.inner(), unicode.IsLetter)
		switch {
		case runsOn && unicode.IsLetter(last) && t.Text[t.Start] == '\'':
			return &cause{sqlerr.Span{Text: r.text, Start: t.End - 1, End: t.End},
				"This apostrophe ends the string.", `Inside a string, write it as \'.`}
		case endsLikeCode && (hasLone || runsOn):
			return r.unclosed(t)
		}
	}
	return nil
}

func (r *reading) unclosed(t token) *cause {
	quote := sqlerr.Span{Text: r.text, Start: t.Start, End: t.Start + 1}
	return &cause{quote, "The quote " + quote.Fragment() + " is never closed.", ""}
}

// isLikeName reports whether text could well be the name of a column.
func isLikeName(text string) bool {
	isOdd := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != ' ' }
	return strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsFunc(text, isOdd)
}

// quotedName explains a string that was meant as a name, and failed as a value or a path.
func (s *statement) quotedName(e *sqlerr.Error) *cause {
	if !isOf(e, badCast, badTypes, noPath) {
		return nil
	}
	for i := s.indexAt(e.Span); i < len(s.tokens) && s.tokens[i].Start < e.Span.End; i++ {
		t := s.tokens[i]
		if !t.is(g.SqlLexerQUOTED_TEXT) || !isLikeName(t.inner()) {
			continue
		}
		if isOf(e, noPath) && t.Start == e.Span.Start && !hasNearName(e) {
			return &cause{span: t.Span, hint: "Quotes make a path. A table's name goes without them."}
		}
		isOnlyArgument := s.at(i-1).is(g.SqlLexerLPAREN) && s.at(i-2).isPlainWord() && s.at(i+1).is(g.SqlLexerRPAREN)
		isAtFault := isOf(e, badCast) && strings.HasPrefix(e.Message, "'"+t.inner()+"'") ||
			isOf(e, badTypes) && strings.Contains(e.Message, "STRING")
		if isAtFault && s.count(g.SqlLexerFROM) > 0 && (t.isDoubleQuoted() || isOnlyArgument && isOf(e, badCast)) {
			hint := fmt.Sprintf("%s make a string. If you mean a column, write `%s`.", t.quotes(), t.inner())
			return &cause{span: t.Span, hint: hint}
		}
	}
	return nil
}

// stringAfterName explains a name and a string side by side, which Spark reads like DATE '2025-01-31'.
func (s *statement) stringAfterName(e *sqlerr.Error) *cause {
	i := s.indexAt(e.Span)
	name, text := s.at(i), s.at(i+1)
	isType := foreignTypes[strings.ToLower(name.Fragment())] != "" || sqlerr.Nearest(name.Fragment(), ownTypes) != ""
	if !isOf(e, badLiteral) || isType || !text.is(g.SqlLexerQUOTED_TEXT) {
		return nil
	}

	start, _ := s.queryAround(i)
	list, _ := s.selectList(start)
	endsItem := slices.Contains(list, text) && s.at(i+2).is(g.SqlLexerCOMMA, g.SqlLexerFROM)
	if endsItem && isLikeName(text.inner()) {
		return &cause{text.Span, "A string cannot be an alias.", backticksHint(text)}
	}
	return &cause{text.Span, "A string cannot follow " + name.String() + ".",
		"Is a comma missing before it, or an operator such as = or LIKE?"}
}
