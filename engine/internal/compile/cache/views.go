package cache

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/catalog"
)

// usedView is a view as it was defined when a plan read it.
type usedView struct {
	name       []string
	definition *catalog.View
}

// viewsOf lists the views that an analyzed plan reads, from the top down.
func viewsOf(root plan.Node, c *catalog.Catalog) (views []usedView) {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		if view, ok := n.(*plan.View); ok {
			// The analyzer has just found it, so an error means that it has changed since, which the next use will see.
			t, _ := c.Tables.Find(view.Name, c.Current, func(catalog.Name) bool { return true })
			if t != nil && t.View != nil {
				views = append(views, usedView{view.Name, t.View})
			}
		}
	})
	return views
}

// redefined returns the name of the first view that both lists have with different definitions, or nil.
func redefined(before, now []usedView) []string {
	for _, view := range now {
		if slices.ContainsFunc(before, func(old usedView) bool {
			return slices.Equal(old.name, view.name) && !old.definition.Equal(view.definition)
		}) {
			return view.name
		}
	}
	return nil
}
