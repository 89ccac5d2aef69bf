package parser

import (
	"slices"
	"strconv"
	"strings"

	"github.com/antlr4-go/antlr/v4"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/sqlerr"
)

func (b *builder) call(t *g.CallContext) plan.Expr {
	if name := b.identifierClause(t.FunctionName(), t.AllArgument()); name != nil {
		return columnName(b.at(t), name)
	}

	call := &plan.UnresolvedCall{
		Origin: b.at(t), Name: b.Parts(t.FunctionName().QualifiedName()),
		Args:     syntax.Each(t.AllArgument(), b.argument),
		Distinct: t.Quantifier() != nil && t.Quantifier().DISTINCT() != nil,
		Filter:   b.expression(t.Expression()), WithinGroup: b.sortKeys(t.SortKeys()),
	}
	if len(call.Name) > 3 {
		b.Reject(t.FunctionName(), "IDENTIFIER_TOO_MANY_NAME_PARTS",
			"A function's name has at most a catalog and a database before it.")
	}

	name := strings.ToLower(t.FunctionName().GetText())
	if inner := t.GetInner(); inner != nil {
		if !slices.Contains([]string{"first", "last", "any_value"}, name) {
			err := sqlerr.New("PARSE_SYNTAX_ERROR", "IGNORE NULLS cannot stand among these arguments.")
			syntax.Fail(err.WithHint("Put it after the closing parenthesis.").At(b.TokenSpan(inner)))
		}
		call.Args = append(call.Args, plan.True)
	}
	if nulls := t.GetNulls(); nulls != nil {
		call.Nulls = plan.RespectNulls
		if nulls.GetTokenType() == g.SqlParserIGNORE {
			call.Nulls = plan.IgnoreNulls
		}
	}
	if window := t.Window(); window != nil && window.Name() != nil {
		call.OverName = b.Name(window.Name())
	} else if window != nil {
		call.Over = b.window(window)
	}

	if function := unitFunctions[name]; function != "" && len(call.Args) == 3 {
		return b.unitCall(t, function, call)
	}
	return call
}

// identifierClause returns the name in IDENTIFIER(x), which parses as a call; or nil for a real call.
func (b *builder) identifierClause(name g.IFunctionNameContext, arguments []g.IArgumentContext) []string {
	isKeyword := name.GetStart() == name.GetStop() && name.GetStart().GetTokenType() == g.SqlParserIDENTIFIER
	if !isKeyword || len(arguments) != 1 {
		return nil
	}
	argument, ok := arguments[0].(*g.ValueArgumentContext)
	if !ok {
		return nil
	}
	return b.Identifier(argument.Expression())
}

func (b *builder) argument(tree g.IArgumentContext) plan.Expr {
	switch t := tree.(type) {
	case *g.LambdaContext:
		params := b.NameList(t.NameList())
		if params == nil {
			params = []string{b.Name(t.Name())}
		}
		return &plan.UnresolvedLambda{Origin: b.at(t), Params: params, Body: b.expression(t.Expression())}
	case *g.ValueArgumentContext:
		if t.Name() != nil {
			return &plan.NamedArg{Origin: b.at(t), Name: b.Name(t.Name()), Value: b.expression(t.Expression())}
		}
		return b.expression(t.Expression())
	default:
		b.NotImplemented(t, "tables as the arguments of functions")
		return nil
	}
}

// unitFunctions take a unit, written as a keyword, as the first of three arguments.
var unitFunctions = map[string]string{
	"timestampadd": "timestampadd", "dateadd": "timestampadd", "date_add": "timestampadd",
	"timestampdiff": "timestampdiff", "datediff": "timestampdiff",
	"date_diff": "timestampdiff", "timediff": "timestampdiff",
}

var datetimeUnits = []string{
	"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND",
}

func (b *builder) unitCall(t *g.CallContext, function string, call *plan.UnresolvedCall) plan.Expr {
	unit := b.Keywords(t.Argument(0))
	if slices.Contains(datetimeUnits, unit) {
		return plan.Builtin(call.Origin, function, text(unit), call.Args[1], call.Args[2])
	}
	if _, quoted := syntax.Sole[*g.TextContext](t.Argument(0)); quoted {
		b.Reject(t.Argument(0), "INVALID_PARAMETER_VALUE.DATETIME_UNIT",
			"The unit is written without quotes, as one of %s.", strings.Join(datetimeUnits, ", "))
	}
	return call
}

// keywordCall reads the functions that have syntax of their own.
func (b *builder) keywordCall(tree g.IPrimaryContext) plan.Expr {
	at := b.at(tree)
	switch t := tree.(type) {
	case *g.StructOfContext:
		return plan.Builtin(at, "struct", b.namedExpressions(t.NamedExpressions())...)
	case *g.PositionContext:
		return plan.Builtin(at, "locate", syntax.Each(t.AllOperand(), b.operand)...)
	case *g.ExtractContext:
		return plan.Builtin(at, "extract", text(b.Word(t.Word())), b.operand(t.Operand()))
	case *g.SubstringContext:
		return plan.Builtin(at, "substring", syntax.Each(t.AllOperand(), b.operand)...)
	case *g.OverlayContext:
		return plan.Builtin(at, "overlay", syntax.Each(t.AllOperand(), b.operand)...)
	case *g.TrimContext:
		name := "trim"
		if t.LEADING() != nil {
			name = "ltrim"
		} else if t.TRAILING() != nil {
			name = "rtrim"
		}
		return plan.Builtin(at, name, syntax.Each(t.AllOperand(), b.operand)...)
	case *g.CollateContext:
		b.Collation(t.QualifiedName()) // checks the name; the column is named by it as written
		parts := b.Parts(t.QualifiedName())
		return plan.Builtin(at, "collate", b.primary(t.Primary()), text(parts[len(parts)-1]))
	default:
		return b.colonPath(tree.(*g.VariantPathContext))
	}
}

// colonPath reads raw:a.b[0]. Only analysis can tell whether raw is a VARIANT or JSON in a string, where a name
// matches in any letter case. So the path is spelled for both.
func (b *builder) colonPath(t *g.VariantPathContext) plan.Expr {
	inVariant, inJSON := "$", ""
	for _, step := range pathSteps(t) {
		switch {
		case step.Name() != nil:
			inVariant += "['" + b.Name(step.Name()) + "']"
			inJSON += "." + strconv.Quote(b.Name(step.Name()))
		case step.QUOTED_TEXT() != nil:
			inVariant += step.GetText()
			inJSON += "[" + strconv.Quote(syntax.Unquote(step.QUOTED_TEXT().GetText())) + "]"
		default:
			inVariant += step.GetText()
			inJSON += step.GetText()
		}
	}
	return plan.Builtin(b.at(t), "semi_structured_extract", b.primary(t.Primary()), text(inVariant), text(inJSON))
}

type pathStep interface {
	Name() g.INameContext
	QUOTED_TEXT() antlr.TerminalNode
	GetText() string
}

func pathSteps(path *g.VariantPathContext) []pathStep {
	steps := []pathStep{path.FirstStep()}
	for _, step := range path.AllPathStep() {
		steps = append(steps, step)
	}
	return steps
}

// selectList reads the columns of a SELECT. One that is a path such as v:a.b is named for its last field.
func (b *builder) selectList(t g.INamedExpressionsContext) []plan.Expr {
	return syntax.Each(t.AllNamedExpression(), func(item g.INamedExpressionContext) plan.Expr {
		e := b.namedExpression(item)
		path, ok := syntax.Sole[*g.VariantPathContext](item)
		if cast, isCast := syntax.Sole[*g.ShortCastContext](item); isCast {
			path, ok = cast.Primary().(*g.VariantPathContext)
		}
		if !ok {
			return e
		}
		for _, step := range slices.Backward(pathSteps(path)) {
			if step.Name() != nil {
				return &plan.Alias{Origin: b.at(item), Child: e, Name: b.Name(step.Name())}
			}
			if key := step.QUOTED_TEXT(); key != nil {
				return &plan.Alias{Origin: b.at(item), Child: e, Name: syntax.Unquote(key.GetText())}
			}
		}
		return e
	})
}

func (b *builder) sortKeys(t g.ISortKeysContext) []*plan.SortOrder {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllSortKey(), func(key g.ISortKeyContext) *plan.SortOrder {
		descending := key.DESC() != nil
		return &plan.SortOrder{
			Origin: b.at(key), Child: b.expression(key.Expression()), Descending: descending,
			NullsFirst: key.FIRST() != nil || key.LAST() == nil && !descending,
		}
	})
}

func (b *builder) window(t g.IWindowContext) *plan.WindowSpec {
	spec := &plan.WindowSpec{Partition: b.expressions(t.Expressions()), Order: b.sortKeys(t.SortKeys())}
	if frame := t.Frame(); frame != nil {
		spec.Frame = &plan.Frame{
			Rows:  frame.ROWS() != nil,
			Lower: b.frameBound(frame.FrameBound(0)),
			Upper: plan.Bound{Kind: plan.CurrentRow},
		}
		if frame.BETWEEN() != nil {
			spec.Frame.Upper = b.frameBound(frame.FrameBound(1))
		}
	}
	return spec
}

func (b *builder) frameBound(t g.IFrameBoundContext) plan.Bound {
	switch {
	case t.CURRENT() != nil:
		return plan.Bound{Kind: plan.CurrentRow}
	case t.UNBOUNDED() != nil && t.PRECEDING() != nil:
		return plan.Bound{Kind: plan.UnboundedPreceding}
	case t.UNBOUNDED() != nil:
		return plan.Bound{Kind: plan.UnboundedFollowing}
	}
	bound := plan.Bound{Kind: plan.Following, Offset: b.expression(t.Expression())}
	if t.PRECEDING() != nil {
		bound.Kind = plan.Preceding
	}
	if tree.Has[*plan.Name](bound.Offset) {
		b.Reject(t, "_LEGACY_ERROR_TEMP_0064", "A frame's bound must be a constant.")
	}
	return bound
}
