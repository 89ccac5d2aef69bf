package folder_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// read writes files into a new working folder and runs statements there. It returns the last
// one's columns and rows, or else the error; and all that the user was told besides.
func read(t *testing.T, files map[string]string, statements ...string) (table, told string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := sqltest.Open(t, sqltest.Condition{Settings: map[string]string{"matchbook.threads": "3"}})
	for _, sql := range statements {
		run := func() (*backend.Result, error) { return s.Execute(t.Context(), backend.Request{SQL: sql}) }
		if export, ok := strings.CutPrefix(sql, "%export "); ok {
			path, query, _ := strings.Cut(export, " ")
			run = func() (*backend.Result, error) { return s.Export(t.Context(), query, path, false) }
		}
		result, err := run()
		if err != nil {
			failure := sqlerr.From(err)
			return failure.Class, failure.Message + " " + failure.Hint
		}
		var columns []string
		for _, c := range result.Columns {
			columns = append(columns, c.Name+" "+c.Type.String())
		}
		table = strings.Join(columns, ", ") + "\n" + strings.ReplaceAll(result.TSV(), "\t", "|")
		told += strings.Join(result.Warnings, " ")
	}
	return table, told
}

func check(t *testing.T, name, table, told, wantTable, wantTold string) {
	t.Helper()
	if table != wantTable || !strings.Contains(told, wantTold) || wantTold == "" && told != "" {
		t.Errorf("%s: got\n%s\n%s\nwant\n%s\n%s", name, table, told, wantTable, wantTold)
	}
}

func TestOneTableSavedInManyWays(t *testing.T) {
	const clean = "zip,day,amount,note\n01234,2024-01-05,1234.5,\"6\"\" nail, zinc\"\n90210,2024-02-17,-8,\n"
	const want = "zip string, day date, amount double, note string\n01234|2024-01-05|1234.5|6\" nail, zinc\n" +
		"90210|2024-02-17|-8.0|NULL"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, c := range map[string]struct{ content, told string }{
		"clean":   {content: clean},
		"Windows": {content: "\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n")},
		"old Mac": {content: strings.ReplaceAll(clean, "\n", "\r")},
		"UTF-16":  {content: utf16},
		"German": {
			content: "zip;day;amount;note\n01234;05.01.2024;1.234,50;\"6\"\" nail, zinc\"\n90210;17.02.2024;-8;",
		},
		"American": {
			content: "zip\tday\tamount\tnote\n01234\t1/5/2024\t1,234.50\t6\" nail, zinc\n90210\t2/17/2024\t(8)\t\n",
		},
		"spaced": {
			content: "zip | day | amount | note\n\n01234 | 5 Jan 2024 | 1234.5 | 6\" nail, zinc\n" +
				"90210 | 17 Feb 2024 | -8 |\n",
		},
		"paged":       {content: strings.Replace(clean, "90210", "zip,day,amount,note\n90210", 1)},
		"spreadsheet": {"Orders,,,,\n,,,,\n" + strings.ReplaceAll(clean, "\n", ",\n") + ",,,,\n", "Orders"},
	} {
		table, told := read(t, map[string]string{"t.csv": c.content}, "SELECT * FROM 't.csv'")
		check(t, name, table, told, want, c.told)
	}
}

func TestDoubtfulCSVNamesTheCause(t *testing.T) {
	for _, c := range []struct{ content, options, table, told string }{
		{"d\n01/02/2024\n", "", "d string\n01/02/2024", "dayFirst => true"},
		{"d\n01/02/2024\n", ", dayFirst => true", "d date\n2024-02-01", ""},
		{"a;n\nx;1.234\n", "", "a string, n string\nx|1.234", "decimal => ','"},
		{"a;n\nx;1.234\n", ", decimal => ','", "a string, n int\nx|1234", ""},
		{"a;b;n\n2,5;2.5;1.500\n", "", "a double, b double, n string\n2.5|2.5|1.500", "Choose with"},
		{"a,b\n31/01/2024,01/02/2024\n", "", "a date, b date\n2024-01-31|2024-02-01", "read with dayFirst => true"},
		{"a,n\nx,\"$1,234.50\"\ny,($8)\nz,-$2\n", "", "a string, n double\nx|1234.5\ny|-8.0\nz|-2.0", "without its $"},
		{"a;n\nx;1.234,5 €\n", "", "a string, n double\nx|1234.5", "without its €"},
		{"n\n$1\n€2\n", "", "n string\n$1\n€2", "more than one currency"},
		{"n\n1\n2\nN/A\n", "", "n int\n1\n2\nNULL", ""},
		{"n\n1\n2\nTotal\n", "", "n string\n1\n2\nTotal", `"Total" is unlike`},
		{"1,a\n2,b\n", "", "_c0 int, _c1 string\n1|a\n2|b", "header => true"},
		{"a,b\n1,2\n3,4\n5\n", "", "a int, b int\n1|2\n3|4\n5|NULL", "Line 4"},
		{"a,b\n1,2\n3,4\n5,6,7\n", "", "MALFORMED_CSV_RECORD", "Line 4"},
		{"a,b\n1,\"x\n3,4\n", "", "MALFORMED_CSV_RECORD", "Line 2"},
		{"a\ncaf\xe9\n", "", "FAILED_READ_FILE.NO_HINT", "encoding =>"},
		{"d\n1/31/24\n", "", "d date\n2024-01-31", ""},
		{"d\n24/01/15\n", "", "d string\n24/01/15", "yy/MM/dd"},
		{"shop,n\nx,1\ny,2\nTotal,3\n", "", "shop string, n int\nx|1\ny|2\nTotal|3", "looks like a total"},
		{"a\ncaf\xe9\n", ", encoding => 'windows-1252'", "a string\ncafé", ""},
		{"", "", "UNABLE_TO_INFER_SCHEMA", "t.csv"},
	} {
		table, told := read(t, map[string]string{"t.csv": c.content}, "SELECT * FROM read_files('t.csv'"+c.options+")")
		check(t, c.content, table, told, c.table, c.told)
	}
}

func TestCSVAsSparkReadsIt(t *testing.T) {
	const nail, broken = "1,\"6\"\" nail, zinc\"\n", "1,a\nx,b\n"
	for _, c := range []struct{ content, options, table, told string }{
		{nail, "", "n int, s string\n1|\"6\"\" nail", `escape '"'`},
		{nail, `, escape '"'`, "n int, s string\n1|6\" nail, zinc", ""},
		{"1,\"a\nb\"\n", "", "n int, s string\n1|a\nNULL|NULL", "multiLine"},
		{"1,\"a\nb\"\n", ", multiLine true", "n int, s string\n1|a\nb", ""},
		{"1,\"a\r\nb\"\r\n", ", multiLine true", "n int, s string\n1|a\nb", ""},
		{broken, "", "n int, s string\n1|a\nNULL|b", "Line 2"},
		{broken, ", mode 'PERMISSIVE'", "n int, s string\n1|a\nNULL|b", ""},
		{"n,s\n1,a\n", "", "n int, s string\nNULL|s\n1|a", "header true"},
		{"007,a\n", ", inferSchema true", "n int, s string\n7|a", "leading zeros"},
		{"1,caf\xe9\n", "", "n int, s string\n1|caf\uFFFD", "encoding"},
		{"x,a\n,b\n3,c\n", ", header false, mode 'DROPMALFORMED'", "n int, s string\nNULL|b\n3|c", ""},
		{broken, ", mode 'DROPMALFORMED'", "n int, s string\n1|a", ""},
		{broken, ", mode 'FAILFAST'", "FAILED_READ_FILE.NO_HINT", "x,b"},
		{"1,\"\"\n2,\n", ", emptyValue 'none'", "n int, s string\n1|none\n2|NULL", ""},
		{"1,a;2,b\nc;", ", lineSep ';'", "n int, s string\n1|a\n2|b\nc", ""},
		{"1,a\r\n", `, lineSep '\n'`, "n int, s string\n1|a\r", ""},
		{"1,\"a;;b\";;2,c", ", lineSep ';;', multiLine true", "n int, s string\n1|a;;b\n2|c", ""},
		{broken, ", lineSep ''", "INVALID_OPTIONS.INVALID_VALUE", "lineSep"},
		{"s,n\na,1\n", ", header true, enforceSchema false", "FAILED_READ_FILE.NO_HINT", "Line 1 "},
		{"N,s\n1,a\n", ", header true, enforceSchema false, locale 'en-US'", "n int, s string\n1|a", ""},
		{"1,abc\n", ", maxCharsPerColumn 2", "FAILED_READ_FILE.NO_HINT", "maxCharsPerColumn"},
		{broken, ", heder true", "n int, s string\n1|a\nNULL|b", "heder"},
	} {
		table, told := read(t, map[string]string{"t.csv": c.content},
			"CREATE TEMP VIEW v (n INT, s STRING) USING csv OPTIONS (path 't.csv'"+c.options+")", "TABLE v")
		check(t, c.content+c.options, table, told, c.table, c.told)
	}
}

func TestWorkersShareALargeFileWithoutLosingALine(t *testing.T) {
	const rows = 40_000
	var content strings.Builder
	content.WriteString("id,padding\r\n")
	for id := range rows {
		fmt.Fprintf(&content, "%d,%s\r\n", id, strings.Repeat("x", id%500))
	}
	var compressed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed)
	if _, err := zipper.Write([]byte(content.String())); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	table, told := read(t, map[string]string{"t/a.csv": content.String(), "t/b.csv.gz": compressed.String()},
		"SELECT count(*) n, count(DISTINCT id) ids FROM 't'")
	check(t, "two copies", table, told, fmt.Sprintf("n bigint, ids bigint\n%d|%d", 2*rows, rows), "")
}

func TestJSON(t *testing.T) {
	const want = "a bigint, b array<string>\n1|NULL\n2|[\"x\"]"
	for _, content := range []string{
		"{\"a\":1}\n\n{\"b\":[\"x\"],\"a\":2}",
		"[\n  {\"a\": 1},\n  {\"a\": 2,\n   \"b\": [\"x\"]}\n]\n",
	} {
		table, told := read(t, map[string]string{"t.json": content}, "SELECT * FROM 't.json'")
		check(t, content, table, told, want, "")
	}
	broken := map[string]string{"t.json": "{\"a\":1}\nnonsense\n"}
	table, told := read(t, broken, "SELECT * FROM 't.json'")
	check(t, "by its path", table, told, "FAILED_READ_FILE.NO_HINT", "Line 2")
	table, told = read(t, map[string]string{"t.json": "[{\"a\": 1},\n"}, "SELECT * FROM 't.json'")
	check(t, "cut short", table, told, "FAILED_READ_FILE.NO_HINT", "not closed")
	table, told = read(t, broken, "SELECT * FROM json.`t.json`")
	check(t, "as Spark does", table, told, "_corrupt_record string, a bigint\nNULL|1\nnonsense|NULL", "multiLine")
}

func TestHiveText(t *testing.T) {
	table, told := read(t, map[string]string{"t/old": "id\n1,a|b,k:2,x\\,y\n\\N,,,\n"},
		`CREATE EXTERNAL TABLE t (id INT, tags ARRAY<STRING>, m MAP<STRING, INT>, s STRING)
		 ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\'
		 COLLECTION ITEMS TERMINATED BY '|' MAP KEYS TERMINATED BY ':'
		 LOCATION 't' TBLPROPERTIES ('skip.header.line.count' = '1')`,
		`INSERT INTO t VALUES (3, array('p|q', NULL), map('a', 1, 'b', 2), NULL)`, "TABLE t")
	check(t, "textfile", table, told, "id int, tags array<string>, m map<string,int>, s string\n"+
		"1|[\"a\",\"b\"]|{\"k\":2}|x,y\nNULL|[]|{}|\n3|[\"p|q\",null]|{\"a\":1,\"b\":2}|NULL", "")
}

func TestFoldersNameColumns(t *testing.T) {
	table, told := read(t, map[string]string{
		"t/year=2023/a.txt":   "x\n",
		"t/year=2024/a.txt":   "y\n",
		"t/_SUCCESS":          "",
		"t/year=2024/.hidden": "z",
	},
		"SELECT * FROM text.t WHERE year > 2023")
	check(t, "partitions", table, told, "value string, year int\ny|2024", "")
}

func TestRowsOfParquetAreNumberedAcrossRowGroups(t *testing.T) {
	table, told := read(t, nil, "%export n.parquet SELECT id FROM range(300000)",
		"SELECT count(*) AS n, count_if(id = _metadata.row_index) AS alike "+
			"FROM 'n.parquet' WHERE id > 140000 AND id % 10 = 3")
	check(t, "row_index", table, told, "n bigint, alike bigint\n16000|16000", "")
}

func TestAViewOfFilesHasNoMetadata(t *testing.T) {
	table, told := read(t, map[string]string{"a.txt": "x\n"},
		"CREATE TEMP VIEW v USING text OPTIONS (path 'a.txt')", "SELECT _metadata FROM v")
	check(t, "view", table, told, "UNRESOLVED_COLUMN.WITH_SUGGESTION", "A table or a path has _metadata")
}

func TestParquetKeepsEveryType(t *testing.T) {
	const rows = `SELECT id, tinyint(id % 100) b, id % 2 = 0 flag, float(id) f,
	  nullif(id % 7, 3) * 1.25 price, id * 12345678901234567890.5 wide,
	  nullif('few ' || id % 5, 'few 1') few, 'many ' || id many, date_from_unix_date(int(id)) day,
	  timestamp_micros(id) instant, make_dt_interval(0, 0, 0, id) span,
	  if(id % 3 = 0, NULL, array(id, NULL)) list,
	  map('k', named_struct('m', make_ym_interval(0, int(id)))) nest FROM range(20000)`
	const digest = "SELECT count(*), sum(hash(to_json(struct(*)))), typeof(first(struct(*))) FROM t WHERE id %% %d = 0"
	for _, every := range []int{1, 3, 1000} {
		want, _ := read(t, nil, "CREATE TEMP VIEW t AS "+rows, fmt.Sprintf(digest, every))
		table, told := read(t, nil,
			"INSERT OVERWRITE DIRECTORY 'out' USING parquet "+rows,
			"CREATE TEMP VIEW t AS SELECT * FROM 'out'",
			fmt.Sprintf(digest, every),
		)
		check(t, fmt.Sprint("one row in ", every), table, told, want, "")
		if !strings.Contains(want, "interval day to second") {
			t.Errorf("the rows were not computed: %s", want)
		}
	}
}

func TestBadPathsAndFiles(t *testing.T) {
	for sql, want := range map[string][2]string{
		"SELECT * FROM 'cut.parquet'":                       {"FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "cut short"},
		"SELECT * FROM 'cat.parquet'":                       {"PATH_NOT_FOUND", "cut.parquet"},
		"SELECT * FROM 'hdfs://node/a.parquet'":             {"NOT_IMPLEMENTED", "hdfs://"},
		"INSERT OVERWRITE DIRECTORY '.' USING csv SELECT 1": {"UNSUPPORTED_OVERWRITE.PATH", "working folder"},
		"CREATE TABLE t USING csv LOCATION '.' AS SELECT 1": {"LOCATION_ALREADY_EXISTS", "already holds files"},
	} {
		table, told := read(t, map[string]string{"cut.parquet": "PAR1 and no more"}, sql)
		check(t, sql, table, told, want[0], want[1])
	}
}
