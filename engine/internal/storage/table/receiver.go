package table

import (
	"matchbook/engine/internal/storage/kafka"
	"matchbook/engine/types"
)

// KafkaFormat is that of the tables whose rows lie on brokers, so that they need neither a path nor a list of columns.
const KafkaFormat = kafka.Format

// Receiver is a table that takes other columns than it gives, and knows them by their names.
// A Change to it has Columns.
type Receiver interface {
	Writable
	// Receives returns the columns in which an INSERT stores those of its query, whose names it may have listed.
	Receives(offered []types.Field, areNamed bool) ([]types.Field, error)
}
