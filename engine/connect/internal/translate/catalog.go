package translate

import (
	"cmp"
	"fmt"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/rows"
	"matchbook/engine/connect/internal/translate/lookup"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/types"
)

// catalogCall carries out a call of spark.catalog, and returns its answer as rows.
func (t *Translator) catalogCall(r *pb.Relation) plan.Node {
	c := r.Catalog
	if external := c.CreateExternalTable; external != nil {
		return t.createTable(idOf(r), &pb.CatalogCall_CreateTable{
			Name: external.Name, Path: external.Path, Format: external.Format,
			Schema: external.Schema, Options: external.Options,
		})
	}
	if c.CreateTable != nil {
		return t.createTable(idOf(r), c.CreateTable)
	}
	if described := t.catalogListing(c); described != nil {
		return inMemory(described.Rows)
	}
	switch value := t.catalogValue(c).(type) {
	case string:
		return boxed([]types.Field{{Name: "value", Type: types.String}}, [][]any{{value}})
	case bool:
		return boxed([]types.Field{{Name: "value", Type: types.Boolean}}, [][]any{{value}})
	}
	t.catalogChange(c)
	return boxed(nil, nil)
}

// catalogListing answers a call that describes objects, and returns nil for any other.
func (t *Translator) catalogListing(c *pb.CatalogCall) *outcome.Outcome {
	switch {
	case c.ListCatalogs != nil:
		return must(lookup.Catalogs(t.scope, c.ListCatalogs.Pattern))
	case c.ListDatabases != nil:
		return must(lookup.Databases(t.scope, c.ListDatabases.Pattern))
	case c.GetDatabase != nil:
		return must(lookup.Database(t.scope, tableName(c.GetDatabase.Name)))
	case c.ListTables != nil:
		return must(lookup.Tables(t.scope, optionalName(c.ListTables.Database), c.ListTables.Pattern))
	case c.GetTable != nil:
		return must(lookup.Table(t.scope, objectName(c.GetTable)))
	case c.ListColumns != nil:
		return must(lookup.Columns(t.scope, objectName(c.ListColumns)))
	case c.ListFunctions != nil:
		return must(lookup.Functions(t.scope, optionalName(c.ListFunctions.Database), c.ListFunctions.Pattern))
	case c.GetFunction != nil:
		return must(lookup.Function(t.scope, objectName(c.GetFunction)))
	default:
		return nil
	}
}

// catalogValue is catalogListing for the calls that give one value.
func (t *Translator) catalogValue(c *pb.CatalogCall) any {
	switch {
	case c.CurrentCatalog != nil:
		return t.scope.Catalog.Current.Catalog
	case c.CurrentDatabase != nil:
		return t.scope.Catalog.Current.Database
	case c.DatabaseExists != nil:
		return must(lookup.Exists(resolve.Database(t.scope, tableName(c.DatabaseExists.Name))))
	case c.TableExists != nil:
		return must(lookup.TableExists(t.scope, objectName(c.TableExists)))
	case c.FunctionExists != nil:
		return must(lookup.Exists(lookup.Function(t.scope, objectName(c.FunctionExists))))
	case c.IsCached != nil:
		return must(t.pinOf(objectName(c.IsCached))) != nil
	case c.DropTempView != nil:
		return t.dropView(catalog.Temporary(c.DropTempView.Name))
	case c.DropGlobalTempView != nil:
		return t.dropView(catalog.Namespace{Database: catalog.GlobalTemporary}.Name(c.DropGlobalTempView.Name))
	default:
		return nil
	}
}

// catalogChange carries out a call that gives nothing.
func (t *Translator) catalogChange(c *pb.CatalogCall) {
	switch {
	case c.SetCurrentCatalog != nil:
		t.run(&statement.UseCatalog{Catalog: c.SetCurrentCatalog.Name})
	case c.SetCurrentDatabase != nil:
		t.run(&statement.Use{Database: tableName(c.SetCurrentDatabase.Name)})
	case c.RecoverPartitions != nil:
		t.run(&statement.RepairTable{Table: objectName(c.RecoverPartitions)})
	case c.RefreshTable != nil:
		t.run(&statement.RefreshTable{Table: objectName(c.RefreshTable)})
	case c.RefreshByPath != nil:
		t.run(&statement.RefreshPath{Path: c.RefreshByPath.Name})
	case c.ClearCache != nil:
		t.run(&statement.ClearCache{})
	case c.CacheTable != nil:
		t.cacheTable(tableName(c.CacheTable.Name), c.CacheTable.Level)
	case c.UncacheTable != nil:
		t.uncacheTable(objectName(c.UncacheTable))
	default:
		fail(unknown(c, "call of the catalog", nil))
	}
}

func optionalName(text *string) statement.Name {
	if text == nil {
		return statement.Name{}
	}
	return tableName(*text)
}

// objectName takes both parts as they are if a database is given apart, as Spark does.
func objectName(name *pb.ObjectName) statement.Name {
	if name.Database == nil {
		return tableName(name.Name)
	}
	return statement.Name{Parts: []string{*name.Database, name.Name}}
}

// createTable returns the new table. Its DataFrame sends the call again with each action, which then only reads.
func (t *Translator) createTable(id plan.FrameID, c *pb.CatalogCall_CreateTable) plan.Node {
	s := &statement.CreateTable{Table: tableName(c.Name), Comment: c.GetComment()}
	key := fmt.Sprint(id, " ", c.Name)
	if name, isMade := t.holdings.created[key]; isMade {
		return &plan.UnresolvedRelation{Name: name}
	}

	s.Storage.Format = formatName(cmp.Or(c.GetFormat(), t.scope.Settings.DefaultFormat))
	s.Storage.Location = c.GetPath()
	s.Storage.Options = c.Options
	if c.Schema != nil {
		for _, column := range must(rows.Columns(c.Schema)) {
			s.Columns = append(s.Columns, statement.Column{Field: column})
		}
	}
	t.run(s)
	name := must(resolve.Name(t.scope, s.Table)).Parts()
	if id != 0 {
		t.holdings.created[key] = name
	}
	return &plan.UnresolvedRelation{Name: name}
}

// pinOf returns the entry of the cache that has a table's rows, whether it was pinned by name or as a DataFrame.
func (t *Translator) pinOf(name statement.Name) (*cache.Entry, error) {
	found, err := resolve.Entry(t.scope, name)
	if err != nil {
		return nil, err
	}
	if entry := t.scope.Cache.Find(found.Name.Parts()); entry != nil || len(t.scope.Cache.Entries()) == 0 {
		return entry, nil
	}
	analyzed, err := t.scope.NewExecution(resolve.TableQuery(name)).Analyzed()
	if err != nil {
		return nil, err
	}
	return t.scope.Cache.Holding(analyzed), nil
}

func (t *Translator) cacheTable(name statement.Name, level *pb.StorageLevel) {
	if must(t.pinOf(name)) == nil {
		t.run(&statement.CacheTable{Table: name, Lazy: true})
		t.holdings.noteLevel(t.scope, must(t.pinOf(name)), level)
	}
}

func (t *Translator) uncacheTable(name statement.Name) {
	for entry := must(t.pinOf(name)); entry != nil; entry = must(t.pinOf(name)) {
		t.scope.Cache.Remove(entry.Name)
	}
}

// dropView reports whether there was such a temporary view. As in Spark, its DataFrame's pin goes with it.
func (t *Translator) dropView(view catalog.Name) bool {
	if must(t.scope.Catalog.Tables.Get(t.scope.Context, view)) == nil {
		return false
	}
	name := statement.Name{Parts: view.Parts()}
	entry, _ := t.pinOf(name) // a broken view can still be dropped
	if entry != nil && entry.Query != nil {
		t.scope.Cache.Remove(entry.Name)
	}
	t.run(&statement.DropView{View: name, IfExists: true})
	return true
}
