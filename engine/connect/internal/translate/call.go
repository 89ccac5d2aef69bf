package translate

import (
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/aggregate"
)

// call is a function or an operator of a Column. Most have the name and the arguments that they have in SQL.
func (t *Translator) call(e *pb.Expression_Call) plan.Expr {
	if e.UserDefined {
		return t.callByName(e)
	}
	args := t.exprs(e.Arguments)
	if operation := operation(e.Name, args); operation != nil {
		return operation
	}
	if internal, ok := internalFunctions[e.Name]; ok {
		return internal.call(e.Name, args)
	}
	call := &plan.UnresolvedCall{Name: []string{e.Name}, Args: args, Distinct: e.Distinct}
	switch {
	case e.Name == "product":
		call.Given = aggregate.Product
	case e.Name == "nth_value" && len(args) == 3:
		call.Args = args[:2]
		if e.Arguments[2].GetLiteral().GetBoolean() {
			call.Nulls = plan.IgnoreNulls
		}
	}
	return call
}

func (t *Translator) callByName(e *pb.Expression_Call) plan.Expr {
	name := must(syntax.QualifiedName(e.Name))
	return &plan.UnresolvedCall{Name: name, Args: t.exprs(e.Arguments), Distinct: e.Distinct}
}

var comparisons = map[string]plan.Op{
	"==": plan.Eq, "=": plan.Eq, "<=>": plan.EqNullSafe, "<": plan.Lt, "<=": plan.Le, ">": plan.Gt, ">=": plan.Ge,
}

// operation returns what SQL has syntax for, or nil.
func operation(name string, args []plan.Expr) plan.Expr {
	op, isComparison := comparisons[name]
	switch {
	case isComparison && len(args) == 2:
		return &plan.Compare{Op: op, Left: args[0], Right: args[1]}
	case name == "and" && len(args) == 2:
		return &plan.And{Left: args[0], Right: args[1]}
	case name == "or" && len(args) == 2:
		return &plan.Or{Left: args[0], Right: args[1]}
	case name == "not" && len(args) == 1:
		return &plan.Not{Child: args[0]}
	case name == "in" && len(args) > 0:
		return &plan.In{Value: args[0], List: args[1:]}
	case name == "when" && len(args) > 1:
		return conditional(args)
	default:
		return nil
	}
}

func conditional(args []plan.Expr) plan.Expr {
	conditional := new(plan.Case)
	for ; len(args) >= 2; args = args[2:] {
		conditional.Branches = append(conditional.Branches, plan.Branch{When: args[0], Then: args[1]})
	}
	if len(args) == 1 {
		conditional.Else = args[0]
	}
	return conditional
}
