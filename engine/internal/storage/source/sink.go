package source

import (
	"context"

	"matchbook/engine/internal/data/vec"
)

// Sink is where the rows of a write go. Nothing is touched before Begin.
type Sink interface {
	// Operation names what becomes of the rows that are there, as in AppendData.
	Operation() string
	Begin(ctx context.Context) (Transaction, error)
}

// Transaction is rows on their way into a sink. One that fails, is interrupted or dies changes nothing.
type Transaction interface {
	// Write takes the next rows, which are borrowed. It leaves their encoding to other workers, where it can.
	Write(*vec.Batch) error
	// Flush waits until every row is stored, though not yet seen. No Write may follow.
	Flush() error
	// Commit shows all the rows at once. It follows Flush.
	Commit() error
	// Close abandons the rows, unless they were committed.
	Close()
}
