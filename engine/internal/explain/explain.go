// Package explain shows how a query is compiled and run, as plain data: its plan at each stage, the steps
// between them, its pipelines, and what each operator did. The plans are the very ones that run.
package explain

import (
	"cmp"
	"slices"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// explainer explains one query.
type explainer struct {
	scope     *query.Scope
	execution *query.Execution
	profile   *exec.Profile // nil unless the query has run
}

// Query compiles a parsed query as far as the question asks, and runs it only if asked to.
func Query(scope *query.Scope, parsed plan.Node, question backend.Question) (*backend.Explanation, error) {
	x := explainer{scope: scope, execution: scope.NewTracedExecution(parsed)}
	for _, name := range question.Without {
		excluded, err := optimizer.ExcludableRule(name)
		if err != nil {
			return nil, err
		}
		x.execution.Rules().Excluded[excluded.Name] = true
	}
	if question.Run {
		return x.runAndExplain()
	}
	return x.explain(question.Through)
}

// explain compiles the query up to and including the last stage.
func (x explainer) explain(last backend.Stage) (*backend.Explanation, error) {
	plans, err := x.plans(last)
	if err != nil {
		return nil, err
	}
	explanation, err := rule.Guard(func() *backend.Explanation { return x.outline(plans) })
	switch {
	case err != nil || last < backend.Physical:
	case x.execution.Uses.ReadsStream:
		explanation.Plans[last].Root, err = x.streamingPlan(plans[backend.Analyzed])
	default:
		explanation.Pipelines = x.pipelines(plans[last])
	}
	return explanation, err
}

func (x explainer) plans(last backend.Stage) ([]plan.Node, error) {
	plans := []plan.Node{x.execution.Parsed}
	stages := []query.Stage{x.execution.Analyzed, x.execution.Optimized, x.execution.Physical}
	for _, stage := range stages[:last] {
		n, err := stage()
		if err != nil {
			return nil, err
		}
		plans = append(plans, n)
	}
	return plans, nil
}

func (x explainer) outline(plans []plan.Node) *backend.Explanation {
	explanation := &backend.Explanation{Steps: x.steps()}
	for i, root := range plans {
		stage := backend.Stage(i)
		outline := x.newOutliner(x.details(stage, root)).of(root)
		explanation.Plans = append(explanation.Plans, backend.Plan{Stage: stage, Root: outline})
	}
	return explanation
}

// details returns what fills in all that a stage knows of each operator.
func (x explainer) details(stage backend.Stage, root plan.Node) func(plan.Node, *backend.Node) {
	var estimator *estimate.Estimator
	if stage >= backend.Optimized {
		estimator = estimate.New(root)
	}
	source := sourceReader()
	return func(n plan.Node, out *backend.Node) {
		if !n.Span().IsZero() {
			out.Source = source(n.Span())
		}
		if stage != backend.Parsed {
			for _, column := range n.Output() {
				out.Columns = append(out.Columns, column.Name+": "+column.T.String())
			}
		}
		if estimator != nil {
			out.Estimate = &backend.Estimate{Rows: estimator.Rows(n), Bytes: estimator.Bytes(n)}
		}
		out.Alternatives = alternatives(n)
		if stage == backend.Physical && x.profile != nil {
			x.addMetrics(n, out)
		}
	}
}

func alternatives(n plan.Node) []backend.Alternative {
	join, ok := physical.Operator(n).(*physical.Join)
	if !ok {
		return nil
	}
	all := []backend.Alternative{{Text: join.String(), Cost: join.Cost, Chosen: true}}
	for _, rejected := range join.Rejected {
		all = append(all, backend.Alternative{Text: rejected.String(), Cost: rejected.Cost})
	}
	slices.SortStableFunc(all, func(a, b backend.Alternative) int { return cmp.Compare(a.Cost, b.Cost) })
	return all
}

// sourceReader returns what gives the SQL at a place, without its secrets. It searches only the texts that have some.
func sourceReader() func(sqlerr.Span) string {
	var text string
	var hasSecrets bool
	return func(at sqlerr.Span) string {
		if at.Text != text {
			text = at.Text
			hasSecrets = secret.InSQL(at.Text) != at.Text
		}
		if hasSecrets {
			return secret.InSQL(at.Fragment())
		}
		return at.Fragment()
	}
}

// phaseGoals is the stage that each phase of rules works towards.
var phaseGoals = map[string]backend.Stage{
	"analyzer":    backend.Analyzed,
	"optimizer":   backend.Optimized,
	"preparation": backend.Physical,
}

func (x explainer) steps() []backend.Step {
	outlines := x.newOutliner(func(plan.Node, *backend.Node) {})
	return slice.Map(x.execution.Rules().Trace.Steps, func(step rule.Step) backend.Step {
		return backend.Step{
			Stage:     phaseGoals[step.Phase],
			Batch:     step.Batch,
			Iteration: step.Iteration,
			Rule:      step.Rule,
			Purpose:   step.Doc,
			Before:    outlines.of(step.Before),
			After:     outlines.of(step.After),
			Elapsed:   step.Elapsed,
		}
	})
}
