package files

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/source"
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
		if len(f.Partition) < layout.Partitioned {
			continue // a stray file beside the partitions' folders
		}
		m, err := layout.open(f)
		if err != nil {
			return nil, err
		}
		t.members = append(t.members, m)
	}
	return t, nil
}

func (l Layout) open(f File) (m member, err error) {
	stored := len(l.Schema) - l.Partitioned
	m = member{File: f, positions: make([]int, len(l.Schema)), constants: make([]any, len(l.Schema))}
	if m.part, err = l.Format.Open(f, l.Schema[:stored]); err != nil {
		return m, err
	}
	present, next := m.part.Schema(), 0
	for c, column := range l.Schema {
		m.positions[c] = absent
		switch {
		case c >= stored:
			if m.constants[c], err = l.partitionValue(f, f.Partition[c-stored], column); err != nil {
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

func (l Layout) partitionValue(f File, folder PartitionValue, column types.Field) (any, error) {
	if !strings.EqualFold(folder.Column, column.Name) {
		return nil, f.Unreadable(fmt.Sprintf("its folder names the column %s where the others name %s", folder.Column, column.Name))
	}
	if folder.Value == nil {
		return nil, nil
	}
	return l.Parse(*folder.Value, column.Type)
}

// Schema returns the table's columns.
func (t *Table) Schema() []types.Field { return t.layout.Schema }

// Identity tells the table from those over other paths, or read in other ways.
func (t *Table) Identity() string { return t.layout.Identity }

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

// Scan numbers the morsels of all files, leaving out the partitions that the bounds rule out.
func (t *Table) Scan(ctx context.Context, request source.Request) (source.Scan, error) {
	s := &scan{schema: t.layout.Schema, columns: request.Columns, metadata: t.metadata}
	for i := range t.members {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		m := &t.members[i]
		own, ok := m.translate(request, t.layout.Schema)
		if !ok {
			continue
		}
		s.bytes += m.Size
		inner := &memberScan{member: m, Scan: m.part.Scan(own), requested: own.Columns}
		for number := range inner.Morsels() {
			s.morsels = append(s.morsels, morsel{inner, number})
		}
	}
	return s, nil
}

// translate returns a request in terms of the member's part, unless its constants rule it out.
func (m *member) translate(request source.Request, schema []types.Field) (own source.Request, ok bool) {
	for _, c := range request.Columns {
		if m.positions[c] != absent {
			own.Columns = append(own.Columns, m.positions[c])
		}
	}
	for _, bound := range request.Bounds {
		if at := m.positions[bound.Column]; at != absent {
			own.Bounds = append(own.Bounds, source.Bound{Column: at, Min: bound.Min, Max: bound.Max})
		} else if value := m.constants[bound.Column]; value == nil || bound.Excludes(schema[bound.Column].Type, value, value) {
			return own, false
		}
	}
	return own, true
}

type scan struct {
	schema   []types.Field
	columns  []int
	metadata int
	morsels  []morsel
	bytes    int64
}

type memberScan struct {
	*member
	source.Scan
	requested []int
}

type morsel struct {
	of     *memberScan
	number int
}

func (s *scan) Morsels() int { return len(s.morsels) }

func (s *scan) Bytes() int64 { return s.bytes }

func (s *scan) NewReader() source.Reader {
	return &reader{scan: s, constants: make([]vec.Vector, len(s.columns))}
}

type reader struct {
	*scan
	current   *memberScan
	inner     source.Reader
	run       int
	constants []vec.Vector
}

func (r *reader) Open(number int) error {
	m := r.morsels[number]
	if m.of != r.current {
		r.Close()
		r.current, r.inner = m.of, m.of.NewReader()
	}
	return r.inner.Open(m.number)
}

func (r *reader) Next(limit int) (n int, err error) {
	r.run, err = r.inner.Next(limit)
	return r.run, err
}

func (r *reader) Column(i int, rows []int32) (*vec.Vector, error) {
	c := r.columns[i]
	if at := r.current.positions[c]; at != absent {
		return r.inner.Column(slices.Index(r.current.requested, at), rows)
	}
	n := r.run
	if rows != nil {
		n = len(rows)
	}
	values := r.constants[i].ResetAs(r.schema[c].Type, 0).Fill(r.current.constants[c], n)
	if numbered, ok := r.inner.(Numbered); ok && c == r.metadata {
		numberRows(values, numbered.FirstRow(), rows)
	}
	return values, nil
}

func (r *reader) Close() {
	if r.inner != nil {
		r.inner.Close()
		r.current, r.inner = nil, nil
	}
}
