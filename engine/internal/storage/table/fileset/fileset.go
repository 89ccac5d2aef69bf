// Package fileset reads a list of data files as one table. A table format says which files those are.
package fileset

import (
	"slices"
	"sync"

	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/types"
)

// Set is the files of one version of a table.
type Set struct {
	Name     string
	Identity string
	Version  func() string

	Columns      []types.Field
	Partitioning []int // the positions of the columns that no file holds
	// Missing is, by name, the value of a column in a file that lacks it. Otherwise it is NULL.
	Missing map[string]any

	Format format.Format
	Job    format.Job
	Files  []*File

	// SkipsMissing has a file that is deleted before it is read give no rows.
	SkipsMissing bool
	// CorrectStats, if set, amends the estimates.
	CorrectStats func(source.Snapshot, *source.Stats)
	// Log is set if one describes the files. Then they need only their Path and Size.
	Log Log
}

// Log knows of a Set's files, by their numbers, without their being opened. Several goroutines may call it at once.
type Log interface {
	// Locate returns a file as its store has it.
	Locate(file int) (format.File, error)
	// Summarizer returns a way, for one goroutine, to what is known of the columns of one file after another.
	Summarizer() func(file, column int) source.Summary
	// Mask says which rows of a file count.
	Mask(file int) (Mask, error)
	// Scanned is told of each scan, with the files that it could not rule out.
	Scanned(request source.Request, files []int)
}

// File is a data file of a Set.
type File struct {
	format.File
	Partition []any // its value in each column of Partitioning
	// Fixed is, by position, the columns that have one value in this file, whatever it holds.
	Fixed map[int]any
}

// snapshot reads a Set. No file is opened until a scan or an estimate needs it.
type snapshot struct {
	set      Set
	identity string
	stats    func() source.Stats
	opened   *sync.Map // of func() (*openFile, error), by the number of a file

	// schema is the set's columns, and then those in fileColumns.
	schema      []types.Field
	fileColumns []source.FileColumn
	narrower    *snapshot // the one that lacks the last of them
}

// Snapshot returns the rows of the set.
func (set Set) Snapshot() source.FileSnapshot {
	s := &snapshot{set: set, identity: set.Identity, schema: set.Columns, opened: new(sync.Map)}
	s.stats = sync.OnceValue(s.estimate)
	return s
}

// SetOf is the inverse of Snapshot.
func SetOf(rows source.Snapshot) Set { return rows.(*snapshot).set }

// Holds reports, for each column, whether any file has it.
func (set Set) Holds() ([]bool, error) {
	s := set.Snapshot().(*snapshot)
	opened, err := s.openAll(s.numbers())
	held := make([]bool, len(set.Columns))
	for c := range held {
		held[c] = slices.ContainsFunc(opened, func(f *openFile) bool { return f.positions[c] != absent })
	}
	return held, err
}

// Each passes all the rows to emit, in order. The batches are flat, and borrowed.
func (set Set) Each(memory *mem.Pool, emit func(*vec.Batch) error) error {
	request := source.Request{Account: memory.Open()} // which is only asked, and so holds nothing to close
	for c := range set.Columns {
		request.Fields = append(request.Fields, source.Field{Column: c})
	}
	scan, err := set.Snapshot().Scan(set.Job.Context, request)
	if err != nil {
		return err
	}
	return source.Each(set.Job.Context, scan, len(request.Fields), emit)
}

// openFile is a file whose footer or header has been read.
type openFile struct {
	*File
	number    int
	part      format.Part
	positions []int // for each column, where it is in the part
	mask      Mask
}

// absent is the position of a column that a file lacks.
const absent = -1

func (s *snapshot) numbers() []int {
	all := make([]int, len(s.set.Files))
	for i := range all {
		all[i] = i
	}
	return all
}

// openAll opens some files side by side. It leaves out those that are gone, if it may.
func (s *snapshot) openAll(numbers []int) ([]*openFile, error) {
	opened := make([]*openFile, len(numbers))
	listed := slice.Map(numbers, func(number int) format.File { return s.set.Files[number].File })
	err := s.set.Job.Each(listed, func(i int) (err error) {
		open := sync.OnceValues(func() (*openFile, error) { return s.open(numbers[i]) })
		first, _ := s.opened.LoadOrStore(numbers[i], open)
		opened[i], err = first.(func() (*openFile, error))()
		if err != nil && s.ignoresMissing(listed[i]) {
			return nil
		}
		return err
	})
	return slices.DeleteFunc(opened, func(f *openFile) bool { return f == nil }), err
}

func (s *snapshot) open(number int) (f *openFile, err error) {
	file := *s.set.Files[number]
	defer file.Recover(&err)
	f = &openFile{File: &file, number: number, positions: slices.Repeat([]int{absent}, len(s.set.Columns))}
	if log := s.set.Log; log != nil {
		file.File, err = log.Locate(number)
		if err != nil {
			return nil, err
		}
		f.mask, err = log.Mask(number)
		if err != nil {
			return nil, err
		}
	}

	stored := s.storedColumns(&file)
	f.part, err = s.set.Format.Open(file.File, slice.Pick(s.set.Columns, stored))
	if err != nil {
		return nil, err
	}
	present := f.part.Schema()
	next := 0
	for _, c := range stored {
		if next < len(present) && present[next].Name == s.set.Columns[c].Name {
			f.positions[c] = next
			next++
		}
	}
	return f, nil
}

// storedColumns returns the positions of those that are to be looked for in a file.
func (s *snapshot) storedColumns(f *File) (stored []int) {
	for c := range s.set.Columns {
		if s.isStored(f, c) {
			stored = append(stored, c)
		}
	}
	return stored
}

func (s *snapshot) isStored(f *File, c int) bool {
	_, isFixed := f.Fixed[c]
	return c < len(s.set.Columns) && !isFixed && !slices.Contains(s.set.Partitioning, c)
}

// ignoresMissing reports whether a file that could not be read is to be passed over.
func (s *snapshot) ignoresMissing(f format.File) bool {
	return s.set.SkipsMissing && f.Store != nil && store.IsAbsent(s.set.Job.Context, f.Store, f.Path)
}

func (s *snapshot) Schema() []types.Field   { return s.schema }
func (s *snapshot) Identity() string        { return s.identity }
func (s *snapshot) Version() string         { return s.set.Version() }
func (s *snapshot) Stats() source.Stats     { return s.stats() }
func (s *snapshot) Name() string            { return s.set.Name }
func (s *snapshot) PartitionColumns() []int { return s.set.Partitioning }

func (s *snapshot) Paths() []string {
	return slice.Map(s.set.Files, func(f *File) string { return f.Path })
}
