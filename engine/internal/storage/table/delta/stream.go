package delta

import (
	"cmp"
	"context"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Stream reads a table as it grows: the files of one version, and then those of each later commit.
// Its columns are those that the table had when the stream was made.
type Stream struct {
	table   *Table
	options streamOptions
	log     *txlog.Log // the latest listing

	at      Position
	pending []step                 // from the position on
	next    int64                  // the first version that is neither read nor pending
	current *definition.Definition // as of the version before that
	clock   txlog.Clock            // by that definition
	refusal error                  // of the next version, which is reported once all before it has been read
}

// Position is how far a stream has read.
type Position struct {
	Table   string `json:"table"` // its id
	Version int64  `json:"version"`
	// IsSnapshot is set if all the files of that version are to be read, and not only those of its commit.
	IsSnapshot bool `json:"snapshot,omitempty"`
	Files      int  `json:"files,omitempty"` // how many of them have been
	IsDone     bool `json:"done,omitempty"`
}

// step is the unread files of one version, in an order that is the same in every run.
type step struct {
	version int64
	parts   []filePart
	isWhole bool // they go into one batch, so that no update is seen by halves
}

// NewStream checks a stream's options, and settles its columns.
func NewStream(ctx context.Context, host table.Host, d table.Definition) (*Stream, error) {
	options, rest, err := streamOptionsOf(d.Options, host.Env)
	if err != nil {
		return nil, err
	}
	d.Options = rest
	t, err := open(host, d)
	if err != nil {
		return nil, err
	}
	if err := t.loadExisting(ctx); err != nil {
		return nil, err
	}
	return &Stream{table: t, options: options, log: t.log}, t.checkColumns()
}

// ReadsChanges reports whether the stream is that of the change feed.
func (s *Stream) ReadsChanges() bool { return s.options.readsChanges }

// NoFiles returns a batch without rows.
func (s *Stream) NoFiles(ctx context.Context) (source.FileSnapshot, error) { return s.rowsOf(ctx, nil) }

func (s *Stream) rowsOf(ctx context.Context, parts []filePart) (source.FileSnapshot, error) {
	var further []types.Field
	if s.options.readsChanges {
		further = feedColumns
	}
	set, err := s.table.setOf(ctx, s.table.definition(), parts, further...)
	set.CorrectStats = nil
	return set.Snapshot(), err
}

// Position returns how far the batches so far reach.
func (s *Stream) Position() Position { return s.at }

// Seek goes to where an earlier run left off.
func (s *Stream) Seek(ctx context.Context, at Position) error {
	s.at = at
	if err := s.checkSameTable(s.table.state); err != nil {
		return err
	}
	if at.IsSnapshot && !at.IsDone && at.Version < s.log.Earliest() {
		return s.expired(at.Version)
	}
	state, err := s.log.State(max(at.Version, s.log.Earliest()))
	if err != nil {
		return err
	}
	s.current = state.Definition
	if err := s.checkDefinition(at.Version); err != nil {
		return err
	}

	s.next = at.Version + 1
	switch {
	case at.IsDone:
		return nil
	case at.IsSnapshot:
		err = s.enqueueSnapshot(ctx, state)
	default:
		s.next = at.Version
		err = s.readAhead(ctx)
	}
	if len(s.pending) > 0 {
		first := &s.pending[0]
		first.parts = first.parts[min(at.Files, len(first.parts)):]
	}
	return err
}

func (s *Stream) enqueueSnapshot(ctx context.Context, state *txlog.State) error {
	files := slices.SortedFunc(slices.Values(state.Files), func(a, b *txlog.Add) int {
		return cmp.Or(cmp.Compare(a.ModificationTime, b.ModificationTime), cmp.Compare(a.Path, b.Path))
	})
	parts := wholeFiles(files)
	if s.options.readsChanges {
		if err := s.checkRecordsChanges(state.Version); err != nil {
			return err
		}
		committed, err := s.log.Clock(s.current.Settings).TimeOf(state.Version)
		if err != nil {
			return err
		}
		feed := s.feedOf(ctx, state.Version, committed)
		parts = slice.Map(files, func(file *txlog.Add) filePart { return feed.part(file, inserted) })
	}
	s.pending = []step{{version: state.Version, parts: parts}}
	return nil
}

// Refresh looks for new commits. It gives ErrNoLog while there is no table.
func (s *Stream) Refresh() error {
	log, err := s.log.Extended()
	if err == nil && !log.Has(s.next, log.Latest()) { // a listing may miss a commit that is made meanwhile
		log, err = s.log.Again()
	}
	switch {
	case err != nil:
		return err
	case log.Latest() == txlog.NoVersion:
		return sqlerr.New(ErrNoLog.Class, "There is no Delta table at %s.", log.Root)
	case !log.Continues(s.log):
		state, err := log.State(log.Latest())
		if err != nil {
			return err
		}
		if err := s.checkSameTable(state); err != nil {
			return err
		}
	}
	s.log = log
	return nil
}

// ErrNoLog is the class of the error for a table that is gone, and may come back.
var ErrNoLog = &sqlerr.Error{Class: "DELTA_TABLE_NOT_FOUND"}

// Lag counts the files that are known to wait, and one for each commit that has not been looked at.
func (s *Stream) Lag() int64 {
	lag := max(s.log.Latest()+1-s.next, 0)
	for _, step := range s.pending {
		lag += max(int64(len(step.parts)), 1)
	}
	return lag
}

// Next returns the rows of the next files, or nil for none. It takes more for as long as fits says so of them all.
func (s *Stream) Next(ctx context.Context, fits func(files, bytes int64) bool) (source.Snapshot, error) {
	if len(s.pending) == 0 {
		if err := s.readAhead(ctx); err != nil {
			return nil, err
		}
	}
	if len(s.pending) == 0 {
		return nil, s.refusal
	}

	var taken []filePart
	var bytes int64
	for len(s.pending) > 0 {
		step := &s.pending[0]
		n := 0
		for n < len(step.parts) {
			bytes += step.parts[n].Size
			isOwed := n == 0 && len(taken) == 0 || n > 0 && step.isWhole
			if !isOwed && !fits(int64(len(taken)+n+1), bytes) {
				break
			}
			n++
		}
		taken = append(taken, step.parts[:n]...)
		if !s.pass(step, n) {
			break
		}
		s.pending = s.pending[1:]
	}
	if len(taken) == 0 {
		return nil, nil
	}
	return s.rowsOf(ctx, taken)
}

// pass moves the position past so many of a step's files, and reports whether those were the last.
func (s *Stream) pass(step *step, files int) bool {
	step.parts = step.parts[files:]
	isDone := len(step.parts) == 0
	if files == 0 && !isDone {
		return false
	}
	if s.at.Version != step.version {
		s.at = Position{Table: s.at.Table, Version: step.version}
	}
	s.at.Files += files
	s.at.IsDone = isDone
	return isDone
}
