package exec

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// windower computes window functions over sorted rows, for one worker.
type windower struct {
	windowing
	operands []*eval.Program // for each call, its children
	results  *vec.Batch
	part     vec.Batch

	starts []int32 // of each partition, and then the end of the last
	// When the rows are a piece of one partition, these count the rest of it.
	before, after int32
	fn.Partition
}

func (w windowing) newWindower(calls []*plan.WindowCall) *windower {
	w.calls = calls
	programs := slice.Map(calls, w.compileOperands)
	return &windower{windowing: w, results: vec.NewBatch(plan.Types(calls)), operands: programs}
}

// compileOperands compiles a call's arguments, and then the keys at the two ends of its frames.
func (w windowing) compileOperands(call *plan.WindowCall) *eval.Program {
	operands := call.Fn.Children()
	for _, edge := range []plan.Expr{call.Spec.Frame.Lower.Edge, call.Spec.Frame.Upper.Edge} {
		if edge == nil {
			edge = plan.True
		}
		operands = append(operands, edge)
	}
	return eval.CompileFlat(w.x.ctx, operands, w.input)
}

// deliver computes the calls over whole partitions, and passes the rows on.
func (w *windower) deliver(rows *vec.Batch, push consumer) error {
	if err := w.compute(rows, 0, rows.Len); err != nil {
		return err
	}
	return w.emit(rows, push)
}

func (w *windower) emit(rows *vec.Batch, push consumer) error {
	whole := &vec.Batch{Cols: slice.Pick(slices.Concat(rows.Cols[:len(w.input)], w.results.Cols), w.wanted)}
	for piece := range (rowRange{0, rows.Len}).pieces(w.x.BatchSize) {
		if err := push(w.part.Slice(whole, piece.from, piece.to)); err != nil {
			return err
		}
	}
	return nil
}

// compute sets the results of the rows [first, end). The others serve only in frames, and their own are empty.
func (w *windower) compute(rows *vec.Batch, first, end int) error {
	w.findPeers(rows)
	for i, call := range w.calls {
		edges, err := w.evaluate(i, rows)
		if err != nil {
			return err
		}
		w.FrameTo = w.bound(w.FrameTo, call.Spec, true, w.orderKeys(rows), edges[1])
		w.FrameFrom = w.bound(w.FrameFrom, call.Spec, false, w.orderKeys(rows), edges[0])
		for row, from := range w.FrameFrom {
			if w.FrameTo[row] < from || row < first || row >= end {
				w.FrameTo[row] = from
			}
		}
		if err := w.apply(call, w.results.Cols[i].ResetAs(call.Type(), rows.Len)); err != nil {
			return sqlerr.At(err, call.At)
		}
	}
	return nil
}

// evaluate sets Args to a call's arguments, and returns the keys at the two ends of its frames.
func (w *windower) evaluate(call int, rows *vec.Batch) (edges []*vec.Vector, err error) {
	operands, err := w.operands[call].Eval(rows, nil)
	if err != nil {
		return nil, err
	}
	w.Args = operands.Cols[:len(operands.Cols)-2]
	return operands.Cols[len(w.Args):], nil
}

func (w *windower) findPeers(rows *vec.Batch) {
	n := rows.Len
	partition := vec.RowComparer(w.partitionKeys(rows), w.partitionKeys(rows))
	order := vec.RowComparer(w.orderKeys(rows), w.orderKeys(rows))
	w.starts = append(w.starts[:0], 0)
	w.PeerFrom = vec.Resize(w.PeerFrom, n)
	w.PeerTo = vec.Resize(w.PeerTo, n)

	for from, to := 0, 1; from < n; to++ {
		ends := to == n || partition(to-1, to) != 0
		if ends {
			w.starts = append(w.starts, int32(to))
		}
		if ends || order(to-1, to) != 0 {
			for row := from; row < to; row++ {
				w.PeerFrom[row], w.PeerTo[row] = int32(from), int32(to)
			}
			from = to
		}
	}
}

func boundOf(spec plan.WindowSpec, upper bool) plan.Bound {
	if upper {
		return spec.Frame.Upper
	}
	return spec.Frame.Lower
}

// bound returns one end of each row's frame. The upper end is exclusive, and is found first.
func (w *windower) bound(ends []int32, spec plan.WindowSpec, upper bool, keys []*vec.Vector, edge *vec.Vector) []int32 {
	b := boundOf(spec, upper)
	ends = vec.Resize(ends, len(w.PeerFrom))
	var before func(candidate, row int) bool
	if b.Edge != nil {
		before = precedes(spec.Order[0], keys[0], edge, upper)
	}
	offset := int64(vec.Bit(upper))
	if spec.Frame.Rows && b.Offset != nil {
		offset += int64(plan.Count(b.Offset)) * int64(1-2*vec.Bit(b.Kind == plan.Preceding))
	}

	for p, from := range w.starts[:len(w.starts)-1] {
		to, cursor := w.starts[p+1], from
		first, end := from-w.before, to+w.after
		for row := from; row < to; row++ {
			switch {
			case b.Kind == plan.UnboundedPreceding:
				ends[row] = first
			case b.Kind == plan.UnboundedFollowing:
				ends[row] = end
			case spec.Frame.Rows:
				ends[row] = int32(min(max(int64(row)+offset, int64(first)), int64(end)))
			case before != nil:
				for cursor < to && w.mayPass(cursor, row, upper) && before(int(cursor), int(row)) {
					cursor++
				}
				ends[row] = cursor
			case upper:
				ends[row] = w.PeerTo[row]
			default:
				ends[row] = w.PeerFrom[row]
			}
		}
	}
	return ends
}

// mayPass keeps a frame's lower end from overtaking its upper end. Without ANSI mode an edge can wrap
// around, and the later rows would then lose their frames too.
func (w *windower) mayPass(candidate, row int32, upper bool) bool {
	return upper || candidate < w.FrameTo[row]
}

// precedes returns whether a candidate's key sorts before a row's edge, or also level with it.
func precedes(order *plan.SortOrder, keys, edges *vec.Vector, orLevel bool) func(candidate, row int) bool {
	compare := vec.Comparer(keys, edges)
	return func(candidate, row int) bool {
		result := compare(candidate, row)
		reversed := order.Descending
		if keys.IsNull(candidate) || edges.IsNull(row) {
			reversed = !order.NullsFirst
		}
		if reversed {
			result = -result
		}
		return result < vec.Bit(orLevel)
	}
}

func (w *windower) apply(call *plan.WindowCall, out *vec.Vector) error {
	def := fn.Of(call.Fn.Call)
	if def.Window == nil {
		return w.aggregate(call, out)
	}
	for p := range len(w.starts) - 1 {
		w.From, w.To = w.starts[p], w.starts[p+1]
		w.First, w.End = w.From-w.before, w.To+w.after
		if err := def.Window.Loop(call.Fn, &w.Partition, out); err != nil {
			return err
		}
	}
	return nil
}
