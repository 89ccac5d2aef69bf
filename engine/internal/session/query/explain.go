package query

import (
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// Exclude leaves further rules out of a query that has not been optimized yet.
func (x *Execution) Exclude(names []string) error {
	for _, name := range names {
		r, err := ExcludableRule(name)
		if err != nil {
			return err
		}
		x.rules.Excluded[r.Name] = true
	}
	return nil
}

// ExcludableRule finds an optimizer rule by its name or its class in Spark, unless execution needs it.
func ExcludableRule(name string) (rule.Rule, error) {
	name = name[strings.LastIndexByte(name, '.')+1:]
	rules := optimizer.Rules()
	i := slices.IndexFunc(rules, func(r rule.Rule) bool { return strings.EqualFold(r.Name, name) })
	switch {
	case i < 0:
		names := make([]string, len(rules))
		for i, r := range rules {
			names[i] = r.Name
		}
		return rule.Rule{}, sqlerr.New("UNKNOWN_RULE", "The optimizer has no rule `%s`.", name).Suggesting(name, names)
	case rules[i].Required:
		return rules[i], sqlerr.New("NON_EXCLUDABLE_RULE", "%s cannot be left out, because execution depends on it.", rules[i].Name)
	default:
		return rules[i], nil
	}
}

// Plans returns the query's plan at each stage up to and including last.
func (x *Execution) Plans(last backend.Stage) ([]plan.Node, error) {
	plans := []plan.Node{x.Parsed}
	for _, stage := range []Stage{x.Analyzed, x.Optimized, x.Physical}[:last] {
		n, err := stage()
		if err != nil {
			return nil, err
		}
		plans = append(plans, n)
	}
	return plans, nil
}

// Explain compiles a query from NewExplanation up to a stage, and returns its plans as plain data.
func (x *Execution) Explain(last backend.Stage) (*backend.Explanation, error) {
	plans, err := x.Plans(last)
	if err != nil {
		return nil, err
	}
	e, err := rule.Guard(func() *backend.Explanation { return x.outline(plans) })
	if err != nil {
		return nil, err
	}
	if last == backend.Physical && x.Uses.ReadsStream {
		e.Plans[last].Root, err = x.streamingPlan(plans[backend.Analyzed])
	} else if last == backend.Physical {
		e.Pipelines = x.redactedPipelines(plans[last])
	}
	return e, err
}

func (x *Execution) redactedPipelines(physical plan.Node) []backend.Pipeline {
	redacted, pipelines := x.scope.Settings.RedactedPlan, listPipelines(physical)
	for _, pipeline := range pipelines {
		for i, part := range pipeline.Parts {
			pipeline.Parts[i] = backend.PipelinePart{Operator: redacted(part.Operator), Loops: slice.Map(part.Loops, redacted)}
		}
	}
	return pipelines
}

func (x *Execution) outline(plans []plan.Node) *backend.Explanation {
	e := &backend.Explanation{Steps: x.steps()}
	for i, root := range plans {
		stage := backend.Stage(i)
		e.Plans = append(e.Plans, backend.Plan{Stage: stage, Root: x.newOutliner(x.details(stage, root)).of(root)})
	}
	return e
}

// details returns what fills in the facts that a stage knows of each operator.
func (x *Execution) details(stage backend.Stage, root plan.Node) func(plan.Node, *backend.Node) {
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
			for _, a := range n.Output() {
				out.Columns = append(out.Columns, a.Name+": "+a.T.String())
			}
		}
		if estimator != nil {
			out.Estimate = &backend.Estimate{Rows: estimator.Rows(n), Bytes: estimator.Bytes(n)}
		}
		if out.Alternatives = alternatives(n); stage == backend.Physical && x.profile != nil {
			x.measured(n, out)
		}
	}
}

// sourceReader returns what gives the SQL at a place, without its secrets. It searches only the texts that have some.
func sourceReader() func(sqlerr.Span) string {
	var text string
	var hasSecrets bool
	return func(at sqlerr.Span) string {
		if at.Text != text {
			text, hasSecrets = at.Text, secret.InSQL(at.Text) != at.Text
		}
		if hasSecrets {
			return secret.InSQL(at.Fragment())
		}
		return at.Fragment()
	}
}

var phaseGoals = map[string]backend.Stage{"analyzer": backend.Analyzed, "optimizer": backend.Optimized, "preparation": backend.Physical}

func (x *Execution) steps() []backend.Step {
	steps := make([]backend.Step, len(x.rules.Trace.Steps))
	outlines := x.newOutliner(func(plan.Node, *backend.Node) {})
	for i, step := range x.rules.Trace.Steps {
		steps[i] = backend.Step{
			Stage: phaseGoals[step.Phase], Batch: step.Batch, Iteration: step.Iteration, Rule: step.Rule, Purpose: step.Doc,
			Before: outlines.of(step.Before), After: outlines.of(step.After), Elapsed: step.Elapsed,
		}
	}
	return steps
}

// outliner turns plans into plain data. Plans that share a subtree get outlines that do.
type outliner struct {
	x      *Execution
	known  map[plan.Node]*backend.Node
	detail func(plan.Node, *backend.Node)
}

func (x *Execution) newOutliner(detail func(plan.Node, *backend.Node)) outliner {
	return outliner{x: x, known: map[plan.Node]*backend.Node{}, detail: detail}
}

func (o outliner) of(n plan.Node) *backend.Node {
	if o.known[n] == nil {
		o.known[n] = &backend.Node{Text: plan.Label(n), Subqueries: o.all(plan.InnerPlans(n)), Children: o.all(n.Children())}
		o.x.rules.Poll()
		o.detail(n, o.known[n])
		o.redact(o.known[n])
	}
	return o.known[n]
}

func (o outliner) redact(n *backend.Node) {
	redacted := o.x.scope.Settings.RedactedPlan
	n.Text, n.Source = redacted(n.Text), redacted(n.Source)
	for i, column := range n.Columns {
		n.Columns[i] = redacted(column)
	}
}

func (o outliner) all(plans []plan.Node) (outlines []*backend.Node) {
	for _, n := range plans {
		outlines = append(outlines, o.of(n))
	}
	return outlines
}
