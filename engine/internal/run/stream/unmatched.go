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

	tried, against *Slot
	missed, met    plan.Node // the tried rows that match none, and those that do; met is nil but for a semi join

	settled, waiting *Slot
}

// newUnmatched also returns the rows whose fate has just been settled, and those that still wait.
func newUnmatched(n *plan.Join, side, other *joinSide) (u *unmatched, settled, waiting plan.Node) {
	columns := side.input.Output()
	u = &unmatched{side: side, other: other, rows: vec.NewBatch(plan.Types(columns))}
	var tried, against plan.Node
	u.tried, tried = newSlot("", columns)
	u.against, against = newSlot("", other.input.Output())
	u.missed = &plan.Join{Origin: n.Origin, Kind: plan.LeftAnti, Left: tried, Right: against, Cond: n.Cond}
	operator, inputs := "StreamingSymmetricHashJoin, rows that can match no more", []plan.Node(nil)
	if n.Kind == plan.LeftSemi {
		u.met = n.WithChildren([]plan.Node{tried, against})
		operator = "StreamingSymmetricHashJoin, rows at their first match"
	}
	if !givesPairs(n) { // no other slot shows the inputs
		inputs = []plan.Node{side.input, other.input}
	}
	u.settled, settled = newSlot(operator, columns, inputs...)
	u.waiting, waiting = newSlot("StreamingSymmetricHashJoin, rows with no match so far", columns)
	return u, settled, waiting
}

// alone returns what n gives for rows of one side when the other has none: the rows, beside NULLs.
func alone(n *plan.Join, rows plan.Node, isLeft bool) plan.Node {
	if isLeft {
		return n.WithChildren([]plan.Node{rows, build.Empty(n.Right)})
	}
	return n.WithChildren([]plan.Node{build.Empty(n.Left), rows})
}

// advance must run before the sides keep their new rows.
func (u *unmatched) advance(s *step) error {
	earlier, met := u.rows, vec.NewBatch(typesOf(u.rows))
	u.rows = vec.NewBatch(typesOf(earlier))
	if err := u.try(s, met, earlier, u.other.arrived); err != nil {
		return err
	}
	if err := u.try(s, met, u.side.arrived, u.other.rows, u.other.arrived); err != nil {
		return err
	}
	expired, current := u.side.split(u.rows, s.end)
	if u.met != nil {
		u.settled.fill(met)
	} else {
		u.settled.fill(copyOf(u.rows, expired))
	}
	u.rows = copyOf(u.rows, current)
	u.waiting.fill(u.rows)
	return nil
}

// try adds each of some rows to met or to those that wait, by whether it matches one of the others.
func (u *unmatched) try(s *step, met, rows *vec.Batch, others ...*vec.Batch) error {
	if rows.Len == 0 {
		return nil
	}
	u.tried.fill(rows)
	u.against.fill(others...)
	if u.met != nil {
		if err := s.gather(u.met, clock{}, met); err != nil {
			return err
		}
	}
	return s.gather(u.missed, clock{}, u.rows)
}
