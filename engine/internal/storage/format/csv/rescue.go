package csv

import (
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/grid"
	"matchbook/engine/types"
)

// rescuer fills the column for rescued data. It looks at every field, whichever of them the query reads.
type rescuer struct {
	*format.Rescued
	column int // among those that are read
	probes []probe
}

// probe tries whether a field fits its column.
type probe struct {
	name    string
	field   int
	set     codec.Setter // nil if the table has no column for it
	scratch *vec.Vector
}

// newRescuer is for a file whose columns, by their place in found, are read as schema.
func (d *Detecting) newRescuer(f format.File, s *inference, schema []types.Field, found []int, column int) *rescuer {
	r := &rescuer{Rescued: format.NewRescued(f), column: column}
	for own, c := range s.Columns {
		p := probe{name: c.Name, field: c.Position}
		if at := slices.Index(found, own); at >= 0 {
			if schema[at].Type.Kind == types.StringKind {
				continue
			}
			p.name = schema[at].Name
			p.set = d.setter(s.decisions[own].notation, schema[at].Type)
			p.scratch = vec.New(schema[at].Type)
		}
		r.probes = append(r.probes, p)
	}
	return r
}

func (p probe) fits(text string) bool {
	if p.set == nil {
		return false
	}
	p.scratch.Reset(0)
	return p.set(p.scratch, p.scratch.Extend(1), text) || grid.IsNullMarker(text)
}

func (d *Detecting) rescue(r *rescuer, fields []codec.Field, columns []*vec.Vector, row int) {
	for _, p := range r.probes {
		if p.field < len(fields) && d.hasValue(fields[p.field]) && !p.fits(fields[p.field].Text) {
			r.AddText(p.name, fields[p.field].Text)
		}
	}
	r.Store(columns[r.column], row)
}
