package window

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

// countedRows are the rows of a partition that an offset counts: all, or with IGNORE NULLS those that have a value.
type countedRows struct {
	from, to int32
	listed   []int32 // nil for all
}

func counted(c *plan.AggCall, p *fn.Partition) countedRows {
	rows := countedRows{from: p.From, to: p.To}
	if nulls := p.Args[0].Nulls; c.IgnoreNulls && nulls != nil {
		rows.listed = []int32{}
		for row := p.From; row < p.To; row++ {
			if !nulls[row] {
				rows.listed = append(rows.listed, row)
			}
		}
	}
	return rows
}

// before returns how many come before a row.
func (r countedRows) before(row int32) int {
	if r.listed == nil {
		return int(row - r.from)
	}
	count, _ := slices.BinarySearch(r.listed, row)
	return count
}

// at returns the one at a position from zero, or -1.
func (r countedRows) at(position int) int32 {
	switch {
	case position < 0 || position >= r.before(r.to):
		return -1
	case r.listed == nil:
		return r.from + int32(position)
	default:
		return r.listed[position]
	}
}

// pickRows gives each row of a partition the first argument from the row that source names. Where
// that is -1 it gets NULL, or else its own last argument if there is a default.
func pickRows(p *fn.Partition, out *vec.Vector, hasDefault bool, source func(row int32) int32) {
	size := int(p.To - p.From)
	buffer := make([]int32, 3*size)
	found := buffer[:0:size]
	sources := buffer[size : size : 2*size]
	missing := buffer[2*size : 2*size]

	for row := p.From; row < p.To; row++ {
		if from := source(row); from >= 0 {
			found = append(found, row)
			sources = append(sources, from)
			continue
		}
		missing = append(missing, row)
		if !hasDefault {
			out.SetNull(int(row))
		}
	}

	var picked vec.Vector
	out.Scatter(picked.Gather(p.Args[0], sources), found)
	if hasDefault {
		out.Scatter(picked.Gather(p.Args[len(p.Args)-1], missing), missing)
	}
}
