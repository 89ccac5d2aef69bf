package column

import (
	"bytes"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
)

// Conventions are how the values of one file are to be understood.
type Conventions struct {
	// Zone is where a timestamp shows the time that its writer's clock did. It is the writer's too, if none is named.
	Zone     datetime.LegacyZone
	IsHybrid bool // dates before 1582 are Julian
	// PacksDecimals is set for a draft of ORC 2, in which those of up to 18 digits are integers.
	PacksDecimals bool
}

// Reader decodes one column, a stripe at a time and from front to back. It keeps its buffers from one to the next.
type Reader struct {
	conventions Conventions
	root        *nullable
	nodes       []*nullable // the root and all below it

	stripe   *Stripe
	isOpen   bool // nothing of a stripe is read until a value is asked for
	position int  // of the next row in the stripe
}

// decoder returns the values of a node that are not NULL. Its streams have no others.
type decoder interface {
	// open returns the streams in the order in which an index gives their positions.
	open(*Stripe) ([]stream.Seeker, error)
	// read consumes n values, and returns those listed, or all for nil. They are valid until the next call.
	read(n int, rows []int32) (*vec.Vector, error)
	skip(n int) error
	close()
}

// NewReader reports an error if the values of a column cannot become those of its wanted type.
func NewReader(c *Column, conventions Conventions) (*Reader, error) {
	r := &Reader{conventions: conventions}
	var err error
	r.root, err = r.nullable(c, false)
	return r, err
}

func (r *Reader) nullable(c *Column, isInList bool) (n *nullable, err error) {
	n = &nullable{node: c.Node}
	r.nodes = append(r.nodes, n)
	switch {
	case !c.isNestedAlike():
		n.values, err = r.leaf(c)
	case c.Stored.Kind == meta.Struct:
		n.values, err = r.structs(c, isInList)
	default:
		n.values, err = r.lists(c)
	}
	return n, err
}

// Open moves to the start of a stripe.
func (r *Reader) Open(s *Stripe) {
	r.stripe = s
	r.isOpen = false
	r.position = 0
}

// Read returns the listed rows, or all for nil, of the n that begin at start. They are valid until the next call.
func (r *Reader) Read(start, n int, rows []int32) (*vec.Vector, error) {
	if err := r.moveTo(start); err != nil {
		return nil, err
	}
	r.position = start + n
	return r.root.read(n, rows)
}

// Close gives up the buffers that other readers can use.
func (r *Reader) Close() {
	for _, n := range r.nodes {
		n.present.Close()
		n.values.close()
	}
}

func (r *Reader) moveTo(row int) error {
	if !r.isOpen {
		for _, n := range r.nodes {
			if err := n.open(r.stripe); err != nil {
				return err
			}
		}
		r.isOpen = true
	}
	if stride := r.stripe.Stride; stride > 0 && row-row%stride > r.position+vec.BatchSize {
		if err := r.enterGroup(row / stride); err != nil {
			return err
		}
	}
	return r.root.skip(row - r.position)
}

// enterGroup moves to the start of a row group, if the index says where that is in every stream.
func (r *Reader) enterGroup(group int) error {
	positions := make([][]int64, len(r.nodes))
	for i, n := range r.nodes {
		index, err := r.stripe.Index(n.node)
		if err != nil || index == nil || len(index[group].Positions) != n.coordinates() {
			return err
		}
		positions[i] = index[group].Positions
	}
	for i, n := range r.nodes {
		if err := n.moveTo(positions[i]); err != nil {
			return err
		}
	}
	r.position = group * r.stripe.Stride
	return nil
}

// nullable puts the NULLs of a node among its values.
type nullable struct {
	node     *Node
	values   decoder
	hasNulls bool // in this stripe
	present  stream.Booleans
	streams  []stream.Seeker

	places []int32 // of each row among the values; -1 for a NULL
	out    vec.Vector
}

func (d *nullable) open(s *Stripe) (err error) {
	if s.encodings[d.node.ID].IsDictionary && d.node.Type != nil && !vec.IsText(d.node.Type) {
		return meta.ErrMalformed
	}
	present := s.locate(d.node, meta.Present)
	d.present.Open(present)
	d.hasNulls = present.End > present.Start
	d.streams, err = d.values.open(s)
	if d.hasNulls {
		d.streams = append([]stream.Seeker{&d.present}, d.streams...)
	}
	return err
}

func (d *nullable) coordinates() (n int) {
	for _, s := range d.streams {
		n += s.Coordinates()
	}
	return n
}

func (d *nullable) moveTo(positions []int64) error {
	for _, s := range d.streams {
		if err := s.MoveTo(positions[:s.Coordinates()]); err != nil {
			return err
		}
		positions = positions[s.Coordinates():]
	}
	return nil
}

// nextPresent consumes the flags of n rows, and counts those that are set. There are none if all would be.
func (d *nullable) nextPresent(n int) (present []bool, count int, err error) {
	if !d.hasNulls {
		return nil, n, nil
	}
	present, err = d.present.Next(n)
	return present, bytes.Count(stream.BytesOf(present), []byte{1}), err
}

func (d *nullable) skip(n int) error {
	for ; n > 0; n -= vec.BatchSize {
		_, count, err := d.nextPresent(min(n, vec.BatchSize))
		if err != nil {
			return err
		}
		if err := d.values.skip(count); err != nil {
			return err
		}
	}
	return nil
}

func (d *nullable) read(n int, rows []int32) (*vec.Vector, error) {
	present, count, err := d.nextPresent(n)
	if err != nil {
		return nil, err
	}
	if count == n {
		return d.values.read(n, rows)
	}
	values, err := d.values.read(count, nil)
	if err != nil {
		return nil, err
	}

	d.places = vec.Resize(d.places, n)
	var next int32
	for row, isPresent := range present {
		bit := int32(vec.Bit(isPresent))
		d.places[row] = next | (bit - 1)
		next += bit
	}
	return d.out.GatherOrNull(values, keep(d.places, rows)), nil
}
