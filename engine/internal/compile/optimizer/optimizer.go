// Package optimizer rewrites an analyzed plan into one that gives the same rows sooner.
//
// Spark's rules come first, under Spark's names. Those that weigh costs follow, and act only where
// statistics give them a reason. The result has the columns of the input in the same positions, though
// perhaps under other names and ids.
package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/optimizer/nested"
	"matchbook/engine/internal/compile/optimizer/simplify"
	"matchbook/engine/internal/compile/optimizer/unnest"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// Optimize returns the optimized form of an analyzed plan.
func Optimize(c *rule.Ctx, n plan.Node) (plan.Node, error) { return run(c, batches(), n) }

// Rules returns every rule once, in the order of its first run.
func Rules() (rules []rule.Rule) {
	for _, batch := range batches() {
		for _, r := range batch.Rules {
			if !slices.ContainsFunc(rules, func(other rule.Rule) bool { return other.Name == r.Name }) {
				rules = append(rules, r)
			}
		}
	}
	return rules
}

func run(c *rule.Ctx, batches []rule.Batch, n plan.Node) (plan.Node, error) {
	return rule.Executor{Phase: "optimizer", Batches: batches}.Run(c, n)
}

func batches() []rule.Batch {
	return slices.Concat(
		[]rule.Batch{
			once("Finish Analysis", finishAnalysis, eliminateResolvedHint),
			once("Inline CTE", inlineCTE),
			once("Input Files", readInputFileInScan),
			once("Merge Subplans", mergeSubplans),
		},
		rewrites(),
		[]rule.Batch{
			once("Shared CTE", reuseSubplans, pushdownPredicatesAndPruneColumnsForCTEDef),
			inSubqueriesToo(operatorOptimization("Operator Optimization after Sharing")),
			once("Join Reorder", costBasedJoinReorder),
			once("Early Aggregation", cascadeGroupingSets, pushPartialAggregateThroughJoin),
			inSubqueriesToo(once("Nested Columns", nested.NestedColumnAliasing)),
			inSubqueriesToo(tidy("Tidy Up after Weighing Costs")),
			once("Schema Pruning", nested.SchemaPruning),
			inSubqueriesToo(once("Shared Parsing", parseDocumentsTogether)),
		},
	)
}

// rewrites is the batches that a subquery goes through too, before it joins the query around it.
func rewrites() []rule.Batch {
	return []rule.Batch{
		once("Union", combineUnions),
		once("Replace Operators",
			replaceIntersectWithSemiJoin, replaceExceptWithAntiJoin, replaceDistinctWithAggregate),
		once("Subquery",
			unnest.RewriteNonCorrelatedExists, optimizeSubqueries(),
			unnest.PullupCorrelatedPredicates, unnest.RewriteLateralSubquery),
		once("Aggregate", eliminateDistinct, removeLiteralFromGroupExpressions, removeRepetitionFromGroupExpressions),
		operatorOptimization("Operator Optimization before Inferring Filters", unnest.RewriteCorrelatedScalarSubquery),
		once("Infer Filters", inferFiltersFromConstraints),
		operatorOptimization("Operator Optimization after Inferring Filters"),
		once("Push Extra Predicate through Join", pushExtraPredicateThroughJoin),
		once("Eliminate Sorts", eliminateSorts, optimizeOneRowPlan),
		once("Infer Window Group Limit", inferWindowGroupLimit),
		once("Rewrite Subquery", unnest.RewritePredicateSubquery),
		fixedPoint("LocalRelation", convertToLocalRelation, propagateEmptyRelation),
		tidy("Tidy Up"),
	}
}

func operatorOptimization(name string, further ...rule.Rule) rule.Batch {
	operators := slices.Concat([]rule.Rule{
		pushProjectionThroughUnion, eliminateOuterJoin, pushDownPredicates, reorderJoin, limitPushDown,
		columnPruning, collapseProject, eliminateLimits, combineUnions,
	}, simplify.Rules, []rule.Rule{
		pruneFilters, propagateEmptyRelation, removeRedundantAliases, removeRedundantAggregates, removeNoopOperators,
	}, further)
	return fixedPoint(name, operators...)
}

func tidy(name string) rule.Batch {
	return fixedPoint(name,
		pushDownPredicates, columnPruning, collapseProject, removeRedundantAliases, removeNoopOperators)
}

func once(name string, rules ...rule.Rule) rule.Batch {
	return rule.Batch{Name: name, Strategy: rule.Once, Rules: rules}
}

func fixedPoint(name string, rules ...rule.Rule) rule.Batch {
	return rule.Batch{Name: name, Strategy: rule.FixedPoint, Rules: rules}
}

func optimizeSubqueries() rule.Rule {
	return rule.Exprs("OptimizeSubqueries",
		"Optimizes each subquery as a query of its own.",
		func(c *rule.Ctx, sub *plan.Subquery) plan.Expr {
			query := sub.Plan
			if sub.Kind == plan.Exists {
				query = build.Select(query, nil)
			}
			if sub.Kind != plan.Lateral {
				query = unsorted(query)
			}
			optimized := runAside(c, rewritesOf(query), query)
			if sub.Kind == plan.Lateral && !build.SameColumns(optimized.Output(), query.Output()) {
				optimized = renamed(optimized, query.Output()) // the query around it knows them by id
			}
			return unnest.DropUnusedParams(sub.WithPlan(optimized))
		}).Require()
}

// maxOptimizedNesting is how many levels of subqueries one may hold and still be optimized by itself. Each level would
// go again through the joins that all those below it have become, so the outer ones leave that to the whole query.
const maxOptimizedNesting = 10

func rewritesOf(subquery plan.Node) []rule.Batch {
	unnests := func(r rule.Rule) bool { return r.Required || r.Name == unnest.PullupCorrelatedPredicates.Name }
	batches := rewrites()
	if nestsDeeper(subquery, maxOptimizedNesting) {
		for i := range batches {
			batches[i].Rules = slice.Keep(batches[i].Rules, unnests)
		}
	}
	return batches
}

func nestsDeeper(query plan.Node, levels int) bool {
	return levels < 0 || tree.Any(query, func(n plan.Node) bool {
		return slices.ContainsFunc(plan.Subqueries(n), func(sub *plan.Subquery) bool {
			return nestsDeeper(sub.Plan, levels-1)
		})
	})
}

// runAside runs batches over a part of the plan, as one step of the trace.
func runAside(c *rule.Ctx, batches []rule.Batch, n plan.Node) plan.Node {
	aside := *c
	aside.Trace = nil
	result, err := run(&aside, batches, n)
	if err != nil {
		c.Fail(err)
		return n
	}
	return result
}
