package analyzer

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
)

// takeLabels are the functions whose first argument is often a string that spells a column's name.
var takeLabels = []string{"named_struct", "map", "array", "struct", "concat", "date_trunc", "date_part", "datepart"}

// subjectOf returns the operand of e that is hardly ever a constant, or nil.
func subjectOf(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.Compare:
		if _, isConstant := e.Right.(*plan.Literal); isConstant {
			return e.Left
		}
	case *plan.In:
		return e.Value
	case *plan.IsNull:
		return e.Child
	case *plan.SortOrder:
		return e.Child
	case *plan.UnresolvedCall:
		if len(e.Args) > 0 && isDoubleQuoted(e.Args[0]) && !slices.Contains(takeLabels, strings.ToLower(e.Name[0])) {
			return e.Args[0]
		}
	}
	return nil
}

func isDoubleQuoted(e plan.Expr) bool {
	literal, ok := e.(*plan.Literal)
	return ok && strings.HasPrefix(literal.Span().Fragment(), `"`)
}

// warnOfQuotes tells of a column's name in double quotes. Most dialects would read the column, but in Spark that is a
// string, and the query runs.
func (s scope) warnOfQuotes(e plan.Expr) {
	if !isDoubleQuoted(e) || s.options.Warn == nil || s.definitions > 0 {
		return
	}
	name, _ := e.(*plan.Literal).Value.(string)
	isNamed := func(c *plan.Attribute) bool { return s.same(c.Name, name) }
	for _, level := range s.levels {
		if slices.ContainsFunc(s.names.candidates(level, name), isNamed) {
			s.options.Warn(fmt.Sprintf("%s is a string. For the column, write `%s`.", e.Span().Fragment(), name))
		}
	}
}
