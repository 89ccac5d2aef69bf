package optimizer

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// maxCascadedSets keeps the plan of a large CUBE small.
const maxCascadedSets = 64

var cascadeGroupingSets = costBased("CascadeGroupingSets",
	"Computes each subtotal of a ROLLUP or CUBE from a finer one, rather than from a further copy of every row.",
	func(c *rule.Ctx, estimator *estimate.Estimator, root plan.Node) plan.Node {
		return tree.Up(root, func(n plan.Node) plan.Node {
			whole, ok := n.(*plan.Aggregate)
			if !ok {
				return n
			}
			expand, ok := whole.Child.(*plan.Expand)
			if !ok || len(expand.Projections) > maxCascadedSets || estimator.Rows(expand.Child) < worthSharing {
				return n
			}
			s, ok := stagingOf(c, whole)
			sets := groupingSetsOf(whole, expand)
			if !ok || sets == nil || !slice.All(s.calls, passedOn(expand).Covers) {
				return n
			}
			return s.cascade(estimator.Of(expand.Child), expand.Child, sets)
		})
	})

// groupingSet is one projection of an Expand.
type groupingSet struct {
	keys   []*plan.Attribute     // of the Expand's input
	values map[plan.ID]plan.Expr // of the aggregate's keys: one of those, or a constant
}

// groupingSetsOf returns nil unless the constants among the keys keep
// the groups of each projection apart from the others'.
func groupingSetsOf(n *plan.Aggregate, expand *plan.Expand) (sets []groupingSet) {
	var tags [][]plan.Expr
	isTag := func(key plan.Expr) bool {
		return slice.All(expand.Projections, func(row []plan.Expr) bool {
			return build.Is[*plan.Literal](plan.Substitute(key, build.Pairing(expand.Attrs, row)))
		})
	}
	tagKeys := slice.Keep(n.Groups, isTag)

	for _, row := range expand.Projections {
		values := build.Pairing(expand.Attrs, row)
		_, columns := slice.Split(build.SubstituteAll(n.Groups, values), build.Is[*plan.Literal])
		tag := build.SubstituteAll(tagKeys, values)
		isRepeated := slices.ContainsFunc(tags, func(other []plan.Expr) bool {
			return slices.EqualFunc(other, tag, plan.Equal)
		})
		keys := plan.References(columns...)
		if isRepeated || !slice.All(columns, build.Is[*plan.Attribute]) || !slice.All(keys, groupsExactly) {
			return nil
		}
		sets = append(sets, groupingSet{keys, values})
		tags = append(tags, tag)
	}
	return sets
}

// level is a CTE that holds the states of the groups of some keys.
type level struct {
	definition *plan.CTERelationDef
	keys       []*plan.Attribute // as the input names them
	groups     float64
}

// read returns a new reference to the level, what each key is called there, and its states.
func (l level) read(c *rule.Ctx) (plan.Node, map[plan.ID]plan.Expr, []*plan.Attribute) {
	attrs := c.IDs.Attributes(plan.Schema(l.definition.Output()))
	return &plan.CTERelationRef{ID: l.definition.ID, Attrs: attrs}, build.Pairing(l.keys, attrs), attrs[len(l.keys):]
}

func (s staging) cascade(profile *estimate.Profile, input plan.Node, sets []groupingSet) plan.Node {
	var levels []level
	add := func(query plan.Node, keys []*plan.Attribute) {
		definition := &plan.CTERelationDef{ID: s.c.IDs.Next(), Child: query}
		levels = append(levels, level{definition, keys, profile.Groups(plan.Exprs(keys))})
	}
	var all []plan.Expr
	for _, set := range sets {
		all = append(all, plan.Exprs(set.keys)...)
	}
	add(s.partial(input, plan.References(all...), s.calls), plan.References(all...))

	slices.SortStableFunc(sets, func(a, b groupingSet) int { return cmp.Compare(len(b.keys), len(a.keys)) })
	branches := slice.Map(sets, func(set groupingSet) plan.Node {
		source := smallestCovering(levels, set.keys)
		if len(source.keys) > len(set.keys) {
			rows, names, states := source.read(s.c)
			keys := plan.As[*plan.Attribute](build.SubstituteAll(plan.Exprs(set.keys), names))
			add(s.group(rows, keys, func(i int) plan.Expr { return s.splits[i].Merge(states[i]) }), set.keys)
			source = levels[len(levels)-1]
		}
		return s.finish(source, set)
	})

	var result plan.Node = &plan.Union{Origin: s.whole.Origin, Inputs: branches}
	if len(branches) == 1 {
		result = branches[0]
	}
	definitions := slice.Map(levels, func(l level) plan.Node { return l.definition })
	return &plan.WithCTE{Origin: s.whole.Origin, Defs: definitions, Child: renamed(result, s.whole.Output())}
}

func smallestCovering(levels []level, keys []*plan.Attribute) level {
	covering := slice.Keep(levels, func(l level) bool { return slice.All(plan.Exprs(keys), plan.SetOf(l.keys).Covers) })
	return slices.MinFunc(covering, func(a, b level) int {
		return cmp.Or(cmp.Compare(a.groups, b.groups), cmp.Compare(len(a.keys), len(b.keys)))
	})
}

// finish returns the rows of the whole aggregate for one set, from the level that has its keys.
func (s staging) finish(source level, set groupingSet) plan.Node {
	rows, names, states := source.read(s.c)
	list := slice.Map(s.outputs(func(i int) plan.Expr { return states[i] }), func(output plan.Expr) plan.Expr {
		overInput := plan.Substitute(plan.Unalias(output), set.values)
		return s.c.IDs.Alias(plan.Substitute(overInput, names), plan.ToAttribute(output).Name)
	})
	return &plan.Project{Origin: s.whole.Origin, List: list, Child: rows}
}
