package txlog

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/stats"
	"matchbook/engine/types"
)

// actionFields has a column for each field of Action.
func actionFields() []types.Field { return typeOf(reflect.TypeFor[Action]()).Fields }

// checkpointColumns returns the positions of those that a checkpoint has.
func checkpointColumns() (positions []int) {
	for i, field := range actionFields() {
		if field.Name != "commitInfo" && field.Name != "cdc" {
			positions = append(positions, i)
		}
	}
	return positions
}

func (l *Log) parquet() parquet.Format { return parquet.New(l.job, codec.NewOptions(nil), time.UTC) }

// readCheckpoint gives r the actions of a checkpoint's parts, and of the sidecars that they name.
func (l *Log) readCheckpoint(c checkpoint, r *replay) error {
	var sidecars []store.Entry
	read, err := format.Learn(l.job, slice.Map(c.parts, l.file), l.readActions)
	if err != nil {
		return err
	}
	for i, actions := range read {
		for _, action := range actions {
			r.restore(c.parts[i].Path, action)
			if action.Sidecar == nil {
				continue
			}
			path := Resolve(store.Join(l.folder(), "_sidecars"), action.Sidecar.Path)
			entry, err := l.store.Stat(l.job.Context, path)
			if err != nil {
				return store.Unreadable(path, err)
			}
			sidecars = append(sidecars, entry)
		}
	}
	if len(sidecars) == 0 {
		return nil
	}
	return l.readCheckpoint(checkpoint{parts: sidecars}, r)
}

func (l *Log) readActions(f format.File) ([]Action, error) {
	if strings.HasSuffix(f.Path, ".json") {
		return l.readJSON(f)
	}
	all := actionFields()
	add := all[types.FindField(all, "add")].Type
	if parsedStats, ok := l.parsedStatsIn(f); ok {
		add.Fields = append(add.Fields, parsedStats)
	}
	part, err := l.parquet().Open(f, slice.Pick(all, checkpointColumns()))
	if err != nil {
		return nil, err
	}
	var request source.Request
	var positions []int // in Action
	for i, column := range part.Schema() {
		request.Fields = append(request.Fields, source.Field{Column: i})
		positions = append(positions, types.FindField(all, column.Name))
	}

	scan := part.Scan(request)
	groups := make([][]Action, scan.Morsels())
	err = l.job.Each(slices.Repeat([]format.File{f}, len(groups)), func(group int) error {
		return source.EachOf(l.job.Context, scan, group, len(positions), func(b *vec.Batch) error {
			actions, err := decodeActions(b, positions)
			if err != nil {
				return damaged(f.Path, err)
			}
			groups[group] = append(groups[group], actions...)
			return nil
		})
	})
	return slices.Concat(groups...), err
}

// decodeActions takes columns that are some of the fields of Action.
func decodeActions(b *vec.Batch, positions []int) ([]Action, error) {
	actions := make([]Action, b.Len)
	for row := range actions {
		action := &actions[row]
		for i, column := range b.Cols {
			field := reflect.ValueOf(action).Elem().Field(positions[i])
			decode(field, column, row)
			if add, isAdd := field.Interface().(*Add); isAdd && add != nil && add.Stats == "" {
				add.Stats = parsedStatsAt(column, row)
			}
		}
		if err := action.check(); err != nil {
			return nil, err
		}
	}
	return actions, nil
}

const parsedStatsName = "stats_parsed"

func parsedStatsAt(adds *vec.Vector, row int) string {
	at := types.FindField(adds.Type.Fields, parsedStatsName)
	if at < 0 {
		return ""
	}
	return stats.FromStruct(adds.Kids[at].Get(row), adds.Kids[at].Type)
}

// parsedStatsIn returns the field in which a checkpoint has statistics as a STRUCT, perhaps in the place of JSON.
func (l *Log) parsedStatsIn(f format.File) (types.Field, bool) {
	fields, _ := l.parquet().Infer([]format.File{f}) // opening the file says what is wrong with it
	if at := types.FindField(fields, "add"); at >= 0 {
		fields = fields[at].Type.Fields
	}
	at := types.FindField(fields, parsedStatsName)
	if at < 0 {
		return types.Field{}, false
	}
	return fields[at], true
}

// WriteCheckpoint stores a state in one file, so that readers need not go through the commits before it.
func (l *Log) WriteCheckpoint(s *State) error {
	ctx := l.job.Context
	upload, err := l.store.Create(ctx, l.pathOf(s.Version, "checkpoint.parquet"), store.IfAbsent)
	if err != nil {
		return err
	}
	defer upload.Close()
	count, err := l.encodeCheckpoint(s, upload)
	if err != nil {
		return err
	}
	if err := upload.Commit(ctx); err != nil {
		return err
	}

	// Other readers begin their listing here.
	pointer, err := json.Marshal(map[string]int64{"version": s.Version, "size": count})
	if err != nil {
		return err
	}
	// On a local disk, Spark keeps a checksum beside it, which would no longer fit.
	if err := l.store.Delete(ctx, store.Join(l.folder(), "._last_checkpoint.crc")); err != nil {
		return err
	}
	return store.WriteFile(ctx, l.store, store.Join(l.folder(), "_last_checkpoint"), store.Replace, pointer)
}

// checkpointGroupRows is the size of a checkpoint's row groups.
const checkpointGroupRows = 16 * vec.BatchSize

func (l *Log) encodeCheckpoint(s *State, to store.Upload) (count int64, _ error) {
	positions := checkpointColumns()
	if !s.Definition.Settings.V2Checkpoints {
		positions = positions[:len(positions)-2] // which leaves out checkpointMetadata and sidecar
	}
	columns := slice.Pick(actionFields(), positions)
	writer, err := l.parquet().NewWriter(to, columns)
	if err != nil {
		return 0, err
	}

	group := vec.NewBatch(types.Struct(columns...).Children())
	for _, action := range s.actions(time.Now()) {
		if group.Len == checkpointGroupRows {
			if err := writer.Write(group); err != nil {
				return 0, err
			}
			group.Clear()
		}
		for i, position := range positions {
			group.Cols[i].AppendValue(boxed(reflect.ValueOf(action).Field(position)))
		}
		group.Len++
		count++
	}
	if err := writer.Write(group); err != nil {
		return 0, err
	}
	return count, writer.Close()
}

// actions returns those that make the state, without the tombstones that have expired by now.
func (s *State) actions(now time.Time) []Action {
	d := s.Definition
	all := []Action{{Protocol: &d.Protocol}, {Metadata: &d.Metadata}}
	if d.Settings.V2Checkpoints {
		all = append(all, Action{Checkpoint: &checkpointMetadata{Version: s.Version}})
	}
	for _, id := range slices.Sorted(maps.Keys(s.Txns)) {
		all = append(all, Action{Txn: s.Txns[id]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.Domains)) {
		all = append(all, Action{Domain: s.Domains[name]})
	}
	for _, file := range s.Files {
		settled := *file
		settled.DataChange = false
		all = append(all, Action{Add: &settled})
	}
	expiry := now.Add(-d.Settings.DeletedFileRetention).UnixMilli()
	for _, tombstone := range s.Tombstones {
		if tombstone.DeletionTimestamp > expiry {
			settled := *tombstone
			settled.DataChange = false
			all = append(all, Action{Remove: &settled})
		}
	}
	return all
}

// Expire deletes the files that are older than a time, up to the last checkpoint that is as old. Versions from that on
// can still be read.
func (l *Log) Expire(before time.Time) error {
	kept := int64(NoVersion)
	for _, c := range l.checkpoints {
		if at, found := l.commit(c.version); found && l.commits[at].Modified.Before(before) {
			kept = c.version
		}
	}
	for _, f := range slices.Concat(l.commits, l.others) {
		if f.version >= kept || f.IsFolder {
			continue
		}
		if err := l.store.Delete(l.job.Context, f.Path); err != nil {
			return err
		}
	}
	return nil
}
