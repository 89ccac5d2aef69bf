package exec

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// write hands its rows to the receiver of the run, which is a transaction of the node's sink. That is begun and
// committed by whoever calls Run, since an interrupted run may leave its workers behind.
func (x *execution) write(n *plan.Write, d demand, out sink) error {
	return x.produce(n.Child, d, func(w *worker) consumer {
		next := out(w)
		buffers := make([]vec.Vector, len(d.columns))
		flat := vec.Batch{Cols: make([]*vec.Vector, len(d.columns))}
		return func(b *vec.Batch) error {
			flat.Len = b.Len
			for i, column := range b.Cols {
				flat.Cols[i] = buffers[i].Flatten(column)
			}
			return next(&flat)
		}
	})
}
