package folder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/folder"
)

// named returns files of one line, each of which holds its own name.
func named(paths ...string) map[string]string {
	contents := map[string]string{}
	for _, path := range paths {
		contents[path] = strings.TrimSuffix(filepath.Base(path), ".txt") + "\n"
	}
	return contents
}

func TestWhichFilesOfAFolderAreRead(t *testing.T) {
	const structures, names = "CONFLICTING_DIRECTORY_STRUCTURES", "CONFLICTING_PARTITION_COLUMN_NAMES"
	for paths, want := range map[string]string{
		"t/k=1/a t/k=2/union/b t/k=2/union/more/c": "a|1\nb|2\nc|2",
		"t/v/k=1/a t/v/k=2/b":                      "a|1\nb|2",
		"t/a t/k=1/b":                              "b|1",
		"t/a t/old/b":                              "a",
		"t/_k=1/a t/_K=2/b t/_temporary/c":         "b|2\na|1",
		"t/a t/b._COPYING_ t/.c t/_d":              "a",
		"t/k=1/a t/k=2/j=1/b":                      names,
		"t/k=1/a t/j=2/b":                          names,
		"t/k=1/a t/old/b":                          structures,
		"t/v/k=1/a t/w/k=2/b":                      structures,
		"t/k=1/x/j=1/a":                            structures,
	} {
		table, _ := read(t, named(strings.Fields(paths)...), "SELECT * FROM text.t")
		if _, rows, ok := strings.Cut(table, "\n"); ok {
			table = rows
		}
		check(t, paths, table, "", want, "")
	}
	table, told := read(t, map[string]string{"t/a.csv": "n\n1", "t/k=1/b.csv": "n\n2"}, "SELECT * FROM 't'")
	check(t, "beside the partitions", table, told, structures, "a.csv")
	table, told = read(t, named("t/k=1/union/a", "t/old/k=2/b"),
		"CREATE TABLE t (s STRING, k INT) USING text PARTITIONED BY (k) LOCATION 't'", "TABLE t")
	check(t, "declared", table, told, "s string, k int\na|1", "")
	table, told = read(t, map[string]string{"t/0.parquet": ""},
		"%export t/1.parquet SELECT 1 AS n", "SELECT * FROM parquet.t")
	check(t, "empty", table, told, "n int\n1", "")
}

func TestGlobs(t *testing.T) {
	contents := named(
		"x[1]/a.txt", "x[1]/b.txt", "x[1]/c.txt", "x[1]/p/d.txt", "x[1]/p/q/e.txt", "x[1]/.ipynb_checkpoints/f.txt")
	for from, want := range map[string]string{
		"text.`x[1]/[!b].txt`":                                              "a c",
		"text.`x[1]/[^b].txt`":                                              "a c",
		"text.`x[1]/{c,a,a,p/d}.txt`":                                       "a c d",
		"text.`x[1]/p/**.txt`":                                              "d",
		"text.`x[1]/*`":                                                     "f a b c d",
		"read_files('x[1]/*', format => 'text')":                            "a b c d",
		"read_files('x[1]/**', format => 'text')":                           "a b c d e",
		"read_files('x[1]/**/{a,e,f}.txt', format => 'text')":               "a e",
		"read_files('x[1]', format => 'text', pathGlobFilter => '{a,c}.*')": "a c",
	} {
		table, _ := read(t, contents, "SELECT * FROM "+from)
		check(t, from, table, "", "value string\n"+strings.ReplaceAll(want, " ", "\n"), "")
	}
}

func TestLakeTablesAreRefused(t *testing.T) {
	for marker, format := range map[string]string{
		"t/_delta_log/0.json": "Delta", "t/metadata/v1.metadata.json": "Iceberg", "t/.hoodie/hoodie.properties": "Hudi",
		"t/delta_0000001_0000001_0000/bucket": "Hive",
	} {
		for _, sql := range []string{
			"SELECT * FROM 't'",
			"SELECT * FROM csv.t",
			"SELECT * FROM 't/k=1'",
			"SELECT * FROM 't/*/*.csv'",
			"SELECT * FROM '**/*.csv'",
			"SELECT * FROM read_files('.', recursiveFileLookup => true)",
			"INSERT OVERWRITE DIRECTORY 't' USING csv SELECT 1",
			"CREATE TABLE u (n INT) USING csv LOCATION 't/k=1'; INSERT INTO u VALUES (1)",
			"CREATE TABLE u (n INT, k INT) USING csv PARTITIONED BY (k) LOCATION 't'; " +
				"ALTER TABLE u PARTITION (k = 1) RENAME TO PARTITION (k = 2)",
		} {
			if (format == "Delta" || format == "Iceberg") && sql == "SELECT * FROM 't'" {
				continue // which goes by the log
			}
			table, told := read(t, map[string]string{marker: "{}", "t/k=1/a.csv": "n\n1"}, strings.Split(sql, "; ")...)
			check(t, marker+": "+sql, table, told, "NOT_IMPLEMENTED", format)
		}
	}
}

func TestTheLogOfAStreamingSink(t *testing.T) {
	entry := func(name string) string { return "\n" + `{"path":"s3a://moved/from/` + name + `","action":"add"}` }
	contents := named("t/k=a b/first", "t/k=c/second", "t/k=c/orphan", "t/k=c/third")
	contents["t/_spark_metadata/8"] = "v1" + entry("k=c/orphan")
	contents["t/_spark_metadata/9.compact"] = "v1" + entry("k=a%20b/first") + entry("k=c/second")
	contents["t/_spark_metadata/10"] = "v1" + entry("k=c/third")
	for sql, want := range map[string][2]string{
		"SELECT value FROM text.t":                                {"value string\nfirst\nsecond\nthird"},
		"SELECT value FROM read_files('t/k=c', format => 'text')": {"value string\nsecond\nthird"},
		"INSERT OVERWRITE DIRECTORY 't' USING csv SELECT 1":       {"NOT_IMPLEMENTED", "_spark_metadata"},
	} {
		table, told := read(t, contents, sql)
		check(t, sql, table, told, want[0], want[1])
	}
	delete(contents, "t/k=c/third")
	table, told := read(t, contents, "SELECT * FROM text.t")
	check(t, "a file is gone", table, told, "FAILED_READ_FILE.FILE_NOT_EXIST", "third")
}

func TestTheFilesOfAFolderAreUnited(t *testing.T) {
	for _, c := range []struct{ first, second, table, told string }{
		{
			"1 a, struct(1 x) s",
			"struct(2 y) s, 2 B",
			"a int, s struct<x:int,y:int>, B int\n1|{\"x\":1,\"y\":null}|NULL\nNULL|{\"x\":null,\"y\":2}|2",
			"",
		},
		{"1 v", "5000000000 v", "v bigint\n1\n5000000000", ""},
		{"1L v", "0.5D v", "v double\n1.0\n0.5", ""},
		{"12.5 v", "0.125 v", "v decimal(5,3)\n12.500\n0.125", ""},
		{
			"array(struct(1 x)) v",
			"array(struct(1.5 x, 'z' y)) v",
			"v array<struct<x:decimal(11,1),y:string>>\n[{\"x\":1.0,\"y\":null}]\n[{\"x\":1.5,\"y\":\"z\"}]",
			"",
		},
		{
			"DATE '2024-05-06' v",
			"TIMESTAMP_NTZ '2024-05-06 07:08:09' v",
			"v timestamp_ntz\n2024-05-06 00:00:00\n2024-05-06 07:08:09",
			"",
		},
		{"NULL v", "'x' v", "v string\nNULL\nx", ""},
		{"array(9007199254740993) v", "array(0.5D) v", "CANNOT_MERGE_SCHEMAS", "9007199254740993"},
		{"1 v", "'x' v", "CANNOT_MERGE_SCHEMAS", "`v`"},
	} {
		for _, format := range []string{"parquet", "arrow"} {
			table, told := read(t, nil,
				"%export t/1."+format+" SELECT "+c.first,
				"%export t/2."+format+" SELECT "+c.second,
				"SELECT * FROM 't'",
			)
			check(t, format+c.first, table, told, c.table, c.told)
		}
	}
	first, second := "%export t/1.parquet SELECT 1 a, double(NULL) b", "%export t/2.parquet SELECT 2L a, 'x' b, 3 c"
	for sql, want := range map[string][2]string{
		"SELECT a, b, _metadata.row_index FROM 't' WHERE a < 2": {
			"a bigint, b string, row_index bigint\n1|NULL|0",
		},
		"SELECT * FROM read_files('t', schema => 'a DECIMAL(22,1)')": {"a decimal(22,1)\n1.0\n2.0"},
		"SELECT * FROM read_files('t', schema => 'a INT')": {
			"FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
			"BIGINT",
		},
		"SELECT c FROM read_files('t', mergeSchema => false)": {"UNRESOLVED_COLUMN.WITH_SUGGESTION", "`c`"},
	} {
		table, told := read(t, nil, first, second, sql)
		check(t, sql, table, told, want[0], want[1])
	}
}

func TestParquetIsKnownByItsContent(t *testing.T) {
	read(t, nil, "%export t.parquet SELECT 1 AS n")
	table, told := read(t, map[string]string{"out/000000_0": string(must(os.ReadFile("t.parquet")))},
		"SELECT * FROM 'out'")
	check(t, "no extension", table, told, "n int\n1", "")
}

func TestAFileThatChangesAfterItIsListedIsNotRead(t *testing.T) {
	changes := map[string]func(path, content string){
		"replaced": func(path, content string) {
			must(0, os.WriteFile(path+".new", []byte(content), 0o600))
			must(0, os.Chtimes(path+".new", time.Time{}, must(os.Stat(path)).ModTime()))
			must(0, os.Rename(path+".new", path))
		},
		"written over": func(path, content string) {
			must(0, os.WriteFile(path, []byte(content), 0o600))
			must(0, os.Chtimes(path, time.Time{}, time.Unix(1, 0)))
		},
	}
	for name, change := range changes {
		for format, content := range map[string]string{"csv": "1\n", "json": `{"n":1}`} {
			path := filepath.Join(t.TempDir(), "t")
			must(0, os.WriteFile(path, []byte(content), 0o600))
			host := table.Host{Stores: storage.Builtin().Stores, Env: plan.Env{Zone: time.UTC}, Warn: func(string) {}}
			files := must(folder.Provider{}.Infer(t.Context(), host, table.Definition{Format: format, Location: path}))
			scan := must(must(files.Snapshot(t.Context())).Scan(t.Context(), source.Request{Fields: source.Whole(0)}))
			reader := scan.NewReader()
			if name == "written over" { // which an open file does not escape
				must(0, reader.Open(0))
			}
			change(path, strings.Replace(content, "1", "2", 1))
			var err error
			if name == "replaced" {
				err = reader.Open(0)
			} else {
				_, err = reader.Next(1)
			}
			if err == nil || !strings.Contains(err.Error(), "changed while") {
				t.Errorf("%s %s: got %v", format, name, err)
			}
			reader.Close()
		}
	}
}
