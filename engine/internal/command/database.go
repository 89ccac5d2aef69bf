package command

import (
	"errors"
	"maps"
	"strings"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// database returns the database of that name, or the current one for no name.
func (r Runner) database(name statement.Name) (*catalog.Database, error) {
	plain, err := catalog.DatabaseName(name.Parts, r.Catalog.Current)
	if err != nil {
		return nil, sqlerr.At(err, name.Span)
	}
	d, err := r.Catalog.Database(plain)
	return d, sqlerr.At(err, name.Span)
}

func (r Runner) use(s *statement.Use) (*Outcome, error) {
	d, err := r.database(s.Database)
	if err != nil {
		return nil, err
	}
	r.Catalog.Current = d.Name
	return confirm("Using %s", d.Name)
}

func (r Runner) setCatalog(s *statement.UseCatalog) (*Outcome, error) {
	if !strings.EqualFold(s.Catalog, catalog.SessionCatalog) {
		return nil, sqlerr.New("CATALOG_NOT_FOUND", "There is no catalog `%s`; the only one is %s.", s.Catalog, catalog.SessionCatalog)
	}
	return confirm("Using %s", catalog.SessionCatalog)
}

func (r Runner) createDatabase(s *statement.CreateDatabase) (*Outcome, error) {
	existing, err := r.database(s.Database)
	name := strings.ToLower(s.Database.Last())
	switch {
	case existing != nil && s.IfNotExists:
		return confirm("The database %s already exists", name)
	case existing != nil:
		return nil, sqlerr.New("SCHEMA_ALREADY_EXISTS", "The database `%s` already exists.", name).WithHint("Add IF NOT EXISTS to keep it.").At(s.Database.Span)
	case !errors.Is(err, catalog.ErrNoDatabase):
		return nil, err
	case name == catalog.GlobalTemporary:
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1066", "The name %s is kept for global temporary views.", name).At(s.Database.Span)
	}
	d := &catalog.Database{Name: name, Comment: s.Comment, Properties: s.Properties}
	if d.Location, err = optionalPath(s.Location); err != nil {
		return nil, err
	}
	return confirmUnless(r.Catalog.PutDatabase(d), "Created the database %s", name)
}

func optionalPath(written string) (string, error) {
	if written == "" {
		return "", nil
	}
	return files.Resolve(written)
}

func (r Runner) alterDatabase(s *statement.AlterDatabase) (*Outcome, error) {
	d, err := r.database(s.Database)
	if err != nil {
		return nil, err
	}
	d.Properties = changed(d.Properties, s.Set, s.Unset)
	if s.Location != "" {
		if len(r.Catalog.Tables.List(d.Name)) > 0 {
			return nil, sqlerr.NotImplemented("a new location for a database that has tables")
		}
		if d.Location, err = files.Resolve(s.Location); err != nil {
			return nil, err
		}
	}
	return confirmUnless(r.Catalog.PutDatabase(d), "Altered the database %s", d.Name)
}

// changed returns a copy of properties with some set and some removed.
func changed(properties, set map[string]string, unset []string) map[string]string {
	result := map[string]string{}
	maps.Copy(result, properties)
	maps.Copy(result, set)
	for _, key := range unset {
		delete(result, key)
	}
	return result
}

func (r Runner) dropDatabase(s *statement.DropDatabase) (*Outcome, error) {
	d, err := r.database(s.Database)
	switch {
	case s.IfExists && errors.Is(err, catalog.ErrNoDatabase):
		return confirm("There is no database %s", s.Database)
	case err != nil:
		return nil, err
	case d.Name == catalog.DefaultDatabase:
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.DROP_DATABASE", "The default database cannot be dropped.").At(s.Database.Span)
	}
	tables, err := r.Catalog.Tables.All(d.Name)
	if err != nil {
		return nil, err
	}
	if !s.Cascade && len(tables)+len(r.Catalog.Functions.List(d.Name))+len(r.Catalog.Streams.List(d.Name)) > 0 {
		return nil, sqlerr.New("SCHEMA_NOT_EMPTY", "The database `%s` is not empty.", d.Name).WithHint("Add CASCADE to drop all that it holds.").At(s.Database.Span)
	}
	for _, t := range tables {
		if err := r.remove(t); err != nil {
			return nil, err
		}
	}
	return confirmUnless(r.Catalog.DeleteDatabase(d), "Dropped the database %s", d.Name)
}

func (r Runner) commentOn(s *statement.CommentOn) (*Outcome, error) {
	if s.IsDatabase {
		d, err := r.database(s.Object)
		if err != nil {
			return nil, err
		}
		d.Comment = s.Comment
		return confirmUnless(r.Catalog.PutDatabase(d), "Altered the database %s", d.Name)
	}
	t, err := r.storedTable(s.Object, "COMMENT ON TABLE")
	if err != nil {
		return nil, err
	}
	t.Comment = s.Comment
	return confirmUnless(r.Catalog.Tables.Put(t.Name, t), "Altered %s", t.Name)
}
