package translate

import (
	"math"
	"slices"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/connect/internal/show"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// The relations here are answered while they are translated, and stand for the rows that they gave.

// show draws the first rows of a relation.
func (t *Translator) show(r *pb.Show, draw func(show.Table) string) plan.Node {
	limit := min(max(r.Rows, 0), math.MaxInt32-1)
	oneMore := plan.Limit(plan.Origin{}, plan.Lit(limit+1, types.Int), t.relation(r.Input))
	account := t.scope.Memory.Open()
	defer account.Close()
	rows := must(t.scope.NewExecution(oneMore).Collect(account, query.Never))
	text := draw(show.Table{
		Rows: rows, Limit: int(limit), Truncate: int(r.Truncate), Vertical: r.Vertical, Env: t.scope.Env(),
	})
	return boxed([]types.Field{{Name: "show_string", Type: types.String}}, [][]any{{text}})
}

// tail reads all of a relation, and holds on to no more batches than have its last rows.
func (t *Translator) tail(r *pb.Limit) plan.Node {
	if r.Rows < 0 {
		reject("INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "A number of rows cannot be negative.")
	}
	x := t.scope.NewExecution(t.relation(r.Input))
	columns := plan.Schema(must(x.Analyzed()).Output())
	account := t.scope.Memory.Open()
	defer account.Close()

	var last []*vec.Batch
	surplus := -int(r.Rows)
	check(x.Each(func(b *vec.Batch) (bool, error) {
		kept := b.Clone()
		last = append(last, kept)
		surplus += b.Len
		for len(last) > 0 && last[0].Len <= surplus {
			surplus -= last[0].Len
			account.Charge(-last[0].Bytes())
			last = last[1:]
		}
		return true, account.Reserve(kept.Bytes(), "The tail")
	}))
	return &plan.Offset{N: plan.Lit(int32(max(surplus, 0)), types.Int), Child: inMemory(source.NewMemory(columns, last))}
}

// observe computes the metrics with a query of their own, before the one that they belong to.
func (t *Translator) observe(r *pb.Relation) plan.Node {
	input := t.relation(r.Observe.Input)
	isKnown := func(o *pb.Observation) bool { return o.Name == r.Observe.Name }
	if !t.Observes || slices.ContainsFunc(t.Observations, isKnown) {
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
