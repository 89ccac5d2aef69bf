package iceberg

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/iceberg/datafile"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/types"
)

// snapshot is the rows of a version. It does not list its files: each scan reads only the manifests that it needs,
// and makes a fileset of what it finds there.
type snapshot struct {
	version
	identity string
	columns  []types.Field // those of the schema, and then fileColumns
	stats    func() source.Stats

	fileColumns []source.FileColumn
	narrower    *snapshot // the one that lacks the last of them
}

var _ source.FileSnapshot = (*snapshot)(nil)

func newSnapshot(v version, selected selection, d table.Definition) (source.Snapshot, error) {
	columns, err := v.schema.Columns()
	if err != nil {
		return nil, err
	}
	s := &snapshot{version: v, columns: columns}
	s.identity = fmt.Sprintf("%s %q %q %s", FormatName, d.Location, selected, types.Struct(columns...))
	s.stats = sync.OnceValue(func() source.Stats {
		stats := s.estimate()
		if d.CorrectStats != nil {
			d.CorrectStats(s, &stats)
		}
		return stats
	})
	return s, nil
}

func (s *snapshot) Schema() []types.Field   { return s.columns }
func (s *snapshot) Identity() string        { return s.identity }
func (s *snapshot) Stats() source.Stats     { return s.stats() }
func (s *snapshot) Name() string            { return s.Tree.Name }
func (s *snapshot) CanSeek() bool           { return true }
func (s *snapshot) PartitionColumns() []int { return nil } // they are hidden, and a filter prunes by them

func (s *snapshot) Version() string {
	var id int64
	if s.snapshot != nil {
		id = s.snapshot.ID
	}
	return fmt.Sprintf("%s\x00%s %d %d", s.Folder(), s.UUID, id, s.schema.ID)
}

// rowsOf returns some of the files, with the columns of s.
func (s *snapshot) rowsOf(files []*manifest.File, deleted datafile.Deleted) (source.FileSnapshot, error) {
	set, err := datafile.SetOf(s.Tree, s.schema.Fields, files, deleted)
	rows := set.Snapshot()
	for _, column := range s.fileColumns {
		rows = rows.With(column)
	}
	return rows, err
}

func (s *snapshot) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	p, files, err := s.wanted(request.Filter)
	if err != nil {
		return nil, err
	}
	deleted, err := p.deletedRows(files)
	if err != nil {
		return nil, err
	}
	rows, err := s.rowsOf(files, deleted)
	if err != nil {
		return nil, err
	}
	return rows.Scan(ctx, request)
}

func (s *snapshot) wanted(filter source.Predicate) (*planner, []*manifest.File, error) {
	p, err := s.plan(filter)
	if err != nil {
		return nil, nil, err
	}
	files, err := p.dataFiles(p.data)
	return p, files, err
}

// whole returns the files, or as many as can be found. A scan reports what is wrong with the others.
func (s *snapshot) whole() source.FileSnapshot {
	_, files, _ := s.wanted(source.Always)
	rows, _ := s.rowsOf(files, nil)
	return rows
}

func (s *snapshot) Extent() source.Extent { return s.whole().Extent() }
func (s *snapshot) Paths() []string       { return s.whole().Paths() }

func (s *snapshot) Traffic() (requests, bytes int64) {
	traffic := store.TrafficOf(s.Job.Context)
	return traffic.Requests.Load(), traffic.Bytes.Load()
}

func (s *snapshot) Skipping(_ context.Context, request source.Request) (skipped, all int, isLogged bool) {
	p, files, err := s.wanted(request.Filter)
	if err != nil {
		return 0, 0, false
	}
	total, isKnown := p.total((*manifest.Manifest).Files)
	if !isKnown {
		total = int64(s.Extent().Files)
	}
	return int(total) - len(files), int(total), true
}

func (s *snapshot) With(column source.FileColumn) source.FileSnapshot {
	wider := *s
	wider.narrower = s
	wider.identity += " " + string(column)
	wider.fileColumns = append(slices.Clip(s.fileColumns), column)
	empty, _ := wider.rowsOf(nil, nil) // a scan reports a default that is damaged
	wider.columns = empty.Schema()
	wider.stats = func() source.Stats { return s.Stats().Widened() }
	return &wider
}

func (s *snapshot) Without() (source.FileSnapshot, source.FileColumn) {
	if s.narrower == nil {
		return nil, ""
	}
	return s.narrower, s.fileColumns[len(s.fileColumns)-1]
}
