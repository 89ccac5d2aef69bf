package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// selection resolves a SELECT without GROUP BY.
func (a analyzer) selection(n *plan.Project, input rel) rel {
	written := a.afterStreamKeyword(n.Child, n.List, input)
	written, _, input = a.timeWindows(written, nil, input)
	list := a.over(input).selectList(written)
	if anyHas[*plan.AggCall](list) {
		a.checkMayAggregate(n)
		return a.grouped(n, list, &grouping{input: input}, nil)
	}
	child := input.withHiddenFor(list...)
	below := append([][]*plan.Attribute{input.columns()}, input.below...)
	return rel{node: a.project(n, list, child), hidden: input.hidden, below: below}
}

// afterStreamKeyword returns the list of a SELECT, whose parsed input tells whether it starts with the word STREAM.
// As in Spark, the word is a name wherever that makes sense. Otherwise it is a keyword, which needs a stream.
func (a analyzer) afterStreamKeyword(parsedInput plan.Node, list []plan.Expr, input rel) []plan.Expr {
	keyword, ok := parsedInput.(*plan.StreamKeyword)
	if !ok {
		return list
	}
	if keyword.FirstColumn == nil {
		if !*a.readsStream {
			err := sqlerr.New("PARSE_SYNTAX_ERROR", "SELECT STREAM needs a stream, and this query reads none.")
			check(keyword, err.WithHint("Leave STREAM out, or write FROM STREAM before a table."))
		}
		return list
	}
	if !*a.readsStream {
		return list
	}
	if _, err := attempt(func() plan.Expr { return a.over(input).selectItem(list[0]) }); err == nil {
		return list
	}
	return append([]plan.Expr{keyword.FirstColumn}, list[1:]...)
}

// selectList returns a named expression for each column, or one generation for several.
func (s scope) selectList(written []plan.Expr) []plan.Expr {
	var list []plan.Expr
	for _, item := range written {
		if star, ok := item.(*plan.Star); ok {
			if star.Target == nil && len(s.levels[0]) == 0 && s.outer == nil && s.frameDepth == 0 {
				reject(star, "INVALID_USAGE_OF_STAR_OR_REGEX", "* needs a FROM clause to take its columns from.")
			}
			list = append(list, s.star(star)...)
			continue
		}
		s.warnOfQuotes(item)
		resolved := s.selectItem(item)
		list = append(list, resolved)
		if alias, ok := resolved.(*plan.Alias); ok {
			s.lateral = append(s.lateral, alias)
		} else if generated, ok := resolved.(*generation); ok {
			s.levels = append(slices.Clip(s.levels), generated.columns)
		}
	}
	return list
}

func (s scope) selectItem(item plan.Expr) plan.Expr {
	written, names := item, []string(nil)
	switch item := item.(type) {
	case *plan.Alias:
		written, names = item.Child, []string{item.Name}
	case *plan.MultiAlias:
		written, names = item.Child, item.Names
	}
	e := s.expr(written)
	if isGenerator(e) {
		return s.generation(e, names)
	}
	if tree.Any(e, isGenerator) {
		rejectNestedGenerator(e)
	}
	if _, several := item.(*plan.MultiAlias); several {
		return s.expr(item)
	}
	if alias, ok := item.(*plan.Alias); ok {
		return plan.Edit(alias, func(alias *plan.Alias) { alias.Child, alias.ID = e, s.c.IDs.Next() })
	}
	if _, bare := e.(*plan.Attribute); bare {
		return e
	}
	return s.c.IDs.Alias(e, columnName(written, e))
}

// project computes a list without aggregates: first its generators, then the aliases that later
// items refer to, then its window functions.
func (a analyzer) project(at placed, list []plan.Expr, child plan.Node) plan.Node {
	list, child = generate(list, child)
	for anyHas[*lateralRef](list) {
		a.poll()
		var lower []plan.Expr
		lower, list = peelLateralAliases(list)
		child = a.windowed(at, append(plan.Exprs(child.Output()), lower...), child)
	}
	return a.windowed(at, list, child)
}

// lateralRef refers to an earlier alias of the same SELECT list, until that is computed below it.
type lateralRef struct {
	plan.Origin
	column *plan.Attribute
}

func (e *lateralRef) Children() []plan.Expr              { return nil }
func (e *lateralRef) WithChildren([]plan.Expr) plan.Expr { return e }
func (e *lateralRef) Type() *types.Type                  { return e.column.T }
func (e *lateralRef) Nullable() bool                     { return e.column.Null }
func (e *lateralRef) String() string                     { return "lateralAliasReference(" + e.column.Name + ")" }

// Placeholder implements plan.Placeholder.
func (e *lateralRef) Placeholder() plan.ID { return e.column.ID }

func (s scope) lateralAlias(n *plan.Name) plan.Expr {
	var found *plan.Alias
	for _, alias := range s.lateral {
		if !s.same(alias.Name, n.Parts[0]) {
			continue
		}
		if found != nil {
			reject(n, "AMBIGUOUS_LATERAL_COLUMN_ALIAS", "This SELECT list defines `%s` more than once.", alias.Name)
		}
		found = alias
	}
	if found == nil {
		return nil
	}
	return s.fields(n, &lateralRef{Origin: n.Origin, column: found.Attribute()}, n.Parts[1:])
}

// peelLateralAliases takes out the aliases that others refer to and that themselves wait for none.
func peelLateralAliases(list []plan.Expr) (lower, upper []plan.Expr) {
	wanted, ready := plan.Set{}, plan.Set{}
	for _, item := range list {
		tree.Walk(item, func(e plan.Expr) bool {
			if ref, ok := e.(*lateralRef); ok {
				wanted[ref.column.ID] = true
			}
			return true
		})
	}
	upper = slices.Clone(list)
	for i, item := range list {
		if column := plan.ToAttribute(item); wanted[column.ID] && !tree.Has[*lateralRef](item) {
			if _, computed := item.(*plan.Attribute); !computed {
				lower = append(lower, item)
			}
			upper[i], ready[column.ID] = column, true
		}
	}
	return lower, slice.Map(upper, func(item plan.Expr) plan.Expr {
		return tree.Up(item, func(e plan.Expr) plan.Expr {
			if ref, ok := e.(*lateralRef); ok && ready[ref.column.ID] {
				return ref.column
			}
			return e
		})
	})
}

func anyHas[E any](exprs []plan.Expr) bool { return slices.ContainsFunc(exprs, tree.Has[E, plan.Expr]) }
