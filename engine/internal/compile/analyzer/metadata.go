package analyzer

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

func isMetadata(name string) bool { return strings.EqualFold(name, string(source.Metadata)) }

func isMetadataColumn(c *plan.Attribute) bool { return isMetadata(c.Name) }

func withoutMetadata(hidden []*plan.Attribute) []*plan.Attribute {
	return slices.DeleteFunc(slices.Clone(hidden), isMetadataColumn)
}

// mentionsMetadata reports whether a parsed query may use the hidden column. Only then do its tables offer it.
func mentionsMetadata(query plan.Node) (found bool) {
	mentions := func(e plan.Expr) bool {
		switch e := e.(type) {
		case *plan.Name:
			return slices.ContainsFunc(e.Parts, isMetadata)
		case *plan.Star:
			return slices.ContainsFunc(e.Target, isMetadata)
		default:
			return false
		}
	}
	plan.WalkWithSubqueries(query, func(n plan.Node) {
		found = found || slices.ContainsFunc(n.Exprs(), func(e plan.Expr) bool { return tree.Any(e, mentions) })
	})
	return found
}

// offeringMetadata gives a table of files its hidden column, unless one of its own has that name.
func (a analyzer) offeringMetadata(n *plan.Relation) rel {
	if !source.HasFiles(n.Table) || !a.usesMetadata || slices.ContainsFunc(n.Attrs, isMetadataColumn) {
		return rel{node: n}
	}
	wider, column := n.With(source.Metadata, a.c.IDs)
	return rel{node: keepOnly(wider, n.Attrs), hidden: []*plan.Attribute{column}}
}

// checkMeansMetadata refuses df.metadataColumn where the name would find a column of the data.
func (s scope) checkMeansMetadata(n *plan.Name) {
	for _, use := range s.usesOf(n.Frame) {
		column, _ := s.over(use.rel).findColumn(n)
		switch {
		case column == nil || describesFiles(use.node, column):
		case isMetadataColumn(column):
			check(n, sqlerr.NotImplemented("metadataColumn of a DataFrame whose data has a column `%s`", column.Name))
		default:
			check(n, sqlerr.New("CANNOT_RESOLVE_DATAFRAME_COLUMN", "`%s` is not a metadata column.", column.Name))
		}
	}
}

// describesFiles reports whether a column is the hidden one of a table in a plan.
func describesFiles(node plan.Node, column *plan.Attribute) bool {
	return tree.Any(node, func(n plan.Node) bool {
		relation, ok := n.(*plan.Relation)
		if !ok {
			return false
		}
		files, ok := relation.Table.(source.FileSnapshot)
		if !ok {
			return false
		}
		_, added := files.Without()
		return added == source.Metadata && relation.Attrs[len(relation.Attrs)-1].ID == column.ID
	})
}

// aliased gives a table a name, through which its metadata is reached too.
func aliased(at placed, name []string, r rel) rel {
	requalified := slice.Map(r.hidden, func(c *plan.Attribute) *plan.Attribute {
		return plan.Edit(c, func(c *plan.Attribute) { c.Qualifier = name })
	})
	return rel{node: &plan.SubqueryAlias{Origin: originOf(at), Name: name, Child: r.node}, hidden: requalified}
}

// alias resolves AS name. Only a table that keeps its columns' names passes its metadata on.
func (a analyzer) alias(n *plan.SubqueryAlias, input rel) rel {
	r := rel{node: a.renamed(n, input.node, n.Columns)}
	if isTable(n.Child) && len(n.Columns) == 0 {
		r.hidden = input.hidden
	} else if isFrame(n.Child) && len(n.Columns) == 0 {
		r.hidden = slice.Keep(input.hidden, isMetadataColumn)
	}
	return aliased(n, n.Name, r)
}

func isTable(parsed plan.Node) bool {
	if watermark, ok := parsed.(*plan.EventTimeWatermark); ok {
		parsed = watermark.Child
	}
	return len(parsed.Children()) == 0
}
