package column

import (
	"errors"
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/types"
)

// nested is what the decoders of structs and lists have.
type nested struct {
	t      *types.Type
	parts  []*nullable // nil for a field that is not read
	values []*vec.Vector
	views  []vec.Vector
	out    vec.Vector
}

func (r *Reader) nested(c *Column, isInList bool) (n nested, err error) {
	count := len(c.Parts)
	n.t = c.Wanted
	n.parts = make([]*nullable, count)
	n.values = make([]*vec.Vector, count)
	n.views = make([]vec.Vector, count)
	for i, part := range c.Parts {
		if part != nil && err == nil {
			n.parts[i], err = r.nullable(part, isInList)
		}
	}
	return n, err
}

func skipAll(parts []*nullable, n int) error {
	for _, part := range parts {
		if part == nil {
			continue
		}
		if err := part.skip(n); err != nil {
			return err
		}
	}
	return nil
}

// structs have no stream. Each field has a value, or a NULL, for each struct that is not NULL.
type structs struct {
	nested
	// witness is a field that is only skipped, so that a list cannot claim more structs than the file has.
	witness []*nullable
}

func (r *Reader) structs(c *Column, isInList bool) (*structs, error) {
	n, err := r.nested(c, isInList)
	d := &structs{nested: n}
	isRead := slices.ContainsFunc(c.Parts, func(part *Column) bool { return part != nil })
	if err != nil || isRead || !isInList || len(c.Kids) == 0 || c.Kids[0].Type == nil {
		return d, err
	}
	first, err := r.nullable(c.Kids[0].As(c.Kids[0].Type, format.StoredField{}), isInList)
	d.witness = []*nullable{first}
	return d, err
}

func (d *structs) open(*Stripe) ([]stream.Seeker, error) { return nil, nil }
func (d *structs) close()                                {}

func (d *structs) read(n int, rows []int32) (*vec.Vector, error) {
	if err := skipAll(d.witness, n); err != nil {
		return nil, err
	}
	count := n
	if rows != nil {
		count = len(rows)
	}
	for i, field := range d.parts {
		if field == nil {
			d.values[i] = d.nulls(i, count)
			continue
		}
		values, err := field.read(n, rows)
		if err != nil {
			return nil, err
		}
		d.values[i] = d.views[i].FlattenKeepingCodes(values)
	}
	return d.out.ViewFields(d.t, d.values, count), nil
}

// nulls returns a field that is not read.
func (d *structs) nulls(field, n int) *vec.Vector {
	v := &d.views[field]
	if v.Type == nil || v.Len() != n {
		v.ResetNull(d.t.Fields[field].Type, n)
	}
	return v
}

func (d *structs) skip(n int) error {
	if err := skipAll(d.witness, n); err != nil {
		return err
	}
	return skipAll(d.parts, n)
}

var errNullKey = errors.New("it has a map with a NULL key")

// lists are arrays or maps.
type lists struct {
	nested
	node    *Node
	lengths lengths
	joined  []vec.Vector
	some    vec.Vector
}

func (r *Reader) lists(c *Column) (*lists, error) {
	n, err := r.nested(c, true)
	return &lists{nested: n, node: c.Node, joined: make([]vec.Vector, len(c.Parts))}, err
}

func (d *lists) open(s *Stripe) ([]stream.Seeker, error) {
	openIntegers(&d.lengths.Integers, s, d.node, meta.Length, unsigned)
	return []stream.Seeker{&d.lengths}, nil
}

func (d *lists) close() { d.lengths.Close() }

func (d *lists) read(n int, rows []int32) (*vec.Vector, error) {
	total, err := d.lengths.nextSpans(vec.Values[vec.Span](d.out.ResetLists(d.t, d.values, n)))
	if err != nil {
		return nil, err
	}
	for i := range d.parts {
		d.values[i], err = d.members(i, total)
		if err != nil {
			return nil, err
		}
	}
	if d.t.Kind == types.MapKind && slices.Contains(d.values[0].Nulls, true) {
		return nil, errNullKey
	}
	return selected(&d.some, &d.out, rows), nil
}

// members returns the next n elements, keys or values. Many are read in pieces, since their count may be a damaged one.
func (d *lists) members(part, n int) (*vec.Vector, error) {
	const piece = 32 * vec.BatchSize
	if n <= piece {
		members, err := d.parts[part].read(n, nil)
		if err != nil {
			return nil, err
		}
		return d.views[part].FlattenKeepingCodes(members), nil
	}
	joined := d.joined[part].ResetAs(d.t.Children()[part], 0)
	for ; n > 0; n -= piece {
		members, err := d.parts[part].read(min(n, piece), nil)
		if err != nil {
			return nil, err
		}
		joined.Append(members, nil)
	}
	return joined, nil
}

func (d *lists) skip(n int) error {
	total, err := d.lengths.nextTotal(n)
	if err != nil {
		return err
	}
	return skipAll(d.parts, total)
}
