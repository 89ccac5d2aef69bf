package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// UPDATE, DELETE and MERGE become ordinary queries, which the optimizer and the executor treat as any other:
//
//	Project [edit, address, CASE WHEN clause = 1 THEN ... END AS column, ...]
//	+- Project [..., CASE WHEN matched AND ... THEN 1 ... END AS clause]
//	   +- Join target, source
//
// A row of the target is known by its address, so only the columns that the clauses use are read.

// editedTable is the target of a row change.
type editedTable struct {
	node    plan.Node
	layout  *plan.Layout
	columns []*plan.Attribute // one for each of the layout's
	named   int               // how many of those a name can reach. The others are new
	hidden  []*plan.Attribute // its _metadata, if the statement uses that
	address *plan.Attribute
}

// seenThrough returns the table with its columns as an operator above it gives them.
func (t editedTable) seenThrough(n plan.Node) editedTable {
	output := n.Output()
	at := plan.IndexOf(output, t.address.ID)
	t.address = output[at]
	t.hidden = output[at-len(t.hidden) : at]
	at -= len(t.hidden)
	t.columns = output[at-len(t.columns) : at]
	return t
}

func (a analyzer) rowChange(n *plan.UnresolvedRowChange, inputs []rel) rel {
	if n.Source != nil {
		return rel{node: a.merge(n, inputs[0])}
	}
	target := a.editedTable(n, nil)
	clause := n.Clauses[0]
	s := a.overTarget(target, nil)
	rows := target.node
	if clause.Condition != nil {
		cond := s.rowCondition(clause.Condition, "WHERE", "INVALID_NON_DETERMINISTIC_EXPRESSIONS")
		rows = &plan.Filter{Origin: originOf(cond), Cond: cond, Child: rows}
	}
	resolved := resolvedClause{edit: clause.Edit, values: s.newValues(n, clause, target, nil)}
	return rel{node: a.edits(n, target, rows, nil, []resolvedClause{resolved})}
}

func (a analyzer) overColumns(columns []*plan.Attribute) scope {
	return scope{analyzer: a, levels: [][]*plan.Attribute{columns}}
}

// overTarget returns the scope of a row of the target, beside any columns of a source.
func (a analyzer) overTarget(t editedTable, beside []*plan.Attribute) scope {
	s := a.overColumns(slices.Concat(t.columns[:t.named], beside))
	s.hidden = t.hidden
	return s
}

// rowCondition resolves what decides whether a row is edited. If that is random, it raises the given class.
func (s scope) rowCondition(written plan.Expr, place, class string) plan.Expr {
	cond := s.condition(s.scalar(written, place), "DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN")
	if !plan.Deterministic(cond) {
		reject(cond, class, "The condition of %s cannot be random.", place)
	}
	return cond
}

// editedTable opens a target, which gains what it takes from the columns of a source if the statement allows that.
func (a analyzer) editedTable(n *plan.UnresolvedRowChange, sourceColumns []*plan.Attribute) editedTable {
	layout, err := n.Table.Layout(nil)
	check(n, err)
	t := editedTable{layout: layout, named: len(layout.Columns)}
	if n.Evolves {
		t.layout, err = n.Table.Layout(a.takenFromSource(n, layout, sourceColumns))
		check(n, err)
	}

	relation, err := n.Table.Rows()
	check(n, err)
	relation.Origin = n.Origin
	relation.Attrs = a.columnsFor(relation.Table.Schema())
	t.columns = relation.Attrs
	if a.usesMetadata && !slices.ContainsFunc(t.columns, isMetadataColumn) {
		wider, metadata := relation.With(source.Metadata, a.c.IDs)
		relation, t.hidden = wider.(*plan.Relation), []*plan.Attribute{metadata}
	}
	addressed, address := relation.With(source.RowAddress, a.c.IDs)
	t.node = &plan.SubqueryAlias{Origin: n.Origin, Name: targetQualifier(n, layout), Child: addressed}
	t.address = address
	return t.seenThrough(t.node)
}

func targetQualifier(n *plan.UnresolvedRowChange, layout *plan.Layout) []string {
	if n.Alias != "" {
		return []string{n.Alias}
	}
	return layout.Qualifier
}

// resolvedClause has a value for each of the table's columns, unless it deletes. A generated one may have none.
type resolvedClause struct {
	edit   source.Edit
	values []plan.Expr
}

// edits returns the rows for a sink. The column number says which clause, counted from one, applies to each of rows.
// Without that column, the only clause applies to all.
func (a analyzer) edits(
	at placed, target editedTable, rows plan.Node, number *plan.Attribute, clauses []resolvedClause,
) plan.Node {
	choose := func(otherwise plan.Expr, value func(resolvedClause) plan.Expr) plan.Expr {
		return a.byClause(at, number, slice.Map(clauses, value), otherwise)
	}
	edit := choose(editOf(source.KeepRow), func(c resolvedClause) plan.Expr { return editOf(c.edit) })
	list := []plan.Expr{a.c.IDs.Alias(edit, editColumn), target.address}
	if !slices.ContainsFunc(clauses, func(c resolvedClause) bool { return c.values != nil }) {
		return &plan.Project{Origin: originOf(at), List: list, Child: rows}
	}

	yes, no := plan.Lit(true, types.Boolean), plan.Lit(false, types.Boolean)
	stored := storedRows{layout: target.layout, prefix: len(list), isGiven: map[int]plan.Expr{}}
	stored.isWritten = choose(no, func(c resolvedClause) plan.Expr { return onlyIf(c.values != nil, yes) })
	for i, column := range target.layout.Columns {
		given := func(c resolvedClause) plan.Expr {
			if c.values == nil {
				return nil
			}
			return c.values[i]
		}
		value := sharedColumn(slice.Map(clauses, given))
		if value == nil {
			value = choose(plan.Lit(nil, coerce.Unbounded(column.Type)), given)
		}
		list = append(list, a.c.IDs.Alias(value, column.Name))
		stored.isGiven[i] = choose(no, func(c resolvedClause) plan.Expr { return onlyIf(given(c) != nil, yes) })
	}
	if number != nil && target.layout.HasRules() {
		list = append(list, number)
	}
	stored.node = &plan.Project{Origin: originOf(at), List: list, Child: rows}
	return a.underRules(at, stored)
}

// editColumn names the first of a row change's columns.
const editColumn = "_edit"

func editOf(edit source.Edit) plan.Expr { return plan.Lit(edit, types.Byte) }

func clauseNumber(i int) plan.Expr { return plan.Lit(int32(i+1), types.Int) }

func onlyIf(condition bool, e plan.Expr) plan.Expr {
	if !condition {
		return nil
	}
	return e
}

// byClause returns the value of the clause that applies, if that has one.
func (a analyzer) byClause(at placed, number *plan.Attribute, values []plan.Expr, otherwise plan.Expr) plan.Expr {
	var branches []plan.Expr
	for i, value := range values {
		switch {
		case value == nil:
		case number == nil:
			return value
		default:
			branches = append(branches, a.over().builtin(at, "=", number, clauseNumber(i)), value)
		}
	}
	if branches == nil {
		return otherwise
	}
	return a.over().builtin(at, "when", append(branches, otherwise)...)
}

// sharedColumn returns the one that all values are, if they are one. It needs no CASE, since to read it cannot fail.
func sharedColumn(values []plan.Expr) (shared plan.Expr) {
	for _, value := range values {
		if value == nil {
			continue
		}
		if _, isColumn := value.(*plan.Attribute); !isColumn || shared != nil && !plan.Equal(shared, value) {
			return nil
		}
		shared = value
	}
	return shared
}

// replacing puts the rows of an INSERT ... REPLACE WHERE after the edits that delete those which they replace.
func (a analyzer) replacing(n *plan.UnresolvedWrite, rows plan.Node) plan.Node {
	deletions := a.rowChange(n.Replaces, nil).node
	padding := slice.Map(rows.Output(), func(c *plan.Attribute) plan.Expr {
		return a.c.IDs.Alias(plan.Lit(nil, c.T), c.Name)
	})
	prefix := []plan.Expr{
		a.c.IDs.Alias(editOf(source.InsertRow), editColumn),
		a.c.IDs.Alias(plan.Lit(nil, types.Long), string(source.RowAddress)),
	}
	return &plan.Union{Origin: n.Origin, Inputs: []plan.Node{
		&plan.Project{Origin: n.Origin, List: slices.Concat(plan.Exprs(deletions.Output()), padding), Child: deletions},
		&plan.Project{Origin: n.Origin, List: slices.Concat(prefix, plan.Exprs(rows.Output())), Child: rows},
	}}
}
