package optimizer

import (
	"hash/maphash"
	"reflect"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// matching maps the columns of one plan to those of another that hold the same values.
type matching map[plan.ID]plan.Expr

// samePlan reports whether a and b give the same rows, and maps the columns of b to those of a.
func samePlan(a, b plan.Node) (matching, bool) {
	m := matching{}
	return m, m.nodes(a, b)
}

func (m matching) nodes(a, b plan.Node) bool {
	if reflect.TypeOf(a) != reflect.TypeOf(b) || !sameSettings(a, b) ||
		!slices.EqualFunc(a.Children(), b.Children(), m.nodes) || !slices.EqualFunc(a.Exprs(), b.Exprs(), m.exprs) {
		return false
	}
	left, right := a.Output(), b.Output()
	if len(left) != len(right) {
		return false
	}
	for i, column := range right {
		m[column.ID] = left[i]
	}
	return true
}

func (m matching) exprs(a, b plan.Expr) bool {
	return plan.Deterministic(a) && plan.Equal(a, plan.Substitute(b, m))
}

// sameSettings compares two operators of one type, apart from their inputs and expressions.
// A type that it does not know never matches.
func sameSettings(a, b plan.Node) bool {
	switch a := a.(type) {
	case *plan.Relation:
		return sameTable(a.Table, b.(*plan.Relation).Table)
	case *plan.InMemoryRelation:
		return a.Table == b.(*plan.InMemoryRelation).Table
	case *plan.Range:
		b := b.(*plan.Range)
		return a.Start == b.Start && a.End == b.End && a.Step == b.Step
	case *plan.CTERelationRef:
		return a.ID == b.(*plan.CTERelationRef).ID
	case *plan.Join:
		return a.Kind == b.(*plan.Join).Kind
	case *plan.Aggregate:
		return len(a.Groups) == len(b.(*plan.Aggregate).Groups)
	case *plan.Project, *plan.Filter, *plan.Union, *plan.Expand, *plan.Window, *plan.Sort, *plan.Distinct:
		return true
	default:
		return false
	}
}

// fingerprints remembers, for each plan asked about, a number that is the same for any two that samePlan matches.
type fingerprints map[plan.Node]uint64

var fingerprintSeed = maphash.MakeSeed()

func (known fingerprints) of(n plan.Node) uint64 {
	if sum, ok := known[n]; ok {
		return sum
	}
	sum := maphash.Comparable(fingerprintSeed, reflect.TypeOf(n))
	switch n := n.(type) {
	case *plan.Relation:
		sum += maphash.String(fingerprintSeed, n.Table.Identity())
	case *plan.Range:
		sum += maphash.Comparable(fingerprintSeed, [2]int64{n.Start, n.End})
	case *plan.CTERelationRef:
		sum += uint64(n.ID)
	}
	for _, e := range n.Exprs() {
		tree.Walk(e, func(e plan.Expr) bool {
			switch e := e.(type) {
			case *plan.Literal:
				sum += e.Hash()
			case *plan.Subquery:
				sum += uint64(e.ID)
			}
			return true
		})
	}
	for _, input := range n.Children() {
		sum = maphash.Comparable(fingerprintSeed, sum+known.of(input))
	}
	known[n] = sum
	return sum
}

func sameTable(a, b source.Snapshot) bool {
	sameField := func(x, y types.Field) bool { return x.Name == y.Name && x.Type.Equal(y.Type) }
	return a == b || a.Identity() != "" && a.Identity() == b.Identity() && a.Version() == b.Version() &&
		slices.EqualFunc(a.Schema(), b.Schema(), sameField)
}
