package findings

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// comparedOperand returns what a term compares with constants, or nil.
func comparedOperand(term plan.Expr) plan.Expr {
	switch term := term.(type) {
	case *plan.In:
		if len(plan.References(term.List...)) == 0 {
			return term.Value
		}
	case *plan.Compare:
		if len(plan.References(term.Right)) == 0 {
			return term.Left
		}
		if len(plan.References(term.Left)) == 0 {
			return term.Right
		}
	case *plan.Call:
		if term.Traits.Name == "startswith" && len(plan.References(term.Args[1])) == 0 {
			return term.Args[0]
		}
	}
	return nil
}

// avoidable are the functions whose comparison with a constant can mostly be written on their argument.
var avoidable = []string{
	"year", "quarter", "month", "to_date", "date_trunc", "trunc", "date_format", "date_add", "date_sub", "datediff",
	"unix_timestamp", "from_unixtime", "substring", "left", "upper", "lower", "trim", "+", "-", "*", "/",
}

// hidesColumn reports whether an operand is a column inside casts and avoidable functions.
func hidesColumn(operand plan.Expr) bool {
	switch e := operand.(type) {
	case *plan.Cast:
	case *plan.Call:
		if !slices.Contains(avoidable, e.Traits.Name) {
			return false
		}
	default:
		return false
	}
	return slices.ContainsFunc(operand.Children(), func(e plan.Expr) bool { return isColumn(e) || hidesColumn(e) })
}

// isColumn reports whether e is a column, or a field of one.
func isColumn(e plan.Expr) bool {
	if field, ok := e.(*plan.GetField); ok {
		return isColumn(field.Child)
	}
	_, ok := e.(*plan.Attribute)
	return ok
}

// sparkUnwraps reports whether Spark may move an operand's cast to the constant, where we have not.
func sparkUnwraps(operand plan.Expr) bool {
	cast, ok := operand.(*plan.Cast)
	if !ok || !isColumn(cast.Child) {
		return false
	}
	from := cast.Child.Type()
	return from.IsNumeric() && cast.To.IsNumeric() && !cast.Explicit || from.IsDatetime() && cast.To.IsDatetime()
}

// bareColumnAdvice says how to write a term so that a scan can use it.
func (in *inspector) bareColumnAdvice(term plan.Expr, column *plan.Attribute) string {
	name := in.write.SQL(column)
	cast, isCast := comparedOperand(term).(*plan.Cast)
	if year, ok := equalYear(term); ok && column.T.IsDatetime() {
		return fmt.Sprintf("Write `%s >= '%04d-01-01' AND %[1]s < '%04[3]d-01-01'`.", name, year, year+1)
	}
	switch {
	case isCast && cast.Child == plan.Expr(column):
		return fmt.Sprintf("Compare `%s` itself with a constant of its own type, %s.", name, column.T.SQL())
	case column.T.IsDatetime():
		return fmt.Sprintf("Compare `%s` itself with the two ends of the period, by >= and <.", name)
	case column.T.Kind == types.StringKind:
		return fmt.Sprintf("Compare `%s` itself, by =, IN or LIKE 'prefix%%'. If need be, store it clean.", name)
	default:
		return fmt.Sprintf("Leave `%s` alone on its side, and do the computing on the constant.", name)
	}
}

// equalYear returns n if a term is year(column) = n.
func equalYear(term plan.Expr) (year int32, ok bool) {
	comparison, ok := term.(*plan.Compare)
	if !ok || comparison.Op != plan.Eq || plan.TraitsOf(comparison.Left).Name != "year" {
		return 0, false
	}
	argument := comparison.Left.Children()[0]
	if cast, isCast := argument.(*plan.Cast); isCast {
		argument = cast.Child
	}
	constant, ok := comparison.Right.(*plan.Literal)
	if !ok || !isColumn(argument) {
		return 0, false
	}
	year, ok = constant.Value.(int32)
	return year, ok
}
