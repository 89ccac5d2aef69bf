package parser

import (
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/types"
)

func (b *builder) query(t g.IQueryContext) plan.Node {
	body := b.resultClauses(t.ResultClauses(), b.queryBody(t.QueryBody()))
	return b.with(t.WithClause()).Over(body)
}

func (b *builder) with(t g.IWithClauseContext) statement.With {
	if t == nil {
		return statement.With{}
	}
	with := statement.With{Origin: b.at(t), Recursive: t.RECURSIVE() != nil}
	defined := map[string]bool{}
	for _, table := range t.AllCommonTable() {
		cte := plan.CTE{
			Origin:  b.at(table),
			Name:    b.Label(table.Label()),
			Columns: b.NameList(table.NameList()),
		}
		if report := table.TableReport(); report != nil {
			cte.Query = b.tableReport(report)
		} else {
			cte.Query = b.query(table.Query())
		}
		if defined[strings.ToLower(cte.Name)] {
			b.Reject(table.Label(), "DUPLICATED_CTE_NAMES", "This WITH clause defines %s twice.", cte.Name)
		}
		defined[strings.ToLower(cte.Name)] = true
		if table.Integer() != nil {
			if !with.Recursive {
				b.Reject(table, "_LEGACY_ERROR_TEMP_0035", "MAX RECURSION LEVEL needs WITH RECURSIVE.")
			}
			cte.MaxLevels = b.Integer(table.Integer())
		}
		with.CTEs = append(with.CTEs, cte)
	}
	return with
}

func (b *builder) queryBody(tree g.IQueryBodyContext) plan.Node {
	switch t := tree.(type) {
	case *g.SetOperationContext:
		left := b.queryBody(t.GetLeft())
		right := b.queryBody(t.GetRight())
		return setOperation(b.at(t), t.GetOp().GetTokenType(), t.Quantifier(), left, right)
	case *g.PipeContext:
		return b.pipe(t.PipeOperator(), b.queryBody(t.QueryBody()))
	default:
		return b.simpleQuery(tree.(*g.PlainQueryContext).SimpleQuery())
	}
}

func setOperation(at plan.Origin, operator int, quantifier g.IQuantifierContext, left, right plan.Node) plan.Node {
	all := quantifier != nil && quantifier.ALL() != nil
	switch operator {
	case g.SqlParserINTERSECT:
		return &plan.Intersect{Origin: at, Left: left, Right: right, All: all}
	case g.SqlParserUNION:
		union := &plan.Union{Origin: at, Inputs: []plan.Node{left, right}}
		if all {
			return union
		}
		return &plan.Distinct{Origin: at, Child: union}
	default:
		return &plan.Except{Origin: at, Left: left, Right: right, All: all}
	}
}

func (b *builder) simpleQuery(tree g.ISimpleQueryContext) plan.Node {
	switch t := tree.(type) {
	case *g.SelectContext:
		return b.selection(t.SelectClause(), t.SelectTail(), b.from(t.FromClause()))
	case *g.FromFirstContext:
		selects := syntax.Each(t.AllFromFirstSelect(), func(s g.IFromFirstSelectContext) plan.Node {
			return b.fromFirstSelect(s, b.from(t.FromClause()))
		})
		switch len(selects) {
		case 0:
			return b.from(t.FromClause())
		case 1:
			return selects[0]
		default:
			return &plan.Union{Origin: b.at(t), Inputs: selects}
		}
	case *g.TableQueryContext:
		return &plan.UnresolvedRelation{Origin: b.at(t.QualifiedName()), Name: b.Parts(t.QualifiedName())}
	case *g.ValuesQueryContext:
		return b.inlineTable(t.InlineTable())
	default:
		return b.query(tree.(*g.NestedQueryContext).Query())
	}
}

func (b *builder) fromFirstSelect(t g.IFromFirstSelectContext, from plan.Node) plan.Node {
	return b.resultClauses(t.ResultClauses(), b.selection(t.SelectClause(), t.SelectTail(), from))
}

// selection stacks the clauses of a SELECT in the order in which they apply.
func (b *builder) selection(t g.ISelectClauseContext, tail g.ISelectTailContext, node plan.Node) plan.Node {
	list, keyword := b.selectColumns(t)
	node = b.lateralViews(tail.AllLateralView(), node)
	if where := tail.GetWhere(); where != nil {
		node = &plan.Filter{Origin: b.at(where), Cond: b.expression(where), Child: node}
	}
	node = withStreamKeyword(keyword, node)

	if tail.GroupBy() != nil || tail.HAVING() != nil {
		node = &plan.Aggregate{Origin: b.at(t), Groups: b.groupBy(tail.GroupBy()), Outputs: list, Child: node}
	} else {
		node = &plan.Project{Origin: b.at(t), List: list, Child: node}
	}

	if having := tail.GetHaving(); having != nil {
		node = &plan.UnresolvedHaving{Origin: b.at(having), Cond: b.expression(having), Child: node}
	}
	if qualify := tail.GetQualify(); qualify != nil {
		node = &plan.UnresolvedQualify{Origin: b.at(qualify), Cond: b.expression(qualify), Child: node}
	}
	return b.finishSelect(t, tail.WindowClause(), node)
}

// selectColumns returns the list of a SELECT, and the STREAM that is or may be a keyword before it, or nil.
func (b *builder) selectColumns(t g.ISelectClauseContext) ([]plan.Expr, *plan.StreamKeyword) {
	if t.Script() != nil {
		b.NotImplemented(t, "TRANSFORM, which runs an outside program")
	}
	if word := wordAfterSelect(t); word.GetTokenType() == g.SqlParserSTREAM {
		return b.streamColumns(t, word)
	}
	return b.selectList(t.NamedExpressions()), nil
}

// finishSelect adds DISTINCT, the WINDOW clause and the hints.
func (b *builder) finishSelect(t g.ISelectClauseContext, windows g.IWindowClauseContext, node plan.Node) plan.Node {
	if quantifier := t.Quantifier(); quantifier != nil && quantifier.DISTINCT() != nil {
		node = &plan.Distinct{Origin: b.at(t), Child: node}
	}
	node = b.windowClause(windows, node)
	for _, comment := range slices.Backward(t.AllHintComment()) {
		for _, hint := range slices.Backward(comment.AllHint()) {
			node = &plan.UnresolvedHint{
				Origin: b.at(hint),
				Name:   b.Word(hint.Word()),
				Args:   syntax.Each(hint.AllPrimary(), b.primary),
				Child:  node,
			}
		}
	}
	return node
}

func (b *builder) windowClause(t g.IWindowClauseContext, child plan.Node) plan.Node {
	if t == nil {
		return child
	}

	written := map[string]g.IWindowContext{}
	for _, definition := range t.AllWindowDefinition() {
		name := b.Label(definition.Label())
		if written[name] != nil {
			b.Reject(definition, "INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION",
				"The window %s is defined twice.", name)
		}
		written[name] = definition.Window()
	}

	windows := map[string]*plan.WindowSpec{}
	for name, window := range written {
		if other := window.Name(); other != nil {
			window = written[b.Name(other)]
			if window == nil {
				b.Reject(other, "INVALID_SQL_SYNTAX.UNRESOLVED_WINDOW_REFERENCE",
					"There is no window named %s.", b.Name(other))
			} else if window.Name() != nil {
				b.Reject(other, "INVALID_SQL_SYNTAX.INVALID_WINDOW_REFERENCE",
					"%s only names yet another window.", b.Name(other))
			}
		}
		windows[name] = b.window(window)
	}
	return &plan.WithWindowDefinition{Origin: b.at(t), Windows: windows, Child: child}
}

// ordinal turns a whole number that stands alone into a column's position.
func ordinal(e plan.Expr) plan.Expr {
	if literal, ok := e.(*plan.Literal); ok && literal.T.Kind == types.IntKind {
		return &plan.Ordinal{Origin: literal.Origin, Position: int(literal.Value.(int32))}
	}
	return e
}

// resultClauses adds ORDER BY and its relatives, then OFFSET and LIMIT.
func (b *builder) resultClauses(t g.IResultClausesContext, node plan.Node) plan.Node {
	if t.GetChildCount() == 0 {
		return node
	}

	at := b.at(t)
	sorted := func(keys g.ISortKeysContext, global bool) plan.Node {
		order := b.sortKeys(keys)
		for _, key := range order {
			key.Child = ordinal(key.Child)
		}
		return &plan.Sort{Origin: b.at(keys), Order: order, Global: global, Child: node}
	}

	partitions := t.SORT() != nil || t.DISTRIBUTE() != nil
	if t.ORDER() != nil && (partitions || t.CLUSTER() != nil) || t.CLUSTER() != nil && partitions {
		b.Reject(t, "UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES",
			"Of ORDER, CLUSTER, DISTRIBUTE and SORT BY, only the last two go together.")
	}

	if t.DISTRIBUTE() != nil {
		node = &plan.RepartitionByExpression{Origin: at, Keys: b.expressions(t.GetDistribute()), Child: node}
	}
	switch {
	case t.ORDER() != nil:
		node = sorted(t.GetOrder(), true)
	case t.SORT() != nil:
		node = sorted(t.GetSort(), false)
	case t.CLUSTER() != nil:
		keys := b.expressions(t.GetCluster())
		node = &plan.Sort{
			Origin: at,
			Order:  syntax.Each(keys, plan.Ascending),
			Child:  &plan.RepartitionByExpression{Origin: at, Keys: keys, Child: node},
		}
	}

	node = b.windowClause(t.WindowClause(), node)
	if offset := t.GetOffset(); offset != nil {
		node = &plan.Offset{Origin: b.at(offset), N: b.expression(offset), Child: node}
	}
	if limit := t.GetLimit(); limit != nil {
		node = plan.Limit(b.at(limit), b.expression(limit), node)
	} else if t.LIMIT() != nil {
		node = &plan.LimitAll{Origin: b.at(t), Child: node}
	}
	return node
}
