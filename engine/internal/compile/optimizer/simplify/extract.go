package simplify

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/rule"
)

var simplifyExtractValueOps = rule.Up("SimplifyExtractValueOps",
	"Takes a member straight from where a struct, an array or a map is put together, so that the rest is not computed.",
	func(_ *rule.Ctx, n plan.Node) plan.Node {
		if aggregate, ok := n.(*plan.Aggregate); ok && slices.ContainsFunc(aggregate.Groups, isNested) {
			return n // of GROUP BY struct(a, b), only the struct is known afterwards
		}
		return plan.RewriteExprs(n, func(e plan.Expr) plan.Expr {
			if member := extracted(e); member != nil && member.Type().Equal(e.Type()) {
				return member
			}
			return e
		})
	})

func isNested(e plan.Expr) bool { return e.Type().IsNested() }

// extracted returns the operand of a constructor that e takes out again, or nil.
func extracted(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.GetField:
		if members := operandsOf(e.Child, "named_struct"); members != nil {
			return members[2*e.Index+1]
		}
	case *plan.Call:
		switch e.Traits.Name {
		case "getarrayitem", "get":
			return element(operandsOf(e.Args[0], "array"), e.Args[1])
		case "getmapvalue":
			return valueOfKey(operandsOf(e.Args[0], "map"), e.Args[1])
		}
	}
	return nil
}

// operandsOf returns nil unless e is a call of the named function.
func operandsOf(e plan.Expr, function string) []plan.Expr {
	if call, ok := e.(*plan.Call); ok && call.Traits.Name == function {
		return call.Args
	}
	return nil
}

func element(elements []plan.Expr, position plan.Expr) plan.Expr {
	literal, ok := position.(*plan.Literal)
	if !ok {
		return nil
	}
	if at, ok := literal.Value.(int32); ok && at >= 0 && int(at) < len(elements) {
		return elements[at]
	}
	return nil
}

// valueOfKey leaves alone a map whose keys may be NULL or repeat, since building it raises an error.
func valueOfKey(entries []plan.Expr, key plan.Expr) plan.Expr {
	sought, ok := key.(*plan.Literal)
	if !ok || len(entries) == 0 || isNested(key) || !Interchangeable(sought.T) {
		return nil
	}
	values := map[any]plan.Expr{}
	for entry := range slices.Chunk(entries, 2) {
		known, ok := entry[0].(*plan.Literal)
		if !ok || known.Value == nil || !known.T.Equal(sought.T) || values[known.Value] != nil {
			return nil
		}
		values[known.Value] = entry[1]
	}
	return values[sought.Value]
}
