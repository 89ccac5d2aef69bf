package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// grouping is how a SELECT groups its input.
type grouping struct {
	input rel
	keys  []plan.Expr // over the input
	sets  *groupingSets

	keyList *plan.ExprList
}

// keyIndex returns the position of e among the keys, or -1.
func (g *grouping) keyIndex(e plan.Expr) int {
	if g.keyList == nil {
		g.keyList = plan.ListOf(g.keys)
	}
	return g.keyList.Index(e)
}

// aggregate resolves a SELECT that has GROUP BY or HAVING.
func (a analyzer) aggregate(n *plan.Aggregate, having plan.Expr, input rel) rel {
	outputs, groups := inputOrdinals(n, input)
	outputs = a.afterStreamKeyword(n.Child, outputs, input)
	outputs, groups, input = a.timeWindows(outputs, groups, input)
	s := a.over(input)
	s.selected = s.selectList(outputs)
	if anyHas[*plan.Subquery](groups) { // one key must serve each copy of its subquery
		s.selected = slice.Map(s.selected, s.withSelectedSubqueries)
	}
	if slices.ContainsFunc(outputs, isStar) && anyHas[*plan.Ordinal](groups) {
		reject(n, "STAR_GROUP_BY_POS", "GROUP BY cannot count positions in a SELECT list that has a *.")
	}
	g := &grouping{input: input}
	switch {
	case s.isAll(groups):
		g.keys = keysOfAll(groups[0], s.selected)
	case anyHas[*plan.GroupingSets](groups):
		g.keys, g.sets = s.groupingSets(groups)
	default:
		g.keys = slice.Map(groups, s.groupKey)
	}
	return a.grouped(n, s.selected, g, having)
}

// inputOrdinals binds the ordinals of a pipe's AGGREGATE, which are among its outputs and count the input's columns.
func inputOrdinals(n *plan.Aggregate, input rel) (outputs, groups []plan.Expr) {
	outputs, groups = slices.Clone(n.Outputs), slices.Clone(n.Groups)
	for i, output := range outputs {
		if ordinal, ok := output.(*plan.Ordinal); ok {
			outputs[i] = nth(ordinal, plan.Exprs(input.columns()), "GROUP_BY_POS_OUT_OF_RANGE")
			groups[i] = outputs[i]
		}
	}
	return outputs, groups
}

func nth(ordinal *plan.Ordinal, columns []plan.Expr, class string) plan.Expr {
	if ordinal.Position < 1 || ordinal.Position > len(columns) {
		reject(ordinal, class, "There is no column %d; positions run from 1 to %d.", ordinal.Position, len(columns))
	}
	return columns[ordinal.Position-1]
}

func isStar(e plan.Expr) bool {
	_, ok := e.(*plan.Star)
	return ok
}

// isAll reports whether keys are the one word ALL, and no column has that name.
func (s scope) isAll(keys []plan.Expr) bool {
	if len(keys) != 1 {
		return false
	}
	name, ok := keys[0].(*plan.Name)
	return ok && strings.EqualFold(dotted(name.Parts), "all") && s.column(name) == nil && s.selectedAlias(name) == nil
}

func keysOfAll(at placed, list []plan.Expr) (keys []plan.Expr) {
	for _, item := range list {
		if !tree.Has[*plan.AggCall](item) && !tree.Has[*plan.WindowCall](item) && plan.IsNamed(item) {
			keys = append(keys, checkKey(plan.Unalias(item)))
		}
	}
	needsKey := func(item plan.Expr) bool { return unaggregated(item) != nil }
	if len(keys) == 0 && slices.ContainsFunc(list, needsKey) {
		reject(at, "UNRESOLVED_ALL_IN_GROUP_BY", "GROUP BY ALL finds no column free of aggregates; list the keys.")
	}
	return keys
}

func (s scope) groupKey(written plan.Expr) plan.Expr {
	ordinal, ok := written.(*plan.Ordinal)
	if !ok {
		return checkKey(s.withSelectedSubqueries(s.expr(written)))
	}
	key := plan.Unalias(nth(ordinal, s.selected, "GROUP_BY_POS_OUT_OF_RANGE"))
	if tree.Has[*plan.AggCall](key) {
		reject(ordinal, "GROUP_BY_POS_AGGREGATE", "Column %d is an aggregate, so it cannot be a key.", ordinal.Position)
	}
	return checkKey(key)
}

func checkKey(key plan.Expr) plan.Expr {
	switch call, aggregates := tree.Find[*plan.AggCall](key); {
	case aggregates && isGroupingCall(call):
		rejectGroupingCall(call)
	case aggregates:
		reject(key, "GROUP_BY_AGGREGATE", "GROUP BY cannot use the aggregate %s.", plan.AsWritten(call))
	case tree.Has[*lateralRef](key):
		reject(key, "UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY",
			"GROUP BY cannot use a column that refers to another alias of the SELECT list.")
	case tree.Has[*generation](key):
		reject(key, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", "GROUP BY cannot use a generator.")
	case key.Type().Contains(func(t *types.Type) bool { return t.Kind == types.VariantKind }):
		reject(key, "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE",
			"Rows cannot be grouped by a value of type %s.", key.Type().SQL())
	}
	return withoutWindows(key, "GROUP BY")
}

// varyingKeys leaves out the constants, unless grouping sets make them NULL in some rows.
func (g *grouping) varyingKeys() []plan.Expr {
	if g.sets != nil {
		return g.keys
	}
	return slices.DeleteFunc(slices.Clone(g.keys), plan.Foldable)
}

// grouped builds the Aggregate for a resolved list, with HAVING and what else must run above it.
func (a analyzer) grouped(at placed, list []plan.Expr, g *grouping, having plan.Expr) rel {
	lower, upper := list, []plan.Expr(nil)
	if slices.ContainsFunc(list, needsUpper) {
		lower, upper = a.split(list, g.varyingKeys())
	}
	// Columns that a generator of the same list gives are not the Aggregate's to compute.
	generated, _ := generate(slices.DeleteFunc(slices.Clone(list), plan.IsNamed), &plan.OneRowRelation{})
	lower = slices.DeleteFunc(slices.Clone(lower), plan.ListOf(generated).Contains)
	for _, item := range lower {
		a.poll()
		g.checkGrouped(item)
	}
	node := &plan.Aggregate{
		Origin:  originOf(at),
		Groups:  g.keys,
		Outputs: slice.Map(lower, g.overSets),
		Child:   g.input.withHiddenFor(slices.Concat(g.keys, lower)...),
	}
	if g.sets != nil {
		node.Groups = g.sets.groups()
		node.Child = g.sets.expand(a.c.IDs, g.keys, node.Child)
		upper = renumbered(upper, plan.ToAttributes(lower), node.Output())
	}
	r := rel{node: node, grouping: g}
	if anyHas[*plan.WindowCall](list) {
		r = a.having(having, r)
		having = nil
		r.closed = true
	}
	switch {
	case anyHas[*lateralRef](list) || anyHas[*generation](list):
		r.node = a.project(at, upper, r.node)
	case upper != nil:
		r.node = a.aboveWindows(at, upper, r.node)
	}
	return a.having(having, r)
}

// renumbered makes exprs refer to the columns after, in the places of those before.
func renumbered(exprs []plan.Expr, before, after []*plan.Attribute) []plan.Expr {
	moved := map[plan.ID]plan.Expr{}
	for i, column := range before {
		moved[column.ID] = after[i]
	}
	exprs, _ = tree.Map(exprs, func(e plan.Expr) plan.Expr { return plan.Substitute(e, moved) })
	return exprs
}

// unaggregated returns a column that e uses outside of every aggregate, or nil.
func unaggregated(e plan.Expr) *plan.Attribute { return new(grouping).ungrouped(e) }

// ungrouped returns a column that e uses outside of every aggregate and key, or nil.
func (g *grouping) ungrouped(e plan.Expr) (found *plan.Attribute) {
	tree.Walk(e, func(e plan.Expr) bool {
		if _, aggregates := e.(*plan.AggCall); aggregates || found != nil || g.keyIndex(e) >= 0 {
			return false
		}
		found, _ = e.(*plan.Attribute)
		return true
	})
	return found
}

func (g *grouping) checkGrouped(item plan.Expr) {
	column := g.ungrouped(item)
	if column == nil {
		return
	}
	if sub, ok := tree.Find[*plan.Subquery](item); ok && sub.Kind == plan.Scalar && g.ungrouped(sub) == column {
		reject(sub, "SCALAR_SUBQUERY_IS_IN_GROUP_BY_OR_AGGREGATE_FUNCTION",
			"This subquery uses `%s`, which is not a key of the groups.", column.Name)
	}
	at := placed(column)
	if column.Span().IsZero() {
		at = item
	}
	if len(g.keys) == 0 && g.sets == nil {
		err := sqlerr.New("MISSING_GROUP_BY",
			"This SELECT aggregates all rows into one, so `%s` has no single value.", column.Name)
		check(at, err.WithHint("Add GROUP BY ALL, or put the column in an aggregate."))
	}
	err := sqlerr.New("MISSING_AGGREGATION",
		"`%s` is neither a key of the groups nor inside an aggregate.", column.Name)
	check(at, err.WithHint("Add it to GROUP BY, or write any_value(%s).", column.Name))
}

func (a analyzer) having(written plan.Expr, r rel) rel {
	if written == nil {
		return r
	}
	s := a.over(r)
	s.grouping = r.grouping
	cond := withoutWindows(s.expr(written), "HAVING")
	if cond.Type().Kind != types.BooleanKind {
		cond = a.cast(&plan.Cast{Origin: originOf(cond), To: types.Boolean}, cond)
	}
	conds, child := a.lift(r, cond)
	r.closed = r.closed || child != r.node
	return r.withNode(keepOnly(&plan.Filter{Origin: originOf(written), Cond: conds[0], Child: child}, r.columns()))
}

// fromGroups returns an expression of HAVING as it resolves over the input, provided that the
// groups can compute it. Otherwise it returns nil.
func (s scope) fromGroups(written plan.Expr) plan.Expr {
	g := s.grouping
	if _, isLiteral := written.(*plan.Literal); g == nil || isLiteral || tree.Has[*plan.Subquery](written) {
		return nil
	}
	overInput := s.over(g.input)
	overInput.variables = s.variables
	overInput.outer, overInput.routine = nil, nil
	overInput.catalog = withoutVariables{s.catalog}
	e, err := attempt(func() plan.Expr { return overInput.expr(written) })
	if err != nil || g.ungrouped(e) != nil {
		return nil
	}
	return e
}

// withoutVariables keeps a variable from winning over a column that is yet to be tried.
type withoutVariables struct{ Catalog }

func (withoutVariables) Variable([]string) *Variable { return nil }

// insideAggregate returns the scope of an aggregate's arguments, or of a subquery's references to s.
func (s scope) insideAggregate() scope {
	if g := s.grouping; g != nil {
		s.levels = slices.Concat([][]*plan.Attribute{g.input.columns()}, s.levels)
		s.hidden = g.input.hidden
		s.grouping = nil
	}
	return s
}

// lift returns exprs over r's columns, and r's node with the columns added that they need: the
// aggregates and keys that they use, if r is grouped, and otherwise columns of its input.
func (a analyzer) lift(r rel, exprs ...plan.Expr) ([]plan.Expr, plan.Node) {
	g := r.grouping
	if g == nil {
		return exprs, providing(r.node, exprs...)
	}
	aggregate, _ := tree.Find[*plan.Aggregate](r.node)
	outputs := plan.ListOf(aggregate.Outputs)
	visible := plan.SetOf(r.columns())
	keys := plan.ListOf(slices.Concat(g.keys, aggregate.Groups))
	lifted := slice.Map(exprs, func(e plan.Expr) plan.Expr {
		return tree.Replace(e, func(e plan.Expr) (plan.Expr, bool) {
			column, isColumn := e.(*plan.Attribute)
			call, aggregates := e.(*plan.AggCall)
			if isColumn && visible[column.ID] || plan.Foldable(e) {
				return e, true
			}
			if !aggregates && !keys.Contains(e) && !outputs.Contains(e) {
				if isColumn {
					check(e, unresolvedColumn(e, column.Name, r.columns()))
				}
				return nil, false
			}
			if aggregates {
				g.checkOperands(call, outputs.Exprs())
			}
			computed := g.overSets(e)
			i := outputs.Index(computed)
			if i < 0 {
				if !plan.IsNamed(computed) {
					computed = a.c.IDs.Alias(computed, plan.SQL(e))
				}
				i = outputs.Append(computed)
			}
			return plan.ToAttribute(outputs.Exprs()[i]), true
		})
	})
	used := plan.SetOf(plan.References(lifted...))
	wanted := slice.Keep(outputs.Exprs(), func(e plan.Expr) bool { return used[plan.ToAttribute(e).ID] })
	return lifted, expose(r.node, wanted)
}

// checkOperands refuses an aggregate over a column that only exists once the rows are grouped.
func (g *grouping) checkOperands(call *plan.AggCall, outputs []plan.Expr) {
	if isGroupingCall(call) {
		return
	}
	available := plan.SetOf(slices.Concat(g.input.columns(), g.input.hidden))
	for _, column := range plan.References(call) {
		if !available[column.ID] && (g.sets == nil || plan.IndexOf(g.sets.columns, column.ID) < 0) {
			class := "MISSING_ATTRIBUTES.RESOLVED_ATTRIBUTE_MISSING_FROM_INPUT"
			if plan.IndexOf(plan.ToAttributes(outputs), column.ID) < 0 {
				class = "UNSUPPORTED_EXPR_FOR_OPERATOR"
			}
			reject(call, class,
				"`%s` is a column of the result here, so %s cannot aggregate it.", column.Name, plan.AsWritten(call))
		}
	}
}
