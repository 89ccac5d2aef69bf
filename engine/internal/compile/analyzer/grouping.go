package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// maxGroupingSets bounds the copies that Expand makes of each row.
const maxGroupingSets = 1 << 16

// groupingSets is a GROUP BY with ROLLUP, CUBE or GROUPING SETS. Each input row is copied once for
// each set, with NULL for the keys that the set lacks.
type groupingSets struct {
	scope   scope
	sets    [][]int           // positions among the keys
	columns []*plan.Attribute // one for each key, NULL where its set lacks it
	id      *plan.Attribute   // a bit for each key, set where it is lacking
	serial  *plan.Attribute   // tells apart sets that are alike; nil if none are
}

// groupingSets returns the distinct keys of a GROUP BY, and every combination of its items' sets.
func (s scope) groupingSets(items []plan.Expr) (keys []plan.Expr, g *groupingSets) {
	g = &groupingSets{scope: s, sets: [][]int{nil}}
	for _, item := range items {
		written, ok := item.(*plan.GroupingSets)
		if !ok {
			written = &plan.GroupingSets{Keys: []plan.Expr{item}, Sets: [][]int{{0}}}
		}
		positions := slice.Map(written.Keys, func(e plan.Expr) int {
			key := s.groupKey(e)
			if plan.Index(keys, key) < 0 {
				keys = append(keys, key)
			}
			return plan.Index(keys, key)
		})
		if len(g.sets)*len(written.Sets) > maxGroupingSets {
			check(item, sqlerr.NotImplemented("more than %d grouping sets", maxGroupingSets))
		}
		var product [][]int
		for _, earlier := range g.sets {
			for _, set := range written.Sets {
				added := slice.Map(set, func(i int) int { return positions[i] })
				product = append(product, slices.Concat(earlier, added))
			}
		}
		g.sets = product
	}
	if len(keys) > 64 {
		reject(items[0], "GROUPING_SIZE_LIMIT_EXCEEDED", "Grouping sets can have at most 64 keys.")
	}
	g.defineColumns(keys)
	return keys, g
}

func (g *groupingSets) defineColumns(keys []plan.Expr) {
	ids := g.scope.c.IDs
	g.columns = slice.Map(keys, func(key plan.Expr) *plan.Attribute {
		column := ids.Attribute(plan.SQL(key), key.Type(), true)
		if original, ok := key.(*plan.Attribute); ok {
			column.Qualifier = original.Qualifier
		}
		return column
	})
	g.id = ids.Attribute("spark_grouping_id", types.Long, false)
	masks := slice.Map(g.sets, g.mask)
	slices.Sort(masks)
	if len(slices.Compact(masks)) < len(g.sets) {
		g.serial = ids.Attribute("_gen_grouping_pos", types.Int, false)
	}
}

func (g *groupingSets) mask(set []int) (mask int64) {
	for i := range g.columns {
		mask <<= 1
		if !slices.Contains(set, i) {
			mask |= 1
		}
	}
	return mask
}

func (g *groupingSets) groups() []plan.Expr {
	groups := append(plan.Exprs(g.columns), g.id)
	if g.serial != nil {
		groups = append(groups, g.serial)
	}
	return groups
}

func (g *groupingSets) expand(ids *plan.IDs, keys []plan.Expr, child plan.Node) plan.Node {
	input := child.Output()
	aliases := slice.Map(keys, func(key plan.Expr) plan.Expr { return ids.Alias(key, plan.SQL(key)) })
	expand := &plan.Expand{
		Attrs: slices.Concat(input, plan.ToAttributes(g.groups())),
		Child: &plan.Project{List: append(plan.Exprs(input), aliases...), Child: child},
	}
	for serial, set := range g.sets {
		row := plan.Exprs(input)
		for i, alias := range aliases {
			if slices.Contains(set, i) {
				row = append(row, plan.ToAttribute(alias))
			} else {
				row = append(row, plan.Lit(nil, alias.Type()))
			}
		}
		row = append(row, plan.Lit(g.mask(set), types.Long))
		if g.serial != nil {
			row = append(row, plan.Lit(int32(serial), types.Int))
		}
		expand.Projections = append(expand.Projections, row)
	}
	return expand
}

// overSets rewrites an expression of the groups to read its keys from the expanded rows.
func (g *grouping) overSets(e plan.Expr) plan.Expr {
	return tree.Replace(e, func(e plan.Expr) (plan.Expr, bool) {
		if call, ok := e.(*plan.AggCall); ok {
			if isGroupingCall(call) {
				return g.groupingCall(call), true
			}
			return e, true
		}
		if _, named := e.(*plan.Alias); g.sets == nil || named || g.keyIndex(e) < 0 {
			return nil, false
		}
		column := *g.sets.columns[g.keyIndex(e)]
		if original, ok := e.(*plan.Attribute); ok {
			column.Origin, column.Name = original.Origin, original.Name
		}
		return &column, true
	})
}

func isGroupingCall(call *plan.AggCall) bool {
	return call.Call.Traits.Name == "grouping" || call.Call.Traits.Name == "grouping_id"
}

func rejectGroupingCall(call *plan.AggCall) {
	reject(call, "UNSUPPORTED_GROUPING_EXPRESSION",
		"`%s` has a meaning only over ROLLUP, CUBE or GROUPING SETS.", call.Call.Name)
}

// groupingCall reads grouping or grouping_id from the id of the row's set.
func (g *grouping) groupingCall(call *plan.AggCall) plan.Expr {
	if g.sets == nil {
		rejectGroupingCall(call)
	}
	positions := slice.Map(call.Call.Args, func(arg plan.Expr) int {
		return max(g.keyIndex(arg), plan.Index(plan.Exprs(g.sets.columns), arg))
	})
	if call.Call.Traits.Name == "grouping_id" {
		if len(positions) > 0 && (len(positions) != len(g.keys) || positions[0] < 0 || !slices.IsSorted(positions)) {
			reject(call, "GROUPING_ID_COLUMN_MISMATCH",
				"grouping_id takes no arguments, or all the keys in their order.")
		}
		return g.sets.id
	}
	if positions[0] < 0 {
		reject(call, "GROUPING_COLUMN_MISMATCH", "%s is not one of the keys.", plan.AsWritten(call.Call.Args[0]))
	}
	s := g.sets.scope
	shifted := s.builtin(call, "shiftright", g.sets.id, plan.Lit(int32(len(g.keys)-1-positions[0]), types.Int))
	return s.coerced(s.builtin(call, "&", shifted, plan.Lit(int64(1), types.Long)), types.Byte)
}
