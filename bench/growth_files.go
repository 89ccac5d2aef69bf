package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// fileCases grow in files, writes, columns and rows.
var fileCases = []growthCase{
	{"csv-files", 20_000, smallFiles("csv", "id,name,day\n{i},row {i},2024-01-31\n{j},row {j},2024-02-29\n")},
	{"json-files", 20_000, smallFiles("json", `{"id": {i}, "tags": ["a"]}`+"\n"+`{"id": {j}, "name": "row {j}"}`+"\n")},
	{"inserts", 2000, inserts},
	{"parquet-columns", 5000, parquetColumns},
	{"workbook-write", 200_000, workbookWrite},
	{"workbook-read", 200_000, workbookRead},
}

// smallFiles reads a folder of files that have two rows each.
func smallFiles(extension, content string) func(workbench, int) (func() error, error) {
	return func(b workbench, n int) (func() error, error) {
		for i := range n {
			path := filepath.Join(b.folder, fmt.Sprintf("%d.%s", i, extension))
			if err := os.WriteFile(path, []byte(numbered(content, i)), 0o644); err != nil {
				return nil, err
			}
		}
		table := fmt.Sprintf("'%s/*.%s' WHERE id >= 0", b.folder, extension)
		return func() error { return b.expectRows(table, 2*n) }, nil
	}
}

func inserts(b workbench, n int) (func() error, error) {
	work := func() error {
		for i := range n {
			if err := b.run(numbered("INSERT INTO log VALUES ({i}, 'row {i}')", i)); err != nil {
				return err
			}
		}
		return b.expectRows("log", n)
	}
	return work, b.run("CREATE TABLE log (id INT, name STRING)")
}

func parquetColumns(b workbench, n int) (func() error, error) {
	create := chain{sql: "CREATE TABLE wide USING parquet AS SELECT «id + {i} AS c{i}¦, » FROM range(1000)"}.text(n)
	return func() error { return b.run(create, "SELECT * FROM wide LIMIT 5") }, nil
}

func workbookWrite(b workbench, n int) (func() error, error) {
	return func() error { return exportWorkbook(b, n) }, nil
}

func workbookRead(b workbench, n int) (func() error, error) {
	table := fmt.Sprintf("'%s/rows.xlsx' WHERE id >= 0", b.folder)
	return func() error { return b.expectRows(table, n) }, exportWorkbook(b, n)
}

func exportWorkbook(b workbench, n int) error {
	sql := numbered("SELECT id, 'row ' || id AS name, id / 4 AS amount, DATE '2024-01-31' AS day FROM range({i})", n)
	_, err := b.session.Export(b.ctx, sql, filepath.Join(b.folder, "rows.xlsx"), false)
	return err
}
