package delta

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"strings"
	"time"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
)

var _ table.Checkpointed = (*Table)(nil)

// streaming is what a table that a streaming query writes keeps from one batch to the next.
type streaming struct {
	change       table.Change
	readsItself  bool
	planned      *definition.Definition // what the query was planned for, or has committed since
	log          *txlog.Log             // as the last batch saw it; nil to list it anew
	isActive     bool
	hasCommitted bool
}

// streamID names a query in the txn action that has the number of its last batch. Every engine keeps those in its
// checkpoints, and refuses a commit that races another for the same one. A table that replaces this one starts afresh.
func (t *Table) streamID(query string) string {
	return fmt.Sprintf("matchbook-stream-%s-%d", query, generation(t.state.Definition))
}

// LastBatch implements table.Checkpointed.
func (t *Table) LastBatch(ctx context.Context, query string) (int64, error) {
	if t.options.application != "" {
		return 0, sqlerr.NotImplemented("txnAppId for a streaming query, which numbers its batches itself")
	}
	if err := t.nextBatch(ctx); err != nil {
		return 0, err
	}
	return t.lastBatch(query), nil
}

func (t *Table) lastBatch(query string) int64 {
	if record := t.state.Txns[t.streamID(query)]; record != nil {
		return record.Version
	}
	return 0
}

// nextBatch moves to the latest version, which the next Snapshot then shows.
func (t *Table) nextBatch(ctx context.Context) error {
	if t.streaming.hasCommitted {
		t.pending = nil
	}
	t.log, t.state, t.shown = nil, nil, nil
	t.reads = &readSet{files: map[string]bool{}, whole: t.streaming.readsItself}
	if err := t.loadExisting(ctx); err != nil {
		return err
	}
	t.streaming.isActive, t.streaming.log = true, t.log
	return t.checkWritable(ctx)
}

func (t *Table) listLog(ctx context.Context) (*txlog.Log, error) {
	if earlier := t.streaming.log; earlier != nil {
		return earlier.Extended()
	}
	return txlog.List(t.host.Job(ctx), t.store, t.def.Location)
}

// checkpointInterval returns the commits from one checkpoint of the log to the next. Each checkpoint names every file,
// and a streaming query adds one every second. So unless the table says otherwise, it writes fewer as they grow.
func (t *Table) checkpointInterval(d *definition.Definition) int64 {
	const longest, filesPerCommit = 1000, 100
	interval := d.Settings.CheckpointInterval
	if t.streaming.isActive && !d.Settings.HasCheckpointInterval {
		for files := len(t.state.Files) + len(t.state.Tombstones); interval < min(files/filesPerCommit, longest); {
			interval *= 10
		}
	}
	return int64(interval)
}

// BeginBatch implements table.Checkpointed.
func (t *Table) BeginBatch(ctx context.Context, b table.Batch) (source.Transaction, error) {
	if err := t.nextBatch(ctx); err != nil {
		return nil, err
	}
	if err := t.checkFollows(b); err != nil {
		return nil, err
	}

	s := sink{t, t.streaming.change}
	description := s.describe()
	if !s.change.Edits {
		description.operation = "STREAMING UPDATE"
		description.parameters = map[string]string{
			"outputMode": "Append", "queryId": b.Query, "epochId": fmt.Sprint(b.Number),
		}
	}
	record := &txlog.Txn{AppID: t.streamID(b.Query), Version: b.Number, LastUpdated: new(time.Now().UnixMilli())}
	description.actions = []txlog.Action{{Txn: record}}
	return s.begin(ctx, description)
}

// checkFollows reports an error unless a batch follows its query's last, and the query's plan still fits the table.
func (t *Table) checkFollows(b table.Batch) error {
	if t.lastBatch(b.Query) != b.Previous {
		return table.ConcurrentQuery(t)
	}
	now, then := t.state.Definition, t.streaming.planned
	isSame := t.pending == nil && storesAlike(now, then) || reflect.DeepEqual(now.Metadata, then.Metadata)
	if !isSame {
		return sqlerr.New("DELTA_METADATA_CHANGED",
			"The definition of %s has changed since the query began.", t.name()).
			WithHint("Start the query again. It goes on from its checkpoint.")
	}
	return nil
}

// storesAlike reports whether rows that were made for one definition are right for another.
func storesAlike(a, b *definition.Definition) bool {
	x, y := a.Describe(), b.Describe()
	return a.Metadata.ID == b.Metadata.ID && generation(a) == generation(b) &&
		reflect.DeepEqual(x.Columns, y.Columns) && reflect.DeepEqual(x.Checks, y.Checks)
}

// committed notes a commit of the table's own, for the sake of a streaming query's next.
func (t *Table) committed(ctx context.Context, c *commit) {
	t.streaming.planned = cmp.Or(c.definition, t.streaming.planned)
	t.streaming.hasCommitted = true
	if t.replaces && t.state != nil {
		t.deleteCheckpoints(ctx)
	}
}

// deleteCheckpoints has the streaming queries of a table that was replaced start from their beginning.
func (t *Table) deleteCheckpoints(ctx context.Context) {
	entries, _ := t.store.List(ctx, t.def.Location)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), table.CheckpointPrefix) {
			if err := t.store.Delete(ctx, entry.Path); err != nil {
				t.host.Warn(store.Unwritable(entry.Path, err).Error())
			}
		}
	}
}
