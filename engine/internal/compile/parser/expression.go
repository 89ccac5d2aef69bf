package parser

import (
	"slices"
	"strings"
	"unicode/utf8"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
)

func (b *builder) expressions(t g.IExpressionsContext) []plan.Expr {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllExpression(), b.expression)
}

func (b *builder) namedExpressions(t g.INamedExpressionsContext) []plan.Expr {
	if t == nil {
		return nil
	}
	return syntax.Each(t.AllNamedExpression(), b.namedExpression)
}

func (b *builder) namedExpression(t g.INamedExpressionContext) plan.Expr {
	e := b.expression(t.Expression())
	switch {
	case t.Label() != nil:
		return &plan.Alias{Origin: b.at(t), Child: e, Name: b.Label(t.Label())}
	case t.NameList() != nil:
		return &plan.MultiAlias{Origin: b.at(t), Child: e, Names: b.NameList(t.NameList())}
	default:
		return e
	}
}

// rejectAlias fails at an alias that the grammar takes only for the sake of another place.
func (b *builder) rejectAlias(t g.INamedExpressionContext, place string) {
	err := sqlerr.New("PARSE_SYNTAX_ERROR", "An expression cannot have an alias %s.", place)
	if t.AS() != nil {
		syntax.Fail(err.At(b.Between(t.AS().GetSymbol(), t.GetStop())))
	}
	b.Check(t.Label(), err.WithHint("Is a comma or an operator missing before `%s`?", b.Original(t.Label())))
}

// expression returns nil for an absent tree.
func (b *builder) expression(tree g.IExpressionContext) plan.Expr {
	switch t := tree.(type) {
	case *g.NegationContext:
		return &plan.Not{Origin: b.at(t), Child: b.expression(t.Expression())}
	case *g.ExistsContext:
		return &plan.Subquery{Origin: b.at(t), Kind: plan.Exists, Plan: b.query(t.Query())}
	case *g.LogicalContext:
		return b.logical(t)
	case *g.TestedContext:
		if t.Predicate() == nil {
			return b.operand(t.Operand())
		}
		test, negated := b.predicate(b.at(t), b.operand(t.Operand()), t.Predicate())
		return notIf(negated, test)
	default:
		return nil
	}
}

// logical balances a chain of ANDs or ORs, so that thousands of terms make a shallow tree.
func (b *builder) logical(t *g.LogicalContext) plan.Expr {
	operator := t.GetOp().GetTokenType()
	var terms []g.IExpressionContext
	for rest := g.IExpressionContext(t); rest != nil; {
		if chain, ok := rest.(*g.LogicalContext); ok && chain.GetOp().GetTokenType() == operator {
			terms = append(terms, chain.GetRight())
			rest = chain.GetLeft()
		} else {
			terms = append(terms, rest)
			rest = nil
		}
	}
	slices.Reverse(terms)

	var balance func([]g.IExpressionContext) plan.Expr
	balance = func(terms []g.IExpressionContext) plan.Expr {
		if len(terms) == 1 {
			return b.expression(terms[0])
		}
		half := (len(terms) + 1) / 2
		at := plan.Origin{At: b.Between(terms[0].GetStart(), terms[len(terms)-1].GetStop())}
		if operator == g.SqlParserAND {
			return &plan.And{Origin: at, Left: balance(terms[:half]), Right: balance(terms[half:])}
		}
		return &plan.Or{Origin: at, Left: balance(terms[:half]), Right: balance(terms[half:])}
	}
	return balance(terms)
}

func notIf(negated bool, e plan.Expr) plan.Expr {
	if negated {
		return &plan.Not{Origin: plan.Origin{At: e.Span()}, Child: e}
	}
	return e
}

// predicate returns the test of value, and whether it is still to be negated.
func (b *builder) predicate(at plan.Origin, value plan.Expr, tree g.IPredicateContext) (plan.Expr, bool) {
	switch t := tree.(type) {
	case *g.BetweenContext:
		return plan.Builtin(at, "between", value, b.operand(t.GetLow()), b.operand(t.GetHigh())), t.NOT() != nil
	case *g.InQueryContext:
		in := &plan.Subquery{Origin: at, Kind: plan.InQuery, Values: rowValues(value), Plan: b.query(t.Query())}
		return in, t.NOT() != nil
	case *g.InListContext:
		return &plan.In{Origin: at, Value: value, List: b.expressions(t.Expressions())}, t.NOT() != nil
	case *g.LikeManyContext:
		return b.likeMany(at, value, t), false
	case *g.LikeContext:
		like := plan.Builtin(at, strings.ToLower(t.GetOp().GetText()), value, b.operand(t.Operand()))
		if t.ESCAPE() != nil {
			escape := b.String(t.Text())
			if utf8.RuneCountInString(escape) != 1 {
				b.Reject(t.Text(), "INVALID_ESC", "ESCAPE takes exactly one character.")
			}
			like.Args = append(like.Args, text(escape))
		}
		return like, t.NOT() != nil
	case *g.RegexpMatchContext:
		return plan.Builtin(at, "rlike", value, b.operand(t.Operand())), t.NOT() != nil
	case *g.IsDistinctContext:
		same := &plan.Compare{Origin: at, Op: plan.EqNullSafe, Left: value, Right: b.operand(t.Operand())}
		return same, t.NOT() == nil
	default:
		is := tree.(*g.IsValueContext)
		if is.NULL() != nil || is.UNKNOWN() != nil {
			return &plan.IsNull{Origin: at, Child: value, Negated: is.NOT() != nil}, false
		}
		truth := plan.False
		if is.TRUE() != nil {
			truth = plan.True
		}
		return &plan.Compare{Origin: at, Op: plan.EqNullSafe, Left: value, Right: truth}, is.NOT() != nil
	}
}

// rowValues returns the fields of a row, (a, b) or struct(a, b), or else e alone.
func rowValues(e plan.Expr) []plan.Expr {
	if call, ok := e.(*plan.UnresolvedCall); ok && call.Builtin && call.Name[0] == "struct" {
		return syntax.Each(call.Args, plan.Unalias)
	}
	return []plan.Expr{e}
}

// likeMany reads LIKE ANY and LIKE ALL. A NOT applies to each pattern, not to the whole.
func (b *builder) likeMany(at plan.Origin, value plan.Expr, t *g.LikeManyContext) plan.Expr {
	if t.Expressions() == nil {
		b.Reject(t, "_LEGACY_ERROR_TEMP_0064", "The list of patterns is empty.")
	}
	tests := syntax.Each(b.expressions(t.Expressions()), func(pattern plan.Expr) plan.Expr {
		return notIf(t.NOT() != nil, plan.Builtin(at, strings.ToLower(t.GetOp().GetText()), value, pattern))
	})
	if t.ALL() != nil {
		return plan.AllOf(tests...)
	}
	return plan.AnyOf(tests...)
}

var comparisons = map[int]plan.Op{
	g.SqlParserEQ: plan.Eq, g.SqlParserDIAMOND: plan.Eq,
	g.SqlParserBANG_EQ: plan.Eq, g.SqlParserNULL_SAFE_EQ: plan.EqNullSafe,
	g.SqlParserLT: plan.Lt, g.SqlParserLE: plan.Le, g.SqlParserGT: plan.Gt, g.SqlParserGE: plan.Ge,
}

var prefixFunctions = map[string]string{"-": "negative", "+": "positive", "~": "~"}

func (b *builder) operand(tree g.IOperandContext) plan.Expr {
	b.built++
	if b.built > syntax.MaxTokens {
		b.Reject(tree, "FAILED_TO_PARSE_TOO_COMPLEX",
			"With the subject of each CASE written out, the statement has more than %d tokens.", syntax.MaxTokens)
	}
	switch t := tree.(type) {
	case *g.UnaryContext:
		return plan.Nameless(b.at(t), prefixFunctions[t.GetOp().GetText()], b.operand(t.Operand()))
	case *g.ShiftContext:
		shift := t.ShiftOperator()
		if b.Original(shift) != shift.GetText() {
			b.Unexpected(shift.GetStop())
		}
		return plan.Builtin(b.at(t), shift.GetText(), b.operand(t.GetLeft()), b.operand(t.GetRight()))
	case *g.BinaryContext:
		left := b.operand(t.GetLeft())
		right := b.operand(t.GetRight())
		operator := t.GetOp().GetTokenType()
		if op, ok := comparisons[operator]; ok {
			unequal := operator == g.SqlParserDIAMOND || operator == g.SqlParserBANG_EQ
			return notIf(unequal, &plan.Compare{Origin: b.at(t), Op: op, Left: left, Right: right})
		}
		if operator == g.SqlParserDOUBLE_BAR {
			return plan.Builtin(b.at(t), "concat", left, right)
		}
		return plan.Builtin(b.at(t), strings.ToLower(t.GetOp().GetText()), left, right)
	default:
		return b.primary(tree.(*g.PlainOperandContext).Primary())
	}
}

func (b *builder) primary(tree g.IPrimaryContext) plan.Expr {
	at := b.at(tree)
	switch t := tree.(type) {
	case *g.ColumnContext:
		return columnName(at, b.NameParts(t.Name()))
	case *g.ConstantContext:
		return b.literal(t.Literal())
	case *g.CallContext:
		if names := t.NameList(); names != nil {
			return &plan.MultiAlias{Origin: at, Child: b.call(t), Names: b.NameList(names)}
		}
		return b.call(t)
	case *g.MemberContext:
		return b.member(t)
	case *g.SubscriptContext:
		return &plan.Extract{Origin: at, Child: b.primary(t.Primary()), Key: b.operand(t.Operand())}
	case *g.CaseWhenContext:
		branches := syntax.Each(t.AllBranch(), func(branch g.IBranchContext) plan.Branch {
			return plan.Branch{
				When: b.when(t.GetSubject(), branch.GetCondition()),
				Then: b.expression(branch.GetResult()),
			}
		})
		return &plan.Case{Origin: at, Branches: branches, Else: b.expression(t.GetOtherwise())}
	case *g.CastContext:
		cast := &plan.Cast{Origin: at, Child: b.expression(t.Expression()), To: b.Type(t.DataType()), Explicit: true}
		if t.TRY_CAST() != nil {
			cast.Env.Mode = plan.Try
		}
		return cast
	case *g.ShortCastContext:
		return &plan.Cast{Origin: at, Child: b.primary(t.Primary()), To: b.Type(t.DataType()), Explicit: true}
	case *g.StarContext:
		star := &plan.Star{Origin: at, Except: syntax.Each(t.GetExcept(), b.Parts)}
		if t.DOT() != nil {
			star.Target = b.Parts(t.QualifiedName(0))
		}
		return star
	case *g.SubqueryContext:
		return &plan.Subquery{Origin: at, Kind: plan.Scalar, Plan: b.query(t.Query())}
	case *g.ParenthesizedContext:
		fields := t.NamedExpressions().AllNamedExpression()
		if len(fields) > 1 {
			return plan.Nameless(at, "struct", syntax.Each(fields, b.namedExpression)...)
		}
		if fields[0].GetChildCount() > 1 {
			b.rejectAlias(fields[0], "inside these parentheses")
		}
		return b.expression(fields[0].Expression())
	default:
		return b.keywordCall(tree)
	}
}

func columnName(at plan.Origin, parts []string) plan.Expr {
	return &plan.Name{Origin: at, Parts: parts}
}

func (b *builder) unqualifiedColumn(t g.INameContext) plan.Expr {
	return columnName(b.at(t), b.NameParts(t))
}

func (b *builder) qualifiedColumn(t g.IQualifiedNameContext) plan.Expr {
	return columnName(b.at(t), b.Parts(t))
}

// when returns the condition of a WHEN, which compares with the CASE's subject if it has one.
func (b *builder) when(subject, condition g.IExpressionContext) plan.Expr {
	if subject == nil {
		return b.expression(condition)
	}
	return &plan.Compare{
		Origin: b.at(condition),
		Op:     plan.Eq,
		Left:   b.expression(subject),
		Right:  b.expression(condition),
	}
}

// member lengthens a name, since only analysis can tell where a.b.c turns from table to column to field.
func (b *builder) member(t *g.MemberContext) plan.Expr {
	e := b.primary(t.Primary())
	fields := b.NameParts(t.Name())
	_, isIdentifierClause := t.Primary().(*g.CallContext)
	if name, ok := e.(*plan.Name); ok && !isIdentifierClause {
		return columnName(b.at(t), slices.Concat(name.Parts, fields))
	}
	for _, field := range fields {
		e = &plan.Extract{Origin: b.at(t), Child: e, Key: text(field)}
	}
	return e
}
