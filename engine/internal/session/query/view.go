package query

import (
	"slices"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/storage/catalog"
)

// view completes the relation of a view, or of a result that is kept as its query.
func (n names) view(r *analyzer.Relation, t *catalog.Table) (err error) {
	before := n.uses.undeclared
	if t.Name.IsTemporary() && t.View.SchemaMode == analyzer.Evolution { // a pin
		n.uses.undeclared++
	}
	r.Schema = func() analyzer.ViewSchema {
		mode := SchemaMode(t, n.uses.undeclared > before)
		return analyzer.ViewSchema{Mode: mode, Columns: catalog.Fields(t.Columns), Sources: t.View.Sources}
	}
	r.Version = t.View.Version()
	r.View, err = n.enter(t.Name, &t.View.Body, true)
	return err
}

// SchemaMode returns the mode of a view. Unless it names one, a view whose query reads
// undeclared columns follows them, and any other has Spark's default.
func SchemaMode(t *catalog.Table, readsUndeclared bool) string {
	switch {
	case t.View.SchemaMode != "":
		return t.View.SchemaMode
	case t.IsResult(), readsUndeclared && slices.Equal(catalog.ColumnNames(t.Columns), t.View.Sources):
		return analyzer.Evolution
	case readsUndeclared:
		return analyzer.TypeEvolution
	case t.Name.IsTemporary():
		return analyzer.Binding
	default:
		return analyzer.Compensation
	}
}
