package stream

import (
	"context"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/types"
)

func (p *Program) join(n *plan.Join, left, right outputMode) (plan.Node, outputMode, error) {
	switch {
	case left == appendMode && right == appendMode:
		return p.joinStreams(n)
	case followsStream(n, left == appendMode):
		return n, appendMode, nil
	default:
		return nil, 0, refuse(n,
			"This join needs to know of each row of the table whether the stream will ever match it.",
			"Use an inner join, or put the stream on the side whose rows are kept.")
	}
}

// followsStream reports whether each row of a join with a table comes of a row of the stream.
func followsStream(n *plan.Join, isOnLeft bool) bool {
	if isOnLeft {
		return n.Kind != plan.RightOuter && n.Kind != plan.FullOuter
	}
	return n.Kind == plan.Inner || n.Kind == plan.Cross || n.Kind == plan.RightOuter
}

// symmetricJoin pairs the new rows of each stream with the rows that the other has had.
type symmetricJoin struct {
	left, right joinSide
	pairs       bool // false for a semi or anti join, which keeps only the unmatched rows of the left
	unmatched   []*unmatched
}

func givesPairs(n *plan.Join) bool { return n.Kind != plan.LeftSemi && n.Kind != plan.LeftAnti }

func (p *Program) joinStreams(n *plan.Join) (plan.Node, outputMode, error) {
	j := &symmetricJoin{left: joinSide{input: n.Left}, right: joinSide{input: n.Right}, pairs: givesPairs(n)}
	var leftKeys, rightKeys []plan.Expr
	for _, term := range plan.Conjuncts(n.Cond) {
		left, right, isKey := n.Sides().Equality(term)
		if isKey && isSteady(left) && isSteady(right) && left.Type().String() == right.Type().String() {
			leftKeys, rightKeys = append(leftKeys, left), append(rightKeys, right)
		}
		p.noteTimeBounds(j, term)
	}
	j.left.keepBy(p, leftKeys)
	j.right.keepBy(p, rightKeys)
	p.stages = append(p.stages, j)
	for _, column := range n.Output() {
		delete(p.times, column.ID) // a row may be given long after its time
	}

	closed := j.pairings(n)
	var open []plan.Node
	for _, sides := range j.preserved(n.Kind) {
		u, final, waiting := p.newUnmatched(n, sides[0], sides[1])
		j.unmatched = append(j.unmatched, u)
		if n.Kind == plan.LeftSemi {
			return final, appendMode, nil
		}
		if p.appends && u.side.expiry.kind == untimed {
			return nil, 0, refuse(n,
				"A row of this join may match at any later time, so it can never be appended without its match.",
				"Give both streams a WATERMARK, and bound their times in ON: "+
					"b.ts BETWEEN a.ts AND a.ts + INTERVAL 1 MINUTE.")
		}
		isLeft := u.side == &j.left
		closed = append(closed, paddedWithNulls(n, final, isLeft))
		open = append(open, paddedWithNulls(n, waiting, isLeft))
	}
	if open == nil {
		return p.union(closed), appendMode, nil
	}
	return p.closedAndOpen(j, p.union(closed), p.union(open))
}

// preserved returns each side whose rows are given by whether they match, with its other side.
func (j *symmetricJoin) preserved(kind plan.JoinType) [][2]*joinSide {
	both := [][2]*joinSide{{&j.left, &j.right}, {&j.right, &j.left}}
	switch kind {
	case plan.Inner, plan.Cross:
		return nil
	case plan.FullOuter:
		return both
	case plan.RightOuter:
		return both[1:]
	default:
		return both[:1]
	}
}

// pairings returns the plans that give the new pairs.
func (j *symmetricJoin) pairings(n *plan.Join) []plan.Node {
	freshLeft, knownLeft := j.left.slots()
	freshRight, knownRight := j.right.slots()
	if !j.pairs {
		return nil
	}
	pair := func(left, right plan.Node) plan.Node {
		return plan.Edit(n, func(n *plan.Join) {
			n.Kind = plan.Inner
			n.Left, n.Right = left, right
		})
	}
	return []plan.Node{pair(freshLeft, knownRight), pair(knownLeft, freshRight)}
}

// union joins plans that have the same columns.
func (p *Program) union(inputs []plan.Node) plan.Node {
	if len(inputs) == 1 {
		return inputs[0]
	}
	others := slice.Map(inputs[1:], func(n plan.Node) plan.Node { return plan.Renumber(n, p.ids.Next) })
	return &plan.Union{Inputs: append(inputs[:1:1], others...)}
}

func (p *Program) noteTimeBounds(j *symmetricJoin, cond plan.Expr) {
	for _, term := range plan.Conjuncts(expanded(cond)) {
		if c, ok := term.(*plan.Compare); ok {
			p.noteTimeBound(j, c.Op, c.Left, c.Right)
			p.noteTimeBound(j, c.Op.Flip(), c.Right, c.Left)
		}
	}
}

// noteTimeBound notes a term that says one side's time is no earlier than the other's, give or take an interval.
func (p *Program) noteTimeBound(j *symmetricJoin, op plan.Op, later, earlier plan.Expr) {
	laterTime, ahead := p.timeWithOffset(later)
	earlierTime, behind := p.timeWithOffset(earlier)
	if laterTime == nil || earlierTime == nil || !slices.Contains([]plan.Op{plan.Eq, plan.Ge, plan.Gt}, op) {
		return
	}

	retention := ahead - behind
	if max(ahead, -ahead, behind, -behind) >= datetime.Day {
		retention += 2 * datetime.Hour // a day is longer or shorter when the clocks change
	}
	for _, sides := range [][2]*joinSide{{&j.left, &j.right}, {&j.right, &j.left}} {
		own, other := sides[0], sides[1]
		ownTime := plan.IndexOf(own.input.Output(), laterTime.ID)
		otherTime := plan.IndexOf(other.input.Output(), earlierTime.ID)
		if ownTime >= 0 && otherTime >= 0 && (own.expiry.kind == untimed || retention < own.retention) {
			own.expiry = timeColumn{ownTime, instant}
			own.retention = retention
			other.arrival = timeColumn{otherTime, instant}
		}
	}
}

// timeWithOffset takes e for an event's time plus some microseconds. The column is nil if it is anything else.
func (p *Program) timeWithOffset(e plan.Expr) (column *plan.Attribute, by int64) {
	if column, ok := e.(*plan.Attribute); ok && p.times[column.ID] == instant {
		return column, 0
	}
	call, ok := e.(*plan.Call)
	if !ok || len(call.Args) != 2 || call.Args[1].Type().Kind != types.DayTimeKind || !plan.Foldable(call.Args[1]) {
		return nil, 0
	}

	value, _ := eval.Constant(context.Background(), call.Args[1]) // the join itself raises any error
	interval, known := value.(int64)
	sign := map[string]int64{"timestamp+": 1, "timestamp-": -1}[call.Traits.Name]
	column, by = p.timeWithOffset(call.Args[0])
	if !known || sign == 0 {
		return nil, 0
	}
	return column, by + sign*interval
}

func (j *symmetricJoin) advance(s *step) error {
	left, right := &j.left, &j.right
	for _, side := range []*joinSide{left, right} {
		if err := side.receive(s); err != nil {
			return err
		}
	}
	if err := left.recall(s, right); err != nil {
		return err
	}
	if err := right.recall(s, left); err != nil {
		return err
	}
	for _, u := range j.unmatched {
		if err := u.advance(s); err != nil {
			return err
		}
	}

	if j.pairs {
		left.fresh.fill(left.arrived)
		right.known.fill(right.recalled, right.arrived)
		right.fresh.fill(right.arrived)
		left.known.fill(left.recalled)
		if err := left.keep(s); err != nil {
			return err
		}
	}
	return right.keep(s)
}

func (j *symmetricJoin) preview(s *step) error {
	for _, u := range j.unmatched {
		if err := s.show(u.table, u.waiting); err != nil {
			return err
		}
	}
	return nil
}
