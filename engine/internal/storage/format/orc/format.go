// Package orc reads and writes ORC files.
//
// A file is stripes of rows, in which each column is a few streams. The package meta parses what describes them,
// stream knows their encodings, column decodes them straight into vectors, and encode writes them.
package orc

import (
	"bytes"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/column"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Begins reports whether the first few dozen bytes of a file are as ORC's. Text may begin with its magic too.
func Begins(head []byte) bool {
	return bytes.HasPrefix(head, []byte(meta.Magic)) && slices.ContainsFunc(head, func(b byte) bool { return b < '\t' })
}

// Format is ORC.
type Format struct {
	job        format.Job
	zone       datetime.LegacyZone
	merges     bool // the columns are those of every file, not of the first
	byPosition bool
	writing    writing

	mapping format.Mapping // parallel to mapped
	mapped  []types.Field
}

// New returns the format that Spark's options describe.
// ORC keeps what a clock showed, not an instant, and the zone is that of the clock by which TIMESTAMPs are taken.
func New(job format.Job, o *codec.Options, zone *time.Location) Format {
	return Format{
		job:        job,
		zone:       datetime.LegacyZoneOf(zone),
		merges:     o.Flag(false, "mergeSchema"),
		byPosition: o.Flag(false, "orc.force.positional.evolution"),
		writing:    writingOf(o),
	}
}

// Infer returns the columns of the first file that has any, or with mergeSchema those of all.
func (o Format) Infer(all []format.File) ([]types.Field, error) {
	return format.InferColumns(o.job, all, o.merges, o.columnsOf)
}

func (o Format) columnsOf(f format.File) ([]types.Field, error) {
	t, err := readTail(o.job.Context, f)
	if err != nil {
		return nil, err
	}
	for _, c := range t.root.Kids {
		if c.Unsupported != nil {
			return nil, sqlerr.New("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
				"The column `%s` of %s holds %v.", c.Name, f.Path, c.Unsupported).
				WithHint("List the other columns, as in CREATE TEMP VIEW v (id INT) USING orc OPTIONS (path '...').")
		}
	}
	return t.root.Fields(), nil
}

// Open finds the wanted columns in f.
func (o Format) Open(f format.File, wanted []types.Field) (format.Part, error) {
	t, err := readTail(o.job.Context, f)
	if err != nil {
		return nil, err
	}
	columns, err := o.find(t, wanted)
	if err != nil {
		return nil, err
	}
	p := &part{tail: t, file: f, ctx: o.job.Context}
	p.conventions = column.Conventions{
		Zone:          o.zone,
		IsHybrid:      !t.footer.IsProleptic && o.mapping == nil,
		PacksDecimals: t.isDraftOfVersion2(),
	}
	for i, c := range columns {
		if c != nil {
			p.schema = append(p.schema, wanted[i])
			p.columns = append(p.columns, c)
		}
	}
	if !store.IsLocal(f.Path) {
		return p, t.readLayouts(o.job.Context, f)
	}
	return p, nil
}

// find returns nil for a column that the file lacks.
func (o Format) find(t *tail, wanted []types.Field) ([]*column.Column, error) {
	stored := t.root.Kids
	if o.mapping != nil || !o.byPosition && !areNameless(stored, wanted) {
		hasIDs := slices.ContainsFunc(stored, func(c *column.Node) bool { return c.FieldID > 0 })
		mapping := format.StoredField{Parts: o.mapping.Pick(o.mapped, wanted)}
		return t.root.As(types.Struct(wanted...), mapping).Parts, o.mapping.CheckIDs(t.path, hasIDs)
	}

	if len(stored) > len(wanted) {
		return nil, store.Unreadable(t.path, "its columns go by position, and it has more of them than its table")
	}
	columns := make([]*column.Column, len(wanted))
	for i, c := range stored {
		columns[i] = c.As(wanted[i].Type, format.StoredField{})
	}
	return columns, nil
}

// areNameless reports whether a file's columns are called _col0 and so on, as Hive 1 had them, and the table's are not.
func areNameless(stored []*column.Node, wanted []types.Field) bool {
	find := types.FieldFinder(wanted)
	return !slices.ContainsFunc(stored, func(c *column.Node) bool {
		return !strings.HasPrefix(c.Name, "_col") || find(c.Name) >= 0
	})
}

// Holds reports whether ORC can store t.
func (Format) Holds(t *types.Type) bool {
	return !t.Contains(func(t *types.Type) bool {
		return t.Kind == types.NullKind || t.Kind == types.CalendarIntervalKind || t.Kind == types.VariantKind
	})
}
