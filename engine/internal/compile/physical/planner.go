// Package physical turns an optimized plan into the operators that run it.
package physical

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
)

// Options are the settings that steer planning.
type Options struct {
	// BroadcastThreshold is the most bytes that a join builds its table of with one worker. Negative is none.
	BroadcastThreshold int64
}

// maxTakeOrdered is the limit past which sorting everything is no slower than keeping the best rows.
const maxTakeOrdered = 100_000

// Plan chooses operators for an optimized plan and prepares them for execution.
func Plan(c *rule.Ctx, optimized plan.Node, options Options) (plan.Node, error) {
	p := planner{c: c, options: options, estimates: estimate.New(optimized)}
	chosen, err := rule.Guard(func() plan.Node { return p.plan(optimized) })
	if err != nil {
		return nil, err
	}
	return preparation.Run(c, chosen)
}

type planner struct {
	c         *rule.Ctx
	options   Options
	estimates *estimate.Estimator
}

// plan decides from the top down, because estimates are of logical plans.
func (p planner) plan(n plan.Node) plan.Node {
	p.c.Poll()
	if chosen := p.strategy(n); chosen != nil {
		return chosen
	}
	return p.planInputs(n)
}

func (p planner) planInputs(n plan.Node) plan.Node {
	return plan.MapSubqueries(tree.MapChildren(n, p.plan), p.plan)
}

func (p planner) strategy(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Relation, *plan.InMemoryRelation, *plan.Project, *plan.Filter:
		return p.scan(n)
	case *plan.LocalRelation:
		return &LocalTableScan{n}
	case *plan.Join:
		choice, rejected := p.chooseJoin(n)
		return &Join{Join: *p.planInputs(n).(*plan.Join), Choice: choice, Rejected: rejected}
	case *plan.Aggregate:
		partial := *p.planInputs(n).(*plan.Aggregate)
		final := partial
		final.Child = &HashAggregate{Aggregate: partial, Partial: true}
		return &HashAggregate{Aggregate: final}
	case *plan.GlobalLimit:
		return p.limit(n)
	case *plan.WindowGroupLimit:
		if key := n.Order[0].Type(); key.IsNumeric() || key.IsDatetime() {
			return nil
		}
		return p.plan(n.Child)
	case *plan.LocalLimit, *plan.RepartitionByExpression:
		// These allow rows to be dropped or moved, but never require it.
		return p.plan(n.Children()[0])
	default:
		return nil
	}
}

func (p planner) limit(n *plan.GlobalLimit) plan.Node {
	count := plan.Count(n.N)
	child := n.Child
	if local, ok := child.(*plan.LocalLimit); ok {
		child = local.Child
	}
	if top := p.takeOrdered(child, count); top != nil {
		return top
	}
	if offset, ok := child.(*plan.Offset); ok {
		if top := p.takeOrdered(offset.Child, count+plan.Count(offset.N)); top != nil {
			return offset.WithChildren([]plan.Node{top})
		}
	}
	return nil
}

// takeOrdered plans the first rows of n, if n is sorted.
func (p planner) takeOrdered(n plan.Node, count int) plan.Node {
	switch n := n.(type) {
	case *plan.Sort:
		if count <= maxTakeOrdered {
			return &TakeOrdered{Sort: *p.planInputs(n).(*plan.Sort), Limit: count}
		}
	case *plan.Project:
		if top := p.takeOrdered(n.Child, count); top != nil {
			return plan.MapSubqueries(n.WithChildren([]plan.Node{top}), p.plan)
		}
	}
	return nil
}
