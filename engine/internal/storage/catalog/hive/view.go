package hive

import (
	"cmp"
	"strings"

	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// viewPrefix begins the parameters in which Spark keeps what a view's text means.
const viewPrefix = "view."

func (m *metastore) describeView(t *catalog.Table, stored storedTable) (err error) {
	if stored.parameters["presto_view"] == "true" {
		return sqlerr.NotImplemented("the views of Trino and Athena, which are in their own SQL")
	}
	t.Columns, err = stored.sparksColumns()
	if t.Columns == nil && err == nil {
		t.Columns, _, err = stored.allColumns("", true)
	}
	if err != nil {
		return err
	}

	setting := func(key string) string { return stored.parameters[viewPrefix+"sqlConfig."+key] }
	t.View = &catalog.View{
		Sources:    stored.numbered(viewPrefix+"query.out.numCols", viewPrefix+"query.out.col."),
		SchemaMode: stored.parameters[viewPrefix+"schemaMode"],
	}
	if len(t.View.Sources) != len(t.Columns) { // Hive's text names its columns itself
		t.View.Sources = catalog.ColumnNames(t.Columns)
	}
	t.View.Text = stored.viewText
	t.View.Semantics = conf.Semantics{
		ANSI:             strings.EqualFold(setting("spark.sql.ansi.enabled"), "true"), // which Spark 3 did not record
		CaseSensitive:    strings.EqualFold(setting("spark.sql.caseSensitive"), "true"),
		Zone:             setting("spark.sql.session.timeZone"),
		LastKeyWins:      strings.EqualFold(setting("spark.sql.mapKeyDedupPolicy"), "LAST_WIN"),
		LegacyTime:       strings.EqualFold(setting("spark.sql.legacy.timeParserPolicy"), "LEGACY"),
		WritesNullFields: strings.EqualFold(setting("spark.sql.jsonGenerator.ignoreNullFields"), "false"),
	}
	for key, value := range stored.parameters {
		name, isSetting := strings.CutPrefix(key, viewPrefix+"sqlConfig.")
		isOfReaders := strings.Contains(name, ".parquet.") // which are the session's, and not the view's
		if isSetting && !isOfReaders && conf.ChangesAnswers(name, value) {
			return sqlerr.NotImplemented("a view that was defined under %s=%s", name, value)
		}
	}

	// To the Spark that defined it, the metastore was the session's catalog.
	current := stored.numbered(viewPrefix+"catalogAndNamespace.numParts", viewPrefix+"catalogAndNamespace.part.")
	t.View.Database = strings.ToLower(cmp.Or(stored.parameters[viewPrefix+"default.database"], stored.database))
	if len(current) > 1 && current[0] == catalog.SessionCatalog {
		current = current[1:]
	}
	if len(current) > 0 {
		t.View.Database = strings.ToLower(strings.Join(current, "."))
	}
	return nil
}
