package deletes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/internal/storage/table/iceberg/partition"
)

// equalityGroup is the delete files that compare the same columns, in the same data files.
// Their keys are merged, so that a row is looked up once however many files there are.
type equalityGroup struct {
	columns []*metadata.Field
	files   []*manifest.File
	scope   []*manifest.File
	oldest  int64 // the least sequence number in the scope
	newest  int64 // the greatest among the files

	lock    sync.Mutex
	deleted map[string]int64 // by key, the sequence number of the last file that has it
}

func (f *finder) applyEqualities(all []manifest.Entry) error {
	groups, err := f.groupsOf(all)
	if err != nil {
		return err
	}
	account := f.tree.Host.Memory.Open()
	defer account.Close()

	groupOf := map[*manifest.File]*equalityGroup{}
	applying := map[*manifest.File][]*equalityGroup{}
	var deleteFiles []*manifest.File
	for _, g := range groups {
		deleteFiles = append(deleteFiles, g.files...)
		for _, d := range g.files {
			groupOf[d] = g
		}
		for _, file := range g.scope {
			if file.SequenceNumber < g.newest {
				applying[file] = append(applying[file], g)
			}
		}
	}

	err = f.each(deleteFiles, func(d *manifest.File) error { return f.load(groupOf[d], d, account) })
	if err != nil {
		return err
	}
	affected := slice.Keep(f.data, func(file *manifest.File) bool { return applying[file] != nil })
	return f.each(affected, func(file *manifest.File) error {
		for _, g := range applying[file] {
			if err := f.probe(g, file); err != nil {
				return err
			}
		}
		return nil
	})
}

// groupsOf leaves out the delete files that no wanted data file is older than.
func (f *finder) groupsOf(all []manifest.Entry) (_ []*equalityGroup, err error) {
	groups := map[string]*equalityGroup{}
	for _, d := range all {
		scope, scopeName := f.data, "" // a file without a partition applies to them all
		if f.tree.Spec(d.SpecID).IsPartitioned() {
			scopeName = partition.Key(d.File)
			scope = f.byPartition[scopeName]
		}
		if len(scope) == 0 {
			continue
		}

		ids := slices.Sorted(slices.Values(d.EqualityIDs))
		name := fmt.Sprint(ids, scopeName)
		g := groups[name]
		if g == nil {
			g = &equalityGroup{scope: scope, deleted: map[string]int64{}}
			g.oldest = slices.MinFunc(scope, bySequence).SequenceNumber
			g.columns, err = keyColumns(f.tree.Table, ids)
			if err != nil {
				return nil, f.unreadable(d.File, err)
			}
			groups[name] = g
		}
		if d.SequenceNumber > g.oldest {
			g.files = append(g.files, d.File)
			g.newest = max(g.newest, d.SequenceNumber)
		}
	}
	return slices.Collect(maps.Values(groups)), nil
}

func bySequence(a, b *manifest.File) int { return cmp.Compare(a.SequenceNumber, b.SequenceNumber) }

// load adds the keys of a delete file to its group.
func (f *finder) load(g *equalityGroup, d *manifest.File, account *mem.Account) error {
	const entryBytes = 64 // in a map, beside the key's own
	return f.read(d, g.columns, func(b *vec.Batch) error {
		g.lock.Lock()
		defer g.lock.Unlock()
		grown := 0
		for _, key := range keysOf(b) {
			last, isKnown := g.deleted[string(key)]
			if !isKnown {
				grown += entryBytes + len(key)
			}
			g.deleted[string(key)] = max(last, d.SequenceNumber)
		}
		return account.Reserve(int64(grown), "the equality deletes of "+f.tree.Name)
	})
}

// probe marks the rows of a data file whose keys were deleted after it was written.
func (f *finder) probe(g *equalityGroup, file *manifest.File) error {
	rows := roaring64.New()
	first := 0
	err := f.read(file, g.columns, func(b *vec.Batch) error {
		for row, key := range keysOf(b) {
			if g.deleted[string(key)] > file.SequenceNumber {
				rows.AddInt(first + row)
			}
		}
		first += b.Len
		return nil
	})
	f.mark(file, rows)
	return err
}
