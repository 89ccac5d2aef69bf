package stream

import (
	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
)

// unmatched holds the rows of one side of a join that have met no row of the other yet. An outer or
// anti join gives such a row when it can match no more, and a semi join when it first matches.
type unmatched struct {
	side, other *joinSide
	rows        *vec.Batch

	probe, candidates *Slot
	missed, matched   plan.Node // the probe rows that match none, and those that do; matched is nil but for a semi join

	final, waiting *Slot
}

// newUnmatched also returns the rows that the join gives in this step, and those that still wait.
func newUnmatched(n *plan.Join, side, other *joinSide) (u *unmatched, final, waiting plan.Node) {
	columns := side.input.Output()
	u = &unmatched{side: side, other: other, rows: vec.NewBatch(plan.Types(columns))}
	var probe, candidates plan.Node
	u.probe, probe = newSlot("", columns)
	u.candidates, candidates = newSlot("", other.input.Output())
	u.missed = &plan.Join{Origin: n.Origin, Kind: plan.LeftAnti, Left: probe, Right: candidates, Cond: n.Cond}

	operator := "StreamingSymmetricHashJoin, rows that can match no more"
	if n.Kind == plan.LeftSemi {
		u.matched = n.WithChildren([]plan.Node{probe, candidates})
		operator = "StreamingSymmetricHashJoin, rows at their first match"
	}
	var inputs []plan.Node
	if !givesPairs(n) { // no other slot shows the inputs
		inputs = []plan.Node{side.input, other.input}
	}
	u.final, final = newSlot(operator, columns, inputs...)
	u.waiting, waiting = newSlot("StreamingSymmetricHashJoin, rows with no match so far", columns)
	return u, final, waiting
}

// paddedWithNulls returns what n gives for rows of one side when the other has none: the rows, beside NULLs.
func paddedWithNulls(n *plan.Join, rows plan.Node, isLeft bool) plan.Node {
	if isLeft {
		return n.WithChildren([]plan.Node{rows, build.Empty(n.Right)})
	}
	return n.WithChildren([]plan.Node{build.Empty(n.Left), rows})
}

// advance must run before the sides keep their new rows.
func (u *unmatched) advance(s *step) error {
	earlier := u.rows
	matched := vec.NewBatch(typesOf(earlier))
	u.rows = vec.NewBatch(typesOf(earlier))
	if err := u.match(s, matched, earlier, u.other.arrived); err != nil {
		return err
	}
	if err := u.match(s, matched, u.side.arrived, u.other.rows, u.other.arrived); err != nil {
		return err
	}

	expired, current := u.side.split(u.rows, s.end)
	if u.matched != nil {
		u.final.fill(matched)
	} else {
		u.final.fill(copyOf(u.rows, expired))
	}
	u.rows = copyOf(u.rows, current)
	u.waiting.fill(u.rows)
	return nil
}

// match adds each of some rows to matched or to those that wait, by whether it matches one of the others.
func (u *unmatched) match(s *step, matched, rows *vec.Batch, others ...*vec.Batch) error {
	if rows.Len == 0 {
		return nil
	}
	u.probe.fill(rows)
	u.candidates.fill(others...)
	if u.matched != nil {
		if err := s.gather(u.matched, timeColumn{}, matched); err != nil {
			return err
		}
	}
	return s.gather(u.missed, timeColumn{}, u.rows)
}
