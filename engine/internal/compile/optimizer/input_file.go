package optimizer

import (
	"slices"

	"matchbook/engine/internal/compile/optimizer/build"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/compile/rule"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

var readInputFileInScan = everywhere("ReadInputFileInScan",
	"Turns input_file_name() and its like into columns of the scan, which knows the file that it reads.",
	func(c *rule.Ctx, n plan.Node) plan.Node {
		if call, ok := plan.FindInputFile(n); ok {
			return withInputFiles(c, n, call)
		}
		return n
	}).Require()

// ReadInputFiles runs only the rule for input_file_name() and its like, on an analyzed plan that is to be cut up.
func ReadInputFiles(c *rule.Ctx, n plan.Node) (plan.Node, error) {
	n = plan.UpWithSubqueries(n, func(n plan.Node) plan.Node {
		aggregate, isAggregate := n.(*plan.Aggregate)
		if _, asks := plan.FindInputFile(n); asks && isAggregate {
			return pullOutGroupingExpressions(c, aggregate)
		}
		return n
	})
	return run(c, []rule.Batch{once("Input Files", readInputFileInScan)}, n)
}

func withInputFiles(c *rule.Ctx, n plan.Node, first *plan.Call) plan.Node {
	if fileSources(n) > 1 {
		c.Fail(sqlerr.New("MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION",
			"`%s` cannot tell which of several tables is meant.", first.Name).
			WithHint("Select it in a subquery of one table, or use that table's _metadata.file_path.").At(first.At))
		return n
	}
	if _, aggregates := n.(*plan.Aggregate); aggregates || len(n.Children()) != 1 {
		return n
	}
	child := n.Children()[0]
	rewritten := plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
		if call, ok := e.(*plan.Call); ok && call.Traits.InputFile {
			if wider, column := providingFileColumn(c, child, call); column != nil {
				child = wider
				return column
			}
		}
		return e
	})
	return build.Select(build.Over(rewritten, child), n.Output())
}

// fileSources counts the tables of files that one row of n can come from.
func fileSources(n plan.Node) (count int) {
	if relation, ok := n.(*plan.Relation); ok && source.HasFiles(relation.Table) {
		return 1
	}
	_, alternatives := n.(*plan.Union)
	for _, child := range n.Children() {
		if alternatives {
			count = max(count, fileSources(child))
		} else {
			count += fileSources(child)
		}
	}
	return count
}

// providingFileColumn returns n with a column for a call. There is none past an operator where Spark
// shuffles rows and so forgets their files, and then the call gives its own answer.
func providingFileColumn(c *rule.Ctx, n plan.Node, call *plan.Call) (plan.Node, *plan.Attribute) {
	switch n := n.(type) {
	case *plan.Relation:
		if source.HasFiles(n.Table) {
			return n.With(source.FileColumn(call.Traits.Name), c.IDs)
		}
	case *plan.Project:
		if child, column := providingFileColumn(c, n.Child, call); column != nil {
			return &plan.Project{Origin: n.Origin, List: append(slices.Clip(n.List), column), Child: child}, column
		}
	case *plan.Filter, *plan.Sample, *plan.Generate,
		*plan.SubqueryAlias, *plan.View, *plan.ResolvedHint, *plan.EventTimeWatermark:
		child, column := providingFileColumn(c, n.Children()[0], call)
		return build.Over(n, child), column
	case *plan.Join:
		return providingThroughJoin(c, n, call)
	case *plan.Union:
		return providingThroughUnion(c, n, call)
	case *plan.CTERelationRef, *plan.LateralJoin:
		err := sqlerr.NotImplemented("`%s` above a LATERAL join, or a CTE that is computed once", call.Name)
		c.Fail(err.At(call.At))
	}
	return n, nil
}

func providingThroughJoin(c *rule.Ctx, n *plan.Join, call *plan.Call) (plan.Node, *plan.Attribute) {
	for i, side := range n.Children() {
		wider, column := providingFileColumn(c, side, call)
		if column == nil {
			continue
		}
		sides := slices.Clone(n.Children())
		sides[i] = wider
		join := n.WithChildren(sides)
		if at := plan.IndexOf(join.Output(), column.ID); at >= 0 && !join.Output()[at].Null {
			return join, column
		}
	}
	return n, nil
}

func providingThroughUnion(c *rule.Ctx, n *plan.Union, call *plan.Call) (plan.Node, *plan.Attribute) {
	union := tree.MapChildren[plan.Node](n, func(input plan.Node) plan.Node {
		wider, column := providingFileColumn(c, input, call)
		var value plan.Expr = call
		if column != nil {
			value = column
		}
		return &plan.Project{List: append(plan.Exprs(input.Output()), c.IDs.Alias(value, call.Name)), Child: wider}
	})
	return union, union.Output()[len(n.Output())]
}
