package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/datafile"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
)

// Sink implements table.Writable.
func (t *Table) Sink(ctx context.Context, change table.Change) (source.Sink, error) {
	if err := t.checkWritable(ctx); err != nil {
		return nil, err
	}
	alwaysRemoves := change.Overwrite || change.Operation == "UPDATE" || change.Operation == "DELETE"
	if alwaysRemoves && !t.replaces && t.definition().Settings.AppendOnly {
		return nil, t.appendOnly()
	}
	t.reads = &readSet{files: map[string]bool{}}
	if err := t.noteInputs(change.Inputs); err != nil {
		return nil, err
	}
	t.streaming = streaming{change: change, readsItself: t.reads.whole}
	if t.state != nil {
		t.streaming.planned = t.state.Definition
	}
	return sink{t, change}, nil
}

type sink struct {
	table  *Table
	change table.Change
}

// Operation has the names of Spark's plans.
func (s sink) Operation() string {
	switch {
	case s.change.Edits:
		return "WriteDelta"
	case !s.change.Overwrite:
		return "AppendData"
	case s.isDynamic():
		return "OverwritePartitionsDynamic"
	default:
		return "OverwriteByExpression"
	}
}

func (s sink) isDynamic() bool {
	t := s.table
	asked := t.options.overwriteMode == "DYNAMIC" || t.options.overwriteMode == "" && t.host.DynamicOverwrite
	return asked && !t.replaces && len(s.change.Partition) < len(t.definition().PartitionColumns())
}

func (s sink) Begin(ctx context.Context) (source.Transaction, error) {
	return s.begin(ctx, s.describe())
}

func (s sink) begin(ctx context.Context, c commit) (source.Transaction, error) {
	tx, err := s.table.begin(ctx, c)
	if err != nil {
		return nil, err
	}
	tx.sequences = s.change.Sequences
	tx.actions = append(tx.actions, s.table.recordLoads(s.change.Loads)...)
	tx.recordApplication()
	if s.change.Edits {
		return newEditor(tx, s.change.EditsAgree), nil
	}
	return insertion{tx, s}, nil
}

// describe returns a commit that has only its entry in the table's history.
func (s sink) describe() commit {
	t := s.table
	c := commit{operation: cmp.Or(s.change.Operation, "WRITE"), parameters: s.change.Parameters}
	switch {
	case c.parameters != nil:
	case t.replaces:
		m := t.pending.Describe()
		c.operation = cmp.Or(s.change.Operation, "CREATE TABLE")
		c.parameters = map[string]string{
			"partitionBy": spellJSON(t.pending.Metadata.PartitionColumns),
			"properties":  spellJSON(t.pending.Metadata.Configuration),
			"description": m.Comment,
		}
	case s.change.Overwrite:
		c.parameters = map[string]string{"mode": "Overwrite", "partitionBy": "[]"}
	default:
		c.parameters = map[string]string{"mode": "Append", "partitionBy": "[]"}
	}
	return c
}

// spellJSON returns a list or a map as a table's history has it.
func spellJSON[T []string | map[string]string](value T) string {
	text, _ := json.Marshal(value) // which takes any strings
	return string(text)
}

// insertion adds rows, in the place of any that its statement overwrites.
type insertion struct {
	*transaction
	sink sink
}

func (in insertion) Flush() error {
	if err := in.transaction.Flush(); err != nil {
		return err
	}
	if t := in.table; t.state != nil && (in.sink.change.Overwrite || t.replaces) {
		if err := in.removeOverwritten(); err != nil {
			return err
		}
	}
	added, removed := in.totals()
	in.metrics["numFiles"] = added.files
	in.metrics["numOutputBytes"] = added.bytes
	in.metrics["numOutputRows"] = in.data.Rows()
	if removed.files > 0 {
		in.metrics["numRemovedFiles"] = removed.files
		in.metrics["numRemovedBytes"] = removed.bytes
	}
	return nil
}

func (in insertion) removeOverwritten() error {
	t := in.table
	if !in.sink.isDynamic() && len(in.sink.change.Partition) == 0 {
		in.removeAll()
		return nil
	}
	partitions := t.partitioningOf(t.definition())
	t.reads.partitions = in.overwrites(partitions)
	for _, file := range t.state.Files {
		values, err := partitions.Parse(file)
		if err != nil {
			return err
		}
		if t.reads.partitions(values) {
			t.reads.files[txlog.PathOf(file.Path)] = true
			in.remove(file)
		}
	}
	return nil
}

// overwrites returns a test of a partition's boxed values.
func (in insertion) overwrites(partitions *datafile.Partitioning) func(values []any) bool {
	if in.sink.isDynamic() {
		return func(values []any) bool { return in.rows.Touched()[partitions.KeyOf(partitions.Padded(values))] }
	}
	return func(values []any) bool {
		for level, value := range partitions.Padded(values) {
			column := partitions.Columns[level]
			fixed, isFixed := in.sink.change.Partition[column.Name]
			if fixed == "" {
				fixed = nil
			}
			isSame := value == nil && fixed == nil ||
				value != nil && fixed != nil && vec.CompareValues(column.Type, value, fixed) == 0
			if isFixed && !isSame {
				return false
			}
		}
		return true
	}
}

func (tx *transaction) removeAll() {
	tx.table.reads = &readSet{whole: true}
	for _, file := range tx.table.state.Files {
		tx.remove(file)
	}
}

// Truncate implements table.Writable.
func (t *Table) Truncate(ctx context.Context, spec table.PartitionSpec) error {
	if len(spec) > 0 {
		return sqlerr.New("DELTA_TRUNCATE_TABLE_PARTITION_NOT_SUPPORTED", "TRUNCATE empties all of a Delta table.").
			WithHint("Write DELETE FROM %s WHERE ....", t.name())
	}
	if err := t.checkWritable(ctx); err != nil {
		return err
	}
	tx, err := t.begin(ctx, commit{operation: "TRUNCATE"})
	if err != nil {
		return err
	}
	defer tx.Close()
	tx.removeAll()
	tx.metrics["numRemovedFiles"] = int64(len(tx.actions))
	tx.metrics["executionTimeMs"] = time.Since(tx.began).Milliseconds()
	return tx.Commit()
}
