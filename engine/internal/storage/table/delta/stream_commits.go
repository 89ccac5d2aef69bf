package delta

import (
	"cmp"
	"context"
	"strings"
	"time"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// commitsAhead is how many a stream reads at once.
const commitsAhead = 256

// readAhead makes steps of the next commits, up to the first that the stream must refuse.
func (s *Stream) readAhead(ctx context.Context) error {
	if s.refusal != nil || s.next > s.log.Latest() {
		return nil
	}
	if !s.log.Has(s.next, s.next) {
		return s.expired(s.next)
	}
	commits, err := s.log.Commits(s.next, min(s.next+commitsAhead-1, s.log.Latest()))
	if err != nil {
		return err
	}
	s.clock = s.log.Clock(s.current.Settings)
	for _, commit := range commits {
		step, err := s.stepOf(ctx, commit)
		if err != nil {
			s.refusal = err
			break
		}
		s.pending = append(s.pending, step)
		s.next++
	}
	return nil
}

func (s *Stream) stepOf(ctx context.Context, commit txlog.Commit) (step, error) {
	found := step{version: commit.Version}
	if err := s.redefine(commit); err != nil {
		return found, err
	}
	var added []*txlog.Add
	removes := false
	for _, action := range commit.Actions {
		if action.Add != nil && action.Add.DataChange {
			added = append(added, action.Add)
		}
		removes = removes || action.Remove != nil && action.Remove.DataChange
	}

	switch o := s.options; {
	case o.readsChanges:
		parts, err := s.feedOf(ctx, commit.Version, s.clock.TimeOfCommit(commit)).parts(commit, s.current)
		if err != nil {
			return found, err
		}
		found.parts = parts
		found.isWhole = removes
		return found, s.checkRecordsChanges(commit.Version)
	case removes && o.skipsChangeCommits:
	case !removes, o.ignoresChanges, o.ignoresDeletes && added == nil:
		found.parts = wholeFiles(added)
	default:
		return found, s.changed(commit, added != nil)
	}
	return found, nil
}

func (s *Stream) feedOf(ctx context.Context, version int64, committed time.Time) commitFeed {
	columns := len(s.table.definition().Fields())
	return commitFeed{ctx: ctx, table: s.table, columns: columns, version: version, time: committed}
}

// redefine follows a commit's change to the table's protocol or metadata, if it makes one.
func (s *Stream) redefine(commit txlog.Commit) error {
	protocol, metadata := &s.current.Protocol, &s.current.Metadata
	isChanged := false
	for _, action := range commit.Actions {
		protocol, metadata = cmp.Or(action.Protocol, protocol), cmp.Or(action.Metadata, metadata)
		isChanged = isChanged || action.Protocol != nil || action.Metadata != nil
	}
	if !isChanged {
		return nil
	}
	// Not every writer gives the new table an id of its own.
	if commit.Version > s.at.Version && strings.Contains(commit.Info().Operation, "REPLACE TABLE") {
		return s.replaced()
	}
	d, err := definition.Parse(*protocol, *metadata, "")
	if err != nil {
		return store.Unreadable(commit.Path, err)
	}
	s.current, s.clock = d, s.log.Clock(d.Settings)
	return s.checkDefinition(commit.Version)
}

// checkDefinition reports a version whose files the stream's columns do not describe.
// A version from before the stream was made may lack some of them.
func (s *Stream) checkDefinition(version int64) error {
	if s.current.Metadata.ID != s.at.Table {
		return s.replaced()
	}
	own := s.table.definition()
	isEarlier := version <= s.table.state.Version
	isWidened := !isEarlier && s.covers(s.current, own)
	if s.covers(own, s.current) && (isEarlier || isWidened) {
		return nil
	}

	class, hint := "DELTA_SCHEMA_CHANGED_WITH_VERSION", startAnew
	switch {
	case isWidened:
		hint = "Start the query again. It goes on from here, with the new columns."
	case own.Mapping() != nil || s.current.Mapping() != nil:
		class = "DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE_USE_SCHEMA_LOG"
	}
	return sqlerr.New(class, "The stream reads %s as %s, but at version %d its columns or partitions are others: %s.",
		s.table.name(), types.Struct(own.Fields()...).SQL(), version, types.Struct(s.current.Fields()...).SQL()).
		WithHint("%s", hint)
}

const startAnew = "Start under a new name: from the table as it is now, or from a later startingVersion."

// covers reports whether one definition finds all that the files of another hold, under the same names.
func (s *Stream) covers(wide, narrow *definition.Definition) bool {
	rowOf := func(d *definition.Definition) storedType {
		logical, physical := types.Struct(d.Fields()...), types.Struct(d.Mapping().Rename(d.Fields())...)
		return storedType{coerce.Unbounded(logical), physical}
	}
	return s.table.keepsColumns(narrow, wide) && rowOf(wide).covers(rowOf(narrow))
}

// storedType is a type under the names that queries know, and under those in its files.
type storedType struct{ logical, physical *types.Type }

func (t storedType) key() storedType  { return storedType{t.logical.Key, t.physical.Key} }
func (t storedType) elem() storedType { return storedType{t.logical.Elem, t.physical.Elem} }

func (t storedType) field(i int) storedType {
	return storedType{t.logical.Fields[i].Type, t.physical.Fields[i].Type}
}

func (t storedType) covers(other storedType) bool {
	switch kind := t.logical.Kind; {
	case kind != other.logical.Kind:
		return kind != types.StringKind && coerce.Lossless(other.logical, t.logical)
	case kind == types.ArrayKind:
		return t.elem().covers(other.elem())
	case kind == types.MapKind:
		return t.key().covers(other.key()) && t.elem().covers(other.elem())
	case kind != types.StructKind:
		return coerce.Lossless(other.logical, t.logical)
	}
	find := types.FieldFinder(t.logical.Fields)
	for i, field := range other.logical.Fields {
		at := find(field.Name)
		isKept := at >= 0 && t.physical.Fields[at].Name == other.physical.Fields[i].Name
		if !isKept || !t.field(at).covers(other.field(i)) {
			return false
		}
	}
	return true
}

// checkSameTable reports a table that has taken the place of the one that was read, or has lost versions.
func (s *Stream) checkSameTable(latest *txlog.State) error {
	if latest.Definition.Metadata.ID == s.at.Table && latest.Version >= max(s.at.Version, s.next-1) {
		return nil
	}
	return s.replaced()
}

func (s *Stream) replaced() error {
	return sqlerr.New("DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE",
		"%s has been replaced since the version %d that the stream was reading.", s.table.name(), s.at.Version).
		WithHint("To read the new table from its beginning, give the query a new name.")
}

func (s *Stream) checkRecordsChanges(version int64) error {
	if s.current.Settings.ChangeDataFeed {
		return nil
	}
	return s.table.noChangeData(version)
}

func (s *Stream) expired(version int64) error {
	return sqlerr.New("DELTA_MISSING_FILES_UNEXPECTED_VERSION",
		"The stream goes on at version %d, which the log of %s no longer has.", version, s.table.name()).
		WithHint("%s The property delta.logRetentionDuration says how long a log is kept.", startAnew)
}

// changed returns the error for a commit that takes rows out of the table.
func (s *Stream) changed(commit txlog.Commit, addsToo bool) error {
	class, what := "DELTA_SOURCE_IGNORE_DELETE", "deleted"
	if addsToo {
		class, what = "DELTA_SOURCE_TABLE_IGNORE_CHANGES", "changed"
	}
	return sqlerr.New(class, "Version %d of %s (%s) has %s rows, and a stream can only add some.",
		commit.Version, s.table.name(), cmp.Or(commit.Info().Operation, "a write"), what).
		WithHint("Pass over such commits with the option skipChangeCommits, or read them with readChangeFeed.")
}
