package analyzer

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/eval"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (s scope) exprs(exprs []plan.Expr) []plan.Expr { return slice.Map(exprs, s.expr) }

func (s scope) expr(e plan.Expr) plan.Expr {
	if computed := s.fromGroups(e); computed != nil {
		return computed
	}
	if _, extracts := e.(*plan.Extract); s.fallsBack && (extracts || isName(e)) {
		return s.withFallback(e)
	}
	if _, isLiteral := e.(*plan.Literal); !isLiteral {
		s.countExpression(e)
		s.warnOfQuotes(subjectOf(e))
	}
	switch e := e.(type) {
	case *plan.Literal, *plan.Attribute:
		return e
	case *plan.Name:
		return s.name(e)
	case *plan.UnresolvedCall:
		return s.call(e)
	case *plan.Subquery:
		return s.subquery(e)
	case *plan.Cast:
		return s.cast(e, s.expr(e.Child))
	case *plan.UpdateFields:
		return s.updateFields(e)
	case *plan.Alias, *plan.NamedArg:
		return tree.MapChildren(e, s.expr)
	case *plan.SortOrder:
		return orderable(e.WithChildren([]plan.Expr{s.expr(e.Child)}))
	case *plan.Star:
		reject(e, "INVALID_USAGE_OF_STAR_OR_REGEX",
			"* stands for columns only in a SELECT list or among a function's arguments.")
	case *plan.UnresolvedLambda:
		reject(e, "INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION",
			"A lambda can only be an argument of a function that takes one.")
	case *plan.MultiAlias:
		reject(e, "MULTI_ALIAS_WITHOUT_GENERATOR", "Only a generator, such as explode, takes a list of names.")
	}
	return s.operation(e)
}

// operation binds what the parser builds from syntax, through the function that gives its typing rules.
func (s scope) operation(e plan.Expr) plan.Expr {
	switch e := e.(type) {
	case *plan.And:
		return s.builtin(e, "and", s.exprs(e.Children())...)
	case *plan.Or:
		return s.builtin(e, "or", s.exprs(e.Children())...)
	case *plan.Not:
		return s.builtin(e, "not", s.expr(e.Child))
	case *plan.IsNull:
		return e.WithChildren(s.exprs(e.Children()))
	case *plan.Compare:
		return s.builtin(e, string(e.Op), s.padChars(s.exprs(e.Children()))...)
	case *plan.In:
		return s.builtin(e, "in", s.padChars(append([]plan.Expr{s.expr(e.Value)}, s.arguments(e.List)...))...)
	case *plan.Case:
		return s.builtin(e, "when", s.exprs(e.Children())...)
	case *plan.Extract:
		return s.builtin(e, "[]", s.exprs(e.Children())...)
	default:
		panic(failure{sqlerr.Internal(fmt.Sprintf("%s is out of place", plan.SQL(e)))})
	}
}

func (a analyzer) rules() coerce.Rules { return coerce.Rules{ANSI: a.env.ANSI} }

// cast binds the cast that was written over a resolved operand.
func (a analyzer) cast(written *plan.Cast, operand plan.Expr) plan.Expr {
	cast := &plan.Cast{
		Origin:   written.Origin,
		Child:    operand,
		To:       coerce.Unbounded(written.To),
		Env:      a.env,
		Explicit: written.Explicit,
	}
	rules := a.rules()
	cast.Env.Mode = a.env.SessionMode()
	if written.Env.Mode == plan.Try {
		cast.Env.Mode, rules.ANSI = plan.Try, true
	}
	if !rules.Castable(operand.Type(), cast.To) {
		reject(cast, "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
			"There is no cast from %s to %s.", operand.Type().SQL(), cast.To.SQL())
	}
	return cast
}

func (a analyzer) coerced(e plan.Expr, to *types.Type) plan.Expr {
	return fn.ImplicitCast(a.env, e, to)
}

// padChars pads the operands of a comparison to one length, if they are CHAR columns and constants.
func (s scope) padChars(operands []plan.Expr) []plan.Expr {
	lengths := make([]int, len(operands))
	longest := 0
	anyChar := false
	for _, e := range operands {
		anyChar = anyChar || charLength(e) > 0
	}
	for i := 0; anyChar && i < len(operands); i++ {
		lengths[i] = charLength(operands[i])
		if lengths[i] == 0 {
			if operands[i].Type().Kind != types.StringKind || !plan.Foldable(operands[i]) {
				return operands
			}
			text, _ := s.constant(operands[i]).(string)
			lengths[i] = utf8.RuneCountInString(text)
		}
		longest = max(longest, lengths[i])
	}
	for i, e := range operands {
		if lengths[i] < longest {
			padded := s.builtin(e, "rpad", e, plan.Lit(int32(longest), types.Int))
			operands[i] = spelledAs(e, padded, nil, func(_ *plan.Call, _ []string, style plan.Style) string {
				return style.Pick(plan.Text(padded), plan.SQL(e))
			})
		}
	}
	return operands
}

func charLength(e plan.Expr) int {
	if outer, ok := e.(*plan.OuterRef); ok {
		e = outer.Attr
	}
	if column, ok := e.(*plan.Attribute); ok && column.Declared != nil && column.Declared.Bound == types.CharBound {
		return column.Declared.Length
	}
	return 0
}

func (a analyzer) constant(e plan.Expr) any {
	value, err := eval.Constant(a.c.Context, e)
	check(e, err)
	return value
}

// scalar resolves an expression of one row, for the named place.
func (s scope) scalar(e plan.Expr, place string) plan.Expr { return scalarOnly(s.expr(e), place) }

// scalarOnly refuses aggregates, window functions and generators.
func scalarOnly(e plan.Expr, place string) plan.Expr {
	if call, ok := tree.Find[*plan.AggCall](e); ok {
		if isGroupingCall(call) {
			rejectGroupingCall(call)
		}
		reject(call, "UNSUPPORTED_EXPR_FOR_OPERATOR",
			"An aggregate such as %s cannot be used in %s.", plan.AsWritten(call), place)
	}
	return withoutWindows(e, place)
}

// withoutWindows refuses window functions and generators.
func withoutWindows(e plan.Expr, place string) plan.Expr {
	if call, ok := tree.Find[*plan.WindowCall](e); ok {
		class := "UNSUPPORTED_EXPR_FOR_OPERATOR"
		if place == "WHERE" || place == "HAVING" {
			class = "_LEGACY_ERROR_TEMP_1034"
		}
		err := sqlerr.New(class, "A window function cannot be used in %s.", place)
		check(call, err.WithHint("Compute it in a subquery, or filter on it with QUALIFY."))
	}
	if tree.Any(e, isGenerator) {
		reject(e, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "A generator cannot be used in %s.", place)
	}
	return e
}

// condition requires a BOOLEAN, and raises the given class otherwise.
func (a analyzer) condition(e plan.Expr, class string) plan.Expr {
	if t := e.Type(); t.Kind != types.BooleanKind && t.Kind != types.NullKind {
		reject(e, class, "The condition %s is %s, not BOOLEAN.", plan.AsWritten(e), t.SQL())
	}
	return a.coerced(e, types.Boolean)
}

func orderable(e plan.Expr) plan.Expr {
	if !e.Type().Orderable() {
		reject(e, "DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "Values of type %s have no order.", e.Type().SQL())
	}
	return e
}

// columnName returns the name of a column that has no alias, given what was written and what it became.
func columnName(written, resolved plan.Expr) string {
	switch w := written.(type) {
	case *plan.Name:
		if _, isCall := resolved.(*plan.Call); !isCall || bareFunctions[strings.ToLower(dotted(w.Parts))] == "" {
			return w.Parts[len(w.Parts)-1]
		}
	case *plan.Cast:
		if alias, ok := w.Child.(*plan.Alias); ok { // as only a DataFrame can have it
			return alias.Name
		}
		if cast, ok := resolved.(*plan.Cast); ok && isName(w.Child) {
			if w.Span().IsZero() && isField(cast.Child) { // a DataFrame names it after the whole cast
				break
			}
			if name := columnName(w.Child, cast.Child); name != plan.SQL(cast.Child) || plan.IsNamed(cast.Child) {
				return name
			}
		}
	}
	return plan.SQL(resolved)
}

// isField reports whether a name was resolved to a part of a STRUCT or of a MAP.
func isField(resolved plan.Expr) bool {
	switch resolved.(type) {
	case *plan.GetField, *plan.Call:
		return true
	default:
		return false
	}
}

func isName(e plan.Expr) bool {
	_, ok := e.(*plan.Name)
	return ok
}
