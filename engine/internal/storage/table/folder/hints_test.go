package folder_test

import (
	"strings"
	"testing"
)

// withoutFolder is the column of rescued data, with the file's name for its path.
const withoutFolder = `regexp_replace(r, '"/.*/', '"') AS r`

func TestSchemaHintsReplaceInferredTypes(t *testing.T) {
	files := map[string]string{
		"a.csv":        "id,day,price\n007,01/02/2024,1.5\n8,03/04/2024,2\n",
		"a.json":       `{"id": 1, "shop": {"opened": "2024-01-05", "n": 2}, "items": [{"n": 3}], "tags": {"a": 1}}`,
		"p/y=01/a.csv": "id,shop\n1,north\n",
	}
	for _, c := range []struct{ call, table, told string }{
		{
			call:  "'a.csv', schemaHints => 'ID int, `price` DECIMAL(4, 2), day STRING, later MAP<STRING, INT>'",
			table: "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", told: "`later`",
		}, {
			call:  "'a.csv', schemaHints => 'ID int, `price` DECIMAL(4, 2), DAY STRING, later DATE'",
			table: "id int, day string, price decimal(4,2), later date\n7|01/02/2024|1.50|NULL\n8|03/04/2024|2.00|NULL",
		},
		{call: "'a.csv', schemaHints => 'day DATE'", table: "FAILED_READ_FILE.NO_HINT", told: "dayFirst"},
		{call: "'a.csv', schemaHints => 'price INT'", table: "MALFORMED_CSV_RECORD", told: `"1.5"`},
		{
			call: "'a.json', schemaHints => 'shop.opened DATE, items.element.n INT, tags MAP<STRING, INT>'",
			table: "id bigint, items array<struct<n:int>>, shop struct<n:bigint,opened:date>, tags map<string,int>\n" +
				`1|[{"n":3}]|{"n":2,"opened":2024-01-05}|{"a":1}`,
		},
		{call: "'a.json', schemaHints => 'id.x INT'", table: "INVALID_OPTIONS.INVALID_VALUE", told: "`id.x`"},
		{call: "'a.json', schemaHints => 'id'", table: "INVALID_OPTIONS.INVALID_VALUE", told: "a list of columns"},
		{
			call:  "'a.json', schemaHints => 'id INT', schema => 'id INT'",
			table: "INVALID_OPTIONS.INVALID_VALUE", told: "left out",
		},
		{call: "'p', schemaHints => 'y INT'", table: "id int, shop string, y int\n1|north|1"},
		{
			call:  "'a.csv', format => 'text', schemaHints => 'value INT'",
			table: "INVALID_OPTIONS.INVALID_KEY", told: "schemahints",
		},
	} {
		table, told := read(t, files, "SELECT * FROM read_files("+c.call+")")
		check(t, c.call, table, told, c.table, c.told)
	}
}

func TestWhatFitsNoColumnIsRescued(t *testing.T) {
	files := map[string]string{
		"a.csv":  "id,price,note\n1,2.5,\n2,ask,\"a \"\"b\"\"\"\nx,N/A,\n",
		"de.csv": "day;price\n05.01.24;1.234,5\nsoon;ask\n",
		"a.json": `{"id": 1, "shop": {"n": 2}, "sizes": [1], "note": null}
			{"id": "two", "shop": {"n": 3, "rate": 1.10}, "sizes": [1, "L"], "note": {"a": "b"}}`,
	}
	for _, c := range []struct{ columns, call, rows string }{
		{
			"id, price", "'a.csv', schema => 'id INT, price DOUBLE'",
			"1|2.5|NULL\n" + `2|NULL|{"price":"ask","note":"a \"b\"","_file_path":"a.csv"}` + "\n" +
				`NULL|NULL|{"id":"x","_file_path":"a.csv"}`,
		}, {
			"id", "'a.csv', schemaHints => 'id STRING, price DOUBLE'",
			"1|NULL\n" + `2|{"price":"ask","_file_path":"a.csv"}` + "\nx|NULL",
		}, {
			"day, price", "'de.csv', header => true, schema => 'r STRING, day DATE, price DOUBLE', " +
				"decimal => ',', dateFormat => 'dd.MM.yy'",
			"2024-01-05|1234.5|NULL\n" + `NULL|NULL|{"day":"soon","price":"ask","_file_path":"de.csv"}`,
		}, {
			"id, shop.n", "'a.json', schema => 'id INT, shop STRUCT<n: INT>, sizes ARRAY<INT>'",
			"1|2|NULL\n" +
				`NULL|3|{"id":"two","shop":{"rate":1.10},"sizes":[1,"L"],"note":{"a":"b"},"_file_path":"a.json"}`,
		},
		{"id", "'a.json'", "1|NULL\ntwo|NULL"},
	} {
		table, told := read(t, files,
			"SELECT "+c.columns+", "+withoutFolder+" FROM read_files("+c.call+", rescuedDataColumn => 'r')")
		if _, rows, _ := strings.Cut(table, "\n"); rows != c.rows {
			t.Errorf("%s: got\n%s\n%s\nwant\n%s", c.call, table, told, c.rows)
		}
	}
}

func TestRescuingSpansBatchesAndNeedsNoOtherColumn(t *testing.T) {
	const rows = "SELECT if(id % 7 = 0, 'bad', string(id)) AS n, id FROM range(70000)"
	for _, path := range []string{"a.csv", "a.jsonl"} {
		call := "read_files('" + path + "', schemaHints => 'n DECIMAL(9)', schemaEvolutionMode => 'rescue')"
		table, told := read(t, nil, "%export "+path+" "+rows,
			"SELECT count(_rescued_data:n) AS rescued, (SELECT count(n) FROM "+call+") AS kept FROM "+call)
		check(t, path, table, told, "rescued bigint, kept bigint\n10000|60000", "")
	}
}

func TestParquetTakesHintsAndHasNothingToRescue(t *testing.T) {
	for options, want := range map[string]string{
		"schemaHints => 'n BIGINT'":                   "n bigint\n1",
		"schemaHints => 'n DATE'":                     "FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH",
		"rescuedDataColumn => 'r'":                    "n int, r string\n1|NULL",
		"rescuedDataColumn => 'N'":                    "COLUMN_ALREADY_EXISTS",
		"rescuedDataColumn => 'r', schema => 'n INT'": "NOT_IMPLEMENTED",
	} {
		table, _ := read(t, nil, "%export a.parquet SELECT 1 AS n",
			"SELECT * FROM read_files('a.parquet', "+options+")")
		if table != want {
			t.Errorf("%s: got\n%s\nwant\n%s", options, table, want)
		}
	}
}
