package folder_test

import (
	"strings"
	"testing"
)

func TestOptionsThatPickFiles(t *testing.T) {
	folders := map[string]string{"t/year=2023/part=1/a.txt": "x\n", "t/year=2024/part=2/a.txt": "y\n"}
	for options, want := range map[string]string{
		"path 't/year=2024'":                              "value string, part int\ny|2",
		"path 't/year=2024', basePath 't'":                "value string, year int, part int\ny|2024|2",
		"path 't/*/part=1/a.txt', basePath '.'":           "value string, year int, part int\nx|2023|1",
		"path 't/year=2024', basePath 't/year=2023'":      "INVALID_OPTIONS.INVALID_VALUE",
		"path 't/year=2024', modifiedAfter '2001-02-03'":  "value string, part int\ny|2",
		"path 't/year=2024', modifiedAfter '9001-02-03'":  "value string\n",
		"path 't/year=2024', modifiedBefore '9001-02-03'": "value string, part int\ny|2",
		"path 't/year=2024', modifiedBefore '2001-02-03'": "value string\n",
		"path 't/year=2024', modifiedBefore 'noon'":       "INVALID_OPTIONS.INVALID_VALUE",
	} {
		table, _ := read(t, folders,
			"CREATE TEMP VIEW v USING text OPTIONS ("+options+")", "TABLE v")
		if table != want {
			t.Errorf("%s: got\n%s\nwant\n%s", options, table, want)
		}
	}
}

func TestRecordsWithAnotherSeparatorReadBack(t *testing.T) {
	for _, format := range []string{"csv", "json", "text"} {
		table, told := read(t, nil, "CREATE TABLE t (s STRING) USING "+format+" OPTIONS (lineSep '<>') LOCATION 'out'",
			"INSERT INTO t SELECT repeat('x', id % 9) || '<' FROM range(50000)",
			"SELECT count(*) AS n, sum(length(s)) AS letters, (SELECT count(*) FROM text.out) AS lines FROM t")
		check(t, format, table, told, "n bigint, letters bigint, lines bigint\n50000|249990|1", "")
	}
}

func TestTypesAndValuesAsSparkFindsThem(t *testing.T) {
	for _, c := range []struct{ path, content, using, table string }{
		{
			"t/a",
			"7\n12345678901234567890\n",
			"csv OPTIONS (inferSchema true,",
			"_c0 decimal(20,0)\n7\n12345678901234567890",
		},
		{
			"t/a",
			"2024-01-05\n",
			"csv OPTIONS (inferSchema true, preferDate false,",
			"_c0 timestamp\n2024-01-05 00:00:00",
		},
		{
			"t/sim=89014103211118510720/a",
			"x\n",
			"text OPTIONS (",
			"value string, sim decimal(20,0)\nx|89014103211118510720",
		},
		{"t/a", `{"a":1.50}` + "\n" + `{"a": { "b" : 1e3 }}`, "json OPTIONS (", "a string\n1.50\n" + `{ "b" : 1e3 }`},
		{"t/a", `{"a":[],"b":null,"c":1}`, "json OPTIONS (dropFieldIfAllNull true,", "c bigint\n1"},
		{"t/a", `{"a":"1,000.5"}`, "json OPTIONS (prefersDecimal true,", "a decimal(5,1)\n1000.5"},
	} {
		table, told := read(t, map[string]string{c.path: c.content},
			"CREATE TEMP VIEW v USING "+c.using+" path 't')", "TABLE v")
		check(t, c.content, table, told, c.table, "")
	}
}

func TestRecordsThatSpanLinesAreCountedWhateverIsSelected(t *testing.T) {
	for options, want := range map[string]string{"multiLine false": "a int\n1\n3", "multiLine true": "a int\n1"} {
		table, told := read(t, map[string]string{"t.csv": "1,2\n3\n"},
			"CREATE TEMP VIEW v (a INT, b INT) USING csv OPTIONS (path 't.csv', mode 'DROPMALFORMED', "+options+")",
			"SELECT a FROM v",
		)
		check(t, options, table, told, want, "")
	}
}

func TestARowIsNotWrittenAsAComment(t *testing.T) {
	table, told := read(t, nil,
		"CREATE TABLE t (tag STRING) USING csv OPTIONS (comment '#')", "INSERT INTO t VALUES ('#1')", "TABLE t")
	check(t, "comment", table, told, "tag string\n#1", "")
}

func TestOnlySparksDoorIsStrictAboutInfinity(t *testing.T) {
	const view = "CREATE TEMP VIEW v USING csv OPTIONS (path 't.csv', header true, inferSchema true"
	for sql, want := range map[string]string{
		view + "); TABLE v":                    "x string\n1.5\ninf",
		view + ", positiveInf 'inf'); TABLE v": "x double\n1.5\nInfinity",

		"SELECT * FROM read_files('t.csv', positiveInf => 'inf')": "INVALID_OPTIONS.INVALID_VALUE",
	} {
		table, _ := read(t, map[string]string{"t.csv": "x\n1.5\ninf\n"},
			strings.Split(sql, "; ")...)
		if table != want {
			t.Errorf("%s: got\n%s\nwant\n%s", sql, table, want)
		}
	}
}
