//go:build integration

package hivetest

import (
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/sparktest"
)

var record = flag.Bool("record", false, "write Spark's answers into the scripts")

// startMetastore returns the address of Hive's own, which runs from Spark's jars.
func startMetastore(t *testing.T, warehouse string) string {
	endpoint := sparktest.FreeEndpoint(t)
	_, port, _ := net.SplitHostPort(endpoint)
	source, err := filepath.Abs("testdata/Metastore.java")
	if err != nil {
		t.Fatal(err)
	}
	arguments := []string{"-cp", filepath.Join(sparktest.Home(t), "jars", "*"), source, port, warehouse}
	server := exec.CommandContext(t.Context(), "java", append(strings.Fields(sparktest.QuickStart), arguments...)...)
	server.Dir = t.TempDir()
	sparktest.Serve(t, server, endpoint)
	return "thrift://" + endpoint
}

func TestSparksTablesAreReadThroughARealMetastore(t *testing.T) {
	l := withFiles(t)
	uri := startMetastore(t, l.Path("spark"))
	const ice = "spark.sql.catalog.ice"
	jars := sparktest.Jars(t, "DELTA_JARS") + string(os.PathListSeparator) + sparktest.Jars(t, "ICEBERG_JARS")
	catalogs := map[string]string{
		"spark.hadoop.hive.metastore.uris": uri,
		ice:                                "org.apache.iceberg.spark.SparkCatalog",
		ice + ".type":                      "hive",
	}
	settings := append(sparktest.WithDelta(t), "spark.driver.extraClassPath="+jars,
		"spark.sql.catalogImplementation=hive", "spark.sql.warehouse.dir="+l.Path("spark"))
	for key, value := range catalogs {
		settings = append(settings, key+"="+value)
	}

	serDes, tables := load(l, "serdes.sql"), load(l, "metastore.sql")
	asked := slice.Keep(slices.Concat(serDes.Cases, tables.Cases), func(c *sqltest.Case) bool { return !c.Has("ours") })
	statements := slice.Map(asked, func(c *sqltest.Case) string { return l.Expand(c.SQL) })
	for i, answer := range sparktest.Ask(t, statements, settings) {
		switch c := asked[i]; {
		case c.IsQuery() && c.Accepts(answer), !c.IsQuery() && !isError(answer):
		case c.IsQuery() && *record:
			c.Want = answer
		default:
			t.Errorf("to %s, Spark answers %q", c.SQL, answer)
		}
	}
	if *record {
		l.Check(serDes.Save())
		l.Check(tables.Save())
	}

	s := l.Another().Set(catalogs)
	expectAnswers(s, slice.Keep(serDes.Cases, func(c *sqltest.Case) bool {
		return strings.HasPrefix(c.SQL, "SELECT")
	}))
	s.Exec("USE shop")
	expectAnswers(s, slice.Keep(tables.Cases, (*sqltest.Case).IsQuery))

	named := l.Another().Set(map[string]string{"spark.sql.catalog.far": "hive", "spark.sql.catalog.far.uri": uri})
	named.Exec("CREATE TABLE near AS SELECT * FROM far.shop.totals")
	named.Expect("SELECT sum(total) FROM near", "99.00")
}
