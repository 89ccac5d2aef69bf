package aggregate

import (
	"context"
	"unsafe"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// folding is an accumulator whose state is a fixed S, without pointers, for each group. The zero
// S has seen no rows.
type folding[S any] struct {
	states []S
	// add folds in rows, none of whose arguments is NULL.
	add    func(states []S, groups []int32, args []*vec.Vector)
	merge  func(into *S, from S)
	result func(state *S, out *vec.Vector, row int) error

	nonNull nullFilter
}

// folded returns the Aggregate that folds as f does, whatever the call.
func folded[S any](f folding[S]) *fn.Aggregate {
	return &fn.Aggregate{New: func(*plan.AggCall) fn.Accumulator {
		fresh := f
		return &fresh
	}}
}

func (f *folding[S]) Grow(n int) { f.states = grow(f.states, n) }

func (f *folding[S]) Update(groups []int32, args []*vec.Vector) error {
	groups, args = f.nonNull.only(groups, args, args)
	f.add(f.states, groups, args)
	return nil
}

// State exports each group's state as its bytes. Stream checkpoints store them, so changing an S needs a migration.
func (f *folding[S]) State(groups []int32, out *vec.Batch) {
	if out.Cols == nil {
		*out = *vec.NewBatch([]*types.Type{types.Binary})
	}
	column := out.Cols[0].Reset(len(groups))
	size := f.stateSize()
	column.Heap = vec.Resize(column.Heap, size*len(groups))
	out.Len = len(groups)
	spans := vec.Values[vec.Span](column)
	for i, group := range groups {
		spans[i] = vec.Span{Off: uint32(i * size), Len: uint32(size)}
		*(*S)(unsafe.Pointer(&column.Heap[i*size])) = f.states[group]
	}
}

func (f *folding[S]) Merge(groups []int32, state []*vec.Vector) error {
	for i, span := range vec.Values[vec.Span](state[0]) {
		f.merge(&f.states[groups[i]], *(*S)(unsafe.Pointer(&state[0].Heap[span.Off])))
	}
	return nil
}

func (f *folding[S]) Result(_ context.Context, groups []int32, out *vec.Vector) error {
	for row, group := range groups {
		if err := f.result(&f.states[group], out, row); err != nil {
			return err
		}
	}
	return nil
}

func (f *folding[S]) Bytes() int64 { return int64(cap(f.states) * f.stateSize()) }

func (f *folding[S]) stateSize() int {
	var state S
	return int(unsafe.Sizeof(state))
}

// grow returns s with n elements, of which the new ones are zero.
func grow[T any](s []T, n int) []T { return vec.Reserve(s, max(0, n-len(s)))[:max(n, len(s))] }

// nullFilter leaves out the rows that have a NULL.
type nullFilter struct {
	rows, groups []int32
	nulls        []bool
	kept         vec.Batch
}

// only returns groups and args in the rows where none of required is NULL.
func (p *nullFilter) only(groups []int32, args, required []*vec.Vector) ([]int32, []*vec.Vector) {
	var nulls []bool
	for _, arg := range required {
		if nulls == nil {
			nulls = arg.Nulls
		} else if arg.Nulls != nil {
			p.nulls = append(p.nulls[:0], nulls...)
			nulls = p.nulls
			vec.Or(nulls, arg.Nulls)
		}
	}
	if nulls == nil {
		return groups, args
	}
	p.rows = simd.Select(vec.Resize(p.rows, len(groups)), vec.Identity(len(groups)), nulls[:len(groups)], false)
	rows := p.rows
	if len(rows) == len(groups) {
		return groups, args
	}

	p.groups = vec.Resize(p.groups, len(rows))
	simd.Gather(p.groups, groups, rows)
	return p.groups, p.kept.Gather(&vec.Batch{Cols: args}, rows).Cols
}

// set stores a result, or NULL unless it is defined.
func set[T any](out *vec.Vector, row int, value T, defined bool) error {
	vec.Values[T](out)[row] = value
	if !defined {
		out.SetNull(row)
	}
	return nil
}
