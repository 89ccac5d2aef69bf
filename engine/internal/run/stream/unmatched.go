package stream

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/stream/state"
	"matchbook/engine/types"
)

// unmatched holds the rows of one side of a join that have met no row of the other yet. An outer or
// anti join gives such a row when it can match no more, and a semi join when it first matches.
type unmatched struct {
	side, other *joinSide
	isSemi      bool
	table       *state.Table

	probe, candidates *Slot
	missed, matched   plan.Node // the probe rows that match none, and those that do

	final, waiting *Slot
}

// newUnmatched also returns the rows that the join gives in this step, and those that still wait.
func (p *Program) newUnmatched(n *plan.Join, side, other *joinSide) (u *unmatched, final, waiting plan.Node) {
	columns := side.input.Output()
	u = &unmatched{side: side, other: other, isSemi: n.Kind == plan.LeftSemi}
	u.table = p.newTable(plan.Types(columns), side.keys)
	own := slice.Map(state.OwnColumns, func(t *types.Type) *plan.Attribute { return p.ids.Attribute("own", t, false) })
	var probe, candidates plan.Node
	u.probe, probe = newSlot("", slices.Concat(columns, own))
	u.candidates, candidates = newSlot("", other.input.Output())
	u.missed = &plan.Join{Origin: n.Origin, Kind: plan.LeftAnti, Left: probe, Right: candidates, Cond: n.Cond}
	u.matched = &plan.Join{Origin: n.Origin, Kind: plan.LeftSemi, Left: probe, Right: candidates, Cond: n.Cond}

	operator := "StreamingSymmetricHashJoin, rows that can match no more"
	if u.isSemi {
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

// advance must run once both sides have received and recalled their rows.
func (u *unmatched) advance(s *step) error {
	final := s.newBuffer()
	if err := u.matchEarlier(s, final); err != nil {
		return err
	}
	if err := u.matchArrived(s, final); err != nil {
		return err
	}
	err := u.table.Expire(s.ctx, s.end, func(rows state.Rows) error {
		return u.giveUp(rows, vec.Identity(rows.Len), final)
	})
	u.final.fill(final)
	return err
}

// matchEarlier takes out the rows that have waited for one of the other side's new ones.
func (u *unmatched) matchEarlier(s *step, final *buffer) error {
	earlier, err := s.related(u.table, u.other.arrived)
	if err != nil || earlier.len == 0 {
		return err
	}
	u.probe.fill(earlier)
	u.candidates.fill(u.other.arrived)
	matched := final
	if !u.isSemi {
		matched = s.newBuffer()
	}
	if err := s.run(u.matched, matched.add); err != nil {
		return err
	}
	return s.delete(u.table, matched)
}

// matchArrived has the new rows wait that match nothing yet, but still may.
func (u *unmatched) matchArrived(s *step, final *buffer) error {
	if u.side.arrived.len == 0 {
		return nil
	}
	u.probe.fill(u.side.arrived)
	u.candidates.fill(u.other.recalled, u.other.arrived)
	if u.isSemi {
		if err := s.run(u.matched, final.add); err != nil {
			return err
		}
	}
	missed, err := s.collect(u.missed)
	if err != nil {
		return err
	}
	return missed.eachRows(func(rows state.Rows) error {
		expired, err := putCurrent(s, u.table, rows)
		if err != nil {
			return err
		}
		return u.giveUp(rows, expired, final)
	})
}

// giveUp takes some rows that can match no more.
func (u *unmatched) giveUp(rows state.Rows, expired []int32, final *buffer) error {
	if u.isSemi {
		return nil
	}
	return final.addSome(rows.Batch, expired)
}
