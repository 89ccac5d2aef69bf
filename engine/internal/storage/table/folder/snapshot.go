package folder

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/types"
)

// snapshot is the files of one listing. None is opened until a scan or an estimate needs it.
type snapshot struct {
	def      table.Definition
	identity string
	format   format.Format
	job      format.Job
	files    []*dataFile
	stats    func() source.Stats
	// skipsMissing has a file that is deleted before it is read give no rows.
	skipsMissing bool

	// schema is the definition's, and then the columns in fileColumns.
	schema      []types.Field
	fileColumns []source.FileColumn
	narrower    *snapshot // the one that lacks the last of them
}

// dataFile is a file of a snapshot.
type dataFile struct {
	format.File
	partition []any // its value in each partition column
	open      func() (*openFile, error)
}

// openFile is a file whose footer or header has been read.
type openFile struct {
	*dataFile
	part      format.Part
	positions []int // for each data column, where it is in the part
}

// absent is the position of a column that a file lacks.
const absent = -1

func (t *Table) newSnapshot(ctx context.Context, files []listing.File) (*snapshot, error) {
	f, err := t.format(ctx)
	if err != nil {
		return nil, err
	}
	s := &snapshot{
		def:          t.def,
		identity:     t.identity(),
		schema:       t.def.Schema,
		format:       f,
		job:          t.host.Job(ctx),
		skipsMissing: t.selection(t.options()).skipsMissing,
	}
	s.stats = sync.OnceValue(s.estimate)
	for _, file := range files {
		if t.def.Partitioned > 0 && file.Partition == nil {
			continue // as in Spark, a file beside the partitions' folders is in none
		}
		m := &dataFile{File: file.File}
		m.partition, err = t.partitionValues(file)
		if err != nil {
			return nil, err
		}
		m.open = sync.OnceValues(func() (*openFile, error) { return s.open(m) })
		s.files = append(s.files, m)
	}
	return s, nil
}

func (t *Table) partitionValues(f listing.File) ([]any, error) {
	columns := t.def.PartitionColumns()
	if err := f.CheckPartition(slice.Map(columns, func(c types.Field) string { return c.Name })); err != nil {
		return nil, err
	}
	env := t.env(t.host.Env.SessionMode())
	if t.detecting {
		env.Mode = plan.ANSI
	}
	values := make([]any, len(columns))
	for i, column := range columns {
		text := f.Partition[i].Value
		if text == nil {
			continue
		}
		value, err := cast.Value(*text, types.String, column.Type, env)
		if err != nil {
			return nil, err
		}
		values[i] = value
	}
	return values, nil
}

func (s *snapshot) open(m *dataFile) (_ *openFile, err error) {
	defer m.Recover(&err)
	wanted := s.def.DataColumns()
	part, err := s.format.Open(m.File, wanted)
	if err != nil {
		return nil, err
	}
	f := &openFile{dataFile: m, part: part, positions: slices.Repeat([]int{absent}, len(wanted))}
	present := part.Schema()
	next := 0
	for c, column := range wanted {
		if next < len(present) && present[next].Name == column.Name {
			f.positions[c] = next
			next++
		}
	}
	return f, nil
}

// openAll opens some files side by side. It leaves out those that are gone, if it may.
func (s *snapshot) openAll(files []*dataFile) ([]*openFile, error) {
	opened := make([]*openFile, len(files))
	listed := slice.Map(files, func(m *dataFile) format.File { return m.File })
	err := s.job.Each(listed, func(i int) (err error) {
		opened[i], err = files[i].open()
		if err != nil && s.ignoresMissing(files[i]) {
			return nil
		}
		return err
	})
	return slices.DeleteFunc(opened, func(f *openFile) bool { return f == nil }), err
}

// ignoresMissing reports whether a file that could not be read is to be passed over.
func (s *snapshot) ignoresMissing(m *dataFile) bool {
	return s.skipsMissing && m.Store != nil && store.IsAbsent(s.job.Context, m.Store, m.Path)
}

func (s *snapshot) Schema() []types.Field { return s.schema }
func (s *snapshot) Identity() string      { return s.identity }
func (s *snapshot) Stats() source.Stats   { return s.stats() }

func (s *snapshot) Name() string { return cmp.Or(s.def.Name, s.def.Written, s.def.Location) }

func (s *snapshot) PartitionColumns() (columns []int) {
	for c := len(s.def.DataColumns()); c < len(s.def.Schema); c++ {
		columns = append(columns, c)
	}
	return columns
}

func (s *snapshot) Paths() []string {
	return slice.Map(s.files, func(m *dataFile) string { return m.Path })
}

// Version lists the files with their own, one on a line.
func (s *snapshot) Version() string {
	return strings.Join(slice.Map(s.files, func(m *dataFile) string { return m.Identity() }), "\n")
}
