package stream

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/table"
)

// A MERGE runs once for each trigger, after the stages, with the rows that its source has for that trigger.

// IsMerge reports whether the program is a MERGE.
func (p *Program) IsMerge() bool { return p.merged != nil }

func (p *Program) compileMerge(write *plan.Write) error {
	join, _ := tree.Find[*plan.Join](plan.Node(write))
	if join.Kind == plan.LeftOuter || join.Kind == plan.FullOuter {
		return refuse(join, "WHEN NOT MATCHED BY SOURCE needs all the source's rows, and a stream has no end.",
			"Mark the rows to delete in the stream, and write WHEN MATCHED AND ... THEN DELETE.")
	}
	for n := plan.Node(write); ; n = n.Children()[0] {
		if err := checkSubqueries(n); err != nil {
			return err
		}
		if n == join {
			break
		}
	}

	source := join.Children()[slices.IndexFunc(join.Children(), readsStream)]
	compiled, err := p.mergeSource(source, write.Accumulates)
	p.Root = substitute(write, source, compiled)
	return err
}

// mergeSource compiles the source of a MERGE. An aggregate at its top gives the groups that have changed, with their
// totals so far. If the MERGE itself adds the totals up, the aggregate covers only the trigger's rows.
func (p *Program) mergeSource(n plan.Node, accumulates bool) (plan.Node, error) {
	if !isWorkedPerTrigger(n) {
		return p.triggerRows(n)
	}
	if err := checkSubqueries(n); err != nil {
		return nil, err
	}
	children := slices.Clone(n.Children())
	at := slices.IndexFunc(children, readsStream)
	var err error
	switch n := n.(type) {
	case *plan.Aggregate:
		if !accumulates {
			return p.changedGroups(n)
		}
		children[at], err = p.triggerRows(children[at])
	case *plan.Window:
		children[at], err = p.triggerRows(children[at])
	default:
		children[at], err = p.mergeSource(children[at], accumulates)
	}
	return n.WithChildren(children), err
}

// isWorkedPerTrigger reports whether a plan takes each row by itself from an aggregate, or from a row_number,
// by which a MERGE picks the latest change to each key.
func isWorkedPerTrigger(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Aggregate:
		opening, _ := sessionSteps(n)
		return opening == nil
	case *plan.Window:
		return slice.All(n.Calls, func(e plan.Expr) bool {
			call, _ := tree.Find[*plan.WindowCall](e)
			return call.Fn.Call.Traits.Name == "row_number"
		})
	case *plan.Project, *plan.Filter, *plan.Generate, *plan.SubqueryAlias, *plan.View, *plan.ResolvedHint:
		return isWorkedPerTrigger(n.Children()[0])
	case *plan.Join:
		left, right := readsStream(n.Left), readsStream(n.Right)
		if left == right || !followsStream(n, left) {
			return false
		}
		return left && isWorkedPerTrigger(n.Left) || right && isWorkedPerTrigger(n.Right)
	default:
		return false
	}
}

func (p *Program) changedGroups(n *plan.Aggregate) (rows plan.Node, _ error) {
	child, _, err := p.compile(n.Child)
	if err != nil {
		return nil, err
	}
	a := p.newAggregate(n.WithChildren([]plan.Node{child}).(*plan.Aggregate))
	a.changed, rows = a.newSlot(a.operator()+", the groups that have changed", a.input)
	p.previewers = append(p.previewers, a)
	p.merged = a.changed
	return rows, nil
}

// collector gathers the rows of a trigger's steps.
type collector struct {
	input plan.Node
	out   *Slot
	steps []*buffer
}

func (p *Program) triggerRows(n plan.Node) (rows plan.Node, _ error) {
	compiled, _, err := p.compile(n)
	if err != nil {
		return nil, err
	}
	c := &collector{input: compiled}
	c.out, rows = newSlot("MicroBatch", compiled.Output(), compiled)
	p.stages = append(p.stages, c)
	p.previewers = append(p.previewers, c)
	p.merged = c.out
	return rows, nil
}

func (c *collector) advance(s *step) error {
	rows, err := s.collect(c.input)
	c.steps = append(c.steps, rows)
	return err
}

func (c *collector) preview(*step) error {
	c.out.fill(c.steps...)
	c.steps = nil
	return nil
}

// mergeAttempts is how often a trigger's MERGE is tried while other writers, such as OPTIMIZE, get in its way.
const mergeAttempts = 10

// merge takes a trigger's rows through the stages, and merges what they give.
func (q *Query) merge() error {
	if err := q.advance(nil); err != nil {
		return err
	}
	if err := q.preview(); err != nil {
		return err
	}
	produce := noRows
	if q.merged.table != nil {
		produce = func(write func(*vec.Batch) error) error { return q.run(q.Root, write) }
	}

	for attempt := 1; ; attempt++ {
		clear(q.snapshots)
		err := q.commit(produce)
		if !table.IsConflict(err) || attempt == mergeAttempts {
			return err
		}
	}
}
