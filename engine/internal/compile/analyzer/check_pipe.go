package analyzer

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// enterPipe starts on a pipe operator, which the windows that later ones define do not reach.
func (a analyzer) enterPipe(operator *plan.PipeOperator) analyzer {
	a.windows = nil
	if operator.Computes == plan.PipeColumns {
		a.piped, _ = tree.Find[*plan.Project](operator.Child)
	}
	return a
}

func (a analyzer) checkMayAggregate(n *plan.Project) {
	if n == a.piped {
		reject(n, "PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION",
			"This operator works row by row. Use |> AGGREGATE for aggregates.")
	}
}

// checkPipeAggregates keeps AGGREGATE to aggregates.
func checkPipeAggregates(operator *plan.PipeOperator, resolved plan.Node) {
	aggregate, ok := resolved.(*plan.Aggregate)
	if !ok || operator.Computes != plan.PipeAggregates {
		return
	}
	for _, output := range aggregate.Outputs[len(operator.Child.(*plan.Aggregate).Groups):] {
		if !tree.Has[*plan.AggCall](output) {
			reject(output, "PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION",
				"%s is not an aggregate. The keys of GROUP BY are in the result already.",
				plan.AsWritten(plan.Unalias(output)))
		}
	}
}
