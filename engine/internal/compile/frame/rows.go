package frame

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/types"
)

// Deduplicate keeps the first of the rows that are alike in the named columns.
func Deduplicate(child plan.Node, names []string) plan.Node {
	deduplicate := macro("Deduplicate", child, shown(names), func(in input) (plan.Node, error) {
		var keys []*plan.Attribute
		for _, name := range names {
			named, err := in.require(name)
			if err != nil {
				return nil, err
			}
			keys = append(keys, named...)
		}
		if len(keys) == 0 {
			return plan.Limit(plan.Origin{}, integer(1), in.node), nil
		}

		isKey := plan.SetOf(keys)
		outputs := slice.Map(in.columns, func(c *plan.Attribute) plan.Expr {
			if isKey[c.ID] {
				return c
			}
			return &plan.Alias{Child: call("first", c), Name: c.Name, Qualifier: c.Qualifier, Metadata: c.Metadata}
		})
		return &plan.Aggregate{Groups: plan.Exprs(keys), Outputs: outputs, Child: in.node}, nil
	})
	deduplicate.KeepsColumns = true
	return deduplicate
}

// Sample keeps the rows whose draws lie between two bounds.
func Sample(child plan.Node, lower, upper float64, seed int64) (plan.Node, error) {
	const roundingError = 1e-6 // of the sums that give a split's bounds
	if isValid := 0 <= lower && lower <= upper && upper <= 1+roundingError; !isValid {
		return nil, illegal("A sample without replacement takes a fraction from 0 to 1, not %v.", upper-lower)
	}
	return &plan.Sample{Lower: lower, Upper: upper, Seed: seed, Seeded: true, Child: child}, nil
}

// maxDraws bounds the copies that are expected of one row.
const maxDraws = 1e6

// SampleWithReplacement repeats each row so many times on average.
func SampleWithReplacement(child plan.Node, mean float64, seed int64) (plan.Node, error) {
	if isValid := 0 <= mean && mean <= maxDraws; !isValid {
		return nil, illegal("A sample with replacement takes a fraction from 0 to %.0f, not %v.", maxDraws, mean)
	}
	args := []plan.Expr{double(mean), plan.Lit(seed, types.Long)}
	return macro("SampleWithReplacement", child, args, func(in input) (plan.Node, error) {
		copies := call("explode", call("array_repeat", plan.True, call("poisson_draw", args...)))
		repeated := &plan.LateralView{Generator: copies, Alias: "draws", Child: in.node}
		return &plan.Project{List: plan.Exprs(in.columns), Child: repeated}, nil
	}), nil
}

// InFixedOrder sorts rows by all that can be sorted, so that the parts of a random split draw for them alike.
func InFixedOrder(child plan.Node) plan.Node {
	return macro("InFixedOrder", child, nil, func(in input) (plan.Node, error) {
		var order []*plan.SortOrder
		for _, c := range in.columns {
			if c.T.Orderable() {
				order = append(order, plan.Ascending(c))
			} else {
				order = append(order, plan.Ascending(cast(c, types.String)))
			}
		}
		if order == nil {
			return in.node, nil
		}
		return &plan.Sort{Order: order, Child: in.node}, nil
	})
}

// Stratum is the fraction to keep of the rows that have a value.
type Stratum struct {
	Value    plan.Expr
	Fraction float64
}

// SampleBy keeps a fraction of each stratum, and nothing of any other value.
func SampleBy(child plan.Node, key plan.Expr, strata []Stratum, seed int64) (plan.Node, error) {
	fraction := &plan.Case{Branches: []plan.Branch{{When: plan.False, Then: double(0)}}, Else: double(0)}
	for _, stratum := range strata {
		if isValid := 0 <= stratum.Fraction && stratum.Fraction <= 1; !isValid {
			return nil, illegal("Each fraction must be from 0 to 1, not %v.", stratum.Fraction)
		}
		branch := plan.Branch{When: compare(key, plan.EqNullSafe, stratum.Value), Then: double(stratum.Fraction)}
		fraction.Branches = append(fraction.Branches, branch)
	}
	return &plan.Filter{Cond: compare(call("rand", plan.Lit(seed, types.Long)), plan.Lt, fraction), Child: child}, nil
}
