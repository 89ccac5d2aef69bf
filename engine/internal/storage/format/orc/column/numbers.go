package column

import (
	"unsafe"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/types"
)

// flat is what the decoders of all types that are not nested have.
type flat struct {
	node      *Node
	t         *types.Type
	all, some vec.Vector
}

// view returns the listed elements, or all for nil, of those that lie in some bytes.
func (f *flat) view(elements []byte, rows []int32) *vec.Vector {
	return selected(&f.some, f.all.ViewBytes(f.t, elements), rows)
}

// selected returns the listed rows of v as a view, or v for nil.
func selected(view, v *vec.Vector, rows []int32) *vec.Vector {
	if rows == nil {
		return v
	}
	return view.Gather(v, rows)
}

// keep moves the listed values to the front, and returns them, or all for nil.
func keep[T stream.Integer](values []T, rows []int32) []T {
	if rows == nil {
		return values
	}
	if narrow, isNarrow := any(values).([]int32); isNarrow {
		simd.Gather(narrow, narrow, rows)
	} else {
		words := unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(values))), len(values))
		simd.Gather(words, words, rows)
	}
	return values[:len(rows)]
}

type booleans struct {
	flat
	data stream.Booleans
}

func (d *booleans) open(s *Stripe) ([]stream.Seeker, error) {
	d.data.Open(s.locate(d.node, meta.Data))
	return []stream.Seeker{&d.data}, nil
}

func (d *booleans) read(n int, rows []int32) (*vec.Vector, error) {
	flags, err := d.data.Next(n)
	if err != nil {
		return nil, err
	}
	return d.view(stream.BytesOf(flags), rows), nil
}

func (d *booleans) skip(n int) error { return d.data.Skip(n) }
func (d *booleans) close()           { d.data.Close() }

type tinyints struct {
	flat
	data stream.Bytes
}

func (d *tinyints) open(s *Stripe) ([]stream.Seeker, error) {
	d.data.Open(s.locate(d.node, meta.Data))
	return []stream.Seeker{&d.data}, nil
}

func (d *tinyints) read(n int, rows []int32) (*vec.Vector, error) {
	values, err := d.data.Next(n)
	if err != nil {
		return nil, err
	}
	return d.view(values, rows), nil
}

func (d *tinyints) skip(n int) error { return d.data.Skip(n) }
func (d *tinyints) close()           { d.data.Close() }

type floats struct {
	flat
	data stream.Input
}

func (d *floats) open(s *Stripe) ([]stream.Seeker, error) {
	d.data.Open(s.locate(d.node, meta.Data))
	return []stream.Seeker{&d.data}, nil
}

func (d *floats) read(n int, rows []int32) (*vec.Vector, error) {
	elements, err := d.data.Take(n * vec.Width(d.t))
	if err != nil {
		return nil, err
	}
	return d.view(elements, rows), nil
}

func (d *floats) skip(n int) error { return d.data.Skip(n * vec.Width(d.t)) }
func (d *floats) close()           { d.data.Close() }

// integers are the wider ones, and what is counted in them: dates, intervals and the decimals of ORC 2.
type integers[T stream.Integer] struct {
	flat
	data    stream.Integers[T]
	rebases bool
}

func (d *integers[T]) open(s *Stripe) ([]stream.Seeker, error) {
	isVersion2 := s.encodings[d.node.ID].IsVersion2 || d.t.Kind == types.DecimalKind
	d.data.Open(s.locate(d.node, meta.Data), signed, isVersion2)
	return []stream.Seeker{&d.data}, nil
}

func (d *integers[T]) read(n int, rows []int32) (*vec.Vector, error) {
	values, err := d.data.Next(n)
	if err != nil {
		return nil, err
	}
	if d.t.Kind == types.ShortKind {
		values = keep(values, rows)
		shorts := vec.Values[int16](d.all.ResetAs(d.t, len(values)))
		for i, value := range values {
			shorts[i] = int16(value)
		}
		return &d.all, nil
	}
	v := d.view(stream.BytesOf(values), rows)
	if d.rebases {
		rebaseDates(vec.Values[int32](v))
	}
	return v, nil
}

func (d *integers[T]) skip(n int) error { return d.data.Skip(n) }
func (d *integers[T]) close()           { d.data.Close() }

func rebaseDates(dates []int32) {
	if simd.AllBetween(dates, datetime.GregorianStart, 1<<31-1) {
		return
	}
	for i, date := range dates {
		dates[i] = datetime.RebaseDate(date)
	}
}
