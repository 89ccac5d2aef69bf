package query

import (
	"context"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
)

// Uses is what the names in a query stood for.
type Uses struct {
	Direct      map[catalog.Reference]bool // named in the query's own text
	All         map[catalog.Reference]bool // also through views and functions
	Results     map[string]*catalog.Table  // the earlier results in its own text; nil for a live one
	ReadsData   bool                       // a table, a view or files, or calls a function that says it does
	ReadsStream bool

	// openings let a query that names a table twice list its files once, and see one version of it.
	openings   map[string]*opening
	served     map[mention]*catalog.Table
	views      map[catalog.Name]*catalog.Table // the session's temporary ones
	parsed     plan.Node                       // the query, until its remote tables have been looked for
	reopeners  map[source.Snapshot]reopener
	ordered    map[source.Snapshot]bool // the earlier results whose query asked for their order
	undeclared int                      // how often it has named something whose columns nobody declared

	hasCredentials bool // it has a signed address, or a store's secret among a table's options
}

// reopener returns a table as it is now, for a streaming query that joins it. It touches nothing of the session's.
type reopener func(context.Context) (source.Snapshot, error)

// mention is a name as it is written in the body of a view or function, or in the statement itself for nil.
type mention struct {
	in   *catalog.Body
	name string
}

func newUses() *Uses {
	return &Uses{
		Direct:    map[catalog.Reference]bool{},
		All:       map[catalog.Reference]bool{},
		Results:   map[string]*catalog.Table{},
		openings:  map[string]*opening{},
		served:    map[mention]*catalog.Table{},
		views:     map[catalog.Name]*catalog.Table{},
		reopeners: map[source.Snapshot]reopener{},
		ordered:   map[source.Snapshot]bool{},
	}
}

// ReadsUndeclared reports whether the query reads something that may have other columns at its next use:
// FROM 'path', read_files, a pin or a live result.
func (u *Uses) ReadsUndeclared() bool { return u.undeclared > 0 }

// Follow has a streaming query take the rows of a table anew for each batch.
func (u *Uses) Follow(rows source.Snapshot, t table.Table) { u.reopeners[rows] = t.Snapshot }

// reopen returns a table of the query as it is now.
func (u *Uses) reopen(ctx context.Context, snapshot source.Snapshot) (source.Snapshot, error) {
	if reopen := u.reopeners[snapshot]; reopen != nil {
		return reopen(ctx)
	}
	files, ok := snapshot.(source.FileSnapshot)
	if !ok {
		return snapshot, nil
	}
	narrower, column := files.Without()
	if narrower == nil {
		return snapshot, nil
	}
	reopened, err := u.reopen(ctx, narrower)
	if err != nil {
		return nil, err
	}
	return reopened.(source.FileSnapshot).With(column), nil
}

// Define returns text, which has these uses, as a view or a function of some name keeps it.
func (s *Scope) Define(holder catalog.Name, text string, parsed plan.Node, uses *Uses) catalog.Body {
	body := catalog.Body{
		Text:           text,
		Query:          parsed,
		Semantics:      s.Settings.Semantics(),
		Temporaries:    uses.Direct,
		Results:        uses.Results,
		HasCredentials: uses.hasCredentials,
	}
	body.SetNamespace(s.Catalog.Current, holder)
	return body
}
