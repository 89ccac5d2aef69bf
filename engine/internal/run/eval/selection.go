package eval

import (
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
)

// selection is the rows that a step evaluates: those listed, or the whole batch for nil.
type selection struct {
	batch *vec.Batch
	rows  []int32
}

func (s selection) len() int {
	if s.rows == nil {
		return s.batch.Len
	}
	return len(s.rows)
}

func (s selection) listed() []int32 {
	if s.rows == nil {
		return vec.Identity(s.batch.Len)
	}
	return s.rows
}

// narrow returns the rows at the given positions of s, using *buffer if it must.
func (s selection) narrow(positions []int32, buffer *[]int32) selection {
	switch {
	case len(positions) == s.len():
		return s
	case s.rows == nil:
		return selection{batch: s.batch, rows: positions}
	}
	*buffer = vec.Resize(*buffer, len(positions))
	simd.Gather(*buffer, s.rows, positions)
	return selection{batch: s.batch, rows: *buffer}
}
