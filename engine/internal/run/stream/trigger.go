package stream

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/source"
)

func (q *Query) beginTrigger() {
	q.began = q.Now()
	q.snapshots = map[source.Snapshot]source.Snapshot{}
}

// trigger takes in what has arrived.
func (q *Query) trigger() error {
	q.beginTrigger()
	q.progress.Lag = 0
	q.progress.Outage = ""
	arrived := false
	for _, in := range q.inputs {
		if err := in.next(q.ctx); err != nil {
			return err
		}
		q.progress.Lag += in.batch.Lag
		q.progress.Outage = cmp.Or(q.progress.Outage, in.batch.Outage)
		arrived = arrived || in.batch.Table != nil || in.batch.Moved && q.Sink != nil
	}
	if !arrived && q.nextWatermark() == q.watermark {
		return nil
	}

	defer q.freeBuffers()
	switch {
	case q.Sink == nil:
		return q.advanceLive()
	case q.merged != nil:
		return q.merge()
	default:
		return q.commit(q.advance)
	}
}

func (q *Query) advanceLive() error {
	q.stale = true
	if err := q.advance(nil); err != nil {
		return err
	}
	for _, in := range q.inputs {
		if recorder, ok := in.feed.(feed.Recorder); ok {
			recorder.Changes() // which no checkpoint will take
		}
	}
	return q.settle()
}

// commit gives the sink the rows that produce writes, with the checkpoint that follows them.
func (q *Query) commit(produce producer) error {
	if err := q.Sink.commit(q.ctx, produce, q.checkpoint); err != nil {
		return err
	}
	q.progress.Written = q.Sink.written
	q.markCommitted()
	return nil
}

// settle ends the trigger for the state.
func (q *Query) settle() error {
	q.progress.StateRows = 0
	q.progress.StateBytes = 0
	for _, t := range q.tables {
		if err := t.Settle(q.ctx); err != nil {
			return err
		}
		if !t.isAuxiliary {
			q.progress.StateRows += t.Rows
		}
		q.progress.StateBytes += t.Bytes()
	}
	return nil
}

func (q *Query) freeBuffers() { q.account.Close() }

func (q *Query) nextWatermark() int64 {
	if slices.ContainsFunc(q.inputs, func(in *input) bool { return in.batch.Skewed }) {
		return q.watermark
	}
	return max(q.watermark, watermarkOf(q.inputs))
}

// advance takes the new rows through the stages.
// Only then is the watermark known, so a second step closes what it has passed.
func (q *Query) advance(write func(*vec.Batch) error) error {
	if err := q.step(q.watermark, write); err != nil {
		return err
	}

	q.progress.Read = 0
	for _, in := range q.inputs {
		in.slot.table = nil
		if in.batch.Malformed != nil {
			q.progress.Malformed += in.batch.Malformed()
		}
		q.progress.Read += in.rows
	}

	if next := q.nextWatermark(); next > q.watermark {
		return q.step(next, write)
	}
	return nil
}

func (q *Query) newStep(watermark int64) *step {
	return &step{ctx: q.ctx, run: q.run, memory: q.Memory, account: q.account, start: q.watermark, end: watermark}
}

func (q *Query) step(watermark int64, write func(*vec.Batch) error) error {
	s := q.newStep(watermark)
	for _, stage := range q.stages {
		if err := stage.advance(s); err != nil {
			return err
		}
	}
	q.watermark = watermark
	q.progress.Late += s.late
	if write == nil {
		return nil
	}
	return q.run(q.Root, write)
}

// preview has the stages give their rows that are not final.
func (q *Query) preview() error {
	for _, p := range q.previewers {
		if err := p.preview(q.newStep(q.watermark)); err != nil {
			return err
		}
	}
	return nil
}

// run runs a part of the plan over this trigger's rows, tables and clock.
func (q *Query) run(part plan.Node, emit func(*vec.Batch) error) (err error) {
	current := func(t source.Snapshot) source.Snapshot {
		if q.snapshots[t] == nil && err == nil {
			q.snapshots[t], err = q.Reopen(q.ctx, t)
		}
		return q.snapshots[t]
	}
	bound := plan.UpWithSubqueries(part, func(n plan.Node) plan.Node {
		switch n := n.(type) {
		case *plan.InMemoryRelation:
			return plan.Edit(n, func(r *plan.InMemoryRelation) { r.Table = current(n.Table) })
		case *plan.Relation:
			slot, isSlot := n.Table.(*Slot)
			if !isSlot {
				return plan.Edit(n, func(r *plan.Relation) { r.Table = current(n.Table) })
			}
			if slot.table == nil {
				return build.Empty(n)
			}
			return n
		default:
			return plan.RewriteExprs(n, q.withClock)
		}
	})
	if err != nil {
		return err
	}
	return q.Execute(bound, emit)
}

func (q *Query) withClock(e plan.Expr) plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Traits.Contextual {
		return plan.Edit(call, func(c *plan.Call) { c.Env.Now = q.began.UnixMicro() })
	}
	return e
}
