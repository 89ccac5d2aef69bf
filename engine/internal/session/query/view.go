package query

import (
	"slices"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/storage/catalog"
)

// view completes the relation of a view, or of a result that is kept as its query.
func (n names) view(r *analyzer.Relation, t *catalog.Table) (err error) {
	before := n.uses.fluid
	if t.Name.IsTemporary() && t.View.SchemaMode == analyzer.Evolution { // a pin
		n.uses.fluid++
	}
	r.Schema = func() analyzer.ViewSchema {
		return analyzer.ViewSchema{Mode: SchemaMode(t, n.uses.fluid > before), Columns: catalog.Fields(t.Columns), Sources: t.View.Sources}
	}
	r.View, err = n.enter(&t.View.Body, true)
	return err
}

// SchemaMode returns the mode of a view. Unless it names one, a view whose query reads
// fluid columns follows them, and any other has Spark's default.
func SchemaMode(t *catalog.Table, readsFluid bool) string {
	switch {
	case t.View.SchemaMode != "":
		return t.View.SchemaMode
	case t.IsResult(), readsFluid && slices.Equal(catalog.ColumnNames(t.Columns), t.View.Sources):
		return analyzer.Evolution
	case readsFluid:
		return analyzer.TypeEvolution
	case t.Name.IsTemporary():
		return analyzer.Binding
	default:
		return analyzer.Compensation
	}
}
