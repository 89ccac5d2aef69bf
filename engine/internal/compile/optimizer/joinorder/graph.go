// Package joinorder chooses the order of a run of joins by its estimated cost.
package joinorder

import (
	"math/bits"
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/estimate"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/data/slice"
)

// set is a set of a graph's relations.
type set uint64

const maxRelations = 64

func only(i int) set                  { return 1 << i }
func (s set) holds(other set) bool    { return s&other == other }
func (s set) overlaps(other set) bool { return s&other != 0 }
func (s set) isSingle() bool          { return bits.OnesCount64(uint64(s)) == 1 }
func (s set) first() int              { return bits.TrailingZeros64(uint64(s)) }

// relation is an input of the run of joins.
type relation struct {
	node    plan.Node
	profile *estimate.Profile
	// attachment is the semi, anti, existence or left outer join whose right side this is, or nil. Such a
	// join treats each left row alone, so it may come at any point after the relations that it needs.
	attachment *plan.Join
	needs      set
	factor     float64 // by which the relation multiplies the rows of a set
}

// predicate is a condition that is not in a class.
type predicate struct {
	term        plan.Expr
	needs       set
	operands    [2]set // of an equality, and otherwise empty
	selectivity float64
}

// class is expressions, each of one relation, that the conditions make all equal.
type class struct {
	members   []member
	relations set
}

type member struct {
	value    plan.Expr
	relation int
}

// graph is a run of joins without its order.
type graph struct {
	c          *rule.Ctx
	estimator  *estimate.Estimator
	relations  []relation
	owners     map[plan.ID]int
	terms      []plan.Expr
	predicates []predicate
	classes    []class
	edges      []edge
	estimated  map[set]float64 // the rows of each set that was asked about
	written    [][2]set        // the joins as they were, from the bottom up
}

// newGraph returns nil unless n is a run of joins that have more than one order.
func newGraph(c *rule.Ctx, estimator *estimate.Estimator, n plan.Node) *graph {
	if count := countRelations(n, maxRelations); count < 3 || count > maxRelations {
		return nil
	}
	g := &graph{c: c, estimator: estimator, owners: map[plan.ID]int{}, estimated: map[set]float64{}}
	g.add(n)
	all := g.columns()
	for _, term := range g.terms {
		c.Poll()
		g.addTerm(term, all)
	}
	g.addEdges()
	return g
}

// columns describes those of every relation, with the NULLs that an outer join pads them with.
func (g *graph) columns() *estimate.Profile {
	var padded, plain []*estimate.Profile
	for _, r := range g.relations {
		if r.attachment != nil {
			padded = append(padded, g.estimator.Of(r.attachment))
		} else {
			plain = append(plain, r.profile)
		}
	}
	return estimate.Beside(append(padded, plain...)...)
}

// isRun reports whether n is a join that may move, perhaps below filters and choices of columns.
func isRun(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Project:
		return slice.All(n.List, build.Is[*plan.Attribute]) && isRun(n.Child)
	case *plan.Filter:
		return plan.Deterministic(n.Cond) && isRun(n.Child)
	case *plan.Join:
		isMovable := n.Kind != plan.RightOuter && n.Kind != plan.FullOuter && n.Kind != plan.LeftSingle
		return isMovable && n.LeftHint == "" && n.RightHint == "" && plan.Deterministic(n.Cond)
	default:
		return false
	}
}

// countRelations returns how many inputs the run that ends in n has. It stops counting once they exceed limit.
func countRelations(n plan.Node, limit int) int {
	count := 1
	for ; count <= limit && isRun(n); n = n.Children()[0] {
		join, ok := n.(*plan.Join)
		switch {
		case ok && (join.Kind == plan.Inner || join.Kind == plan.Cross):
			count += countRelations(join.Right, limit-count)
		case ok:
			count++
		}
	}
	return count
}

func (g *graph) add(n plan.Node) set {
	if !isRun(n) {
		return g.addRelation(relation{node: n, factor: g.estimator.Rows(n)}, n.Output())
	}
	added := g.add(n.Children()[0])
	g.c.Poll()
	switch n := n.(type) {
	case *plan.Filter:
		g.terms = append(g.terms, plan.Conjuncts(n.Cond)...)
	case *plan.Join:
		var right set
		if n.Kind == plan.Inner || n.Kind == plan.Cross {
			right = g.add(n.Right)
			g.terms = append(g.terms, plan.Conjuncts(n.Cond)...)
		} else {
			factor := g.estimator.Rows(n) / max(g.estimator.Rows(n.Left), 1)
			r := relation{node: n.Right, attachment: n, needs: g.needsOf(n.Exprs()...), factor: factor}
			right = g.addRelation(r, slices.Concat(n.Right.Output(), n.Mark))
		}
		g.written = append(g.written, [2]set{added, right})
		added |= right
	}
	return added
}

func (g *graph) addRelation(r relation, columns []*plan.Attribute) set {
	for _, a := range columns {
		g.owners[a.ID] = len(g.relations)
	}
	r.profile = g.estimator.Of(r.node)
	g.relations = append(g.relations, r)
	return only(len(g.relations) - 1)
}

// needsOf returns the relations, of those added so far, whose columns exprs read.
func (g *graph) needsOf(exprs ...plan.Expr) (needs set) {
	for _, a := range plan.References(exprs...) {
		if owner, ok := g.owners[a.ID]; ok {
			needs |= only(owner)
		}
	}
	return needs
}

func (g *graph) all() set { return only(len(g.relations)) - 1 }

func (g *graph) isAttachment(s set) bool {
	return s.isSingle() && g.relations[s.first()].attachment != nil
}

func (g *graph) addTerm(term plan.Expr, all *estimate.Profile) {
	p := predicate{term: term, needs: g.needsOf(term), selectivity: all.Selectivity(term)}
	if p.needs == 0 {
		p.needs = g.all()
	}
	if eq, ok := term.(*plan.Compare); ok && (eq.Op == plan.Eq || eq.Op == plan.EqNullSafe) {
		left, right := g.needsOf(eq.Left), g.needsOf(eq.Right)
		p.operands = [2]set{left, right}
		linksTwo := left != right && left.isSingle() && right.isSingle()
		if eq.Op == plan.Eq && linksTwo && !g.isAttachment(left) && !g.isAttachment(right) {
			g.equate(member{eq.Left, left.first()}, member{eq.Right, right.first()})
			return
		}
	}
	g.predicates = append(g.predicates, p)
}

func (g *graph) equate(a, b member) {
	i, j := g.classOf(a), g.classOf(b)
	if i != j {
		g.classes[i].members = slices.Concat(g.classes[i].members, g.classes[j].members)
		g.classes[i].relations |= g.classes[j].relations
		g.classes = slices.Delete(g.classes, j, j+1)
	}
}

func (g *graph) classOf(m member) int {
	for i, c := range g.classes {
		if slices.ContainsFunc(c.members, func(other member) bool { return plan.Equal(other.value, m.value) }) {
			return i
		}
	}
	g.classes = append(g.classes, class{[]member{m}, only(m.relation)})
	return len(g.classes) - 1
}

// within returns the members that belong to the given relations.
func (c class) within(s set) []plan.Expr {
	var values []plan.Expr
	for _, m := range c.members {
		if s.holds(only(m.relation)) {
			values = append(values, m.value)
		}
	}
	return values
}
