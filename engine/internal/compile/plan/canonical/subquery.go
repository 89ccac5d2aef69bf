package canonical

import (
	"crypto/sha256"
	"fmt"
	"reflect"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
)

// SameSubquery reports whether two analyzed subqueries of one operator always have the same value.
func SameSubquery(a, b *plan.Subquery) bool {
	if a.Kind != b.Kind || !slices.EqualFunc(a.Values, b.Values, plan.Equal) || !plan.Deterministic(a, b) {
		return false
	}
	args := slices.Concat(a.Args, b.Args)
	return subqueryKey(a, args) == subqueryKey(b, args)
}

// subqueryKey is Key for a plan that refers to things outside itself. Those get negative numbers that say which
// they are: a parameter by the place of its value in args, and a CTE by its id.
func subqueryKey(sub *plan.Subquery, args []plan.Expr) string {
	k := keyWriter{numbers: map[plan.ID]int{}, withinStatement: true}
	for i, param := range sub.Params {
		k.numbers[param.ID] = -1 - plan.Index(args, sub.Args[i])
	}
	for id := range outerCTEs(sub.Plan) {
		k.numbers[id] = -1 - len(args) - int(id)
	}
	k.node(sub.Plan)
	return k.String()
}

// outerCTEs returns the CTEs that a plan reads and does not define.
func outerCTEs(root plan.Node) plan.Set {
	read := plan.Set{}
	var defined []plan.ID
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		switch n := n.(type) {
		case *plan.CTERelationRef:
			read[n.ID] = true
		case *plan.UnionLoopRef:
			read[n.ID] = true
		case *plan.CTERelationDef:
			defined = append(defined, n.ID)
		case *plan.UnionLoop:
			defined = append(defined, n.ID)
		}
	})
	for _, id := range defined {
		delete(read, id)
	}
	return read
}

// commutative writes an operator so that the order of its operands does not count, and reports whether e is such a one.
func (k *keyWriter) commutative(e any) bool {
	switch e := e.(type) {
	case *plan.And:
		k.unordered("AND", k.operandKeys(plan.Conjuncts(e)))
	case *plan.Or:
		k.unordered("OR", k.operandKeys(plan.Disjuncts(e)))
	case *plan.Compare:
		sides := k.operandKeys(e.Children())
		k.WriteString(min(sides[0]+string(e.Op)+sides[1], sides[1]+string(e.Op.Flip())+sides[0]))
	case *plan.Call:
		if !plan.Commutes(e) {
			return false
		}
		k.value(reflect.ValueOf(e.Env))
		k.unordered(e.Traits.Name+e.T.String(), k.operandKeys(e.Args))
	default:
		return false
	}
	return true
}

func (k *keyWriter) unordered(operator string, operands []string) {
	slices.Sort(operands)
	fmt.Fprint(k, operator, operands)
}

// operandKeys returns a digest of each operand's key, so that a long sum does not copy its first terms again and again.
func (k *keyWriter) operandKeys(operands []plan.Expr) []string {
	start := k.Len()
	return slice.Map(operands, func(e plan.Expr) string {
		defer k.Truncate(start)
		k.value(reflect.ValueOf(e))
		return fmt.Sprintf("%x", sha256.Sum256(k.Bytes()[start:]))
	})
}
