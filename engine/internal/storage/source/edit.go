package source

import (
	"sync"

	"matchbook/engine/internal/data/checked"
	"matchbook/engine/sqlerr"
)

// Edit is what becomes of one row in UPDATE, DELETE or MERGE. The plan of such a statement gives its sink an Edit and
// a RowAddress for each row, and then the table's columns, unless it only deletes.
type Edit = int8

// The edits. A row of the target that no row of MERGE's source matches is unmatched.
const (
	KeepRow Edit = iota // it is matched, but no clause applies
	InsertRow
	UpdateRow
	DeleteRow
	UpdateUnmatchedRow
	DeleteUnmatchedRow
)

// EditColumns is how many columns come before the table's.
const EditColumns = 2

// EditCounts is how many rows have had each Edit.
type EditCounts [DeleteUnmatchedRow + 1]int64

// Updated counts matched and unmatched rows.
func (c EditCounts) Updated() int64 { return c[UpdateRow] + c[UpdateUnmatchedRow] }

// Deleted counts matched and unmatched rows.
func (c EditCounts) Deleted() int64 { return c[DeleteRow] + c[DeleteUnmatchedRow] }

// Editor is the Transaction of a sink that takes edits.
type Editor interface {
	Transaction
	Counts() EditCounts
}

// Sequence numbers the new rows of an identity column during one statement.
type Sequence struct {
	Column      string
	Start, Step int64

	lock sync.Mutex
	last *int64 // nil before the first
	used bool
}

// NewSequence returns one that goes on after a number, or begins at start if that is nil.
func NewSequence(column string, start, step int64, last *int64) *Sequence {
	s := &Sequence{Column: column, Start: start, Step: step}
	if last != nil {
		s.last = new(*last)
	}
	return s
}

// Fill gives out the next numbers.
func (s *Sequence) Fill(numbers []int64) error {
	s.lock.Lock()
	defer s.lock.Unlock()
	for i := range numbers {
		s.used = true
		if s.last == nil {
			s.last = new(s.Start)
			numbers[i] = s.Start
			continue
		}
		next, fits := checked.Add(*s.last, s.Step)
		if !fits {
			return sqlerr.New("ARITHMETIC_OVERFLOW", "The identity column `%s` has run out of numbers.", s.Column)
		}
		*s.last = next
		numbers[i] = next
	}
	return nil
}

// Last returns the last number, if the statement has given out any.
func (s *Sequence) Last() (last int64, isUsed bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if !s.used {
		return 0, false
	}
	return *s.last, true
}
