package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func expect(t *testing.T, input, want string, arguments ...string) {
	t.Helper()
	printed, err := run(t, input, append([]string{"sql"}, arguments...)...)
	if printed != want || err != nil {
		t.Errorf("%q\nprinted %q\nwant    %q\nerror: %v", arguments, printed, want, err)
	}
}

func TestFormats(t *testing.T) {
	const rows = `CREATE TEMP VIEW v AS VALUES (-1.5, 'a,"b"|<i>'), (NULL, ''), (2.0, '=1') AS t(n, s); TABLE v`
	for flags, want := range map[string]string{
		"":                                       "-1.5\ta,\"b\"|<i>\nNULL\t\n2.0\t=1\n",
		"--header":                               "n\ts\n-1.5\ta,\"b\"|<i>\nNULL\t\n2.0\t=1\n",
		"--conf spark.sql.cli.print.header=true": "n\ts\n-1.5\ta,\"b\"|<i>\nNULL\t\n2.0\t=1\n",
		"--format csv":                           "n,s\n-1.5,\"a,\"\"b\"\"|<i>\"\n,\"\"\n2.0,'=1\n",
		"--format csv --header=false --conf matchbook.export.guardFormulas=false": "-1.5,\"a,\"\"b\"\"|<i>\"\n" +
			",\"\"\n2.0,=1\n",
		"--format json": `[{"n":-1.5,"s":"a,\"b\"|<i>"},` + "\n" + `{"n":null,"s":""},` + "\n" +
			`{"n":2.0,"s":"=1"}]` + "\n",
		"--format markdown": "| n | s |\n| --: | --- |\n| -1.5 | a,\"b\"\\|\\<i\\> |\n| *NULL* |  |\n| 2.0 | =1 |\n\n",
	} {
		expect(t, rows, want, strings.Fields(flags)...)
	}
	expect(t, "SELECT 1 AS n WHERE false", "[]\n", "--format", "json")
	expect(t, "SELECT 1 AS n WHERE false", "n\n", "--header")

	table, _ := run(t, "DECLARE n = 1; FROM range(400)", "sql", "--format", "table", "-S")
	if !strings.HasPrefix(table, "    id\n") || !strings.Contains(table, "   399\n400 rows") {
		t.Error(table)
	}
	for _, flags := range []string{"--format xml", "--format json --header=false", "--hivevar n"} {
		if _, err := run(t, "", append([]string{"sql"}, strings.Fields(flags)...)...); err == nil {
			t.Errorf("%s was accepted", flags)
		}
	}
}

func TestSparkSQLsFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("init.sql", []byte("DECLARE n = ${hivevar:a}"), 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, "", "n\tb\n1\t2\n", "-S", "-e", "SELECT n, ${hiveconf:b} AS b", "-i", "init.sql",
		"--hivevar", "a=1", "--hiveconf", "b=2", "--hiveconf", "hive.cli.print.header=true")
	expect(t, "", "matchbook "+version+"\n", "--version")
}

func TestDataOnStandardInput(t *testing.T) {
	const query = "SELECT sum(a) FROM '-'; SELECT count(*) FROM '/dev/stdin'"
	for _, data := range []string{
		"a;b\n1;x\n2;y\n", "{\"a\":1}\n{\"a\":2}", ` [{"a":1}, {"a":2}]`, "[b],a\nx,1\ny,2\n",
	} {
		expect(t, data, "3\n2\n", "-e", query)
	}
	for _, extension := range []string{"", ".tsv", ".json", ".csv.gz", ".json.zst", ".parquet", ".arrow", ".xlsx"} {
		data, err := run(t, "", "sql", "--format", "table", "-e", "%export -"+extension+" VALUES (1), (2) AS t(a)")
		if err != nil {
			t.Fatal(err)
		}
		expect(t, data, "3\n2\n", "-e", query)
	}
	expect(t, "a\n1\n", "a\n1\n", "-e", "SELECT * FROM read_files('-', format => 'text')")
	expect(t, "%export - SELECT 1 AS a, 'x' AS b", "a,b\n1,x\n")
	expect(t, "%export - SELECT 1 AS a", "{\"a\":1}\n", "--format", "json")
	expect(t, "%tables; VALUES (1), (NULL) AS t(a)", "a\n1\n\"\"\n", "--format", "csv")
	if _, err := run(t, "FROM '-'", "sql"); err == nil || !strings.Contains(err.Error(), "holds the statements") {
		t.Errorf("a script that reads itself gave %v", err)
	}
}

func TestTheManualsPipe(t *testing.T) {
	page, err := os.ReadFile("../../docs/shell.md")
	if err != nil {
		t.Fatal(err)
	}
	example := regexp.MustCompile(`(?s)\$ printf '(.*?)' \|\s+matchbook sql (.*?) "(.*?)"\n(.*?)` + "```")
	match := example.FindStringSubmatch(string(page))
	if match == nil {
		t.Fatal("the page has no example of a pipe")
	}
	input, flags, query, shown := match[1], match[2], match[3], match[4]
	expect(t, strings.ReplaceAll(input, `\n`, "\n"), shown, append(strings.Fields(flags), query)...)
}
