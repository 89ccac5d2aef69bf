package exec

import (
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
)

// largePartition computes window functions over one partition on disk, a piece at a time. The
// positions in its windower count from the piece's first row, so they may be negative.
type largePartition struct {
	*windower
	sorted  *storedRows
	extent  stretch
	account *mem.Account

	start, length int // of the piece
	peersFrom     int // where the rows that tie with the last one so far begin
	peersTo       cursor
	progress      []callProgress
	overhang      int // the most rows outside the piece that a call has needed at once
}

// callProgress is what one call carries from piece to piece.
type callProgress struct {
	lower, upper cursor // the ends of a RANGE frame

	// An aggregate whose frames start with the partition keeps its state.
	running  *framer
	added    cursor
	operands *eval.Program
	reserved int64
}

func (w windowing) overLarge(sorted *storedRows, extent stretch, account *mem.Account, push consumer) error {
	if extent.to-extent.from > math.MaxInt32 {
		return sqlerr.New("EXCEED_LIMIT_LENGTH", "A window's partition has more than %d rows.", math.MaxInt32)
	}
	w.notes.add(notePartitionInPieces)

	first := cursor{x: w.x, stored: sorted, at: extent.from, end: extent.to}
	p := &largePartition{
		windower: w.newWindower(w.calls),
		sorted:   sorted,
		extent:   extent,
		account:  account,
		start:    extent.from,
		peersTo:  first,
	}
	for range w.calls {
		p.progress = append(p.progress, callProgress{lower: first, upper: first, added: first})
	}

	deliver := func(rows *vec.Batch) error { return p.deliverPiece(rows, push) }
	for ; p.start < extent.to; p.start += p.length {
		// Pieces grow with the frames, or the same rows would be read over and over.
		p.length = min(max(w.pieceRows, p.overhang), extent.to-p.start)
		if err := p.holding(p.start, p.start+p.length, deliver); err != nil {
			return err
		}
	}

	for _, progress := range p.progress {
		account.Charge(-progress.reserved)
	}
	return nil
}

// holding has the rows [from, to) in memory while use runs.
func (p *largePartition) holding(from, to int, use func(*vec.Batch) error) error {
	blocks, _ := p.sorted.covering(from, to)
	bytes := sortFootprint(blocks)
	if to-from <= 2*p.pieceRows {
		p.account.Charge(bytes) // like any batch at work, so few rows are never refused
	} else if err := p.account.Reserve(bytes, framePurpose); err != nil {
		return err
	}
	defer p.account.Charge(-bytes)

	rows, err := p.sorted.read(p.x.ctx, 0, rowRange{from, to})
	if err != nil {
		return err
	}
	return use(rows)
}

const framePurpose = "A window's frame"

func (p *largePartition) deliverPiece(rows *vec.Batch, push consumer) error {
	p.before, p.after = int32(p.start-p.extent.from), int32(p.extent.to-p.start-p.length)
	if err := p.findPeersOnDisk(rows); err != nil {
		return err
	}
	for i, call := range p.calls {
		if err := p.computeCall(i, rows); err != nil {
			return sqlerr.At(err, call.At)
		}
	}
	for row, from := range p.PeerFrom {
		p.EarlierRanks += int32(vec.Bit(int(from) == row))
	}
	return p.emit(rows, push)
}

// findPeersOnDisk is findPeers where the first and last ties may go on outside the piece.
func (p *largePartition) findPeersOnDisk(rows *vec.Batch) error {
	p.findPeers(rows)
	last := rows.Len - 1
	firstPeers, lastPeers := p.PeerFrom[:p.PeerTo[0]], p.PeerTo[p.PeerFrom[last]:]
	if p.peersTo.at > p.start {
		fill(firstPeers, int32(p.peersFrom-p.start))
	}

	p.peersFrom = p.start + int(p.PeerFrom[last])
	p.peersTo.at = max(p.peersTo.at, p.start+rows.Len)
	return p.peersTo.seek(1, func(block *vec.Batch) func(candidate, _ int) bool {
		compare := vec.RowComparer(p.orderKeys(block), p.orderKeys(rows))
		return func(candidate, _ int) bool { return compare(candidate, last) == 0 }
	}, func(int) { fill(lastPeers, int32(p.peersTo.at-p.start)) })
}

func fill(positions []int32, position int32) {
	for i := range positions {
		positions[i] = position
	}
}

func (p *largePartition) computeCall(i int, rows *vec.Batch) error {
	call, progress := p.calls[i], &p.progress[i]
	edges, err := p.evaluate(i, rows)
	if err != nil {
		return err
	}
	p.FrameTo, err = p.boundOnDisk(p.FrameTo, call.Spec, true, edges[1], &progress.upper)
	if err != nil {
		return err
	}
	p.FrameFrom, err = p.boundOnDisk(p.FrameFrom, call.Spec, false, edges[0], &progress.lower)
	if err != nil {
		return err
	}

	window := fn.Of(call.Fn.Call).Window
	out := p.results.Cols[i].ResetAs(call.Type(), rows.Len)
	switch {
	case window != nil && window.ByPlace:
		return p.apply(call, out)
	case window == nil && call.Spec.Frame.Lower.Kind == plan.UnboundedPreceding:
		return p.runningAggregate(call, progress, out)
	case window != nil && window.Frame != nil && call.Fn.IgnoreNulls:
		// The frame of lag or lead does not count the NULLs that they pass over.
		return p.computeAmong(i, p.extent.from, p.extent.to, out)
	default:
		from, to := min(0, int(p.FrameFrom[0])), max(rows.Len, int(p.FrameTo[rows.Len-1]))
		return p.computeAmong(i, p.start+from, p.start+to, out)
	}
}

func (p *largePartition) boundOnDisk(
	ends []int32, spec plan.WindowSpec, upper bool, edges *vec.Vector, c *cursor,
) ([]int32, error) {
	if boundOf(spec, upper).Edge == nil {
		return p.bound(ends, spec, upper, nil, nil), nil
	}
	ends = vec.Resize(ends, p.length)
	return ends, c.seek(p.length, func(block *vec.Batch) func(candidate, row int) bool {
		before := precedes(spec.Order[0], p.orderKeys(block)[0], edges, upper)
		return func(candidate, row int) bool {
			return p.mayPass(int32(c.at-p.start), int32(row), upper) && before(candidate, row)
		}
	}, func(row int) { ends[row] = int32(c.at - p.start) })
}

// computeAmong takes the rows [from, to), which hold the piece and all of its frames, for the whole partition.
func (p *largePartition) computeAmong(i, from, to int, out *vec.Vector) error {
	p.overhang = max(p.overhang, to-from-p.length)
	return p.holding(from, to, func(rows *vec.Batch) error {
		w := p.newWindower(p.calls[i : i+1])
		first := p.start - from
		if err := w.compute(rows, first, first+p.length); err != nil {
			return err
		}
		out.Reset(0).AppendRange(w.results.Cols[0], first, first+p.length)
		return nil
	})
}

// runningAggregate computes an aggregate whose frames start with the partition, by adding each row once.
func (p *largePartition) runningAggregate(call *plan.WindowCall, progress *callProgress, out *vec.Vector) error {
	if progress.running == nil {
		progress.running = &framer{windower: p.windower, call: call.Fn}
		progress.operands = eval.CompileFlat(p.x.ctx, call.Fn.Children(), p.input)
		progress.running.reset(1)
	}

	shared := newSharedResults(out)
	for from, to := 0, 1; from < p.length; to++ {
		if to < p.length && p.FrameTo[to] == p.FrameTo[from] {
			continue
		}
		if err := progress.addUpTo(p.start+int(p.FrameTo[from]), p.account); err != nil {
			return err
		}
		value, err := progress.running.results(vec.Identity(1))
		if err != nil {
			return err
		}
		shared.await(from, to)
		shared.answer(value)
		from = to
	}
	shared.spread(out)
	return nil
}

func (c *callProgress) addUpTo(end int, account *mem.Account) error {
	for added := &c.added; added.at < end; {
		if err := c.fetchOperands(account); err != nil {
			return err
		}
		from := added.at - added.start
		to := min(end-added.start, added.block.Len)
		if err := c.running.add(0, int32(from), int32(to)); err != nil {
			return err
		}
		if err := c.running.flush(); err != nil {
			return err
		}
		added.at += to - from
	}
	return nil
}

func (c *callProgress) fetchOperands(account *mem.Account) error {
	if fresh, err := c.added.fetch(); !fresh || err != nil {
		return err
	}
	growth := c.running.accumulator.Bytes() - c.reserved
	if err := account.Reserve(growth, framePurpose); err != nil {
		return err
	}
	c.reserved += growth

	operands, err := c.operands.Eval(&c.added.block, nil)
	if err != nil {
		return err
	}
	c.running.args = *operands
	return nil
}
