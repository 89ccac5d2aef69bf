package exec

import (
	"context"
	"slices"

	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/storage/source"
)

// request asks a scan's table for some columns, and tells it all that it may skip.
func (x *execution) request(
	n *physical.Scan, columns []*plan.Attribute, filters []keyFilter, account *mem.Account,
) source.Request {
	return source.Request{
		Fields:          slice.Pick(n.Fields, positionsOf(columns, n.Attrs)),
		Filter:          predicate(n, filters),
		WantsPartition:  x.partitionTest(n),
		PartitionFilter: source.Predicate{Op: source.And, Terms: predicatesOf(n.PushedToCatalog)},
		Account:         account,
	}
}

// PlannedRequest returns what a scan will ask of its table, as far as that is known before anything runs.
func PlannedRequest(ctx context.Context, n *physical.Scan) source.Request {
	known := *n
	known.PartitionFilters = slices.DeleteFunc(slices.Clone(n.PartitionFilters), tree.Has[*plan.Subquery])
	x := &execution{ctx: ctx}
	return x.request(&known, nil, nil, nil)
}

// predicate tells a source of the scan's own filters, and of the range of the keys of each join above it.
func predicate(n *physical.Scan, filters []keyFilter) source.Predicate {
	terms := predicatesOf(n.Pushed)
	for _, f := range filters {
		if least, greatest, ok := f.keys.BoxedRange(f.column.T); ok {
			field := n.Fields[plan.IndexOf(n.Attrs, f.column.ID)]
			terms = append(terms, source.Predicate{Op: source.Between, Column: field.Column, Min: least, Max: greatest})
		}
	}
	return source.Predicate{Op: source.And, Terms: terms}
}

func predicatesOf(pushed []physical.PushedFilter) []source.Predicate {
	return slice.Map(pushed, func(f physical.PushedFilter) source.Predicate { return f.Predicate })
}

// partitionTest evaluates a scan's PartitionFilters. One that raises an error rules nothing out:
// the Filter above raises it again, if a row gets that far.
func (x *execution) partitionTest(n *physical.Scan) func(values []any) bool {
	if len(n.PartitionFilters) == 0 {
		return nil
	}
	ctx := context.WithoutCancel(x.ctx) // a commit asks again after the run, about the partitions of a rival's files
	filters := slice.Map(n.PartitionFilters, func(term plan.Expr) *eval.Filter {
		return eval.CompileFilter(ctx, tree.Up(term, x.knownScalar), n.Partitioning)
	})
	return func(values []any) bool {
		partition := vec.BatchOf(plan.Types(n.Partitioning), [][]any{values})
		return !slices.ContainsFunc(filters, func(f *eval.Filter) bool {
			passed, err := f.Select(partition, nil)
			return err == nil && len(passed) == 0
		})
	}
}

// knownScalar replaces a subquery by its value, which the Filter above the scan has computed.
func (x *execution) knownScalar(e plan.Expr) plan.Expr {
	if sub, ok := e.(*plan.Subquery); ok {
		return plan.Lit(x.scalars[sub.ID], sub.Type())
	}
	return e
}
