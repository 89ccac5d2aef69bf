package analyzer

import (
	"slices"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// The pass resolves an operator's names, functions and casts in one go. So a step of its trace is one operator:
// as it was parsed, over its resolved inputs, and what it became.

const phase = "analyzer"

// stepStart is the moment at which the pass came to an operator. It is zero unless a trace is wanted.
type stepStart struct {
	time  time.Time
	steps int // recorded by then
}

func (a analyzer) startStep() stepStart {
	if a.c.Trace == nil {
		return stepStart{}
	}
	return stepStart{time.Now(), len(a.c.Trace.Steps)}
}

// recordStep adds the resolving of an operator to the trace, if there is one and the operator changed.
func (a analyzer) recordStep(began stepStart, parsed plan.Node, resolved rel, inputs ...rel) {
	if a.c.Trace == nil {
		return
	}
	elapsed := time.Since(began.time)
	for _, nested := range a.c.Trace.Steps[began.steps:] { // of its subqueries, or of a view
		elapsed -= nested.Elapsed
	}
	before := overInputs(parsed, slice.Map(inputs, func(input rel) plan.Node { return input.node }))
	sameInputs := slices.Equal(before.Children(), resolved.node.Children())
	if sameInputs && before.Spell(plan.PlanStyle) == resolved.node.Spell(plan.PlanStyle) {
		return
	}
	name, doc := describeStep(parsed)
	a.c.Trace.Record(rule.Step{
		Phase: phase, Batch: "Resolution", Iteration: 1,
		Rule: name, Doc: doc,
		Before: before, After: resolved.node,
		Elapsed: elapsed,
	})
}

// overInputs returns a parsed operator over resolved inputs. HAVING is resolved together with its Aggregate.
func overInputs(parsed plan.Node, inputs []plan.Node) plan.Node {
	if having, ok := parsed.(*plan.UnresolvedHaving); ok {
		inputs = []plan.Node{having.Child.WithChildren(inputs)}
	}
	return parsed.WithChildren(inputs)
}

func describeStep(parsed plan.Node) (name, doc string) {
	switch parsed.(type) {
	case *plan.UnresolvedRelation, *plan.UnresolvedTableFunction:
		return "ResolveRelations", "Looks a table's name up and puts its columns, each with a new id, in its place."
	case *plan.UnresolvedInlineTable:
		return "ResolveInlineTables", "Computes the rows of VALUES, and finds one type for each column."
	case *plan.Project:
		return "ResolveSelectList", "Expands *, binds names and functions, adds casts, and names the columns."
	case *plan.Aggregate, *plan.UnresolvedHaving:
		return "ResolveAggregate", "Binds the keys and the aggregates, and checks that each column is made of them."
	case *plan.Filter, *plan.UnresolvedQualify:
		return "ResolveFilter", "Binds the names and functions of a condition, and adds the casts that it needs."
	case *plan.Join, *plan.UnresolvedJoin:
		return "ResolveJoin", "Binds a join's condition to the columns of both sides, and merges the keys of USING."
	case *plan.Sort, *plan.RepartitionByExpression:
		return "ResolveSortKeys", "Binds each key to a column of the result, or else to one of its input."
	case *plan.Union, *plan.Intersect, *plan.Except:
		return "WidenSetOperationTypes", "Casts the columns of each input to types that hold them all."
	case *plan.Macro:
		return "ResolveDataFrameOperator", "Spells a DataFrame's operator out, now that its input is known."
	case *plan.UnresolvedWrite:
		return "ResolveOutputRelation", "Matches the query's columns to the target's, casts them, and adds defaults."
	case *plan.UnresolvedRowChange:
		return "RewriteRowChange", "Turns UPDATE, DELETE or MERGE into a query of what becomes of each row."
	default:
		return "ResolveOperator", "Binds what the operator names, and gives it the form that the optimizer knows."
	}
}
