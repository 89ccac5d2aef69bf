package iceberg

import (
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/datafile"
	"matchbook/engine/internal/storage/table/iceberg/deletes"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/partition"
	"matchbook/engine/internal/storage/table/iceberg/tree"
)

// planner finds the files that a filter does not rule out.
type planner struct {
	version
	filter     source.Predicate
	partitions map[int32]partition.Filter // by the id of each spec

	data, deletes []*manifest.Manifest
}

func (v version) plan(filter source.Predicate) (*planner, error) {
	manifests, err := v.Manifests(v.snapshot)
	if err != nil {
		return nil, err
	}
	p := &planner{version: v, partitions: map[int32]partition.Filter{}}
	p.data, p.deletes = slice.Split(manifests, func(m *manifest.Manifest) bool { return m.Content == manifest.Data })
	p.filter = filter.Rewrite(func(test source.Predicate) source.Predicate {
		if test.Column >= len(v.schema.Fields) { // a source.FileColumn
			return source.Always
		}
		return test
	})
	for _, spec := range v.Specs {
		p.partitions[spec.ID] = partition.Project(p.filter, v.schema, &spec)
	}
	return p, nil
}

// mayMatch is asked before a manifest is read.
func (p *planner) mayMatch(m *manifest.Manifest) bool {
	return m.SpecID == nil || !p.partitions[*m.SpecID].ExcludesManifest(m)
}

// dataFiles returns those in some manifests that may have wanted rows.
func (p *planner) dataFiles(manifests []*manifest.Manifest) ([]*manifest.File, error) {
	return tree.Entries(p.Tree, slice.Keep(manifests, p.mayMatch), func(e manifest.Entry) (*manifest.File, bool) {
		summarize := func(c int) source.Summary { return e.Summarize(p.schema.Fields[c]) }
		return e.File, !p.partitions[e.SpecID].Excludes(e.File) && !p.filter.Excludes(summarize)
	})
}

// deletedRows returns those of some data files.
func (p *planner) deletedRows(files []*manifest.File) (datafile.Deleted, error) {
	if len(files) == 0 {
		return nil, nil
	}
	keepAll := func(e manifest.Entry) (manifest.Entry, bool) { return e, true }
	deleteFiles, err := tree.Entries(p.Tree, slice.Keep(p.deletes, p.mayMatch), keepAll)
	if err != nil {
		return nil, err
	}
	return deletes.Find(p.Tree, files, deleteFiles)
}

// total adds up a count that the manifest list has for each data manifest, unless it lacks any.
func (p *planner) total(count func(*manifest.Manifest) (int64, bool)) (total int64, isKnown bool) {
	for _, m := range p.data {
		n, isKnown := count(m)
		if !isKnown {
			return 0, false
		}
		total += n
	}
	return total, true
}
