package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/types"
)

// A view's schema mode says what becomes of a change to the columns of its query.
const (
	Binding       = "BINDING"        // they are widened to the view's types, or refused
	Compensation  = "COMPENSATION"   // they are cast to the view's types
	TypeEvolution = "TYPE EVOLUTION" // the view takes their types
	Evolution     = "EVOLUTION"      // the view takes the columns as they are
)

// ViewSchema is the columns that a view was created with.
type ViewSchema struct {
	Mode    string
	Columns []types.Field
	Sources []string // for each column, the name of the query's column that it shows
}

// view analyzes a view's query, and gives it the view's columns.
func (a analyzer) view(at placed, found *Relation) plan.Node {
	inner := a.inside(at, found.View)
	query := inner.relation(found.View.Query).node
	schema := found.Schema()
	var list []plan.Expr
	if schema.Mode == Evolution {
		for _, column := range query.Output() {
			list = append(list, a.c.IDs.Alias(column, column.Name))
		}
	} else {
		for i, column := range inner.sourceColumns(at, found.View.Query, query.Output(), schema.Sources) {
			declared := schema.Columns[i]
			list = append(list, a.c.IDs.Alias(a.viewColumn(at, column, declared, schema.Mode), declared.Name))
		}
	}
	return &plan.View{
		Origin:  originOf(at),
		Name:    found.Name,
		Version: found.Version,
		Child:   &plan.Project{Origin: originOf(at), List: list, Child: query},
	}
}

// sourceColumns finds a view's columns among those of its query. They go by name, since * may have changed its order.
func (a analyzer) sourceColumns(
	at placed, parsed plan.Node, columns []*plan.Attribute, names []string,
) []*plan.Attribute {
	found := make([]*plan.Attribute, len(names))
	unused := slices.Clone(columns)
	for i, name := range names {
		position := slices.IndexFunc(unused, func(c *plan.Attribute) bool { return c != nil && a.same(c.Name, name) })
		if position < 0 && len(columns) == len(names) && listsColumns(parsed, len(names)) {
			return columns // a column that is named after its expression has been spelled in another way
		}
		if position < 0 {
			reject(at, "INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "The view's query no longer gives its column `%s`.", name)
		}
		found[i], unused[position] = unused[position], nil
	}
	return found
}

// listsColumns reports whether a parsed query writes out so many columns, with no * among them.
func listsColumns(n plan.Node, count int) bool {
	list := plan.SelectList(n)
	return len(list) == count && !slices.ContainsFunc(list, func(e plan.Expr) bool {
		_, isStar := e.(*plan.Star)
		return isStar
	})
}

// viewColumn returns a column of a view's query in the type that the view shows.
func (a analyzer) viewColumn(at placed, column *plan.Attribute, declared types.Field, mode string) plan.Expr {
	to := coerce.Unbounded(declared.Type)
	if mode == TypeEvolution || column.Declared != nil && column.T.Equal(to) {
		return column
	}
	if mode == Binding && !canUpCast(column.T, to) {
		reject(at, "CANNOT_UP_CAST_DATATYPE",
			"The view's column `%s` is %s, and its query now gives %s. Create the view again.",
			declared.Name, to.SQL(), column.T.SQL())
	}
	return a.cast(&plan.Cast{Origin: originOf(at), To: to}, column)
}

func canUpCast(from, to *types.Type) bool {
	return coerce.Lossless(from, to) || from.IsDatetime() && to.IsDatetime() && to.Kind != types.DateKind
}
