package explain

import (
	"strings"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/physical"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/explain/wording"
	"matchbook/engine/sqlerr"
)

// writtenTerms has, for each part of a condition, the term that it was written in. Rules take terms apart and build
// new ones, which have no place in the SQL but those of their parts.
type writtenTerms map[spanKey]sqlerr.Span

// spanKey stands for a span, without the cost of hashing its whole text.
type spanKey struct{ start, end, textLength int }

func keyOf(at sqlerr.Span) spanKey { return spanKey{at.Start, at.End, len(at.Text)} }

func (w writtenTerms) add(analyzed plan.Node) {
	plan.WalkWithSubqueries(analyzed, func(n plan.Node) {
		for _, term := range termsOf(n) {
			tree.Walk(term, func(part plan.Expr) bool {
				if !term.Span().IsZero() {
					w[keyOf(part.Span())] = term.Span()
				}
				return true
			})
		}
	})
}

// termsOf returns those of the condition of a filter or a join.
func termsOf(n plan.Node) []plan.Expr {
	switch n := physical.Operator(n).(type) {
	case *plan.Filter:
		return plan.Conjuncts(n.Cond)
	case *plan.Join:
		return plan.Conjuncts(n.Cond)
	case *physical.Join:
		return plan.Conjuncts(n.Cond)
	default:
		return nil
	}
}

// spansOf returns where some terms were written. Inferred NULL tests count only if there is nothing else.
func (w writtenTerms) spansOf(terms []plan.Expr) []sqlerr.Span {
	isInferred := func(term plan.Expr) bool { return term.Span().IsZero() && wording.IsNotNullTest(term) }
	if _, others := slice.Split(terms, isInferred); len(others) > 0 {
		terms = others
	}
	return slice.Map(writtenParts(terms), func(part sqlerr.Span) sqlerr.Span {
		if term := w[keyOf(part)]; term.Text == part.Text {
			return term
		}
		return part
	})
}

// writtenParts returns the places of the largest parts of expressions that have one.
func writtenParts(exprs []plan.Expr) (spans []sqlerr.Span) {
	for _, e := range exprs {
		tree.Walk(e, func(e plan.Expr) bool {
			if e.Span().IsZero() {
				return true
			}
			spans = append(spans, e.Span())
			return false
		})
	}
	return spans
}

// originOf returns the SQL that an operator came from. That of a filter or a join is its terms, since rules move those
// from one operator to another. That of an operator which a rule has added is the expressions that it was added for.
func (x explainer) originOf(n plan.Node) []sqlerr.Span {
	if spans := x.terms.spansOf(termsOf(n)); len(spans) > 0 {
		return spans
	}
	var own []sqlerr.Span
	if !n.Span().IsZero() {
		own = append(own, n.Span())
	}
	switch n := physical.Operator(n).(type) {
	case *plan.Aggregate:
		return append(own, writtenParts(n.Groups)...)
	case *physical.HashAggregate:
		return append(own, writtenParts(n.Groups)...)
	case *physical.Exchange:
		return writtenParts(n.Keys)
	case *plan.Project:
		if own == nil && slice.All(n.List, func(e plan.Expr) bool { return e == plan.Unalias(e) }) {
			return nil // it only drops columns
		}
	}
	if own == nil {
		return writtenParts(n.Exprs())
	}
	return own
}

// addSource tells an operator's outline which SQL it came from.
func (x explainer) addSource(n plan.Node, out *backend.Node) {
	out.Places = x.sources.places(x.originOf(n))
	pieces := slice.Map(out.Places, func(p backend.Place) string { return x.sources.shown[p.Start:p.End] })
	out.Source = strings.Join(pieces, " … ")
}
