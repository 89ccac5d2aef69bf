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
			views:       vec.NewBatch(plan.Types(d.columns)).Cols,
			coded:       make([]vec.Vector, len(d.columns)),
			out:         vec.Batch{Cols: make([]*vec.Vector, len(d.columns))},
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
	fromInput, fromElement []int   // for each column of the output; one of the two is -1
	rows, elements         []int32 // an element of -1 stands for NULLs
	structs                vec.Vector
	views                  []*vec.Vector
	coded                  []vec.Vector
	out                    vec.Batch
	next                   consumer
}

// shortArray is the length up to which an array's pairs are written without a loop, whose end would be mispredicted.
const shortArray = 8

func (g *generator) push(b *vec.Batch) error {
	size := g.x.BatchSize
	g.rows = vec.Resize(g.rows, size+shortArray)
	g.elements = vec.Resize(g.elements, size+shortArray)
	arrays := b.Cols[len(b.Cols)-1]
	n := 0
	for i, span := range vec.Values[vec.Span](arrays) {
		row, first, left := int32(i), int32(span.Off), int(span.Len)*vec.Bit(!arrays.IsNull(i))
		if g.outer && left == 0 {
			first, left = -1, 1
		}
		for {
			rows, elements := (*[shortArray]int32)(g.rows[n:]), (*[shortArray]int32)(g.elements[n:])
			rows[0], rows[1], rows[2], rows[3] = row, row, row, row
			rows[4], rows[5], rows[6], rows[7] = row, row, row, row
			elements[0], elements[1], elements[2], elements[3] = first, first+1, first+2, first+3
			elements[4], elements[5], elements[6], elements[7] = first+4, first+5, first+6, first+7
			taken := min(left, shortArray, size-n)
			n += taken
			if n == size {
				if err := g.flush(b, n); err != nil {
					return err
				}
				n = 0
			}
			if taken == left {
				break
			}
			first += int32(taken)
			left -= taken
		}
	}
	return g.flush(b, n)
}

// flush passes on the first n pairs.
func (g *generator) flush(b *vec.Batch, n int) error {
	if err := g.x.interrupted(g.pipeline); err != nil || n == 0 {
		return err
	}

	structs := g.pick(b.Cols[len(b.Cols)-1].Kids[0], g.elements[:n])
	for i, view := range g.views {
		if g.fromInput[i] >= 0 {
			view.Gather(b.Cols[g.fromInput[i]], g.rows[:n])
		} else {
			view.Alias(structs.Kids[g.fromElement[i]]).AddNulls(structs)
		}
		g.out.Cols[i] = g.coded[i].Coded(view)
	}
	g.out.Len = n
	return g.next(&g.out)
}

// pick copies nothing where the arrays lie end to end, as those of a file do.
func (g *generator) pick(structs *vec.Vector, elements []int32) *vec.Vector {
	first, strays := elements[0], int32(0)
	for i, element := range elements {
		strays |= element ^ (first + int32(i))
	}
	if first >= 0 && strays == 0 {
		return g.structs.Slice(structs, int(first), int(first)+len(elements))
	}
	return g.structs.GatherOrNull(structs, elements)
}
