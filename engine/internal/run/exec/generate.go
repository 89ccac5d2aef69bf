package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

func (x *execution) generate(n *plan.Generate, d demand, out sink) error {
	kept := among(d.columns, n.Child.Output())
	exprs := append(plan.Exprs(kept), n.Generator)
	return x.compute(exprs, n.Child, nil, func(w *worker) consumer {
		g := &generator{
			x:           x,
			pipeline:    w.pipeline,
			outer:       n.Outer,
			fromInput:   positionsOf(d.columns, kept),
			fromElement: positionsOf(d.columns, n.Attrs),
			out:         vec.NewBatch(plan.Types(d.columns)),
			next:        out(w),
		}
		return g.push
	})
}

// generator pairs each row with the elements of the array of structs in its last column.
type generator struct {
	x                      *execution
	pipeline               *pipeline
	outer                  bool
	fromInput, fromElement []int // for each column of the output; one of the two is -1
	rows, elements         []int32
	structs                vec.Vector
	out                    *vec.Batch
	next                   consumer
}

func (g *generator) push(b *vec.Batch) error {
	arrays := b.Cols[len(b.Cols)-1]
	for row, span := range vec.Values[vec.Span](arrays) {
		first, count := int32(span.Off), int32(span.Len)
		if arrays.IsNull(row) || count == 0 {
			first = -1
			count = int32(vec.Bit(g.outer))
		}
		for element := range count {
			g.rows = append(g.rows, int32(row))
			g.elements = append(g.elements, first+element)
			if len(g.rows) == g.x.BatchSize {
				if err := g.flush(b); err != nil {
					return err
				}
			}
		}
	}
	return g.flush(b)
}

func (g *generator) flush(b *vec.Batch) error {
	if err := g.x.interrupted(g.pipeline); err != nil || len(g.rows) == 0 {
		return err
	}

	structs := g.structs.GatherOrNull(b.Cols[len(b.Cols)-1].Kids[0], g.elements)
	for i, column := range g.out.Cols {
		if g.fromInput[i] >= 0 {
			column.Gather(b.Cols[g.fromInput[i]], g.rows)
		} else {
			column.Alias(structs.Kids[g.fromElement[i]]).AddNulls(structs)
		}
	}

	g.out.Len = len(g.rows)
	g.rows = g.rows[:0]
	g.elements = g.elements[:0]
	return g.next(g.out)
}
