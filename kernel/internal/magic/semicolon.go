package magic

import (
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/kernel/internal/cell"
)

// BlameSemicolon returns the error of a part of a cell. If that came of the part's running on into a magic, or of a
// magic's running on into a statement, it says so.
func BlameSemicolon(e *sqlerr.Error, part cell.Part) *sqlerr.Error {
	// A magic's SQL is the end of its text.
	shift := len(part.Text) - len(e.Span.Text)
	isPlaced := !e.Span.IsZero() && strings.HasSuffix(part.Text, e.Span.Text)
	isMisused := e.Class == "INVALID_MAGIC_ARGUMENTS" && e.Span.IsZero()
	if part.Magic == "md" || !isPlaced && !isMisused {
		return e
	}

	blame := func(start, end int, message, hint string) *sqlerr.Error {
		span := sqlerr.Span{Text: part.Text, Start: start, End: end}
		return &sqlerr.Error{Class: e.Class, Message: message, Hint: hint, Span: span}
	}
	tokens := cell.Tokens(part.Text)
	for i, t := range tokens {
		gap := part.Text[:t.Start]
		if i > 0 {
			gap = gap[tokens[i-1].End:]
		}
		beginsLine := strings.Contains(gap, "\n")

		if name, ok := magicAt(tokens[i:]); ok && (gap != "" || part.IsMagic && i == 0) {
			isAtFault := isMisused || shift+e.Span.End > t.Start && (beginsLine || e.Class == "PARSE_SYNTAX_ERROR")
			if isAtFault {
				written := part.Text[t.Start:name.End]
				return blame(t.Start, name.End, "What stands before the magic "+written+" has not ended.",
					"Put a semicolon before "+written+".")
			}
		}
		// Only a table's bare name makes a syntax error of the word before the next statement.
		followsName := isPlaced && i > 0 && e.Class == "PARSE_SYNTAX_ERROR" && e.Span.Start == 0 &&
			shift+e.Span.End == tokens[i-1].End
		if part.IsMagic && beginsLine && followsName && slices.Contains(statementWords, t.Text) {
			return blame(t.Start, t.End, "Another statement seems to begin here.",
				"End the magic before it with a semicolon.")
		}
	}
	return e
}

var statementWords = strings.Fields("SELECT WITH CREATE INSERT DROP ALTER SHOW DESCRIBE EXPLAIN SET USE DECLARE")

// magicAt returns the name of the magic with which tokens begin, if they do.
func magicAt(tokens []cell.Token) (name cell.Token, ok bool) {
	if len(tokens) < 2 || tokens[0].Text != "%" || tokens[0].End != tokens[1].Start {
		return cell.Token{}, false
	}
	name = tokens[1]
	if name.Text == "%" && len(tokens) > 2 {
		name = tokens[2]
	}
	isNamed := func(m Magic) bool { return strings.EqualFold(m.Name, name.Text) }
	return name, name.Text == "SQL" || slices.ContainsFunc(All(), isNamed)
}
