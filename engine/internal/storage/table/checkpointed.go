package table

import (
	"context"
	"strings"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// Checkpointed is a table that commits the rows of a streaming query's batch together with the batch's number.
// The query has written its checkpoint under that number before, so the commit decides for both.
type Checkpointed interface {
	Table
	// LastBatch returns the number that a query last committed, or 0.
	LastBatch(ctx context.Context, query string) (int64, error)
	// BeginBatch starts the change that the table's Sink was asked for. It commits even if it gets no rows.
	// It fails with ConcurrentQuery, now or at the commit, unless the query's last batch is still the previous one.
	BeginBatch(ctx context.Context, b Batch) (source.Transaction, error)
}

// Batch is one commit of a streaming query. Numbers rise, with gaps.
type Batch struct {
	Query            string
	Previous, Number int64
}

// CheckpointPrefix starts the names of all that streaming queries keep in a table's folder. Readers pass over those.
const CheckpointPrefix = "_stream-"

// CheckpointFolder returns where a query keeps its checkpoints.
func CheckpointFolder(t Table, query string) string {
	return store.Join(t.Definition().Location, CheckpointPrefix+query)
}

// ConcurrentQuery returns the error of a batch that does not follow the last one of its query.
func ConcurrentQuery(t Table) error {
	return sqlerr.New("CONCURRENT_QUERY",
		"The query's checkpoint in %s was changed by something else.", t.Definition().Location).
		WithHint("The table was dropped or moved, or another kernel runs a query of this name.")
}

// IsConflict reports whether a commit failed only because another writer changed rows that it had read.
func IsConflict(err error) bool {
	return err != nil && strings.HasPrefix(sqlerr.From(err).Class, "DELTA_CONCURRENT_")
}
