package ddl

import (
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/table/clones"
)

// checkUncloned refuses to take away the folders of some tables, if a shallow clone that is not among them needs one.
func checkUncloned(scope *query.Scope, tables ...*catalog.Table) error {
	var folders []string
	for _, t := range tables {
		if !t.IsManaged() {
			continue
		}
		folder, err := scope.Catalog.Location(scope.Context, t)
		if err != nil {
			return err
		}
		folders = append(folders, folder)
	}
	for _, folder := range folders {
		if err := clones.CheckUnneeded(scope.Context, scope.Host(), folder, folders...); err != nil {
			return err
		}
	}
	return nil
}

// checkDatabasesUncloned is checkUncloned for all the tables in some databases of a catalog.
func checkDatabasesUncloned(scope *query.Scope, catalogName string, databases ...string) error {
	if _, err := scope.Catalog.Edit(scope.Context, catalogName); err != nil {
		return err
	}
	var all []*catalog.Table
	for _, database := range databases {
		namespace := catalog.Namespace{Catalog: catalogName, Database: database}
		tables, err := scope.Catalog.Tables.All(scope.Context, namespace)
		if err != nil {
			return err
		}
		all = append(all, tables...)
	}
	return checkUncloned(scope, all...)
}

// prepareMove sees to it that renaming a managed table breaks no clone of it, and that its own sources can find it.
func prepareMove(scope *query.Scope, former, renamed *catalog.Table) error {
	from, err := scope.Catalog.Location(scope.Context, former)
	if err != nil {
		return err
	}
	to, err := scope.Catalog.Location(scope.Context, renamed)
	if err != nil {
		return err
	}
	if err := clones.CheckUnneeded(scope.Context, scope.Host(), from, from); err != nil {
		return err
	}
	clones.RegisterMove(scope.Context, scope.Host(), from, to)
	return nil
}
