package query

import (
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/catalog"
)

// FrameView returns a view of a DataFrame, or without a name a result that is kept as its query. Unlike a view that
// is written in SQL, it keeps the temporary views that it reads as they are now, and so may take the name of one.
func (s *Scope) FrameView(name catalog.Name, parsed plan.Node) (*catalog.Table, error) {
	x := s.NewExecution(parsed)
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	columns := catalog.Columns(plan.Schema(analyzed.Output()))
	view := &catalog.View{
		Body:       s.Define(name, "", parsed, x.Uses),
		Sources:    catalog.ColumnNames(columns),
		SchemaMode: analyzer.Evolution,
	}
	view.Views = x.Uses.views
	return &catalog.Table{Name: name, Columns: columns, Created: s.began, View: view, Ordered: x.IsOrdered()}, nil
}

// boundView returns the temporary view that a name stood for when the enclosing DataFrame became a view, or nil.
func (n names) boundView(name []string) *catalog.Table {
	if n.bound == nil || len(name) > 1 {
		return nil
	}
	if own := catalog.Temporary(name[0]); n.sees(catalog.TableKind)(own) {
		return n.bound[own]
	}
	return nil
}
