package translate

import (
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/internal/compile/plan"
)

// observe computes the metrics with a query of their own, before the one that they belong to.
func (t *Translator) observe(r *pb.Relation) plan.Node {
	input := t.relation(r.Observe.Input)
	isKnown := func(o *pb.Observation) bool { return o.Name == r.Observe.Name }
	if !t.observes || slices.ContainsFunc(t.Observations, isKnown) {
		return input
	}
	x := t.scope.NewExecution(&plan.Aggregate{Outputs: t.exprs(r.Observe.Metrics), Child: input})
	values := must(x.Rows(1))[0]
	observation := &pb.Observation{Name: r.Observe.Name, Relation: r.GetCommon().GetId()}
	for i, metric := range must(x.Analyzed()).Output() {
		observation.Keys = append(observation.Keys, metric.Name)
		observation.Values = append(observation.Values, rows.Literal(values[i], metric.T))
	}
	t.Observations = append(t.Observations, observation)
	return input
}
