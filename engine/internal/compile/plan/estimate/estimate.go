// Package estimate predicts how many rows a plan gives, from the statistics of its tables.
// It takes columns to be uniform and independent of one another, except where a comment says otherwise.
package estimate

import (
	"maps"
	"math"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Guesses for what no statistic tells.
const (
	unknownRows   = 1000
	generatedRows = 4  // for each input row of a generator
	loopRounds    = 10 // of a recursive query
)

// Estimator remembers the profile of every node that it has been asked about.
type Estimator struct {
	profiles map[plan.Node]*Profile
	shared   map[plan.ID]plan.Node // what each CTERelationRef and UnionLoopRef reads
}

// New returns an estimator for nodes of the given plans, in which it looks up what references to CTEs read.
func New(roots ...plan.Node) *Estimator {
	e := &Estimator{profiles: map[plan.Node]*Profile{}, shared: map[plan.ID]plan.Node{}}
	for _, root := range roots {
		plan.WalkWithSubqueries(root, func(n plan.Node) {
			switch n := n.(type) {
			case *plan.CTERelationDef:
				e.shared[n.ID] = n.Child
			case *plan.UnionLoop:
				e.shared[n.ID] = n.Anchor
			}
		})
	}
	return e
}

// Rows returns how many rows n is expected to give.
func (e *Estimator) Rows(n plan.Node) float64 { return e.Of(n).Rows }

// Bytes returns the expected size of n's rows in memory.
func (e *Estimator) Bytes(n plan.Node) float64 { return e.Rows(n) * Width(n.Output()) }

// Width returns the expected size of one row of the given columns.
func Width(attrs []*plan.Attribute) float64 {
	const scalar, text, nested = 8, 24, 64
	width := float64(scalar)
	for _, a := range attrs {
		switch {
		case a.T.IsNested():
			width += nested
		case a.T.Kind == types.StringKind || a.T.Kind == types.BinaryKind:
			width += text
		default:
			width += scalar
		}
	}
	return width
}

// Of returns what is expected of n's rows.
func (e *Estimator) Of(n plan.Node) *Profile {
	p, known := e.profiles[n]
	if !known {
		p = e.derive(n)
		e.profiles[n] = p
	}
	return p
}

func (e *Estimator) derive(n plan.Node) *Profile {
	switch n := n.(type) {
	case interface{ Logical() plan.Node }: // a physical operator
		return e.Of(n.Logical())
	case *plan.Relation:
		return stored(n.Attrs, n.Table.Stats())
	case *plan.InMemoryRelation:
		return stored(n.Attrs, n.Table.Stats())
	case *plan.LocalRelation:
		return stored(n.Attrs, source.Stats{Rows: float64(len(n.Rows))})
	case *plan.Range:
		counter := source.ColumnStats{Min: min(n.Start, n.End), Max: max(n.Start, n.End), Distinct: float64(n.Rows())}
		return stored(n.Attrs, source.Stats{Rows: counter.Distinct, Columns: []source.ColumnStats{counter}})
	case *plan.OneRowRelation:
		return &Profile{Rows: 1}
	case *plan.CTERelationRef:
		return e.reference(n.ID, n.Attrs)
	case *plan.UnionLoopRef:
		return e.reference(n.ID, n.Attrs)
	case *plan.Filter:
		return e.Of(n.Child).Where(n.Cond)
	case *plan.Project:
		return e.Of(n.Child).project(n.List)
	case *plan.Aggregate:
		in := e.Of(n.Child)
		return in.project(n.Outputs).capped(in.Groups(n.Groups))
	case *plan.Distinct:
		in := e.Of(n.Child)
		return in.capped(in.Groups(plan.Exprs(n.Output())))
	case *plan.Join:
		return join(n, e.leftOf(n), e.Of(n.Right))
	case *plan.Union:
		return e.union(n)
	case *plan.WithCTE:
		return e.Of(n.Child)
	default:
		return e.resized(n)
	}
}

func (e *Estimator) leftOf(n *plan.Join) *Profile {
	if _, follows := n.Left.(*plan.Join); follows {
		return e.Of(n.Left).focused(n.Cond)
	}
	return e.Of(n.Left)
}

// resized estimates an operator that changes, at most, the number of its first input's rows.
func (e *Estimator) resized(n plan.Node) *Profile {
	if len(n.Children()) == 0 {
		return &Profile{Rows: unknownRows}
	}
	in := e.Of(n.Children()[0])
	switch n := n.(type) {
	case *plan.GlobalLimit:
		return in.capped(float64(plan.Count(n.N)))
	case *plan.LocalLimit:
		return in.capped(float64(plan.Count(n.N)))
	case *plan.Offset:
		return in.capped(max(in.Rows-float64(plan.Count(n.N)), 0))
	case *plan.Sample:
		return in.thinned(n.Upper - n.Lower)
	case *plan.WindowGroupLimit:
		return in.capped(in.Groups(n.Partition) * float64(n.Limit))
	case *plan.Generate:
		return &Profile{Rows: in.Rows * generatedRows, columns: in.columns, earlier: in.earlier}
	case *plan.UnionLoop:
		return &Profile{Rows: in.Rows * loopRounds}
	case *plan.Expand:
		return in.expand(n)
	default:
		return in
	}
}

func stored(attrs []*plan.Attribute, stats source.Stats) *Profile {
	p := &Profile{Rows: stats.Rows, columns: make(map[plan.ID]Column, len(attrs))}
	origin := &table{rows: stats.Rows}
	for i, s := range stats.Columns {
		c := Column{Distinct: s.Distinct, nulls: s.Nulls / max(stats.Rows, 1), origin: origin}
		if c.Distinct == 0 {
			c.Distinct = stats.Rows
		}
		least, hasLeast := number(s.Min, attrs[i].T)
		greatest, hasGreatest := number(s.Max, attrs[i].T)
		c.least = least
		c.greatest = greatest
		c.ranged = hasLeast && hasGreatest
		c.domain = c.Distinct
		p.columns[attrs[i].ID] = c
	}
	return p
}

func (e *Estimator) reference(id plan.ID, attrs []*plan.Attribute) *Profile {
	definition, known := e.shared[id]
	if !known {
		return &Profile{Rows: unknownRows}
	}
	in := e.Of(definition)
	p := &Profile{Rows: in.Rows, columns: make(map[plan.ID]Column, len(attrs))}
	for i, a := range definition.Output() {
		p.columns[attrs[i].ID] = in.Column(a)
	}
	return p
}

// union takes its inputs to draw on the same values, as the branches of one table of facts do.
func (e *Estimator) union(n *plan.Union) *Profile {
	attrs := n.Inputs[0].Output()
	p := &Profile{columns: make(map[plan.ID]Column, len(attrs))}
	for _, input := range n.Inputs {
		in := e.Of(input)
		p.Rows += in.Rows
		for i, a := range input.Output() {
			c := in.Column(a)
			if before, seen := p.columns[attrs[i].ID]; seen {
				c = c.merged(before)
			}
			p.columns[attrs[i].ID] = c
		}
	}
	return p
}

func (c Column) merged(other Column) Column {
	if c.Distinct <= 1 { // a constant that tags its branch
		other.Distinct, other.domain = other.Distinct+1, other.domain+1
	}
	return Column{
		Distinct: max(c.Distinct, other.Distinct),
		domain:   max(c.domain, other.domain),
		nulls:    max(c.nulls, other.nulls),
		least:    math.Min(c.least, other.least),
		greatest: math.Max(c.greatest, other.greatest),
		ranged:   c.ranged && other.ranged,
	}
}

func (p *Profile) expand(n *plan.Expand) *Profile {
	out := &Profile{Rows: p.Rows * float64(len(n.Projections)), columns: map[plan.ID]Column{}, earlier: p.earlier}
	maps.Copy(out.columns, p.columns)
	for i, a := range n.Attrs {
		c := p.Column(n.Projections[0][i])
		c.Distinct = max(c.Distinct, float64(len(n.Projections)))
		out.columns[a.ID] = c
	}
	return out
}
