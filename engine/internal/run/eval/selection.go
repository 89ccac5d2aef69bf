package eval

import (
	"unsafe"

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
	for i, p := range positions {
		(*buffer)[i] = s.rows[p]
	}
	return selection{batch: s.batch, rows: *buffer}
}

// whereTrue writes to kept, which may be rows itself, each rows[i] for which v is true.
func whereTrue(v *vec.Vector, rows, kept []int32) []int32 {
	values := vec.Values[bool](v)
	n := 0
	if v.Nulls != nil {
		for i, value := range values {
			kept[n] = rows[i]
			n += vec.Bit(value) &^ vec.Bit(v.Nulls[i])
		}
		return kept[:n]
	}

	i := 0
	for ; i+8 <= len(values); i += 8 {
		word := *(*uint64)(unsafe.Pointer(&values[i]))
		if word == 0 {
			continue
		}
		eight, flags := (*[8]int32)(rows[i:]), (*[8]bool)(values[i:])
		for j, row := range eight {
			kept[n] = row
			n += vec.Bit(flags[j])
		}
	}

	for ; i < len(values); i++ {
		kept[n] = rows[i]
		n += vec.Bit(values[i])
	}
	return kept[:n]
}
