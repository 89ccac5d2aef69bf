package delta

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
)

// readSet is what a statement that writes a table has read of it.
type readSet struct {
	lock     sync.Mutex
	whole    bool
	requests []source.Request
	files    map[string]bool // by path
	// partitions, if set, says which partitions count as read, by their boxed values.
	partitions func(values []any) bool
}

func (r *readSet) isEmpty() bool {
	return r == nil || !r.whole && r.requests == nil && r.partitions == nil
}

// noteScan records a scan of the table's own snapshot.
func (t *Table) noteScan(request source.Request, files []int) {
	r := t.reads
	if r == nil {
		return
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.requests = append(r.requests, request)
	for _, number := range files {
		r.files[txlog.PathOf(t.state.Files[number].Path)] = true
	}
}

// noteInputs takes the table as read whole if a query names it, other than as the target of its edits.
// That query may have come to it at another moment, so the version must be the same.
func (t *Table) noteInputs(inputs []source.Snapshot) error {
	for _, input := range inputs {
		isLatest := strings.HasPrefix(input.Identity(), t.identity())
		if !isLatest || t.state == nil || hasAddresses(input) {
			continue
		}
		t.reads.whole = true
		if input.Version() != t.version() {
			return t.conflict("DELTA_CONCURRENT_WRITE", "changed it just as this statement began")
		}
	}
	return nil
}

func hasAddresses(s source.Snapshot) bool {
	files, _ := s.(source.FileSnapshot)
	if files == nil {
		return false
	}
	_, column := files.Without()
	return column == source.RowAddress
}

func (t *Table) conflict(class, deed string) error {
	return sqlerr.New(class, "Another writer of %s has %s, so nothing was committed.", t.name(), deed).
		WithHint("Run the statement again. Writers do not conflict if their conditions keep them to different files.")
}

// checkConflicts reports an error unless c would be the same had its statement begun after a rival's commit.
func (t *Table) checkConflicts(ctx context.Context, c *commit, rival txlog.Commit) error {
	var added []*txlog.Add
	removed, subjects := map[string]bool{}, map[string]bool{}
	for _, action := range rival.Actions {
		switch {
		case action.Protocol != nil:
			return t.conflict("DELTA_PROTOCOL_CHANGED", "created it, or changed its protocol")
		case action.Add != nil && action.Add.DataChange:
			added = append(added, action.Add)
		case action.Remove != nil:
			removed[txlog.PathOf(action.Remove.Path)] = true
		case action.Subject() != "":
			subjects[action.Subject()] = true
		}
	}
	if slices.ContainsFunc(rival.Actions, func(a txlog.Action) bool { return a.Metadata != nil }) {
		return t.conflict("DELTA_METADATA_CHANGED", "changed its definition")
	}

	isBlindAppend := *cmp.Or(rival.Info().IsBlindAppend, new(false))
	if isBlindAppend && t.isWriteSerializable(c) {
		added = nil
	}
	if !c.rearranges && !t.reads.isEmpty() {
		if err := t.checkReads(ctx, added, removed); err != nil {
			return err
		}
	}
	for _, own := range c.actions {
		if own.Remove != nil && removed[txlog.PathOf(own.Remove.Path)] {
			return t.conflict("DELTA_CONCURRENT_DELETE_DELETE.WITHOUT_HINT", "removed the same file")
		}
		if subjects[own.Subject()] {
			return t.conflict("DELTA_CONCURRENT_TRANSACTION", "recorded the same work")
		}
	}
	return nil
}

// isWriteSerializable reports whether c may count as earlier than an append that the log has before it.
// A new definition may not, since its rules must hold for those rows too.
func (t *Table) isWriteSerializable(c *commit) bool {
	return c.definition == nil && t.definition().Settings.WriteSerializable
}

// checkReads reports an error if files that a rival has added or removed bear on what the statement has read.
func (t *Table) checkReads(ctx context.Context, added []*txlog.Add, removed map[string]bool) error {
	isRelevant, err := t.wouldRead(ctx, added)
	if err != nil {
		return err
	}
	if isRelevant {
		return t.conflict("DELTA_CONCURRENT_APPEND.WITHOUT_HINT", "added rows that this statement would have read")
	}
	for path := range removed {
		if t.reads.whole || t.reads.files[path] {
			return t.conflict("DELTA_CONCURRENT_DELETE_READ.WITHOUT_HINT", "changed a file that was read")
		}
	}
	return nil
}

func (t *Table) wouldRead(ctx context.Context, files []*txlog.Add) (bool, error) {
	if t.reads.whole || len(files) == 0 {
		return len(files) > 0, nil
	}
	set, err := t.setOf(ctx, t.definition(), wholeFiles(files))
	if err != nil {
		return false, err
	}
	requests := t.reads.requests
	if t.reads.partitions != nil {
		requests = append(slices.Clip(requests), source.Request{WantsPartition: t.reads.partitions})
	}
	for _, request := range requests {
		if wanted, err := set.Wanted(ctx, request); len(wanted) > 0 || err != nil {
			return true, err
		}
	}
	return false, nil
}
