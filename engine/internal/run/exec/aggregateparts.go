package exec

import (
	"slices"
	"sync/atomic"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
)

// flushedGroups is groups that have been flushed from a table, as their keys and then each aggregate's
// state, in radix partitions. They stay in memory while there is room. A key may be there many times.
type flushedGroups struct {
	onDisk   partitions
	inMemory []heldGroups // by worker
	used     atomic.Bool
}

type heldGroups struct {
	batches [fanOut][]*vec.Batch
	bytes   int64
}

func newFlushedGroups(account *mem.Account, workers int) *flushedGroups {
	return &flushedGroups{onDisk: partitions{account: account}, inMemory: make([]heldGroups, workers)}
}

// flushTable moves the groups of a table into partitions, and uses the table up.
func (a *aggregation) flushTable(t *aggregateTable, into *flushedGroups, worker, level int) error {
	defer a.account.Charge(-t.charged)
	into.used.Store(true)

	held := &into.inMemory[worker]
	states := make([]vec.Batch, len(a.calls))
	var keys vec.Batch
	for partition, members := range divide(t.Keys, fanOut, level) {
		for rows := range slices.Chunk(members, blockRows) {
			b := &vec.Batch{Cols: slices.Clone(keys.Gather(t.Keys, rows).Cols), Len: len(rows)}
			for i, accumulator := range t.accumulators {
				accumulator.State(rows, &states[i])
				b.Cols = append(b.Cols, states[i].Cols...)
			}
			b = b.Clone()
			held.batches[partition] = append(held.batches[partition], b)
			held.bytes += b.Bytes()
			a.account.Charge(b.Bytes())
		}
		if err := a.x.ctx.Err(); err != nil {
			return err
		}
		if a.account.Fits(-t.charged / 2) { // until the table goes, its groups are held twice
			continue
		}
		if err := a.spill(into, held); err != nil {
			return err
		}
	}
	return nil
}

// maxLevel is how often a partition that does not fit is divided again.
const maxLevel = 2

// spillIfShort moves what a worker holds to disk, if memory is short. One group cannot be divided, so it must fit.
func (a *aggregation) spillIfShort(table **aggregateTable, into *flushedGroups, worker, level int) error {
	t, held := *table, &into.inMemory[worker]
	if !a.x.mustSpill(a.account, t.charged+held.bytes) {
		return nil
	}
	if t.charged > held.bytes {
		if t.Len() <= 1 || level > maxLevel {
			return a.account.Check("One group of an aggregation")
		}
		*table = nil
		if err := a.flushTable(t, into, worker, level); err != nil {
			return err
		}
	}
	return a.spill(into, held)
}

func (a *aggregation) spill(s *flushedGroups, held *heldGroups) error {
	defer s.onDisk.account.Charge(-held.bytes)
	defer func() { *held = heldGroups{} }()
	for partition, batches := range held.batches {
		for _, b := range batches {
			a.notes.add(noteGroupsOnDisk)
			if err := s.onDisk.write(partition, b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *aggregation) emitPartitions(out sink) error {
	a.notes.add(noteMergedByPartition)
	err := a.x.each(len(a.tables), func(worker int) error {
		if t := a.tables[worker]; t != nil {
			a.tables[worker] = nil
			if err := a.flushTable(t, a.flushed, worker, 0); err != nil {
				return err
			}
		}
		if a.account.Fits(a.account.Held() / 4) { // merging needs room of its own
			return nil
		}
		return a.spill(a.flushed, &a.flushed.inMemory[worker])
	})
	if err != nil {
		return err
	}
	return a.x.run(fanOut, out, func(*worker) morselReader {
		return func(partition int, push consumer) error { return a.mergePartition(a.flushed, partition, 1, push) }
	})
}

// drain passes on a partition's batches, the oldest first, and lets go of them.
func (s *flushedGroups) drain(partition int, consume consumer) error {
	var b vec.Batch
	for _, block := range s.onDisk.blocks[partition] {
		if _, err := block.Read(&b); err != nil {
			return err
		}
		if err := consume(&b); err != nil {
			return err
		}
	}

	for worker := range s.inMemory {
		for _, b := range s.inMemory[worker].batches[partition] {
			s.onDisk.account.Charge(-b.Bytes())
			if err := consume(b); err != nil {
				return err
			}
		}
		s.inMemory[worker].batches[partition] = nil
	}
	return nil
}

// heldRows returns how many of a partition's rows are in memory.
func (s *flushedGroups) heldRows(partition int) (rows int) {
	for worker := range s.inMemory {
		for _, b := range s.inMemory[worker].batches[partition] {
			rows += b.Len
		}
	}
	return rows
}

// heldText returns how many bytes each key of those rows has, up to what one table is likely to keep.
func (s *flushedGroups) heldText(partition, keys int) []int {
	text := make([]int, keys)
	for worker := range s.inMemory {
		for _, b := range s.inMemory[worker].batches[partition] {
			for k := range text {
				text[k] = min(text[k]+len(b.Cols[k].Heap), vec.BatchBytes)
			}
		}
	}
	return text
}

// mergePartition merges one partition and delivers its groups.
func (a *aggregation) mergePartition(from *flushedGroups, partition, level int, push consumer) error {
	t := a.newTable()
	deeper := newFlushedGroups(a.account, 1)
	t.expect(min(from.heldRows(partition), flushAt), from.heldText(partition, len(a.keys)))
	err := from.drain(partition, func(b *vec.Batch) error {
		if t == nil {
			t = a.newTable()
		}
		if err := a.mergeStates(t, b); err != nil {
			return err
		}
		t.charge(a.account)
		return a.spillIfShort(&t, deeper, 0, level)
	})
	if err != nil {
		return err
	}
	if !deeper.used.Load() {
		defer a.account.Charge(-t.charged)
		return a.results(t, 0, t.Len(), push)
	}

	a.notes.add(noteRepartitioned)
	if t != nil {
		if err := a.flushTable(t, deeper, 0, level); err != nil {
			return err
		}
	}
	for partition := range fanOut {
		if len(deeper.onDisk.blocks[partition])+deeper.heldRows(partition) == 0 {
			continue
		}
		if err := a.mergePartition(deeper, partition, level+1, push); err != nil {
			return err
		}
	}
	return nil
}

func (a *aggregation) mergeStates(t *aggregateTable, b *vec.Batch) error {
	groups := t.group(b.Cols[:len(a.keys)], b.Len)
	states := b.Cols[len(a.keys):]
	for i, accumulator := range t.accumulators {
		var none vec.Batch
		accumulator.State(nil, &none)
		if err := accumulator.Merge(groups, states[:len(none.Cols)]); err != nil {
			return sqlerr.At(err, a.calls[i].At)
		}
		states = states[len(none.Cols):]
	}
	return a.x.ctx.Err()
}
