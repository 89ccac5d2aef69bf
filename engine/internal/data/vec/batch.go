package vec

import "matchbook/engine/types"

// Batch is Len rows as columns. One that is passed to a function is borrowed until it returns.
type Batch struct {
	Cols []*Vector
	Len  int
}

// NewBatch returns an empty batch to append to.
func NewBatch(columns []*types.Type) *Batch {
	b := &Batch{Cols: make([]*Vector, len(columns))}
	for i, t := range columns {
		b.Cols[i] = New(t)
	}
	return b
}

// BatchOf returns a batch of boxed rows.
func BatchOf(columns []*types.Type, rows [][]any) *Batch {
	b := NewBatch(columns)
	b.Len = len(rows)
	for c, col := range b.Cols {
		col.Reset(len(rows))
		for i, row := range rows {
			col.Set(i, row[c])
		}
	}
	return b
}

// Append copies the listed rows of src, or all for nil, to the end of b.
func (b *Batch) Append(src *Batch, rows []int32) {
	for i, col := range b.Cols {
		col.Append(src.Cols[i], rows)
	}
	if rows == nil {
		b.Len += src.Len
	} else {
		b.Len += len(rows)
	}
}

// Clear empties a batch that is appended to, and keeps its memory.
func (b *Batch) Clear() {
	for _, col := range b.Cols {
		col.Reset(0)
	}
	b.Len = 0
}

// Clone returns a copy of b that shares nothing with it.
func (b *Batch) Clone() *Batch {
	clone := &Batch{Cols: make([]*Vector, len(b.Cols)), Len: b.Len}
	for i, col := range b.Cols {
		clone.Cols[i] = col.Clone()
	}
	return clone
}

// Gather makes b a view of the listed rows of src, and returns b.
func (b *Batch) Gather(src *Batch, rows []int32) *Batch {
	for i, col := range b.views(len(src.Cols), len(rows)) {
		col.Gather(src.Cols[i], rows)
	}
	return b
}

// Slice makes b a view of src's rows [from, to), and returns b.
func (b *Batch) Slice(src *Batch, from, to int) *Batch {
	for i, col := range b.views(len(src.Cols), to-from) {
		col.Slice(src.Cols[i], from, to)
	}
	return b
}

// Row returns row i, boxed.
func (b *Batch) Row(i int) []any {
	row := make([]any, len(b.Cols))
	for c, col := range b.Cols {
		row[c] = col.Get(i)
	}
	return row
}

// Bytes returns the size of b's contents.
func (b *Batch) Bytes() int64 {
	var size int64
	for _, col := range b.Cols {
		size += col.Bytes()
	}
	return size
}

// Footprint is Bytes with the columns' Spare, for a batch that keeps growing.
func (b *Batch) Footprint() int64 {
	size := b.Bytes()
	for _, col := range b.Cols {
		size += col.Spare()
	}
	return size
}

func (b *Batch) views(columns, rows int) []*Vector {
	for len(b.Cols) < columns {
		b.Cols = append(b.Cols, new(Vector))
	}
	b.Cols = b.Cols[:columns]
	b.Len = rows
	return b.Cols
}

// Empty returns a batch without rows that has the columns of b.
func (b *Batch) Empty() *Batch {
	empty := new(Batch)
	for _, column := range b.Cols {
		empty.Cols = append(empty.Cols, New(column.Type))
	}
	return empty
}

// EmptyFor is Empty with room for so many rows like those of b, which has been appended to.
func (b *Batch) EmptyFor(rows int) *Batch {
	empty := b.Empty()
	for i, column := range empty.Cols {
		column.expectLike(b.Cols[i], float64(rows)/float64(max(b.Len, 1)))
	}
	return empty
}

func (v *Vector) expectLike(model *Vector, times float64) {
	const margin = 1.05 // for rows that are a little larger
	v.Expect(int(margin*times*float64(model.len)), int(margin*times*float64(len(model.Heap))))
	for i, kid := range v.Kids {
		kid.expectLike(model.Kids[i], times)
	}
}
