package query

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// reopener returns a table as it is now, for a streaming query that joins it. It touches nothing of the session's.
type reopener func() (source.Table, error)

// listingAgain reopens files whose columns are declared.
func listingAgain(files datasource.Source) reopener {
	files.Warn = func(string) {} // whatever there is to say was said when the query began
	return func() (source.Table, error) { return files.Open(true) }
}

// inferringAgain reopens files whose columns were taken from their contents at some version.
// A running query cannot change its types, so it stops if the files no longer fit them.
func inferringAgain(uninferred, files datasource.Source, version string) reopener {
	uninferred.Warn = func(string) {}
	list := listingAgain(files)
	return func() (source.Table, error) {
		table, err := list()
		if err != nil || table.Version() == version || table.Version() == "" {
			return table, err
		}
		now := uninferred
		if err := now.Infer(); err != nil {
			return nil, err
		}
		for _, column := range files.Schema {
			fits := func(f types.Field) bool { return f.Name == column.Name && coerce.Lossless(f.Type, column.Type) }
			if !slices.ContainsFunc(now.Schema, fits) {
				return nil, sqlerr.New("INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "%s no longer has the column `%s` as %s, which it had when the query began.",
					files.Path, column.Name, column.Type.SQL()).WithHint("Start the query again.")
			}
		}
		version = table.Version()
		return table, nil
	}
}

// reopen returns a table of the query as it is now.
func (u *Uses) reopen(t source.Table) (source.Table, error) {
	if reopen := u.reopeners[t]; reopen != nil {
		return reopen()
	}
	return u.reopenExtended(t)
}

// reopenExtended is reopen for a table that may be another with one more column.
func (u *Uses) reopenExtended(t source.Table) (source.Table, error) {
	filed, ok := t.(source.Filed)
	if !ok {
		return t, nil
	}
	narrower, fact := filed.Without()
	if narrower == nil {
		return t, nil
	}
	reopened, err := u.reopen(narrower)
	if err != nil {
		return nil, err
	}
	return reopened.(source.Filed).With(fact), nil
}
