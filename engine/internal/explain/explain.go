// Package explain shows how a query is compiled and run, as plain data: its plan at each stage, the steps
// between them, its pipelines, and what each operator did. The plans are the very ones that run.
package explain

import (
	"cmp"
	"fmt"
	"slices"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
	"matchbook/engine/internal/run/exec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
)

// explainer explains one query.
type explainer struct {
	scope     *query.Scope
	execution *query.Execution
	sources   *sources
	terms     writtenTerms
	profile   *exec.Profile // nil unless the query has run
	// measured is the outline of each operator that has run.
	measured map[plan.Node]*backend.Node
}

// Query compiles a parsed query as far as the question asks, and runs it only if asked to.
func Query(scope *query.Scope, parsed plan.Node, question backend.Question) (*backend.Explanation, error) {
	x := explainer{scope: scope, execution: scope.NewTracedExecution(parsed), terms: writtenTerms{}}
	x.sources = &sources{redact: scope.Settings.RedactedPlan}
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
	plans := []plan.Node{plan.WithoutFrames(x.execution.Parsed)}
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
	if at := x.execution.Parsed.Span(); !at.IsZero() {
		x.sources.textOf(at.Text) // so that it comes before those of its views
	}
	if len(plans) > int(backend.Analyzed) {
		x.terms.add(plans[backend.Analyzed])
	}
	explanation := new(backend.Explanation)
	for i, root := range plans {
		stage := backend.Stage(i)
		outline := x.newOutliner(x.details(stage, root)).of(root)
		explanation.Plans = append(explanation.Plans, backend.Plan{Stage: stage, Root: outline})
	}
	explanation.Steps = x.steps()
	explanation.SQL = x.sources.shown
	return explanation
}

// details returns what fills in all that a stage knows of each operator.
func (x explainer) details(stage backend.Stage, root plan.Node) func(plan.Node, *backend.Node) {
	var estimator *estimate.Estimator
	if stage >= backend.Optimized {
		estimator = estimate.New(root)
	}
	write := wording.New(root, x.scope.Settings.Options)
	return func(n plan.Node, out *backend.Node) {
		x.addSource(n, out)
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
			out.Caption = caption(n, write)
			x.addMetrics(n, out)
			x.measured[n] = out
		} else if scan, ok := physical.Operator(n).(*physical.Scan); ok {
			out.Text += x.skippedFiles(scan)
		}
	}
}

// skippedFiles ends the line of a scan whose table has a log, which says how many files it need not open.
func (x explainer) skippedFiles(scan *physical.Scan) string {
	files, ok := scan.Table.(source.FileSnapshot)
	if !ok {
		return ""
	}
	skipped, all, isLogged := files.Skipping(x.scope.Context, exec.PlannedRequest(x.scope.Context, scan))
	if !isLogged {
		return ""
	}
	return fmt.Sprintf(", SkippedFiles: %d of %d", skipped, all)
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

// phaseGoals is the stage that each phase of rules works towards.
var phaseGoals = map[string]backend.Stage{
	"analyzer":    backend.Analyzed,
	"optimizer":   backend.Optimized,
	"preparation": backend.Physical,
}

func (x explainer) steps() []backend.Step {
	outlines := x.newOutliner(x.addSource)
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
