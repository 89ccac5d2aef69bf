package cache

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
)

// usedView is a view as it was defined when a plan read it.
type usedView struct {
	name    []string
	version string
}

// viewsOf lists the views that an analyzed plan reads, from the top down.
func viewsOf(root plan.Node) (views []usedView) {
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		if view, ok := n.(*plan.View); ok {
			views = append(views, usedView{view.Name, view.Version})
		}
	})
	return views
}

// redefined returns the name of the first view that both lists have with different definitions, or nil.
func redefined(before, now []usedView) []string {
	for _, view := range now {
		differs := func(old usedView) bool { return slices.Equal(old.name, view.name) && old.version != view.version }
		if slices.ContainsFunc(before, differs) {
			return view.name
		}
	}
	return nil
}
