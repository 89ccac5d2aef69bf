package files

import (
	"slices"
	"strings"
	"sync"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// statsSample is how many files' statistics stand for those of all.
const statsSample = 4

// Layout says how files make up a table.
type Layout struct {
	Identity string
	Format   Format
	Schema   []types.Field
	// Partitioned is how many of the last columns take their values from the folders.
	Partitioned int
	// Missing is, by name, the value of a column in the files written before it was added. Otherwise it is NULL.
	Missing map[string]any
	// SkipsMissing has a file that is deleted before it is read give no rows.
	SkipsMissing bool
	// RowsPerFile is the most that are written to one file.
	RowsPerFile int
	// Parse reads a partition's value, and Spell writes one.
	Parse func(text string, t *types.Type) (any, error)
	Spell func(value any, t *types.Type) string
}

// Table is a snapshot of files.
type Table struct {
	layout  Layout
	members []member
	stats   func() source.Stats

	narrower *Table // the table that this one extends by a fact
	fact     source.Fact
	metadata int // the column of source.Metadata, or absent
}

// member is a file as the table sees it. For each column it has a position in the part, or else a constant.
type member struct {
	File
	part      Part
	positions []int
	constants []any
}

const absent = -1

// NewTable opens the files of a table.
func NewTable(layout Layout, files []File) (*Table, error) {
	t := &Table{layout: layout, metadata: absent}
	t.stats = sync.OnceValue(t.measure)
	for _, f := range files {
		if layout.Partitioned > 0 && f.Partition == nil {
			continue // as in Spark, a file beside the partitions' folders is in none
		}
		m, err := layout.open(f)
		if err != nil && layout.SkipsMissing && !exists(f.Path) {
			continue
		}
		if err != nil {
			return nil, err
		}
		t.members = append(t.members, m)
	}
	return t, nil
}

func (l Layout) open(f File) (m member, err error) {
	stored := len(l.Schema) - l.Partitioned
	if err := l.checkPartition(f); err != nil {
		return m, err
	}
	m = member{File: f, positions: make([]int, len(l.Schema)), constants: make([]any, len(l.Schema))}
	if m.part, err = l.Format.Open(f, l.Schema[:stored]); err != nil {
		return m, err
	}
	present, next := m.part.Schema(), 0
	for c, column := range l.Schema {
		m.positions[c] = absent
		switch {
		case c >= stored:
			if m.constants[c], err = l.partitionValue(f.Partition[c-stored], column); err != nil {
				return m, err
			}
		case next < len(present) && present[next].Name == column.Name:
			m.positions[c] = next
			next++
		default:
			m.constants[c] = l.Missing[column.Name]
		}
	}
	return m, nil
}

// checkPartition reports an error unless the folders of f name the partition columns, in order.
func (l Layout) checkPartition(f File) error {
	wanted := slice.Map(l.Schema[len(l.Schema)-l.Partitioned:], func(column types.Field) string { return column.Name })
	own := f.Partition.columns()
	if len(own) < len(wanted) || !slices.EqualFunc(own[:len(wanted)], wanted, strings.EqualFold) {
		return conflictingPartitions(f.Path, f.Partition, wanted)
	}
	return nil
}

func (l Layout) partitionValue(folder PartitionValue, column types.Field) (any, error) {
	if folder.Value == nil {
		return nil, nil
	}
	return l.Parse(*folder.Value, column.Type)
}

// Schema returns the table's columns.
func (t *Table) Schema() []types.Field { return t.layout.Schema }

// Identity tells the table from those over other paths, or read in other ways.
func (t *Table) Identity() string { return t.layout.Identity }

// UnstoredColumn returns the name of a column, if there is one, that none of the files has.
func (t *Table) UnstoredColumn() string {
	for c, column := range t.layout.Schema[:len(t.layout.Schema)-t.layout.Partitioned] {
		if len(t.members) > 0 && !slices.ContainsFunc(t.members, func(m member) bool { return m.positions[c] != absent }) {
			return column.Name
		}
	}
	return ""
}

// Files returns the files that the table reads.
func (t *Table) Files() []File { return slice.Map(t.members, func(m member) File { return m.File }) }

// Version lists the files with their sizes and times, one on a line.
func (t *Table) Version() string {
	versions := make([]string, len(t.members))
	for i, m := range t.members {
		versions[i] = m.Version()
	}
	return strings.Join(versions, "\n")
}

// Stats estimates the table from a few of its files.
func (t *Table) Stats() source.Stats { return t.stats() }

// CorrectStats has correct amend the estimates, when they are first asked for.
func (t *Table) CorrectStats(correct func(source.Table, *source.Stats)) {
	t.stats = sync.OnceValue(func() source.Stats {
		stats := t.measure()
		correct(t, &stats)
		return stats
	})
}
