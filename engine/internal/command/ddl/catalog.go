package ddl

import (
	"strings"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

func createCatalog(scope *query.Scope, s *statement.CreateCatalog) (*outcome.Outcome, error) {
	name := strings.ToLower(s.Catalog.Last())
	exists := scope.Catalog.HasCatalog(name)
	switch {
	case exists && s.IfNotExists:
		return outcome.Confirm("The catalog %s already exists", name)
	case exists:
		return nil, sqlerr.New("CATALOG_ALREADY_EXISTS", "The catalog `%s` already exists.", name).
			WithHint("Add IF NOT EXISTS to keep it.").At(s.Catalog.Span)
	case name == "system":
		return nil, sqlerr.New("INVALID_SCHEMA_OR_RELATION_NAME", "The name system is kept for variables.").
			At(s.Catalog.Span)
	}
	err := putCatalog(scope, &catalog.Created{Name: name, Comment: s.Comment, Time: time.Now()})
	return outcome.ConfirmUnless(sqlerr.At(err, s.Catalog.Span), "Created the catalog %s", name)
}

func putCatalog(scope *query.Scope, c *catalog.Created) error {
	metastore, err := scope.Catalog.Metastore(scope.Context)
	if err != nil {
		return err
	}
	return metastore.PutCatalog(scope.Context, c)
}

// createdCatalog returns a catalog that statements may change.
func createdCatalog(scope *query.Scope, written statement.Name) (*catalog.Created, error) {
	name := strings.ToLower(written.Last())
	if scope.Catalog.IsDeclared(name) {
		return nil, sqlerr.New("UNSUPPORTED_FEATURE.CATALOG_OPERATION",
			"The catalog `%s` comes from the settings, and not from CREATE CATALOG.", name).At(written.Span)
	}
	c, err := scope.Catalog.Created(scope.Context, name)
	if c == nil && err == nil {
		err = scope.Catalog.NotFound(name)
	}
	return c, sqlerr.At(err, written.Span)
}

func commentOnCatalog(scope *query.Scope, s *statement.CommentOnCatalog) (*outcome.Outcome, error) {
	c, err := createdCatalog(scope, s.Catalog)
	if err != nil {
		return nil, err
	}
	c.Comment = s.Comment
	return outcome.ConfirmUnless(putCatalog(scope, c), "Altered the catalog %s", c.Name)
}

func dropCatalog(scope *query.Scope, s *statement.DropCatalog) (*outcome.Outcome, error) {
	if s.IfExists && !scope.Catalog.HasCatalog(s.Catalog.Last()) {
		return outcome.Confirm("There is no catalog %s", s.Catalog)
	}
	c, err := createdCatalog(scope, s.Catalog)
	if err != nil {
		return nil, err
	}
	metastore, err := scope.Catalog.Metastore(scope.Context)
	if err != nil {
		return nil, err
	}
	err = metastore.DropCatalog(scope.Context, c, func() error { return emptyCatalog(scope, c.Name, s.Cascade) })
	if err != nil {
		return nil, sqlerr.At(err, s.Catalog.Span)
	}
	if scope.Catalog.Current.Catalog == c.Name {
		scope.Catalog.Use(scope.Catalog.Default(catalog.SessionCatalog))
	}
	return outcome.Confirm("Dropped the catalog %s", c.Name)
}

// emptyCatalog drops the databases of a catalog. Without cascade, it may have only an empty default one.
func emptyCatalog(scope *query.Scope, name string, cascade bool) error {
	databases, err := scope.Catalog.Databases(scope.Context, name)
	if err != nil {
		return err
	}
	own := catalog.Namespace{Catalog: name, Database: catalog.DefaultDatabase}
	if !cascade && (len(databases) > 1 || checkEmpty(scope, own) != nil) {
		return sqlerr.New("CATALOG_NOT_EMPTY", "The catalog `%s` is not empty.", name).
			WithHint("Add CASCADE to drop all that it holds.")
	}
	if err := checkDatabasesUncloned(scope, name, databases...); err != nil {
		return err
	}
	for _, database := range databases {
		d, err := scope.Catalog.Database(scope.Context, catalog.Namespace{Catalog: name, Database: database})
		if err != nil {
			return err
		}
		if err := removeDatabase(scope, d); err != nil {
			return err
		}
	}
	return nil
}
