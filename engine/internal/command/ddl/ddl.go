// Package ddl carries out the statements that define, change and drop what a catalog holds.
package ddl

import (
	"errors"

	"maps"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// Run carries out one of them.
func Run(scope *query.Scope, s statement.Statement) (*outcome.Outcome, error) {
	if database, isEdited := editedDatabase(s); isEdited {
		release, err := lockCatalog(scope, database)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	done, err := run(scope, s)
	if readOnly, isRefused := errors.AsType[catalog.ReadOnlyError](err); isRefused {
		return nil, readOnly.Refusal(operationOf(s)).At(s.Span())
	}
	return done, err
}

// operationOf names a statement that changes a catalog, for a message.
func operationOf(s statement.Statement) string {
	switch s := s.(type) {
	case *statement.CreateTable:
		return s.Operation()
	case *statement.AlterTable:
		return "ALTER TABLE"
	case *statement.DropTable:
		return "DROP TABLE"
	case *statement.CreateView:
		return "CREATE VIEW"
	case *statement.CreateDatabase:
		return "CREATE DATABASE"
	case *statement.AlterDatabase:
		return "ALTER DATABASE"
	case *statement.DropDatabase:
		return "DROP DATABASE"
	default:
		return "this statement"
	}
}

func run(scope *query.Scope, s statement.Statement) (*outcome.Outcome, error) {
	switch s := s.(type) {
	case *statement.CreateCatalog:
		return createCatalog(scope, s)
	case *statement.CommentOnCatalog:
		return commentOnCatalog(scope, s)
	case *statement.DropCatalog:
		return dropCatalog(scope, s)

	case *statement.CreateDatabase:
		return createDatabase(scope, s)
	case *statement.AlterDatabase:
		return alterDatabase(scope, s)
	case *statement.DropDatabase:
		return dropDatabase(scope, s)

	case *statement.CreateTable:
		return createTable(scope, s)
	case *statement.AlterTable:
		return alterTable(scope, s)
	case *statement.TruncateTable:
		return truncateTable(scope, s)
	case *statement.RepairTable:
		return repairTable(scope, s)
	case *statement.AnalyzeTable:
		return analyzeTable(scope, s)
	case *statement.AnalyzeTables:
		return analyzeTables(scope, s)
	case *statement.CommentOn:
		return commentOn(scope, s)
	case *statement.DropTable:
		return drop(scope, s.Table, false, s.IfExists)

	case *statement.CreateView:
		return createView(scope, s)
	case *statement.CreateSourceView:
		return createSourceView(scope, s)
	case *statement.AlterViewQuery:
		return alterViewQuery(scope, s)
	case *statement.DropView:
		return drop(scope, s.View, true, s.IfExists)

	case *statement.CreateStream:
		return createStream(scope, s)
	case *statement.AlterStream:
		return alterStream(scope, s)
	case *statement.DropStream:
		return dropStream(scope, s)

	case *statement.CreateFunction:
		return createFunction(scope, s)
	case *statement.RefreshFunction:
		return refreshFunction(scope, s)
	case *statement.DropFunction:
		return dropFunction(scope, s)
	default:
		return nil, sqlerr.NotImplemented("this statement").At(s.Span())
	}
}

// lockCatalog locks the catalog that has a database.
func lockCatalog(scope *query.Scope, database []string) (release func(), err error) {
	namespace, _ := scope.Catalog.Namespace(database, scope.Catalog.Current) // the statement reports a bad name
	return scope.Catalog.Lock(scope.Context, namespace.Catalog)
}

func qualifier(name statement.Name) []string { return name.Parts[:len(name.Parts)-1] }

// editedDatabase returns the name of the database whose definitions a statement reads and soon writes, which two
// kernels must not do at once. Those that run a query in between lock the catalog only for their last step.
func editedDatabase(s statement.Statement) (parts []string, isEdited bool) {
	switch s := s.(type) {
	case *statement.CreateCatalog, *statement.CommentOnCatalog, *statement.DropCatalog:
		return []string{catalog.SessionCatalog}, true
	case *statement.CreateDatabase:
		return s.Database.Parts, true
	case *statement.AlterDatabase:
		return s.Database.Parts, true
	case *statement.DropDatabase:
		return s.Database.Parts, true
	case *statement.CommentOn:
		return s.Object.Parts, s.IsDatabase
	case *statement.DropTable:
		return qualifier(s.Table), true
	case *statement.CreateView:
		return qualifier(s.View), s.Lifetime == statement.Permanent
	case *statement.AlterViewQuery:
		return qualifier(s.View), true
	case *statement.DropView:
		return qualifier(s.View), true
	case *statement.CreateFunction:
		return qualifier(s.Function), !s.Temporary
	case *statement.DropFunction:
		return qualifier(s.Function), !s.Temporary
	default:
		return nil, false
	}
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
