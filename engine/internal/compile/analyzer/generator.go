package analyzer

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// generation is a generator and its columns, as an item of a SELECT list.
type generation struct {
	plan.Origin
	call    *plan.Call
	columns []*plan.Attribute
}

func (e *generation) Children() []plan.Expr { return e.call.Args }
func (e *generation) Type() *types.Type     { return e.call.T }
func (e *generation) Nullable() bool        { return true }
func (e *generation) String() string        { return plan.SQL(e.call) }

func (e *generation) WithChildren(args []plan.Expr) plan.Expr {
	return &generation{Origin: e.Origin, call: e.call.WithChildren(args).(*plan.Call), columns: e.columns}
}

func (e *generation) outer() bool { return strings.HasSuffix(e.call.Name, "_outer") }

func (e *generation) over(child plan.Node) *plan.Generate {
	return &plan.Generate{Origin: e.Origin, Generator: e.call, Outer: e.outer(), Attrs: e.columns, Child: child}
}

func isGenerator(e plan.Expr) bool {
	call, ok := e.(*plan.Call)
	return ok && fn.Of(call).Generator
}

func rejectNestedGenerator(at placed) {
	reject(at, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
		"A generator must be a column of its own, not part of an expression.")
}

// generation gives a generator its columns, under the given names if there are any.
func (a analyzer) generation(generator plan.Expr, names []string) *generation {
	call := generator.(*plan.Call)
	for _, arg := range call.Args {
		if tree.Any(arg, isGenerator) {
			rejectNestedGenerator(arg)
		}
		if tree.Has[*lateralRef](arg) {
			reject(arg, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GENERATOR",
				"A generator cannot use an alias from the same SELECT list.")
		}
		withoutWindows(arg, "a generator")
	}
	g := &generation{Origin: call.Origin, call: call, columns: a.c.IDs.Attributes(call.T.Elem.Fields)}
	if len(names) > 0 && len(names) != len(g.columns) {
		reject(call, "UDTF_ALIAS_NUMBER_MISMATCH",
			"`%s` gives %d column(s), but has %d name(s).", call.Name, len(g.columns), len(names))
	}
	for i, column := range g.columns {
		column.Null = column.Null || call.T.ElemNull || g.outer()
		if len(names) > 0 {
			column.Name = names[i]
		}
	}
	return g
}

// generate runs the generations of a list below it.
func generate(list []plan.Expr, child plan.Node) ([]plan.Expr, plan.Node) {
	var columns []plan.Expr
	for _, item := range list {
		if g, ok := item.(*generation); ok {
			columns = append(columns, plan.Exprs(g.columns)...)
			child = g.over(child)
		} else {
			columns = append(columns, item)
		}
	}
	return columns, child
}

func (a analyzer) lateralView(n *plan.LateralView, input rel) rel {
	e := a.over(input).expr(n.Generator)
	if !isGenerator(e) {
		reject(n, "UNSUPPORTED_GENERATOR.NOT_GENERATOR",
			"LATERAL VIEW needs a generator, such as explode, and `%s` is not one.", dotted(n.Generator.Name))
	}
	for _, arg := range e.Children() {
		scalarOnly(arg, "LATERAL VIEW")
	}
	g := a.generation(e, n.Columns)
	for _, column := range g.columns {
		column.Qualifier, column.Null = []string{n.Alias}, column.Null || n.Outer
	}
	node := g.over(input.withHiddenFor(e))
	node.Outer = node.Outer || n.Outer
	return rel{
		node:   keepOnly(node, append(plan.ToAttributes(plan.Exprs(input.columns())), g.columns...)),
		hidden: input.hidden,
	}
}
