//go:build integration

package icebergtest

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/cloudtest"
	"matchbook/internal/sparktest"
)

var record = flag.Bool("record", false, "have Spark write lake.zip and the answers in read.sql anew")

func TestWhatSparkWritesThroughARealCatalogIsRead(t *testing.T) {
	const bucket = "lake"
	seaweed := cloudtest.StartSeaweed(t)
	seaweed.Shell(t, "s3tables.bucket -create -name "+bucket+" -account 000000000000")
	settings := map[string]string{catalogKey: catalogClass}
	for key, value := range map[string]string{
		"type": "rest", "uri": seaweed.Catalog, "prefix": bucket,
		"rest.auth.type": "sigv4", "rest.signing-name": "s3", "rest.signing-region": cloudtest.Region,
		"rest.access-key-id": cloudtest.AccessKey, "rest.secret-access-key": cloudtest.SecretKey,

		"io-impl": "org.apache.iceberg.aws.s3.S3FileIO", "client.region": cloudtest.Region,
		"s3.endpoint": seaweed.Endpoint, "s3.path-style-access": "true",
		"s3.access-key-id": cloudtest.AccessKey, "s3.secret-access-key": cloudtest.SecretKey,

		"table-default.write.data.path": seaweed.Root, // since the catalog's own bucket takes no Puffin files
	} {
		settings[catalogKey+"."+key] = value
	}

	cases := without("hadoop", loadScript(t).Cases)
	askSpark(t, without("ours", cases), settings)
	for i, recorded := range without("hadoop", loadScript(t).Cases) { // whose ids and times are others
		if outcomeOf(cases[i]) != outcomeOf(recorded) {
			t.Errorf("to %s, Spark answers %q", recorded.SQL, cases[i].Want)
		}
	}
	expectAnswers(t, sqltest.Open(t, sqltest.Condition{Settings: settings}), cases)
}

func outcomeOf(c *sqltest.Case) string {
	switch {
	case len(c.Want) == 0:
		return "no rows"
	case strings.HasPrefix(c.Want[0], "error "):
		return c.Want[0]
	default:
		return "rows"
	}
}

// TestRecordSpark has Spark write to a folder that it takes for S3, so that no path of this machine is recorded.
func TestRecordSpark(t *testing.T) {
	if !*record {
		t.Skip("needs -record")
	}
	bucket := t.TempDir()
	script := loadScript(t)
	askSpark(t, without("ours", script.Cases), map[string]string{
		catalogKey + ".type":      "hadoop",
		catalogKey + ".warehouse": warehouse,

		"spark.hadoop.fs.s3a.impl": "org.apache.hadoop.fs.viewfs.ViewFileSystemOverloadScheme",

		"spark.hadoop.fs.viewfs.mounttable.data.linkFallback": "file://" + bucket,
	})
	check(t, script.Save())

	archive, err := os.Create(archivePath)
	check(t, err)
	defer archive.Close()
	packed := zip.NewWriter(archive)
	folder := filepath.Join(bucket, "lake")
	check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(entry.Name(), ".crc") {
			return os.Remove(path)
		}
		return err
	}))
	check(t, packed.AddFS(os.DirFS(folder)))
	check(t, packed.Close())
}

var stackFrame = regexp.MustCompile(`\n\t+at .*`)

// askSpark has Spark write the tables into a catalog, and then gives each case Spark's answer.
func askSpark(t *testing.T, cases []*sqltest.Case, catalog map[string]string) {
	jars, _ := filepath.Glob(filepath.Join(os.Getenv("ICEBERG_JARS"), "*.jar"))
	if len(jars) == 0 {
		t.Fatal("ICEBERG_JARS must name a folder with Iceberg's jars")
	}
	settings := map[string]string{
		"spark.sql.extensions":         "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
		"spark.driver.extraClassPath":  strings.Join(jars, ":"),
		"spark.driver.host":            "127.0.0.1",
		"spark.ui.enabled":             "false",
		"spark.log.level":              "ERROR",
		"spark.sql.shuffle.partitions": "1",
		"spark.sql.session.timeZone":   "UTC",
		catalogKey:                     catalogClass,
		catalogKey + ".cache-enabled":  "false",
	}
	maps.Copy(settings, catalog)
	arguments := []string{"--master", "local[1]", "--driver-java-options", sparktest.QuickStart}
	for key, value := range settings {
		arguments = append(arguments, "--conf", key+"="+value)
	}

	dir := t.TempDir()
	queries, err := json.Marshal(slice.Map(cases, func(c *sqltest.Case) string { return c.SQL }))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "queries"), queries, 0o600))
	writer, err := filepath.Abs("testdata/write.py")
	check(t, err)
	spark := exec.CommandContext(t.Context(), "spark-submit", append(arguments, writer, "queries", "answers")...)
	spark.Dir = dir
	spark.Env = append(spark.Environ(), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_USER=test", "TZ=Asia/Tokyo")
	if said, err := spark.CombinedOutput(); err != nil {
		t.Fatalf("Spark: %v\n%s", err, stackFrame.ReplaceAll(said, nil))
	}

	content, err := os.ReadFile(filepath.Join(dir, "answers"))
	check(t, err)
	var answers [][]string
	check(t, json.Unmarshal(content, &answers))
	for i, c := range cases {
		c.Want = answers[i]
	}
}
