// Package cache keeps the rows of pinned plans, and puts them in place of the
// fragments of later plans that would compute the same rows.
package cache

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/canonical"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/storage/source"
)

// Cache is the pinned plans of one session. The zero Cache is empty.
type Cache struct{ entries []*Entry }

// Entry is one pinned table or view.
type Entry struct {
	Name []string       // as qualified as it can be
	Rows *source.Memory // nil until they are first needed
	Hits int
	// Query is the parsed plan of a DataFrame, whose Name stands for no table.
	Query plan.Node

	cache     *Cache
	outline   outline
	key       string
	volatile  bool     // it uses randomness or the clock, and so matches only by its name
	inputs    []string // the tables and files that Rows came from, with their versions
	views     []usedView
	draws     map[*Entry]string // the rows that the volatile entries below it had
	account   *mem.Account
	computing bool
}

// outline is what is compared before the work of making a key.
type outline struct {
	root    reflect.Type
	columns int
}

func outlineOf(n plan.Node) outline {
	return outline{reflect.TypeOf(canonical.Core(n)), len(n.Output())}
}

// Entries returns what is pinned, oldest first.
func (c *Cache) Entries() []*Entry { return slices.Clone(c.entries) }

// Find returns the entry of that name, or nil.
func (c *Cache) Find(name []string) *Entry {
	if i := slices.IndexFunc(c.entries, func(e *Entry) bool { return slices.Equal(e.Name, name) }); i >= 0 {
		return c.entries[i]
	}
	return nil
}

// Holding returns the entry that has all the rows of an analyzed plan, or nil.
func (c *Cache) Holding(analyzed plan.Node) *Entry {
	e := c.match(analyzed)
	if e == nil && canonical.OnlyNames(analyzed) {
		return c.Holding(analyzed.Children()[0])
	}
	return e
}

// Add returns a new entry for the analyzed plan of a table or view. It has no rows yet.
func (c *Cache) Add(name []string, analyzed plan.Node) *Entry {
	c.Remove(name)
	e := &Entry{Name: name, cache: c}
	e.describe(analyzed)
	c.entries = append(c.entries, e)
	return e
}

// Remove releases the entry of that name, and reports whether there was one.
func (c *Cache) Remove(name []string) bool {
	e := c.Find(name)
	if e != nil {
		e.Invalidate()
		c.entries = slices.DeleteFunc(c.entries, func(other *Entry) bool { return other == e })
	}
	return e != nil
}

// Clear releases every entry.
func (c *Cache) Clear() {
	for _, e := range c.entries {
		e.Invalidate()
	}
	c.entries = nil
}

// SetAside hides the entry of that name, if any, while another is tried in its place.
// Then conclude restores or releases it.
func (c *Cache) SetAside(name []string) (conclude func(restore bool)) {
	e := c.Find(name)
	c.entries = slices.DeleteFunc(c.entries, func(other *Entry) bool { return other == e })
	return func(restore bool) {
		switch {
		case e == nil:
		case restore:
			c.Remove(name)
			c.entries = append(c.entries, e)
		default:
			e.Invalidate()
		}
	}
}

// Invalidate releases e's rows, which are computed again at their next use.
func (e *Entry) Invalidate() {
	if e.account != nil {
		e.account.Close()
	}
	e.Rows, e.account = nil, nil
}

// IsVolatile reports whether e uses randomness or the clock, so that only a View of its name finds it.
func (e *Entry) IsVolatile() bool { return e.volatile }

// Label returns e's name as a user would write it.
func (e *Entry) Label() string { return label(e.Name) }

func label(name []string) string { return strings.Join(name[max(0, len(name)-2):], ".") }

func (e *Entry) describe(analyzed plan.Node) {
	e.outline = outlineOf(analyzed)
	e.key = canonical.Key(analyzed)
	e.volatile = isVolatile(analyzed)
	e.inputs = inputsOf(analyzed)
	e.views = viewsOf(analyzed)
}

// Staleness says why e's rows are not those of the plan as it is now analyzed, and is empty if they are.
func (e *Entry) Staleness(analyzed plan.Node) string {
	differs := e.outline != outlineOf(analyzed) || e.key != canonical.Key(analyzed)
	if differs {
		if view := redefined(e.views, viewsOf(analyzed)); view != nil {
			return "the definition of " + label(view) + " changed"
		}
	}
	now := inputsOf(analyzed)
	if path, ok := firstMissing(now, e.inputs); ok {
		return path + " is new or changed"
	}
	if path, ok := firstMissing(e.inputs, now); ok {
		return path + " is gone"
	}
	if differs {
		return "a variable, a definition or a live result that it reads changed"
	}
	for other, rows := range e.drawsIn(analyzed) {
		if rows != e.draws[other] {
			return other.Label() + " was pinned anew"
		}
	}
	return ""
}

// drawsIn returns the volatile entries that a plan reads, each with the identity of its rows.
// The same plan gives other rows once one of them has been computed again.
func (e *Entry) drawsIn(analyzed plan.Node) map[*Entry]string {
	draws := map[*Entry]string{}
	plan.WalkWithSubqueries(analyzed, func(n plan.Node) {
		view, ok := n.(*plan.View)
		if !ok {
			return
		}
		switch other := e.cache.Find(view.Name); {
		case other == nil || other == e || !other.volatile:
		case other.Rows == nil:
			draws[other] = "yet to be computed"
		default:
			draws[other] = other.Rows.Identity()
		}
	})
	return draws
}

// inputsOf lists the version of every file that a plan reads, in order.
func inputsOf(root plan.Node) []string {
	var inputs []string
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		if r, ok := n.(*plan.Relation); ok {
			versions := strings.FieldsFunc(r.Table.Version(), func(r rune) bool { return r == '\n' })
			inputs = append(inputs, versions...)
		}
	})
	slices.Sort(inputs)
	return inputs
}

// firstMissing returns the path in the first of versions that sorted lacks.
func firstMissing(versions, sorted []string) (string, bool) {
	for _, version := range versions {
		if _, found := slices.BinarySearch(sorted, version); !found {
			path, _, _ := strings.Cut(version, "\x00")
			return path, true
		}
	}
	return "", false
}

func isVolatile(root plan.Node) (volatile bool) {
	varies := func(e plan.Expr) bool {
		if replaced, ok := e.(*plan.Replaced); ok {
			e = replaced.Shown
		}
		traits := plan.TraitsOf(e)
		return traits.Random || traits.Contextual
	}
	plan.WalkWithSubqueries(root, func(n plan.Node) {
		_, samples := n.(*plan.Sample)
		anyVaries := func(e plan.Expr) bool { return tree.Any(e, varies) }
		volatile = volatile || samples || slices.ContainsFunc(n.Exprs(), anyVaries)
	})
	return volatile
}

// Runner computes the rows that an entry lacks.
type Runner interface {
	// Collect runs an analyzed plan, and charges its rows to an account of their own.
	Collect(analyzed plan.Node) (*source.Memory, *mem.Account, error)
	Warn(message string)
	// NotePinned tells that the statement reads the entry of that label.
	NotePinned(label string)
}

// Fill makes e's rows those of its plan as it is now analyzed, computing them if need be.
func (e *Entry) Fill(analyzed plan.Node, r Runner) error {
	reason := e.Staleness(analyzed)
	if e.Rows != nil && reason == "" {
		return nil
	}
	if e.Rows != nil {
		r.Warn(fmt.Sprintf("The pinned rows of %s were computed again, because %s.", e.Label(), reason))
	}
	e.Invalidate()
	e.describe(analyzed)
	e.computing = true
	defer func() { e.computing = false }()
	var err error
	e.Rows, e.account, err = r.Collect(analyzed)
	e.draws = e.drawsIn(analyzed)
	return err
}

// Use replaces the largest fragments of an analyzed plan that are pinned, inside subqueries too.
// With a nil Runner it computes nothing, and the plan that it returns is only to be shown.
func (c *Cache) Use(analyzed plan.Node, r Runner) (used plan.Node, err error) {
	if len(c.entries) == 0 {
		return analyzed, nil
	}
	var visit func(plan.Node) plan.Node
	visit = func(n plan.Node) plan.Node {
		e := c.match(n)
		if e == nil || err != nil {
			return plan.MapSubqueries(tree.MapChildren(n, visit), visit)
		}
		if r != nil {
			err = e.Fill(n, r)
			e.Hits++
			r.NotePinned(e.Label())
		}
		rows := e.Rows
		if rows == nil {
			rows = source.NewMemory(plan.Schema(n.Output()), nil)
		}
		return &plan.InMemoryRelation{
			Origin: plan.Origin{At: n.Span()},
			Name:   e.Label(),
			Table:  rows,
			Attrs:  n.Output(),
		}
	}
	used = visit(analyzed)
	return used, err
}

func (c *Cache) match(n plan.Node) *Entry {
	if view, ok := n.(*plan.View); ok {
		if e := c.Find(view.Name); e != nil && !e.computing {
			return e
		}
	}
	if canonical.OnlyNames(n) {
		return nil // so that the names stay in the plan, above the match
	}
	shape := outlineOf(n)
	key := ""
	for _, e := range c.entries {
		if e.outline != shape || e.volatile || e.computing {
			continue
		}
		if key == "" {
			key = canonical.Key(n)
		}
		if e.key == key {
			return e
		}
	}
	return nil
}
