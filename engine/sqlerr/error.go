// Package sqlerr holds the one error value that the engine raises: Spark's
// error class, a message of our own and the place in the SQL text.
package sqlerr

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// The classes that Matchbook raises where Spark has no counterpart in the same place.
const (
	NotImplementedClass = "NOT_IMPLEMENTED"
	InternalClass       = "INTERNAL_ERROR"
	CancelledClass      = "QUERY_CANCELLED"
)

// Span is the bytes [Start, End) of the SQL in Text. The zero Span is no place.
type Span struct {
	Text       string
	Start, End int
}

// IsZero reports whether s is no place.
func (s Span) IsZero() bool { return s.Text == "" }

// Fragment returns the text that s covers.
func (s Span) Fragment() string { return s.Text[s.Start:s.End] }

// Error is a failure that the user can be told about.
type Error struct {
	Class   string // such as UNRESOLVED_COLUMN.WITH_SUGGESTION
	Message string // what went wrong, as a sentence
	Hint    string // what to try, if anything
	Span    Span
}

// New returns an error of the given class.
func New(class, format string, args ...any) *Error {
	return &Error{Class: class, Message: fmt.Sprintf(format, args...)}
}

// NotImplemented reports valid Spark SQL that Matchbook lacks.
func NotImplemented(feature string, args ...any) *Error {
	return New(NotImplementedClass, "Matchbook does not support %s.", fmt.Sprintf(feature, args...))
}

// Internal reports a fault in Matchbook itself, such as a recovered panic.
func Internal(cause any) *Error {
	return New(InternalClass, "Matchbook failed unexpectedly: %v.", cause)
}

// IsCancellation reports whether err says that a context has ended.
func IsCancellation(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

func (e *Error) Error() string { return "[" + e.Class + "] " + e.Message }

// Is reports whether target is an *Error of e's class or of the class that e's refines.
func (e *Error) Is(target error) bool {
	t, ok := target.(*Error)
	return ok && (e.Class == t.Class || strings.HasPrefix(e.Class, t.Class+"."))
}

// At returns e placed at span, unless it already has a place.
func (e *Error) At(span Span) *Error {
	if !e.Span.IsZero() {
		return e
	}
	placed := *e
	placed.Span = span
	return &placed
}

// WithHint returns e with advice on what to try.
func (e *Error) WithHint(format string, args ...any) *Error {
	hinted := *e
	hinted.Hint = fmt.Sprintf(format, args...)
	return &hinted
}

// At places err at span if it is an *Error without a place. Other errors, and nil, pass through.
func At(err error, span Span) error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.At(span)
	}
	return err
}

// Reclassify returns err under another class, if it is of the class from or refines that. Other errors pass through.
func Reclassify(err error, from, to string) error {
	if !errors.Is(err, &Error{Class: from}) {
		return err
	}
	renamed := *From(err)
	renamed.Class = to
	return &renamed
}

// From returns any non-nil error as an *Error.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if IsCancellation(err) {
		return New(CancelledClass, "The query was interrupted.")
	}
	return Internal(err)
}
