package delta

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// feedColumns follow the table's in its change feed. Its files hold the first.
var feedColumns = []types.Field{
	{Name: "_change_type", Type: types.String, Nullable: true},
	{Name: "_commit_version", Type: types.Long, Nullable: true},
	{Name: "_commit_timestamp", Type: types.Timestamp, Nullable: true},
}

// The values of _change_type.
const (
	inserted     = "insert"
	deleted      = "delete"
	beforeUpdate = "update_preimage"
	afterUpdate  = "update_postimage"
)

// changeFeed returns the rows that the versions in the options have added, changed and deleted.
func (t *Table) changeFeed(ctx context.Context) (source.Snapshot, error) {
	clock := t.log.Clock(t.state.Definition.Settings)
	first, last, err := t.feedRange(clock)
	if err != nil {
		return nil, err
	}
	commits, err := t.log.Commits(first, last)
	if err != nil {
		return nil, err
	}
	d, err := t.feedDefinition(commits)
	if err != nil {
		return nil, err
	}

	var parts []filePart
	for _, commit := range commits {
		committed, err := clock.TimeOf(commit.Version)
		if err != nil {
			return nil, err
		}
		feed := commitFeed{ctx: ctx, table: t, columns: len(d.Fields()), version: commit.Version, time: committed}
		changes, err := feed.parts(commit, d)
		if err != nil {
			return nil, err
		}
		parts = append(parts, changes...)
	}
	set, err := t.setOf(ctx, d, parts, feedColumns...)
	set.CorrectStats = nil
	return set.Snapshot(), err
}

func (t *Table) feedRange(clock txlog.Clock) (first, last int64, err error) {
	first, err = t.feedStart(clock)
	if err != nil {
		return 0, 0, err
	}
	last, err = t.feedEnd()
	if err != nil {
		return 0, 0, err
	}
	switch {
	case first > t.state.Version:
		err = sqlerr.New("DELTA_CDC_START_VERSION_AFTER_LATEST",
			"%s has no version %d. Its latest is %d.", t.name(), first, t.state.Version)
	case first > last:
		err = sqlerr.New("DELTA_INVALID_CDC_RANGE", "Changes cannot start at version %d and end at %d.", first, last)
	}
	return first, last, err
}

func (t *Table) feedEnd() (int64, error) {
	switch end := t.options.end; {
	case end.version != nil:
		return min(*end.version, t.state.Version), nil
	case end.time != nil:
		return t.versionAt(t.log, *end.time)
	default:
		return t.state.Version, nil
	}
}

// feedStart takes a time for the first version that was committed then or later.
func (t *Table) feedStart(clock txlog.Clock) (int64, error) {
	if version := t.options.start.version; version != nil {
		return *version, nil
	}
	moment := *t.options.start.time
	before, err := clock.VersionAt(moment.Add(-time.Nanosecond))
	switch {
	case err != nil:
		return 0, err
	case before == t.state.Version:
		return 0, sqlerr.New("DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
			"%s has not changed since %s.", t.name(), t.spell(moment))
	default:
		return max(before+1, t.log.Earliest()), nil
	}
}

// feedDefinition returns the one by which the changes of some commits are read, if each has recorded them.
// As in Delta that is the latest, except where columns can be renamed and dropped.
func (t *Table) feedDefinition(commits []txlog.Commit) (*definition.Definition, error) {
	var definitions []*definition.Definition
	redefines := func(a txlog.Action) bool { return a.Metadata != nil }
	for i, commit := range commits {
		if i > 0 && !slices.ContainsFunc(commit.Actions, redefines) {
			continue
		}
		state, err := t.stateAsOf(t.log, point{version: &commit.Version})
		if err != nil {
			return nil, err
		}
		if !state.Definition.Settings.ChangeDataFeed {
			return nil, t.noChangeData(commit.Version)
		}
		definitions = append(definitions, state.Definition)
	}

	read := t.state.Definition
	if read.Mapping() != nil {
		read = definitions[len(definitions)-1]
	}
	for _, d := range definitions {
		if !t.keepsColumns(d, read) {
			return nil, sqlerr.New("DELTA_CHANGE_DATA_FEED_INCOMPATIBLE_DATA_SCHEMA",
				"Columns of %s have been dropped, renamed or replaced since version %d.", t.name(), commits[0].Version).
				WithHint("Read the changes before and after that apart.")
		}
	}
	return read, nil
}

func (t *Table) noChangeData(version int64) error {
	return sqlerr.New("DELTA_MISSING_CHANGE_DATA", "%s did not record its changes at version %d.", t.name(), version).
		WithHint("It does from the version that sets the property delta.enableChangeDataFeed to true.")
}

// keepsColumns reports whether a later definition finds all that the files of an earlier one hold.
func (t *Table) keepsColumns(earlier, later *definition.Definition) bool {
	then := earlier.Mapping().Rename(earlier.Fields())
	now := later.Mapping().Rename(later.Fields())
	find := types.FieldFinder(later.Fields())
	for i, column := range earlier.Fields() {
		if at := find(column.Name); at < 0 || now[at].Name != then[i].Name {
			return false
		}
	}
	return slices.Equal(t.partitioningOf(earlier).Stored, t.partitioningOf(later).Stored)
}

// commitFeed finds the changes of one commit.
type commitFeed struct {
	ctx     context.Context
	table   *Table
	columns int // of the table
	version int64
	time    time.Time
}

// parts returns the commit's files of changes if it has any, and else the files that it adds and removes.
func (f commitFeed) parts(commit txlog.Commit, d *definition.Definition) (parts []filePart, _ error) {
	removed := map[string]*txlog.Remove{}
	added := map[string]*txlog.Add{}
	for _, action := range commit.Actions {
		switch {
		case action.Change != nil:
			file := &txlog.Add{Path: action.Change.Path, PartitionValues: action.Change.PartitionValues}
			file.Size = action.Change.Size
			parts = append(parts, f.part(file, ""))
		case action.Remove != nil && action.Remove.DataChange:
			removed[txlog.PathOf(action.Remove.Path)] = action.Remove
		case action.Add != nil && action.Add.DataChange:
			added[txlog.PathOf(action.Add.Path)] = action.Add
		}
	}
	if parts != nil || mergedNothing(commit.Info()) {
		return parts, nil
	}

	for _, action := range commit.Actions {
		switch remove, add := action.Remove, action.Add; {
		case remove != nil && remove.DataChange && added[txlog.PathOf(remove.Path)] == nil:
			if len(remove.PartitionValues) == 0 && len(d.PartitionColumns()) > 0 {
				return nil, f.unknownPartition(remove)
			}
			file := &txlog.Add{Path: remove.Path, PartitionValues: remove.PartitionValues, Size: remove.Size}
			file.DeletionVector = remove.DeletionVector
			parts = append(parts, f.part(file, deleted))
		case add == nil || !add.DataChange:
		case removed[txlog.PathOf(add.Path)] == nil:
			parts = append(parts, f.part(add, inserted))
		default:
			then, now := removed[txlog.PathOf(add.Path)].DeletionVector, add.DeletionVector
			parts = append(parts, f.difference(add, deleted, now, then), f.difference(add, inserted, then, now))
		}
	}
	return parts, nil
}

// unknownPartition is the error for a removal that leaves out its file's partition, as the protocol allows.
func (f commitFeed) unknownPartition(remove *txlog.Remove) error {
	return sqlerr.New("DELTA_REMOVE_FILE_CDC_MISSING_EXTENDED_METADATA",
		"Version %d of %s does not say which partition it has removed the file %s from.",
		f.version, f.table.name(), txlog.PathOf(remove.Path)).WithHint("Read the changes from a later version.")
}

// mergedNothing reports whether a commit is a MERGE that wrote files anew, and changed none of their rows.
func mergedNothing(info txlog.Info) bool {
	isAny := func(metric string) bool { return fmt.Sprint(info.Metrics[metric]) != "0" }
	metrics := []string{"numTargetRowsInserted", "numTargetRowsUpdated", "numTargetRowsDeleted"}
	return info.Operation == "MERGE" && !slices.ContainsFunc(metrics, isAny)
}

// part takes the kind of change from the file, if none is given.
func (f commitFeed) part(file *txlog.Add, kind string) filePart {
	fixed := map[int]any{f.columns + 1: f.version, f.columns + 2: f.time.UnixMicro()}
	if kind != "" {
		fixed[f.columns] = kind
	}
	return filePart{Add: file, fixed: fixed}
}

// difference returns the rows of a file that one deletion vector marks, and another does not.
func (f commitFeed) difference(file *txlog.Add, kind string, marking, sparing *deletion.Descriptor) filePart {
	whole := *file
	whole.Stats = "" // which need not cover deleted rows
	part := f.part(&whole, kind)
	part.mask = func() (fileset.Mask, error) {
		marked, err := f.table.deletedRows(f.ctx, marking)
		if err != nil {
			return fileset.Mask{}, err
		}
		spared, err := f.table.deletedRows(f.ctx, sparing)
		if err != nil {
			return fileset.Mask{}, err
		}
		return fileset.Mask{Rows: roaring64.AndNot(marked, spared), Inverted: true}, nil
	}
	return part
}
