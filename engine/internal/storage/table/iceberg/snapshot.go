package iceberg

import (
	"context"
	"fmt"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/iceberg/datafile"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/types"
)

// newSnapshot returns the rows of a version. Its partitions are hidden, and a filter prunes by them.
func newSnapshot(v version, selected selection, d table.Definition) (source.Snapshot, error) {
	if _, err := v.schema.Columns(); err != nil { // for a type that Spark lacks
		return nil, err
	}
	outline, err := datafile.SetOf(v.Tree, v.schema.Fields, nil, nil)
	if err != nil {
		return nil, err
	}
	var id int64
	if v.snapshot != nil {
		id = v.snapshot.ID
	}
	outline.Identity = fmt.Sprintf("%s %q %q %s", FormatName, d.Location, selected, types.Struct(outline.Columns...))
	outline.Version = func() string { return fmt.Sprintf("%s\x00%s %d %d", v.Folder(), v.UUID, id, v.schema.ID) }
	outline.CorrectStats = d.CorrectStats
	return outline.Lazy(manifests{v}), nil
}

// manifests is the fileset.Finder of a version. A scan reads only those that it needs.
type manifests struct{ version }

func (m manifests) Find(_ context.Context, request source.Request) (fileset.Set, error) {
	p, files, err := m.wanted(request.Filter)
	if err != nil {
		return fileset.Set{}, err
	}
	deleted, err := p.deletedRows(files)
	if err != nil {
		return fileset.Set{}, err
	}
	return datafile.SetOf(m.Tree, m.schema.Fields, files, deleted)
}

func (m manifests) wanted(filter source.Predicate) (*planner, []*manifest.File, error) {
	p, err := m.plan(filter)
	if err != nil {
		return nil, nil, err
	}
	files, err := p.dataFiles(p.data)
	return p, files, err
}

// rowsOf returns some files, or as many as can be listed. A scan reports what is wrong with the others.
func (m manifests) rowsOf(files []*manifest.File) source.FileSnapshot {
	set, _ := datafile.SetOf(m.Tree, m.schema.Fields, files, nil)
	return set.Snapshot()
}

func (m manifests) whole() source.FileSnapshot {
	_, files, _ := m.wanted(source.Always)
	return m.rowsOf(files)
}

func (m manifests) Extent() source.Extent { return m.whole().Extent() }
func (m manifests) Paths() []string       { return m.whole().Paths() }

func (m manifests) Skipping(_ context.Context, request source.Request) (skipped, all int, isLogged bool) {
	p, files, err := m.wanted(request.Filter)
	if err != nil {
		return 0, 0, false
	}
	total, isKnown := p.total((*manifest.Manifest).Files)
	if !isKnown {
		total = int64(m.Extent().Files)
	}
	return int(total) - len(files), int(total), true
}

// Estimate takes the number of rows from the manifest list, and the rest from a few files of a few manifests.
func (m manifests) Estimate() source.Stats {
	p, err := m.plan(source.Always)
	if err != nil {
		return m.rowsOf(nil).Stats()
	}
	total, isKnown := p.total((*manifest.Manifest).Rows)
	if !isKnown {
		return m.whole().Stats()
	}
	files, _ := p.dataFiles(slice.Pick(p.data, fileset.Sample(len(p.data))))
	sample := m.rowsOf(files).Stats()
	stats := fileset.Extrapolate(sample, float64(total)/max(sample.Rows, 1))
	stats.Rows = float64(total)
	return stats
}
