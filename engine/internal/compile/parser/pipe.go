package parser

import (
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
)

// pipe applies the operator after a |> to input.
func (b *builder) pipe(operator g.IPipeOperatorContext, input plan.Node) plan.Node {
	at := b.at(operator)
	// WHERE and ORDER BY would otherwise reach back into the clauses of the SELECT before them.
	sealed := &plan.PipeOperator{Origin: at, Child: input}
	computed := func(n plan.Node) plan.Node {
		return &plan.PipeOperator{Origin: at, Computes: plan.PipeColumns, Child: n}
	}
	switch t := operator.(type) {
	case *g.PipeSelectContext:
		list, keyword := b.selectColumns(t.SelectClause())
		project := &plan.Project{Origin: at, List: list, Child: withStreamKeyword(keyword, input)}
		return computed(b.finishSelect(t.SelectClause(), t.WindowClause(), project))
	case *g.PipeExtendContext:
		added := b.selectList(t.NamedExpressions())
		if slices.ContainsFunc(added, func(e plan.Expr) bool { _, star := e.(*plan.Star); return star }) {
			b.Reject(t, "INVALID_USAGE_OF_STAR_OR_REGEX", "EXTEND keeps every column already, so it cannot take *.")
		}
		list := append([]plan.Expr{&plan.Star{Origin: at}}, added...)
		return computed(&plan.Project{Origin: at, List: list, Child: input})
	case *g.PipeSetContext:
		for _, assignment := range t.AllAssignment() {
			input = computed(b.pipeAssignment(assignment, input))
		}
		return input
	case *g.PipeDropContext:
		dropped := syntax.Each(b.Names(t.Names()), func(name string) []string { return []string{name} })
		return &plan.Project{Origin: at, List: []plan.Expr{&plan.Star{Origin: at, Except: dropped}}, Child: input}
	case *g.PipeAsContext:
		return &plan.SubqueryAlias{Origin: at, Name: []string{b.Label(t.Label())}, Child: input}
	case *g.PipeWhereContext:
		if t.WindowClause() != nil {
			b.Reject(t.WindowClause(), "NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE",
				"WHERE cannot define windows.")
		}
		return &plan.Filter{Origin: at, Cond: b.expression(t.Expression()), Child: sealed}
	case *g.PipeReshapeContext:
		return b.reshape(t.Pivot(), t.Unpivot(), input)
	case *g.PipeSampleContext:
		return b.sample(t.Sample(), input)
	case *g.PipeJoinContext:
		return b.join(t.Join(), input)
	case *g.PipeSetOperationContext:
		return setOperation(at, t.GetOp().GetTokenType(), t.Quantifier(), input, b.simpleQuery(t.SimpleQuery()))
	case *g.PipeAggregateContext:
		return &plan.PipeOperator{Origin: at, Computes: plan.PipeAggregates, Child: b.pipeAggregate(t, input)}
	default:
		clauses := operator.(*g.PipeResultContext).ResultClauses()
		b.checkPipeResult(clauses)
		return b.resultClauses(clauses, sealed)
	}
}

func (b *builder) pipeAssignment(t g.IAssignmentContext, input plan.Node) plan.Node {
	at := b.at(t)
	name := b.Parts(t.QualifiedName())
	if len(name) > 1 {
		b.Reject(t.QualifiedName(), "_LEGACY_ERROR_TEMP_0035",
			"SET replaces whole columns, so their names cannot be qualified.")
	}
	column := &plan.Alias{Origin: at, Child: b.expression(t.Expression()), Name: name[0]}
	return &plan.Project{
		Origin: at,
		List:   []plan.Expr{&plan.Star{Origin: at, Replace: []*plan.Alias{column}}},
		Child:  input,
	}
}

func (b *builder) checkPipeResult(t g.IResultClausesContext) {
	if t.GetChildCount() == 0 {
		b.Unexpected(t.GetStart())
	}
	if t.WindowClause() != nil {
		b.Reject(t, "UNSUPPORTED_FEATURE.CLAUSE_WITH_PIPE_OPERATORS",
			"A WINDOW clause belongs to the SELECT that uses it.")
	}
	arranges := t.ORDER() != nil || t.SORT() != nil || t.CLUSTER() != nil || t.DISTRIBUTE() != nil
	if arranges && (t.LIMIT() != nil || t.OFFSET() != nil) {
		b.Reject(t, "MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS",
			"Each |> takes one clause; put another |> before LIMIT or OFFSET.")
	}
}

// pipeAggregate reads AGGREGATE, whose result is its grouping keys and then its aggregates.
func (b *builder) pipeAggregate(t *g.PipeAggregateContext, input plan.Node) plan.Node {
	unsupported := func(what string) {
		b.Reject(t, "UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE",
			"AGGREGATE does not support %s.", what)
	}

	aggregate := &plan.Aggregate{Origin: b.at(t), Child: input}
	if groupBy := t.GroupBy(); groupBy != nil {
		for _, item := range groupBy.AllGroupingItem() {
			if item.GroupingSets() != nil || groupBy.WITH() != nil || groupBy.SETS() != nil {
				unsupported("ROLLUP, CUBE or GROUPING SETS")
			}
			if b.Keywords(item) == "ALL" {
				unsupported("GROUP BY ALL")
			}
			key := ordinal(b.expression(item.Expression()))
			if key == nil {
				key = b.namedExpression(item.NamedExpression())
			}
			aggregate.Groups = append(aggregate.Groups, plan.Unalias(key))
			aggregate.Outputs = append(aggregate.Outputs, key)
		}
	} else if t.NamedExpressions() == nil {
		b.Reject(t, "_LEGACY_ERROR_TEMP_0035", "AGGREGATE needs aggregates, a GROUP BY or both.")
	}

	for _, e := range b.namedExpressions(t.NamedExpressions()) {
		tree.Walk(e, func(e plan.Expr) bool {
			if call, ok := e.(*plan.UnresolvedCall); ok {
				if call.Over != nil || call.OverName != "" {
					unsupported("window functions")
				}
				if name := strings.ToLower(call.Name[0]); name == "grouping" || name == "grouping_id" {
					unsupported(name)
				}
			}
			return true
		})
		aggregate.Outputs = append(aggregate.Outputs, e)
	}
	return aggregate
}
