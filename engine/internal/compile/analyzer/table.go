package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// maxDefinitionDepth stops views and functions that are defined in terms of themselves.
const maxDefinitionDepth = 100

// maxFrameViewDepth is larger, since a loop may well replace a view with a DataFrame that reads it.
const maxFrameViewDepth = 1000

func (a analyzer) table(n *plan.UnresolvedRelation) rel {
	if n.Opened != nil {
		return a.stored(n, &Relation{Name: n.Name, Table: n.Opened, Format: n.Format})
	}
	if n.IsStream {
		return a.stream(n)
	}
	options := a.withTimeTravel(n.Options, n.AsOf)
	if n.Files != nil {
		found, err := a.catalog.Load(*n.Files, options)
		check(n, err)
		return a.stored(n, found)
	}
	if n.Path != "" {
		found, err := a.catalog.File(n.Path, options)
		check(n, err)
		return a.stored(n, found)
	}
	if common := a.findCTE(n.Name); common != nil {
		check(n, source.CheckLatest(options, "a subquery of WITH"))
		return aliased(n, []string{common.name}, rel{node: common.reference(n)})
	}
	found, err := a.catalog.Relation(n.Name, options)
	check(n, err)
	return a.stored(n, found)
}

func (a analyzer) stored(n *plan.UnresolvedRelation, found *Relation) (r rel) {
	switch {
	case found.Table != nil:
		*a.readsStream = *a.readsStream || found.IsStream
		a.usesMetadata = a.usesMetadata && !found.IsView
		r = a.offeringMetadata(&plan.Relation{
			Origin: n.Origin,
			Name:   dotted(found.Name),
			Format: found.Format,
			Table:  found.Table,
			Attrs:  a.columnsFor(found.Table.Schema()),
		})
	case found.View != nil:
		r.node = a.view(n, found)
	default:
		r.node = plan.Renumber(found.Analyzed, a.c.IDs.Next)
	}
	if len(found.Name) == 0 {
		return r
	}
	return aliased(n, found.Name, r)
}

// inside returns the analyzer for stored SQL, which sees nothing of the query that uses it.
func (a analyzer) inside(at placed, d *Definition) analyzer {
	depth, limit := &a.definitions, maxDefinitionDepth
	if d.IsFrame {
		depth, limit = &a.frameViews, maxFrameViewDepth
	}
	*depth++
	if *depth > limit {
		reject(at, "VIEW_EXCEED_MAX_NESTED_DEPTH", "Views and functions are nested more than %d deep here.", limit)
	}
	a.ctes, a.windows, a.outer, a.routine = nil, nil, nil, nil
	a.usesMetadata = d.Query != nil && mentionsMetadata(d.Query)
	if d.Catalog != nil {
		a.catalog = d.Catalog
	}
	if now := a.env.Now; d.Env != nil {
		a.env = *d.Env
		a.env.Now = now
	}
	return a
}

// asDeclared gives a table function's query the names and types that the function was created with. If the
// query has gained or lost columns since, they are matched by name.
func (a analyzer) asDeclared(at placed, query plan.Node, schema []types.Field) plan.Node {
	columns := query.Output()
	list := make([]plan.Expr, len(schema))
	for i, field := range schema {
		position := i
		if len(columns) != len(schema) {
			position = slices.IndexFunc(columns, func(c *plan.Attribute) bool { return a.same(c.Name, field.Name) })
		}
		if position < 0 {
			reject(at, "INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
				"The function's query no longer gives its column `%s`.", field.Name)
		}
		var value plan.Expr = columns[position]
		if field.Type != nil && columns[position].Declared == nil {
			value = a.cast(&plan.Cast{Origin: originOf(at), To: field.Type}, value)
		}
		list[i] = a.c.IDs.Alias(value, field.Name)
	}
	return &plan.Project{Origin: originOf(at), List: list, Child: query}
}

// columnsFor returns new columns for a stored schema. CHAR and VARCHAR are read as STRING.
func (a analyzer) columnsFor(schema []types.Field) []*plan.Attribute {
	columns := a.c.IDs.Attributes(schema)
	for _, column := range columns {
		if read := coerce.Unbounded(column.T); read != column.T {
			column.T, column.Declared = read, column.T
		}
	}
	return columns
}
