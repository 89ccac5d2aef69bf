// Package diagnose finds the slip behind an error, after a statement has failed.
//
// No keyword of Spark SQL is reserved, so a slip often reads as something else for a while, or to the very end:
// "SELECT a, FROM t" selects a column FROM under the alias t. So the statement is read again as a person would read it,
// with the words that give it its shape reserved. Where that stops, the habits of other dialects are looked for, and
// then small repairs are tried. One is offered only if the grammar accepts what follows it.
package diagnose

import (
	"context"
	"errors"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
)

// maxBytes is the longest statement that is looked at again.
const maxBytes = 1 << 20

// The classes of errors that a slip can cause.
const (
	badSyntax     = "PARSE_SYNTAX_ERROR"
	trailingComma = "TRAILING_COMMA_IN_SELECT"
	noColumn      = "UNRESOLVED_COLUMN"
	noColumns     = "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"
	noTable       = "TABLE_OR_VIEW_NOT_FOUND"
	noPath        = "PATH_NOT_FOUND"
	noFunction    = "UNRESOLVED_ROUTINE"
	noType        = "UNSUPPORTED_DATATYPE"
	badStar       = "INVALID_USAGE_OF_STAR_OR_REGEX"
	badLiteral    = "UNSUPPORTED_TYPED_LITERAL"
	badName       = "INVALID_IDENTIFIER"
	badArguments  = "WRONG_NUM_ARGS"
	badTypes      = "DATATYPE_MISMATCH"
	badOperands   = "DATATYPE_MISMATCH.BINARY_OP_WRONG_TYPE"
	badCast       = "CAST_INVALID_INPUT"

	noTableFunction = "UNRESOLVABLE_TABLE_VALUED_FUNCTION"
)

// cause is what to say of a slip. The error keeps its own message or hint where that is empty.
type cause struct {
	span          sqlerr.Span
	message, hint string
}

// Explain returns e with the place, message and hint of its cause, if it finds one. The class stays.
// The text of e's span must be a whole statement.
func Explain(ctx context.Context, e *sqlerr.Error) *sqlerr.Error {
	if e.Span.IsZero() || len(e.Span.Text) > maxBytes {
		return e
	}
	found, _ := syntax.Catch(func() *cause { return lex(ctx, e.Span.Text).causeOf(e) }) // an interrupt finds none
	if found == nil {
		return e
	}

	explained := *e
	explained.Span = found.span
	if found.message != "" {
		explained.Message = found.message
		explained.Hint = ""
	}
	if found.hint != "" {
		explained.Hint = found.hint
	}
	return &explained
}

func isOf(e *sqlerr.Error, classes ...string) bool {
	return slices.ContainsFunc(classes, func(class string) bool { return errors.Is(e, &sqlerr.Error{Class: class}) })
}

// hasNearName reports whether e is about a name, and already asks if another was meant.
func hasNearName(e *sqlerr.Error) bool { return strings.HasSuffix(e.Hint, "?") }

func (s *statement) causeOf(e *sqlerr.Error) *cause {
	if isOf(e, badSyntax) {
		return s.syntaxCause(e)
	}
	for _, find := range []func(*sqlerr.Error) *cause{
		s.habitBehind, s.misreadKeyword, s.foreignName, s.unknownColumn, s.quotedName, s.stringAfterName,
	} {
		if found := find(e); found != nil {
			return found
		}
	}
	return nil
}

// nearby is how many tokens a misread keyword usually lets the parser go on for.
const nearby = 3

// syntaxCause explains a text that the parser refused.
func (s *statement) syntaxCause(e *sqlerr.Error) *cause {
	// A reading is not stuck in a text that is too long for it, or that was refused for more than its grammar.
	strict := read(s)
	if !strict.isStuck {
		return s.habitAt(e.Span, syntaxHabits())
	}
	lenient := read(s.asParsed())
	refused := s.indexAt(e.Span)
	if lenient.isStuck {
		refused = lenient.stop
	}

	if found := strict.slip(refused); found != nil {
		return found
	}
	if distance := refused - strict.stop; -nearby <= distance && distance <= nearby {
		return strict.misfit(s.balanceHint())
	}

	// The keyword at which the strict reading stopped was meant as a name.
	if !lenient.isStuck {
		return s.habitAt(e.Span, syntaxHabits())
	}
	if found := lenient.slip(refused); found != nil {
		return found
	}
	return lenient.misfit(s.balanceHint())
}

// misreadKeyword explains an error that came of reading a keyword as a name.
func (s *statement) misreadKeyword(e *sqlerr.Error) *cause {
	// A query without columns may have lost its FROM. Any other error must be about the keyword itself.
	hasNoTable := isOf(e, trailingComma, noColumns, badStar)
	blamed := s.indexAt(e.Span)
	isAboutKeyword := isOf(e, noColumn, noTable, noFunction, noTableFunction, badLiteral) && s.at(blamed).isReserved()
	if !hasNoTable && !isAboutKeyword || hasNearName(e) {
		return nil
	}
	strict := read(s)
	if !strict.isStuck || !hasNoTable && strict.stop != blamed {
		return nil
	}

	if found := strict.slip(strict.stop); found != nil {
		return found
	}
	stuck := s.tokens[strict.stop]
	if !stuck.isReserved() {
		return strict.misfit("")
	}
	return strict.misfit(stuck.String() + " was read as a name instead.")
}

// slip returns the known slip at which r is stuck, or nil. To count, a repair must get past the token beyond.
func (r *reading) slip(beyond int) *cause {
	if found := r.openQuote(); found != nil {
		return found
	}
	if found := r.habitAt(r.tokens[r.stop].Span, syntaxHabits()); found != nil {
		return found
	}
	if found := r.misplacedClause(); found != nil {
		return found
	}
	return r.bestRepair(beyond)
}

func overlap(a, b sqlerr.Span) bool { return a.Start < b.End && b.Start < a.End }
