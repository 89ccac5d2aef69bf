package folder_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

var awkwardTexts = []string{
	"", " ", " x", "x ", "\u00a0", "\u2003", "\uFEFFx", "plain", "two words", "é😀", "a;b", "a|b", "a,b", "a\tb", "a\nb",
	"a\r\nb", "\r", "\n", `"`, `"q"`, `a"b`, `\`, `\N`,
	"1", "-2", "007", "1.10", "1.1", "1e5", "1,5", "1,234", "1,234.50", "101,102,103", "10.100.100.100", "$5", "5 €",
	"(3)", "12345678901234567890123",
	"true", "FALSE", "NULL", "NA", "-", "#N/A", "NaN", "2022", "2023", "2024-05-06", "1/2/2024", "May 6, 2024",
	"2024-05-06 07:08:09",
	"=1+1", "+x", "@x", "'", "'x", "'=x", "''=x", "Total", "sep=;", "#x", "c0", "c1", "_x0041_", "_x005F_x0041_",
	"\x01", "<&>", "{}", "[1]",
}

// awkwardValues are expressions for each type.
var awkwardValues = map[string][]string{
	"INT":    {"0", "-1", "2022", "2023", "2147483647"},
	"BIGINT": {"7", "9007199254740993", "-9223372036854775807"},
	"DOUBLE": {
		"0.1", "1.25", "1.125", "'NaN'", "'-Infinity'", "0.30000000000000004", "1e300", "5e-324",
		"123456789012345680000D", "3",
	},
	"DECIMAL(9,3)":   {"1.250", "-0.001", "999999.999"},
	"DECIMAL(30,10)": {"1.5", "12345678901234567890.0123456789", "0"},
	"DECIMAL(38,0)":  {"1", "12345678901234567890123456789012345678"},
	"BOOLEAN":        {"true", "false"},
	"DATE":           {"'2024-02-29'", "'1900-02-28'", "'0001-01-01'", "'9999-12-31'", "'+10000-01-01'"},
	"TIMESTAMP": {
		"'2024-05-06'",
		"'2024-05-06 07:08:09.123456'",
		"'2024-05-06 07:08:09.25'",
		"'2024-10-27 02:30:00+01:00'",
		"'2024-10-27 02:30:00+02:00'",
		"'1850-01-01 12:00:00'",
	},
	"TIMESTAMP_NTZ": {
		"'2024-03-31 02:30:00'",
		"'2024-05-06 07:08:09.000001'",
		"'9000-01-01 00:00:00.000001'",
		"'9999-12-31 23:59:59.999'",
	},
}

var awkwardTypes = []string{
	"INT", "BIGINT", "DOUBLE", "DECIMAL(9,3)", "DECIMAL(30,10)", "DECIMAL(38,0)", "BOOLEAN", "DATE", "TIMESTAMP",
	"TIMESTAMP_NTZ",
}

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// randomTable returns a query, and the types of its columns.
func randomTable(r *rand.Rand) (query string, columnTypes []string) {
	var names []string
	var pools [][]string
	for c := range 1 + r.IntN(4) {
		name := fmt.Sprint("c", c)
		odd := pick(r, awkwardTexts)
		taken := strings.ToLower(strings.Join(names, "") + "`c1``c2``c3`")
		if r.IntN(4) == 0 && odd != "" && !strings.Contains(taken, "`"+strings.ToLower(odd)+"`") {
			name = odd
		}
		t, pool := "STRING", []string{"NULL"}
		if r.IntN(2) == 0 {
			t = pick(r, awkwardTypes)
		}
		for range 1 + r.IntN(4) {
			if t == "STRING" {
				pool = append(pool, fmt.Sprintf("X'%x'", pick(r, awkwardTexts)))
			} else {
				pool = append(pool, pick(r, awkwardValues[t]))
			}
		}
		names, columnTypes, pools = append(names, "`"+name+"`"), append(columnTypes, t), append(pools, pool[r.IntN(2):])
	}
	rows := make([]string, 1+r.IntN(5))
	for i := range rows {
		values := make([]string, len(pools))
		for c, pool := range pools {
			values[c] = fmt.Sprintf("CAST(%s AS %s)", pick(r, pool), columnTypes[c])
		}
		rows[i] = "(" + strings.Join(values, ", ") + ")"
	}
	query = fmt.Sprintf("SELECT * FROM VALUES %s AS t(%s)", strings.Join(rows, ", "), strings.Join(names, ", "))
	return query, columnTypes
}

// A format of text cannot say whether a number was an INT or a DECIMAL, so values are compared as their first type.
// Text must come back as text.
func TestWhateverIsExportedReadsBack(t *testing.T) {
	t.Chdir(t.TempDir())
	s := sqltest.Open(t, sqltest.Condition{Settings: map[string]string{"spark.sql.session.timeZone": "Europe/Paris"}})
	run := func(sql string) *backend.Result {
		result, err := s.Execute(t.Context(), backend.Request{SQL: sql})
		if err != nil {
			t.Errorf("%s: %v", sql, err)
			return new(backend.Result)
		}
		return result
	}
	describe := func(query string, columnTypes []string) string {
		var aliases, values, names []string
		for c, columnType := range columnTypes {
			aliases = append(aliases, fmt.Sprint("v", c))
			values = append(values, fmt.Sprintf("CAST(v%d AS %s)", c, columnType))
			if columnType == "STRING" {
				values[c] = fmt.Sprintf("typeof(v%d), hex(v%[1]d)", c)
			}
		}
		for _, column := range run(query).Columns {
			names = append(names, column.Name)
		}
		rows := run(
			fmt.Sprintf("SELECT %s FROM (%s) AS t(%s)", strings.Join(values, ", "), query, strings.Join(aliases, ", ")),
		)
		return fmt.Sprintf("%q\n%s", names, rows.TSV())
	}
	for seed := range uint64(150) {
		query, columnTypes := randomTable(rand.New(rand.NewPCG(seed, 0)))
		run(fmt.Sprint("SET matchbook.export.guardFormulas = ", seed%4 != 0))
		want := describe(query, columnTypes)
		for _, extension := range []string{"csv", "tsv.gz", "jsonl", "xlsx", "parquet", "arrow"} {
			path := fmt.Sprint(seed, ".", extension)
			if _, err := s.Export(t.Context(), query, path, false); err != nil {
				t.Fatalf("%s: %s: %v", path, query, err)
			}
			if got := describe("SELECT * FROM '"+path+"'", columnTypes); got != want || t.Failed() {
				t.Fatalf("%s: %s: got\n%s\nwant\n%s", path, query, got, want)
			}
		}
	}
}

// disguisedValues pass in JSON for values of other types. Each list is of one type.
var disguisedValues = [][]string{
	{"X'ff00'", "X'41'", "X''"},
	{"map('a', 1)", "map('A', 2)", "map('z', NULL, '', 3, 'Z', 4)", "map()"},
	{"map('k', array(X'00', NULL))", "map('k', NULL)"},
	{"parse_json('1')", `parse_json('"1"')`, "parse_json('null')", `parse_json('{"a":[1.5]}')`},
	{"named_struct('z', map('d', DATE'2024-02-29'), 'a `b', 1.50)", "named_struct('z', NULL, 'a `b', NULL)"},
	{"array(map('t', TIMESTAMP'2024-05-06 07:08:09.123456'), NULL)", "array()"},
}

func TestNestedValuesAndBytesReadBack(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 0))
		first, second := pick(r, disguisedValues), pick(r, disguisedValues)
		rows := []string{fmt.Sprintf("(%s, 0.1D, %s)", first[0], second[0])}
		for range r.IntN(5) {
			row := fmt.Sprintf("(%s, NULL, %s)", pick(r, append(first, "NULL")), pick(r, append(second, "NULL")))
			rows = append(rows, row)
		}
		r.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		query := "SELECT * FROM VALUES " + strings.Join(rows, ", ") + " t(z, n, `a b`)"
		const shown = "SELECT *, hex(string(z)), z IS NULL, `a b` IS NULL FROM "
		want, _ := read(t, nil, shown+"("+query+")")
		for _, path := range []string{"t.jsonl", "t.jsonl.gz", "t.parquet", "t.arrow"} {
			table, told := read(t, nil, "%export "+path+" "+query, shown+"'"+path+"'")
			check(t, path+": "+query, table, told, want, "")
		}
	}
}

func TestAMarkedExportIsStillJSON(t *testing.T) {
	table, told := read(t, nil,
		"%export t.jsonl SELECT map(7, X'41') AS m", "SELECT trim(BOTH ' \\t' FROM value) AS line FROM text.`t.jsonl`")
	check(t, "marked", table, told, "line string\n"+`{"m":{"7":"QQ=="}}`, "")
}

func TestAnExportWithoutRowsReadsBack(t *testing.T) {
	for _, extension := range []string{"csv", "tsv.gz", "jsonl", "jsonl.gz", "xlsx", "parquet", "arrow"} {
		path := "t." + extension
		table, _ := read(t, nil,
			"%export "+path+" SELECT 1 AS n, 'x' AS s WHERE false", "SELECT count(*) AS n FROM '"+path+"'")
		check(t, path, table, "", "n bigint\n0", "")
	}
}

func TestWhatOnlyTheEndOfALongExportShows(t *testing.T) {
	const rows = "SELECT if(id = 299990, NULL, id) AS n, if(id >= 299995, '1.10', NULL) AS version FROM range(300000)"
	table, told := read(t, nil,
		"%export t.csv "+rows, "SELECT count(*) AS n, count(n) AS ids, max(version) AS version FROM 't.csv'")
	check(t, "long", table, told, "n bigint, ids bigint, version string\n300000|299999|1.10", "")
}

func TestAnOrdinaryExportIsPlain(t *testing.T) {
	table, told := read(t, nil,
		"%export t.csv SELECT * FROM VALUES (1, 'nut'), (2, '7'), (3, NULL) t(n, item)", "SELECT * FROM text.`t.csv`")
	check(t, "plain", table, told, "value string\nn,item\n1,nut\n2,7\n3,", "")
}

func TestBytesAreNotExportedAsText(t *testing.T) {
	for _, path := range []string{"t.csv", "t.xlsx", "t.jsonl"} {
		table, told := read(t, nil, "%export "+path+" SELECT 1 AS n, string(X'ff') AS raw")
		check(t, path, table, told, "INVALID_UTF8_STRING", "`raw`")
	}
}
