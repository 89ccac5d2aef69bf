package state

import (
	"slices"

	"github.com/zeebo/xxh3"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Rows is a flat batch whose last three columns are a table's own: each row's hash, id and time.
type Rows struct{ *vec.Batch }

// OwnColumns are the types of those three.
var OwnColumns = []*types.Type{types.Long, types.Long, types.Long}

// NewRows returns values, which it borrows, as rows that have no ids yet.
func NewRows(values *vec.Batch, hashes, times []int64) Rows {
	rows := Rows{&vec.Batch{Cols: slices.Clone(values.Cols), Len: values.Len}}
	for _, t := range OwnColumns {
		rows.Cols = append(rows.Cols, vec.New(t).Reset(values.Len))
	}
	copy(rows.Hashes(), hashes)
	clear(rows.IDs())
	copy(rows.Times(), times)
	return rows
}

// Values returns the columns that are the caller's.
func (r Rows) Values() *vec.Batch {
	return &vec.Batch{Cols: slices.Clip(r.Cols[:len(r.Cols)-len(OwnColumns)]), Len: r.Len}
}

// Hashes returns what the rows are found by.
func (r Rows) Hashes() []int64 { return r.own(0) }

// IDs rise in the order in which rows came to the table. A row that is new has 0.
func (r Rows) IDs() []int64 { return r.own(1) }

// Times say when the rows expire, which is once the watermark is later. A row keeps its time for life.
func (r Rows) Times() []int64 { return r.own(2) }

func (r Rows) own(column int) []int64 {
	return vec.Values[int64](r.Cols[len(r.Cols)-len(OwnColumns)+column])[:r.Len]
}

// Hash returns a hash of each row, which is the same for those that GROUP BY puts together.
// Checkpoints hold these hashes, so they must never change.
func Hash(keys *vec.Batch) []int64 {
	encoders := make([]func([]byte, int) []byte, len(keys.Cols))
	for i, column := range keys.Cols {
		encoders[i] = vec.KeyEncoder(new(vec.Vector).Flatten(column))
	}

	hashes := make([]int64, keys.Len)
	var key []byte
	for row := range hashes {
		key = key[:0]
		for _, encode := range encoders {
			key = encode(key, row)
		}
		hashes[row] = int64(xxh3.Hash(key))
	}
	return hashes
}
