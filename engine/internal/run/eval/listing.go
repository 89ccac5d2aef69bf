package eval

import (
	"context"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// listing records a compilation for the user: a line for each loop, which names the vector that it fills.
type listing struct {
	lines   []string
	vectors map[string]plan.Expr // by the key of the expression that each holds
}

// List compiles exprs, and returns the loops that the program runs on each batch, in their order.
func List(exprs []plan.Expr, input []*plan.Attribute) []string {
	c := listingCompiler(input)
	exprs, c.common = shareParsing(exprs)
	for _, e := range exprs {
		c.compile(e)
		if alias, ok := e.(*plan.Alias); ok {
			line := plan.Text(alias.Attribute()) + " = " + plan.Text(c.listing.operand(alias.Child))
			c.listing.lines = append(c.listing.lines, line)
		}
	}
	return c.listing.lines
}

// ListFilter is List for the program of CompileFilter.
func ListFilter(condition plan.Expr, input []*plan.Attribute) []string {
	c := listingCompiler(input).conditional()
	for _, term := range plan.Conjuncts(condition) {
		c.compile(term)
		c.listing.lines = append(c.listing.lines, "keep the rows where "+plan.Text(c.listing.operand(term)))
	}
	return c.listing.lines
}

func listingCompiler(input []*plan.Attribute) compiler {
	c := newCompiler(context.Background(), idsOf(input))
	c.listing = &listing{vectors: map[string]plan.Expr{}}
	return c
}

func (l *listing) operand(e plan.Expr) plan.Expr {
	if vector := l.vectors[plan.Key(e)]; vector != nil {
		return vector
	}
	return e
}

// record notes that e was compiled to s, unless l is nil, and returns s.
func (l *listing) record(e plan.Expr, s step) step {
	if l == nil {
		return s
	}
	vector := &plan.Attribute{Name: "v" + strconv.Itoa(len(l.lines)+1), T: e.Type()}
	line := vector.Name + ": " + e.Type().String() + " = " + plan.Text(tree.MapChildren(e, l.operand))
	switch s.(type) {
	case *overDictionary:
		line += "  -- once for each entry, where the column has a dictionary"
	case *logical, *caseWhen, *coalesce:
		line += "  -- later operands only for the rows still undecided"
	}
	l.lines = append(l.lines, line)
	l.vectors[plan.Key(e)] = vector
	return s
}
