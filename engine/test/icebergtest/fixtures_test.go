package icebergtest

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"os"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/test/laketest"
	"matchbook/engine/test/sqltest"
)

const (
	archivePath = "testdata/lake.zip"
	// warehouse is where the tables in the archive were written.
	warehouse = "s3a://data/lake"

	catalogKey   = "spark.sql.catalog.lake"
	catalogClass = "org.apache.iceberg.spark.SparkCatalog"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func archive(t testing.TB) fs.FS {
	opened, err := zip.OpenReader(archivePath)
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	return opened
}

// newLake returns a session with a copy of the tables in $d/lake, whose database shop is the current one.
func newLake(t *testing.T) laketest.Lake {
	l := laketest.New(t)
	check(t, os.CopyFS(l.Path("lake"), archive(t)))
	l.Exec("SET "+catalogKey+" = "+catalogClass, "SET "+catalogKey+".type = hadoop",
		"SET "+catalogKey+".warehouse = $d/lake", "USE lake.shop")
	return l
}

// metadataOf returns the name of a table's current metadata file.
func metadataOf(t testing.TB, files fs.FS, folder string) string {
	hint, err := fs.ReadFile(files, folder+"/metadata/version-hint.text")
	check(t, err)
	names, err := fs.Glob(files, folder+"/metadata/v"+string(hint)+".*")
	check(t, err)
	return names[0]
}

// document is parsed JSON.
type document = map[string]any

// editMetadata changes the current metadata of a table in shop.
func editMetadata(l laketest.Lake, table string, edit func(document)) {
	name := metadataOf(l, os.DirFS(l.Folder), "lake/shop/"+table)
	decoder := json.NewDecoder(strings.NewReader(l.Read(name)))
	decoder.UseNumber()
	var metadata document
	l.Check(decoder.Decode(&metadata))
	edit(metadata)
	edited, err := json.Marshal(metadata)
	l.Check(err)
	l.Write(name, string(edited))
}

func last(list any) document { return list.([]any)[len(list.([]any))-1].(document) }

// fileOf returns the name in $d of the one file whose path a query of a metadata table gives.
func fileOf(l laketest.Lake, query string) string {
	l.Helper()
	rows := l.Rows(query)
	if len(rows) != 1 {
		l.Fatalf("%s gives %q", query, rows)
	}
	return "lake" + strings.TrimPrefix(rows[0], warehouse)
}

func loadScript(t *testing.T) *sqltest.Script {
	script, err := sqltest.Load("testdata/read.sql")
	check(t, err)
	return script
}

func without(option string, cases []*sqltest.Case) []*sqltest.Case {
	return slice.Keep(cases, func(c *sqltest.Case) bool { return !c.Has(option) })
}

// expectAnswers puts some cases to a session that has the catalog lake.
func expectAnswers(t *testing.T, s backend.Backend, cases []*sqltest.Case) {
	_, err := s.Execute(t.Context(), backend.Request{SQL: "USE lake.shop"})
	check(t, err)
	for _, c := range cases {
		got := slice.Keep(sqltest.Answer(t, s, c.SQL), func(line string) bool { return line != "" })
		if !c.Accepts(got) {
			t.Errorf("%s\ngot:\n%s\nwant:\n%s", c.SQL, strings.Join(got, "\n"), strings.Join(c.Want, "\n"))
		}
	}
}
