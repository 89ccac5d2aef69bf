package folder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"matchbook/engine/test/sqltest"
)

// fuzzFile fuzzes a file's content through the ways to read it, in which PATH stands for its path.
func fuzzFile(f *testing.F, extension string, readings []string, seeds ...string) {
	s, folder, files := sqltest.Open(f, sqltest.Frugal), f.TempDir(), 0
	for i := range readings {
		for _, seed := range seeds {
			f.Add(uint8(i), []byte(seed))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		files++ // what is remembered of a file goes by its name, size and time, and the clock is too coarse
		path := filepath.Join(folder, fmt.Sprint(files, extension))
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		defer os.Remove(path)
		for sql := range strings.SplitSeq(strings.ReplaceAll(readings[int(which)%len(readings)], "PATH", path), "; ") {
			if !sqltest.Survive(t, s, sql) {
				return
			}
		}
	})
}

func declared(columns, format, options string) string {
	return fmt.Sprintf(
		"CREATE OR REPLACE TEMP VIEW v %s USING %s OPTIONS (path 'PATH'%s); TABLE v", columns, format, options)
}

func FuzzCSV(f *testing.F) {
	const columns = "(n INT, s STRING, d DATE, p DECIMAL(5, 2), _corrupt_record STRING)"
	fuzzFile(f, ".csv", []string{
		"FROM 'PATH'",
		"FROM read_files('PATH', escape => '\\\\', comment => '#', decimal => ',', header => false)",
		"SELECT count(*) FROM 'PATH'",
		declared("", "csv", ", header true, inferSchema true"),
		declared(columns, "csv", ", multiLine true, escape '\"'"),
		declared(columns, "csv", ", sep '||', mode 'DROPMALFORMED', ignoreLeadingWhiteSpace true, encoding 'UTF-16'"),
	},
		"n,s,d,p\r\n1,\"a\"\"\nb\",2024-01-31,1.5\r\n",
		"Title;;\n\nn;d;p\n(1);31.1.2024 1:02 PM;1.234,5 €\nTotal;;N/A",
		"\xff\xfea\x00\t\x00b\x00\n\x001\x00",
	)
}

func FuzzJSON(f *testing.F) {
	const columns = "(n INT, s STRING, t TIMESTAMP, p DECIMAL(5, 2))"
	fuzzFile(f, ".json", []string{
		"FROM 'PATH'",
		declared("", "json", ", prefersDecimal true, inferTimestamp true"),
		declared("", "json", ", multiLine true"),
		declared(columns, "json", ""),
		declared(
			"(a ARRAY<STRUCT<b: MAP<STRING, DOUBLE>>>, n VARIANT, _corrupt_record STRING)",
			"json",
			", allowComments true",
		),
	},
		`{"n": 1, "s": "\u00e9\n", "t": "2024-01-31T01:02:03Z", "p": -1.5e1}`+"\n"+`{"n": null, "N": true}`,
		"[\n{\"a\": [{\"b\": {\"c\": 1}}]},\n {\"a\": []}]",
	)
}

var columnarReadings = []string{
	"FROM 'PATH'",
	"SELECT s, flag, few, wide FROM 'PATH' WHERE n IN (2, 7)",
	"SELECT few, count(*), max(s) FROM 'PATH' WHERE s > 'a' GROUP BY few",
}

// manyTypes has NULLs and repeats too.
const manyTypes = `SELECT int(id) n, nullif(id % 3, 1) few, id % 2 = 0 flag, nullif('s' || id % 2, 's1') s, id * 1.5 p,
  id * 1e15BD wide, timestamp_micros(id) t, array(id, NULL) list, map('k', struct(id)) nest,
  parse_json('[1, {"a": "b"}]') v FROM range(9)`

func contentOf(f *testing.F, pattern string) string {
	paths, _ := filepath.Glob(pattern)
	if len(paths) != 1 {
		f.Fatalf("%s matches %q", pattern, paths)
	}
	content, err := os.ReadFile(paths[0])
	if err != nil {
		f.Fatal(err)
	}
	return string(content)
}

func FuzzParquet(f *testing.F) {
	s, seeds := sqltest.Open(f, sqltest.Default), []string(nil)
	for _, codec := range []string{"none", "snappy"} {
		folder := filepath.Join(f.TempDir(), codec)
		const insert = "INSERT OVERWRITE DIRECTORY '%s' USING parquet OPTIONS (compression '%s') %s"
		sqltest.Answer(f, s, fmt.Sprintf(insert, folder, codec, manyTypes))
		seeds = append(seeds, contentOf(f, folder+"/*.parquet"))
	}
	fuzzFile(f, ".parquet", columnarReadings, seeds...)
}

func FuzzArrow(f *testing.F) {
	path := filepath.Join(f.TempDir(), "seed.arrow")
	if _, err := sqltest.Open(f, sqltest.Default).Export(f.Context(), manyTypes, path, false); err != nil {
		f.Fatal(err)
	}
	const magicSize = 8 // a stream follows the magic number of a file
	content := contentOf(f, path)
	fuzzFile(f, ".arrow", columnarReadings, content, content[magicSize:])
}

func FuzzHiveText(f *testing.F) {
	fuzzFile(f, ".txt", []string{
		`DROP TABLE IF EXISTS t;
		 CREATE TABLE t (n INT, a ARRAY<DATE>, m MAP<STRING, STRUCT<b: BINARY, p: DECIMAL(3, 1)>>)
		 ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'
		 COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':' LOCATION 'PATH'; TABLE t`,
	}, "1,2024-01-31|\\N,k\\,:QQ==\x041.5|l:\n")
}

func FuzzSerDes(f *testing.F) {
	table := func(columns, serDe, properties string) string {
		return fmt.Sprintf("DROP TABLE IF EXISTS t; CREATE TABLE t %s ROW FORMAT SERDE '%s' "+
			"WITH SERDEPROPERTIES (%s) LOCATION 'PATH'; TABLE t", columns, serDe, properties)
	}
	const serde2 = "org.apache.hadoop.hive.serde2."
	fuzzFile(f, ".txt", []string{
		table("(a STRING, b STRING)", serde2+"OpenCSVSerde", "escapeChar '#'"),
		table("(n INT, t TIMESTAMP)", serde2+"RegexSerDe", "input.regex '(.*?)(?:,(.*))?', timestamp.formats 'millis'"),
		table("(n INT, t TIMESTAMP, s STRING, m MAP<INT, ARRAY<STRUCT<p: DECIMAL(3, 1)>>>)",
			"org.openx.data.jsonserde.JsonSerDe", "use.null.for.invalid.data true"),
	}, "1,\"a#\"\"\"b\"\n", `{"N": "1", "t": 1.5e9, "s": {"A": [1]}, "m": {"1": [{"p": 1.25}]}}`)
}
