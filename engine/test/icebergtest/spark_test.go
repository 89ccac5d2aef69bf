//go:build integration

package icebergtest

import (
	"archive/zip"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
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

// askSpark has Spark write the tables into a catalog, and then gives each case Spark's answer.
func askSpark(t *testing.T, cases []*sqltest.Case, catalog map[string]string) {
	settings := []string{
		"spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
		"spark.driver.extraClassPath=" + sparktest.Jars(t, "ICEBERG_JARS"),
		catalogKey + "=" + catalogClass,
		catalogKey + ".cache-enabled=false",
	}
	for key, value := range catalog {
		settings = append(settings, key+"="+value)
	}
	writer, err := filepath.Abs("testdata/write.py")
	check(t, err)
	queries := slice.Map(cases, func(c *sqltest.Case) string { return c.SQL })
	for i, answer := range sparktest.Ask(t, queries, settings, writer) {
		cases[i].Want = answer
	}
}
