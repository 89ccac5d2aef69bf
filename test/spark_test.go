//go:build integration

package test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func (in installation) script(name string) string {
	content, err := os.ReadFile("testdata/" + name)
	in.check(err)
	return strings.ReplaceAll(string(content), "WORK_DIR", in.workDir)
}

// TestSparkAgrees has Spark and Matchbook each write files, and then run one script that reads both sets.
func TestSparkAgrees(t *testing.T) {
	in := install(t)
	write, agree := in.script("write.sql"), in.script("agree.sql")
	const zone = "spark.sql.session.timeZone=Europe/Berlin"
	matchbook := func(sql string) string { return in.run(in.binary, "sql", "--conf", zone, "-e", sql) }

	// Without its package, Spark knows Avro only by the name of its class.
	forSpark := strings.NewReplacer("WRITER", "spark", "USING avro", "USING org.apache.spark.sql.avro.AvroFileFormat")

	matchbook(strings.ReplaceAll(write, "WRITER", "matchbook"))
	want := in.run("spark-sql", "--silent", "--master", "local[1]", "--conf", zone,
		"--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1",
		"--conf", "spark.sql.shuffle.partitions=1",
		"--conf", "spark.sql.catalogImplementation=in-memory", "-e", forSpark.Replace(write+agree))
	if diff := cmp.Diff(strings.Split(want, "\n"), strings.Split(matchbook(agree), "\n")); diff != "" {
		t.Errorf("Spark (-) and Matchbook (+) differ:\n%s", diff)
	}
}
