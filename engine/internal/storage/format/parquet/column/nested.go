package column

import (
	"errors"
	"slices"

	"matchbook/engine/internal/data/variant/shredded"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/types"
)

// nested is what structs and lists share: their kids, and a leaf below whose levels tell of them.
type nested struct {
	t *types.Type
	levels
	kids          []decoder // nil for one that is NULL throughout
	guide         leafDecoder
	onlyForLevels decoder // the guide, if it belongs to no kid

	values      []*vec.Vector // of the kids
	views       []vec.Vector
	absent      []absent
	items       []byte
	out, picked vec.Vector
}

// readKids leaves nil the values of those that are not read.
func (n *nested) readKids(r run) error {
	clear(n.values)
	if n.onlyForLevels != nil {
		_, err := n.onlyForLevels.read(r)
		return err
	}

	for i, kid := range n.kids {
		if kid == nil {
			continue
		}
		v, err := kid.read(r)
		if err != nil {
			return err
		}
		n.values[i] = n.views[i].FlattenKeepingCodes(v)
	}
	return nil
}

// completeKids sees to it that each has the given length.
func (n *nested) completeKids(length int) error {
	for i, v := range n.values {
		switch {
		case v != nil && v.Len() != length:
			return page.ErrCorrupt
		case v == nil:
			n.values[i] = n.absent[i].take(length)
		}
	}
	return nil
}

// markNulls does so for the listed items, or for all.
func (n *nested) markNulls(rows []int32) {
	entries := n.guide.entries()
	if !entries.hasNull(n.levels) {
		return
	}
	n.items = entries.items(n.levels, n.items)
	if rows == nil {
		rows = vec.Identity(len(n.items))
	}
	nulls := n.out.MutableNulls()
	for i, row := range rows {
		nulls[i] = n.items[row] < n.present
	}
}

type structs struct{ nested }

func (s *structs) read(r run) (*vec.Vector, error) {
	if err := s.readKids(r); err != nil {
		return nil, err
	}
	length := s.length(r)
	if err := s.completeKids(length); err != nil {
		return nil, err
	}
	s.out.ViewFields(s.t, s.values, length)
	s.markNulls(r.rows)
	return &s.out, nil
}

func (s *structs) length(r run) int {
	switch {
	case r.rows != nil:
		return len(r.rows)
	case s.lists == 0:
		return r.n
	}
	for _, v := range s.values {
		if v != nil {
			return v.Len()
		}
	}
	s.items = s.guide.entries().items(s.levels, s.items)
	return len(s.items)
}

// lists reads arrays and maps.
type lists struct {
	nested
	offsets []uint32
}

var errNullKey = errors.New("a map has NULL for a key")

func (l *lists) read(r run) (*vec.Vector, error) {
	if err := l.readKids(run{start: r.start, n: r.n}); err != nil {
		return nil, err
	}
	l.offsets = l.guide.entries().offsets(l.levels, l.offsets)
	n := len(l.offsets) - 1
	if l.lists == 0 && n != r.n {
		return nil, page.ErrCorrupt
	}
	if err := l.completeKids(int(l.offsets[n])); err != nil {
		return nil, err
	}
	if l.t.Kind == types.MapKind && slices.Contains(l.values[0].Nulls, true) {
		return nil, errNullKey
	}

	spans := vec.Values[vec.Span](l.out.ResetLists(l.t, l.values, n))
	for i, end := range l.offsets[1:] {
		spans[i] = vec.Span{Off: l.offsets[i], Len: end - l.offsets[i]}
	}
	l.markNulls(nil)
	return selected(&l.picked, &l.out, r.rows), nil
}

// variants reads the group in which a VARIANT is stored.
type variants struct {
	stored decoder
	out    vec.Vector
}

func (v *variants) read(r run) (*vec.Vector, error) {
	stored, err := v.stored.read(r)
	if err != nil {
		return nil, err
	}
	return &v.out, shredded.Assemble(stored, &v.out)
}
