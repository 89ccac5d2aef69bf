package analyzer

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
)

var joinHints = map[string]plan.Strategy{
	"BROADCAST": plan.Broadcast, "BROADCASTJOIN": plan.Broadcast, "MAPJOIN": plan.Broadcast,
	"MERGE": plan.Merge, "SHUFFLE_MERGE": plan.Merge, "MERGEJOIN": plan.Merge,
	"SHUFFLE_HASH": plan.ShuffleHash, "SHUFFLE_REPLICATE_NL": plan.NestedLoop,
}

// partitionHints are Spark's other hints. They are about partitions, of which we have one.
var partitionHints = []string{"COALESCE", "REBALANCE", "REPARTITION", "REPARTITION_BY_RANGE"}

// hint marks the relations that a join hint names.
func (a analyzer) hint(n *plan.UnresolvedHint, query plan.Node) plan.Node {
	name := strings.ToUpper(n.Name)
	strategy := joinHints[name]
	if strategy == "" {
		if !slices.Contains(partitionHints, name) {
			known := append(slices.Collect(maps.Keys(joinHints)), partitionHints...)
			a.c.Trace.RecordUnmatched(rule.UnmatchedHint{Hint: n, Candidates: known})
		}
		return query
	}
	if len(n.Args) == 0 {
		return &plan.ResolvedHint{Origin: n.Origin, Strategy: strategy, Child: query}
	}

	unmatched := slices.Clone(n.Args)
	var inScope []string
	hinted := tree.Replace(query, func(node plan.Node) (plan.Node, bool) {
		alias, ok := node.(*plan.SubqueryAlias)
		if !ok {
			return nil, false
		}
		inScope = append(inScope, alias.Name[len(alias.Name)-1])
		namesAlias := func(arg plan.Expr) bool {
			name, isName := arg.(*plan.Name)
			return isName && a.endsWith(alias.Name, name.Parts) || a.endsWith(alias.Name, []string{plan.SQL(arg)})
		}
		if !slices.ContainsFunc(n.Args, namesAlias) {
			return alias, true
		}
		unmatched = slices.DeleteFunc(unmatched, namesAlias)
		return &plan.ResolvedHint{Origin: n.Origin, Strategy: strategy, Child: alias}, true
	})
	for _, arg := range unmatched {
		a.c.Trace.RecordUnmatched(rule.UnmatchedHint{Hint: n, Relation: plan.SQL(arg), Candidates: inScope})
	}
	return hinted
}
