package icebergtest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func TestAnswersAreSparks(t *testing.T) {
	folder := t.TempDir()
	check(t, os.CopyFS(folder, archive(t)))
	for _, condition := range []sqltest.Condition{sqltest.Default, sqltest.RequiredRulesOnly, sqltest.Workers(3)} {
		t.Run(condition.Name, func(t *testing.T) {
			settings := map[string]string{
				catalogKey: catalogClass, catalogKey + ".type": "hadoop", catalogKey + ".warehouse": folder,
			}
			maps.Copy(settings, condition.Settings)
			condition.Settings = settings
			expectAnswers(t, sqltest.Open(t, condition), without("located", loadScript(t).Cases))
		})
	}
}

func TestValuesDoNotDependOnTheSessionsZone(t *testing.T) {
	l := newLake(t)
	const query = "SELECT unix_micros(at), local, day FROM twins"
	want := l.Rows(query)
	l.Exec("SET TIME ZONE 'America/Los_Angeles'")
	l.Expect(query, want...)
}

func TestFilesAreSkipped(t *testing.T) {
	l := newLake(t)
	// The table events has no bounds, so only its partitions can rule files out.
	for query, want := range map[string]string{
		"events WHERE at >= TIMESTAMP'2024-05-01 00:00:00Z'": "5 of 6",
		"events WHERE at < TIMESTAMP'2024-03-01 00:00:00Z'":  "5 of 6",
		"events WHERE at IS NULL":                            "5 of 6",
		"events WHERE id = 3":                                "3 of 6",
		"events WHERE id > 3":                                "0 of 6",
		"events WHERE city = 'Rome'":                         "1 of 6",
		"events WHERE amount >= 8":                           "2 of 6",
		"foreign WHERE key IS NULL":                          "2 of 3",
		"kinds WHERE big > 5000000000":                       "2 of 2",
		"kinds WHERE `odd name`.y = 'zero'":                  "2 of 2",
		"evolved WHERE id > 1 OR price > 999.99":             "1 of 2",
		"imported WHERE day > DATE'2024-01-01'":              "1 of 2",
	} {
		skipped, all := l.SkippedFiles("SELECT * FROM " + query)
		if got := fmt.Sprint(skipped, " of ", all); got != want {
			t.Errorf("%s skips %s, want %s", query, got, want)
		}
	}
}

func TestAManifestThatIsRuledOutIsNotRead(t *testing.T) {
	l := newLake(t)
	l.Check(os.Remove(l.Path(fileOf(l, "SELECT path FROM shop.events.manifests WHERE partition_spec_id = 0"))))
	l.Expect("SELECT id FROM events WHERE at >= TIMESTAMP'2024-04-01 00:00:00Z'", "5", "6")
	l.ExpectError("SELECT id FROM events", "FILE_NOT_EXIST", "A copy needs all")
}

func TestTimeTravel(t *testing.T) {
	l := newLake(t)
	const overwrite = " FROM shop.story.snapshots WHERE operation = 'overwrite'"
	id := l.Rows("SELECT snapshot_id" + overwrite)[0]
	moment := l.Rows("SELECT committed_at" + overwrite)[0]
	millis := l.Rows("SELECT unix_millis(committed_at)" + overwrite)[0]
	for _, table := range []string{
		"story VERSION AS OF " + id, "story VERSION AS OF '" + id + "'", "shop.story.snapshot_id_" + id,
		"story TIMESTAMP AS OF '" + moment + "'", "shop.story.at_timestamp_" + millis,
		"iceberg.`$d/lake/shop/story` VERSION AS OF " + id, "'$d/lake/shop/story#snapshot_id_" + id + "'",
	} {
		l.Expect("SELECT id FROM "+table, "3")
	}
	l.Expect("SELECT id FROM story TIMESTAMP AS OF TIMESTAMP'"+moment+"' - INTERVAL 1 MICROSECOND", "1", "2")
	l.Expect("SELECT id FROM story EXCEPT SELECT id FROM story.branch_draft", "4")

	l.ExpectError("SELECT * FROM story VERSION AS OF 12", "ICEBERG_SNAPSHOT_NOT_FOUND")
	l.ExpectError("SELECT * FROM story VERSION AS OF 'drafts'", "ICEBERG_SNAPSHOT_NOT_FOUND", "`draft`")
	l.ExpectError("SELECT * FROM story TIMESTAMP AS OF '2001-01-01'", "ICEBERG_SNAPSHOT_NOT_FOUND")
	l.ExpectError("SELECT * FROM story.branch_draft VERSION AS OF "+id, "MULTIPLE_TIME_TRAVEL_SPEC")
	l.ExpectError("SELECT * FROM story WITH (`start-snapshot-id` = 1)", "NOT_IMPLEMENTED", "start-snapshot-id")
	l.ExpectError("SELECT * FROM story.all_files", "NOT_IMPLEMENTED", "all_files")
}

func TestAPinFollowsTheTable(t *testing.T) {
	l := newLake(t)
	l.Exec("CACHE TABLE story", "CACHE TABLE story.refs")
	l.Expect("SELECT id FROM story", "1", "4")
	editMetadata(l, "story", func(m document) {
		refs := m["refs"].(document)
		refs["main"] = refs["draft"]
		delete(refs, "draft")
	})
	l.Expect("SELECT id FROM story", "1", "2", "9")
	l.Expect("SELECT name FROM story.refs", "main", "V1.0")
}

func TestEqualityDeletesOutlastTheirColumns(t *testing.T) {
	l := newLake(t)
	want := l.Rows("SELECT id, side FROM upserts")
	editMetadata(l, "upserts", func(m document) {
		schema := maps.Clone(last(m["schemas"]))
		fields := schema["fields"].([]any)
		schema["fields"] = []any{fields[0], fields[3]}
		schema["schema-id"], m["current-schema-id"] = 9, 9
		m["schemas"] = append(m["schemas"].([]any), schema)
	})
	l.Expect("SELECT * FROM upserts", want...)
}

func TestTheFirstFormatMayLeaveOutItsLists(t *testing.T) {
	l := newLake(t)
	manifests := l.Rows("SELECT path FROM evolved.manifests")
	editMetadata(l, "evolved", func(m document) {
		snapshot := last(m["snapshots"])
		snapshot["manifests"] = manifests
		delete(snapshot, "manifest-list")
		m["format-version"] = 1
		m["schema"] = last(m["schemas"])
		m["partition-spec"] = last(m["partition-specs"])["fields"]
		delete(last(m["partition-spec"]), "field-id")
		for _, key := range []string{"schemas", "current-schema-id", "partition-specs", "default-spec-id", "refs"} {
			delete(m, key)
		}
	})
	l.Expect("SELECT c FROM evolved WHERE region = 8", "c2")
	l.Expect("SELECT count(*) FROM evolved a JOIN evolved b USING (id)", "2")
}

func TestDefaultsAreDescribedAsSQL(t *testing.T) {
	l := newLake(t)
	l.Exec("USE spark_catalog", "CREATE TABLE like_it LIKE lake.shop.defaults USING parquet",
		"INSERT INTO like_it (id) VALUES (1)")
	l.Expect("SELECT state, since, at, fee FROM like_it", "new|2020-02-29|2020-02-29 01:02:03.000004|-1.50")
}

func TestAnUnknownTransformIsPassedOver(t *testing.T) {
	l := newLake(t)
	editMetadata(l, "positions", func(m document) {
		last(last(m["partition-specs"])["fields"])["transform"] = "zigzag"
	})
	l.Expect("SELECT count(*) FROM positions WHERE odd = 0", "2003")
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	setType := func(name string) func(document) {
		return func(m document) { last(last(m["schemas"])["fields"])["type"] = name }
	}
	for want, edit := range map[string]func(document){
		"version 4":      func(m document) { m["format-version"] = 4 },
		"encrypted":      func(m document) { last(m["snapshots"])["key-id"] = "k" },
		"time":           setType("time"),
		"timestamptz_ns": setType("timestamptz_ns"),
		"geometry":       setType("geometry(srid:4326)"),
	} {
		l := newLake(t)
		editMetadata(l, "story", edit)
		l.ExpectError("SELECT id FROM story", "NOT_IMPLEMENTED", want)
	}

	l := newLake(t)
	editMetadata(l, "imported", func(m document) { m["properties"] = nil })
	l.ExpectError("SELECT * FROM imported", "FAILED_READ_FILE", "schema.name-mapping.default")
}

func TestADamagedFileGivesAnErrorOrTheSameRows(t *testing.T) {
	l := newLake(t)
	const query = "SELECT count(*), sum(id) FROM positions"
	want := l.Rows(query)
	paths := slices.Concat(l.Glob("lake/shop/positions/metadata/*"), l.Glob("lake/shop/positions/data/*.puffin"),
		l.Glob("lake/shop/positions/data/*/*deletes*"))
	for _, path := range paths {
		whole, err := os.ReadFile(path)
		l.Check(err)
		// An Avro file ends with its marker, which also ends its header.
		marker := string(whole[max(0, len(whole)-16):])
		header := strings.Index(string(whole), marker) + len(marker)
		for _, size := range []int{0, header, len(whole) / 2, len(whole) - 1} {
			l.Check(os.WriteFile(path, whole[:size], 0o600))
			if got := l.Rows(query); !slices.Equal(got, want) && !strings.HasPrefix(got[0], "error FAILED_READ_FILE") {
				t.Errorf("with %d bytes of %s: %q", size, path, got)
			}
		}
		l.Check(os.WriteFile(path, whole, 0o600))
	}
}

func TestCompletionKnowsTheTablesOfTheCurrentDatabase(t *testing.T) {
	l := newLake(t)
	l.Exec("USE shop.Eu")
	names, err := l.Session.Names(t.Context())
	l.Check(err)
	at := slices.IndexFunc(names.Tables, func(table backend.Table) bool { return table.Name == "Orders" })
	if at < 0 || !names.Tables[at].InScope || len(names.Tables[at].Columns) != 2 {
		t.Errorf("got %v", names.Tables)
	}
}

func TestNames(t *testing.T) {
	l := newLake(t)
	l.Exec("USE shop.Eu", "CREATE TEMP VIEW local AS SELECT Id FROM Orders",
		"CREATE VIEW spark_catalog.default.stored AS SELECT Id FROM Orders", "USE spark_catalog")
	l.Expect("SELECT * FROM local UNION ALL SELECT * FROM stored", "1", "1", "2", "2")
	l.Expect("SELECT LAKE.shop.Eu.Orders.id FROM LAKE.shop.Eu.Orders", "1", "2")
	l.ExpectError("SELECT * FROM lake.shop.Eu.Order", "TABLE_OR_VIEW_NOT_FOUND", "`Orders`")
	l.ExpectError("SELECT * FROM lake.`..`.lake.shop.story", "TABLE_OR_VIEW_NOT_FOUND")
	l.ExpectError("USE lake.shop.story", "SCHEMA_NOT_FOUND")

	l.Exec("USE lake")
	l.Expect("SHOW CURRENT NAMESPACE", "lake|")
	l.Expect("SELECT count(*) FROM shop.story", "2")
	l.Exec("USE spark_catalog", "SET "+catalogKey+".default-namespace = shop", "USE CATALOG lake")
	l.Expect("SELECT count(*) FROM story", "2")
}

func TestTheDefaultCatalogCountsUntilUse(t *testing.T) {
	l := newLake(t).Another()
	l.Exec("SET spark.sql.defaultCatalog = lake", "SET "+catalogKey+" = "+catalogClass,
		"SET "+catalogKey+".type = hadoop", "SET "+catalogKey+".warehouse = $d/lake")
	l.Expect("SELECT current_catalog(), count(*) FROM shop.story", "lake|2")
	l.Exec("USE spark_catalog")
	l.Expect("SELECT current_catalog()", "spark_catalog")
	l.ExpectError("SET spark.wap.branch = draft", "NOT_IMPLEMENTED")
}

func TestACatalogOfAnotherTypeIsRefused(t *testing.T) {
	l := newLake(t)
	l.Exec("USE spark_catalog", "SET "+catalogKey+".type = nessie")
	l.ExpectError("SELECT * FROM lake.shop.story", "NOT_IMPLEMENTED", "nessie")
	l.ExpectError("SELECT * FROM lake.shop.Eu.Orders", "NOT_IMPLEMENTED", "nessie")
}

func TestACatalogMayTakeThePlaceOfTheSessions(t *testing.T) {
	l := newLake(t)
	const key = "SET spark.sql.catalog.spark_catalog"
	l.Exec(key+" = org.apache.iceberg.spark.SparkSessionCatalog", key+".type = hadoop", key+".warehouse = $d/lake")
	l.Expect("SELECT id FROM spark_catalog.shop.story", "1", "4")
}
