package rule

import (
	"fmt"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
)

// Strategy is the most times that a batch runs.
type Strategy int

// A FixedPoint batch repeats until no rule changes the plan.
const (
	Once       Strategy = 1
	FixedPoint Strategy = 100
)

// Batch is rules that run together, in order.
type Batch struct {
	Name     string
	Strategy Strategy
	Rules    []Rule
}

// Executor is Catalyst's RuleExecutor: the batches of one phase.
type Executor struct {
	Phase   string // analyzer, optimizer or preparation
	Batches []Batch
}

// Trace is the steps that changed a statement's plan, in order.
type Trace struct {
	Steps []Step
	// Unmatched is the hints that changed nothing.
	Unmatched []UnmatchedHint
}

// UnmatchedHint is a hint that names no relation in its scope, or that is unknown itself.
type UnmatchedHint struct {
	Hint       *plan.UnresolvedHint
	Relation   string   // empty if the hint is unknown
	Candidates []string // the names that would have matched
}

// Step is one application of a rule that changed the plan.
type Step struct {
	Phase, Batch  string
	Iteration     int // from one
	Rule, Doc     string
	Before, After plan.Node
	Elapsed       time.Duration
}

// Record adds a step, unless t is nil.
func (t *Trace) Record(step Step) {
	if t != nil {
		t.Steps = append(t.Steps, step)
	}
}

// RecordUnmatched adds a hint, unless t is nil.
func (t *Trace) RecordUnmatched(hint UnmatchedHint) {
	if t != nil {
		t.Unmatched = append(t.Unmatched, hint)
	}
}

// Run applies every batch to root.
func (x Executor) Run(c *Ctx, root plan.Node) (plan.Node, error) {
	declined := map[string]plan.Node{}
	for _, batch := range x.Batches {
		var err error
		root, err = x.runBatch(c, batch, root, declined)
		if err != nil {
			return nil, err
		}
	}
	return root, nil
}

// runBatch keeps in declined the last plan that each rule left as it was,
// and spares it a second look at that plan.
func (x Executor) runBatch(c *Ctx, batch Batch, root plan.Node, declined map[string]plan.Node) (plan.Node, error) {
	for iteration := 1; iteration <= int(batch.Strategy); iteration++ {
		start := root
		for _, r := range batch.Rules {
			if declined[r.Name] == root {
				continue
			}
			step := Step{
				Phase:     x.Phase,
				Batch:     batch.Name,
				Iteration: iteration,
				Rule:      r.Name,
				Doc:       r.Doc,
				Before:    root,
			}
			var err error
			root, err = c.apply(r, step)
			if err != nil {
				return nil, err
			}
			if root == step.Before {
				declined[r.Name] = root
			}
		}
		if root == start || batch.Strategy == Once {
			return root, nil
		}
	}
	if c.Strict {
		return nil, sqlerr.Internal(fmt.Sprintf("the batch %q does not converge", batch.Name))
	}
	return root, nil
}

func (c *Ctx) apply(r Rule, step Step) (plan.Node, error) {
	if c.Excluded[r.Name] && !r.Required {
		return step.Before, nil
	}
	began := time.Now()
	after, err := Guard(func() plan.Node {
		rewritten := r.Apply(c, step.Before)
		c.Poll()
		return rewritten
	})
	if err != nil {
		return nil, err
	}
	if c.err != nil {
		return nil, c.err
	}
	step.After = after
	step.Elapsed = time.Since(began)
	if step.After == step.Before {
		return step.After, nil
	}
	c.Trace.Record(step)
	if c.Strict {
		if err := plan.Validate(step.After); err != nil {
			return nil, sqlerr.Internal(fmt.Sprintf("after %s, %v", r.Name, err))
		}
	}
	return step.After, nil
}
