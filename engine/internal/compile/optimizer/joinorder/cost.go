package joinorder

import (
	"cmp"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
)

// The work of a join for each row, where looking one up costs 1.
const (
	buildCost  = 3
	outputCost = 1
	pairCost   = 0.2 // of a nested loop
)

// edge is all the equalities between two relations.
type edge struct {
	ends        [2]int
	relations   set // the ends
	classes     []int
	selectivity float64   // of all together
	alone       []float64 // of each
}

// addEdges sorts them so that compound keys come first, and then the cautious estimates.
func (g *graph) addEdges() {
	for i, left := range g.relations {
		for j, right := range g.relations[:i] {
			e := edge{ends: [2]int{i, j}, relations: only(i) | only(j)}
			var leftKeys, rightKeys []plan.Expr
			for k, c := range g.classes {
				if c.relations.holds(e.relations) {
					l, r := c.within(only(i))[:1], c.within(only(j))[:1]
					leftKeys, rightKeys = append(leftKeys, l...), append(rightKeys, r...)
					e.classes = append(e.classes, k)
					e.alone = append(e.alone, estimate.KeySelectivity(left.profile, right.profile, l, r))
				}
			}
			if len(e.classes) > 0 {
				e.selectivity = estimate.KeySelectivity(left.profile, right.profile, leftKeys, rightKeys)
				g.edges = append(g.edges, e)
			}
		}
	}

	slices.SortStableFunc(g.edges, func(a, b edge) int {
		return cmp.Or(cmp.Compare(len(b.classes), len(a.classes)), cmp.Compare(b.selectivity, a.selectivity))
	})
}

// rows estimates the join of a set of relations, the same whatever their order.
func (g *graph) rows(s set) float64 {
	rows, known := g.estimated[s]
	if !known {
		rows = g.estimate(s)
		g.estimated[s] = rows
	}
	return rows
}

func (g *graph) estimate(s set) float64 {
	rows := g.keySelectivity(s)
	for rest := s; rest != 0; rest &= rest - 1 {
		rows *= g.relations[rest.first()].factor
	}
	for _, p := range g.predicates {
		if s.holds(p.needs) {
			rows *= p.selectivity
		}
	}
	return max(rows, 1)
}

// keySelectivity counts an equality only if those before it have not already implied it.
func (g *graph) keySelectivity(s set) float64 {
	size := len(g.relations)
	parents := make([]uint8, len(g.classes)*size) // a union-find for each class; zero is a root, and otherwise parent+1
	root := func(class, i int) int {
		top := i
		for parents[class*size+top] != 0 {
			top = int(parents[class*size+top]) - 1
		}
		if top != i {
			parents[class*size+i] = uint8(top + 1)
		}
		return top
	}

	selectivity := 1.0
	for i := range g.edges {
		e := &g.edges[i]
		if !s.holds(e.relations) {
			continue
		}
		fresh := 1.0
		for k, class := range e.classes {
			a, b := root(class, e.ends[0]), root(class, e.ends[1])
			if a != b {
				parents[class*size+a] = uint8(b + 1)
				fresh *= e.alone[k]
			}
		}
		selectivity *= max(fresh, e.selectivity)
	}
	return selectivity
}

// link is how two sets can be joined.
type link uint8

const (
	impossible link = iota
	product
	nestedLoop
	hashed
)

func (g *graph) link(left, right set) link {
	switch {
	case g.isAttachment(left):
		return impossible
	case g.isAttachment(right):
		if left.holds(g.relations[right.first()].needs) {
			return hashed
		}
		return impossible
	}
	for _, c := range g.classes {
		if c.relations.overlaps(left) && c.relations.overlaps(right) {
			return hashed
		}
	}

	best := product
	for _, p := range g.predicates {
		if !p.becomesReady(left, right) {
			continue
		}
		a, b := p.operands[0], p.operands[1]
		if a != 0 && (left.holds(a) && right.holds(b) || left.holds(b) && right.holds(a)) {
			return hashed
		}
		best = nestedLoop
	}
	return best
}

func (p predicate) becomesReady(left, right set) bool {
	return (left | right).holds(p.needs) && !left.holds(p.needs) && !right.holds(p.needs)
}

// order is one way to join a set of relations.
type order struct {
	relations   set
	left, right *order // nil for one relation
	rows, cost  float64
	// products count before cost does: a wrong estimate makes them far worse than it does any other join.
	products int
}

func (g *graph) leaf(i int) *order {
	if g.isAttachment(only(i)) {
		return &order{relations: only(i), rows: g.relations[i].profile.Rows}
	}
	return &order{relations: only(i), rows: g.rows(only(i))}
}

func joined(left, right *order, how link, rows float64) order {
	o := order{
		relations: left.relations | right.relations,
		left:      left,
		right:     right,
		rows:      rows,
		products:  left.products + right.products,
	}
	work := pairCost * left.rows * right.rows
	if how == hashed {
		work = buildCost*min(left.rows, right.rows) + max(left.rows, right.rows)
	}
	if how == product {
		o.products++
	}
	o.cost = left.cost + right.cost + work + outputCost*rows
	return o
}

func (o *order) beats(other *order) bool {
	if other == nil {
		return true
	}
	if o.products != other.products {
		return o.products < other.products
	}
	return cmp.Less(o.cost, other.cost)
}
