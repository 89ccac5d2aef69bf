package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/data/json"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/datafile"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/delta/stats"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Snapshot implements table.Table. A streaming query that joins the table asks again, and gets what has come since.
func (t *Table) Snapshot(ctx context.Context) (source.Snapshot, error) {
	if t.shown != nil {
		t.log, t.state = nil, nil
	}
	if err := t.loadExisting(ctx); err != nil {
		return nil, err
	}
	if err := t.checkColumns(); err != nil {
		return nil, err
	}
	if t.options.readsChanges {
		return t.changeFeed(ctx)
	}

	set, err := t.setOf(ctx, t.definition(), wholeFiles(t.state.Files))
	if err != nil {
		return nil, err
	}
	set.Log.(*fileLog).scanned = t.noteScan
	return set.Snapshot(), nil
}

func (t *Table) checkColumns() error {
	columns := t.definition().Fields()
	if len(columns) == 0 {
		return sqlerr.New("DELTA_READ_TABLE_WITHOUT_COLUMNS", "%s has no columns yet.", t.name()).
			WithHint("Load it with COPY INTO and the option mergeSchema, or add some with ALTER TABLE.")
	}
	if t.shown != nil && !types.Struct(t.shown.Fields()...).Equal(types.Struct(columns...)) {
		return sqlerr.New("DELTA_SCHEMA_CHANGED", "The columns of %s have changed since the query began.", t.name()).
			WithHint("Start the query again.")
	}
	t.shown = t.definition()
	return nil
}

// filePart is some rows of a data file.
type filePart struct {
	*txlog.Add
	mask  func() (fileset.Mask, error) // nil for that of the file's deletion vector
	fixed map[int]any
}

func wholeFiles(files []*txlog.Add) []filePart {
	return slice.Map(files, func(file *txlog.Add) filePart { return filePart{Add: file} })
}

// setOf returns parts of files as rows of a definition, and of any further columns.
func (t *Table) setOf(
	ctx context.Context, d *definition.Definition, parts []filePart, further ...types.Field,
) (fileset.Set, error) {
	partitions := t.partitioningOf(d)
	files := make([]fileset.File, len(parts))
	listed := make([]*fileset.File, len(parts))
	for i, part := range parts {
		values, err := partitions.Parse(part.Add)
		if err != nil {
			return fileset.Set{}, err
		}
		files[i] = fileset.File{Partition: values, Fixed: part.fixed}
		files[i].Path = txlog.Resolve(t.def.Location, part.Path)
		files[i].Size = part.Size
		listed[i] = &files[i]
	}

	// A reader does not rely on NOT NULL, since not every writer enforces it.
	columns := slices.Concat(coerce.Nullable(types.Struct(d.Fields()...)).Fields, further)
	version := t.version()
	log := &fileLog{ctx: ctx, table: t, parts: parts, columns: d.Fields(), mapping: d.Mapping()}
	return fileset.Set{
		Name:         cmp.Or(t.def.Name, t.def.Written, t.def.Location),
		Identity:     fmt.Sprintf("%s %s %s", t.identity(), types.Struct(columns...), t.host.Env.Zone),
		Version:      func() string { return version },
		Columns:      columns,
		Partitioning: d.PartitionColumns(),
		Format:       datafile.Format(ctx, t.host, d, further...),
		Job:          t.host.Job(ctx),
		Files:        listed,
		CorrectStats: t.def.CorrectStats,
		Log:          log,
	}, nil
}

// identity begins that of a snapshot. Only one that reads the past has its options in it.
func (t *Table) identity() string {
	var past map[string]string
	if t.options.readsPast() {
		past = t.def.Options
	}
	return fmt.Sprintf("%s %q %q", FormatName, t.def.Location, past)
}

// version is that of a snapshot.
func (t *Table) version() string { return t.def.Location + "\x00" + t.state.Fingerprint() }

// fileLog implements fileset.Log.
type fileLog struct {
	ctx     context.Context
	table   *Table
	parts   []filePart
	columns []types.Field
	mapping format.Mapping
	scanned func(request source.Request, files []int) // or nil
}

func (l *fileLog) Locate(file int) (format.File, error) {
	add := l.parts[file].Add
	return l.table.locateDescribed(l.ctx, store.Entry{
		Path:     txlog.Resolve(l.table.def.Location, add.Path),
		Size:     add.Size,
		Modified: time.UnixMilli(add.ModificationTime),
		Version:  fmt.Sprint(add.Size, ":", add.ModificationTime),
	})
}

func (l *fileLog) Summarizer() func(file, column int) source.Summary {
	var scanner json.Scanner
	var known stats.File
	parsed := -1
	stored := format.StoredField{Parts: l.mapping}
	return func(file, c int) source.Summary {
		if c >= len(l.columns) {
			return source.Summary{}
		}
		if file != parsed {
			known = stats.Parse(&scanner, l.parts[file].Stats)
			parsed = file
		}
		return known.Summarize(l.columns[c], stored.Part(c))
	}
}

func (l *fileLog) Mask(file int) (fileset.Mask, error) {
	part := l.parts[file]
	switch {
	case part.mask != nil:
		return part.mask()
	case part.DeletionVector == nil:
		return fileset.Mask{}, nil
	}
	deleted, err := l.table.deletedRows(l.ctx, part.DeletionVector)
	return fileset.Mask{Rows: deleted}, err
}

func (l *fileLog) Scanned(request source.Request, files []int) {
	if l.scanned != nil {
		l.scanned(request, files)
	}
}

// locate returns a file that the log names.
func (t *Table) locate(ctx context.Context, path string) (format.File, error) {
	return t.locateDescribed(ctx, store.Entry{Path: path})
}

// locateDescribed is locate for a file of which the log may say more, as for store.Locate.
func (t *Table) locateDescribed(ctx context.Context, described store.Entry) (format.File, error) {
	path := described.Path
	s, err := t.host.Stores.Of(path)
	if err != nil {
		return format.File{}, err
	}
	entry, err := store.Locate(ctx, s, described)
	if errors.Is(err, fs.ErrNotExist) {
		return format.File{}, sqlerr.New("FAILED_READ_FILE.FILE_NOT_EXIST",
			"The log of %s names the file %s, which is gone.", t.name(), path).
			WithHint("VACUUM deletes the files of old versions. Nothing else should delete any.")
	}
	if err != nil {
		return format.File{}, store.Unreadable(path, err)
	}
	return format.File{Entry: entry, Store: s}, nil
}

// vectorPath returns that of the file which holds a deletion vector, or "" if the log itself does.
func (t *Table) vectorPath(vector *deletion.Descriptor) (string, error) {
	switch vector.StorageType {
	case deletion.Inline:
		return "", nil
	case deletion.ByPath:
		return txlog.Resolve(t.def.Location, vector.PathOrInlineDv), nil
	case deletion.ByUUID:
		name, err := vector.FileName()
		if err != nil {
			return "", store.Unreadable(store.Join(t.def.Location, txlog.FolderName), err)
		}
		return store.Join(t.def.Location, name), nil
	default:
		return "", sqlerr.NotImplemented("deletion vectors of the storage type %q", vector.StorageType)
	}
}

// deletedRows returns those that a deletion vector marks, which are none for nil.
func (t *Table) deletedRows(ctx context.Context, vector *deletion.Descriptor) (*roaring64.Bitmap, error) {
	if vector == nil {
		return roaring64.New(), nil
	}
	path, err := t.vectorPath(vector)
	if err != nil {
		return nil, err
	}
	if path == "" {
		rows, err := vector.ReadInline()
		if err != nil {
			return nil, store.Unreadable(store.Join(t.def.Location, txlog.FolderName), err)
		}
		return rows, nil
	}

	file, err := t.locate(ctx, path)
	if err != nil {
		return nil, err
	}
	rows, err := vector.ReadFile(ctx, file.Store, file.Entry)
	if err != nil {
		return nil, file.Unreadable(err)
	}
	return rows, nil
}
