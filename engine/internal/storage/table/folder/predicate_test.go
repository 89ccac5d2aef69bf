package folder_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	pq "github.com/apache/arrow-go/v18/parquet"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

// conditionsOn returns a condition of each kind that a scan is told of, for each value.
func conditionsOn(column string, values []string) []string {
	conditions := []string{column + " IS NULL", column + " IS NOT NULL"}
	for i, value := range values {
		next := values[(i+1)%len(values)]
		for _, form := range []string{
			"? = $1",
			"? <= $1",
			"$1 < ?",
			"? IN ($1, $2, NULL)",
			"? IS NULL OR ? >= $1 AND ? < $2",
		} {
			conditions = append(conditions, strings.NewReplacer("?", column, "$1", value, "$2", next).Replace(form))
		}
	}
	return conditions
}

// checkPushdown compares the rows that WHERE keeps with those for which the condition, as a column, is true.
func checkPushdown(t *testing.T, s backend.Backend, table string, conditions ...string) {
	t.Helper()
	kept := make([][]string, len(conditions))
	truths := run(t, s, "SELECT id, "+strings.Join(conditions, ", ")+" FROM "+table)
	for row := range strings.SplitSeq(truths, "\n") {
		cells := strings.Split(row, "\t")
		for i, truth := range cells[1:] {
			if truth == "true" {
				kept[i] = append(kept[i], cells[0])
			}
		}
	}

	for i, condition := range conditions {
		sql := "SELECT id FROM " + table + " WHERE " + condition
		if got := sqltest.Answer(t, s, sql); !slices.Equal(got, kept[i]) {
			t.Errorf("%s\ngot %v, want %v", sql, got, kept[i])
		}
	}
}

// selectValues returns a query with each value in a column v, and then NULLs.
func selectValues(sqlType string, values []string) string {
	var rows []string
	for i, value := range slices.Concat(values, []string{"NULL", "NULL", "NULL"}) {
		rows = append(rows, fmt.Sprintf("(%d, CAST(%s AS %s))", i, value, sqlType))
	}
	return "SELECT * FROM VALUES " + strings.Join(rows, ", ") + " AS t(id, v)"
}

var edgeValues = map[string][]string{
	"TINYINT":        {"-128", "0", "127"},
	"BIGINT":         {"-9223372036854775808", "-1", "9223372036854775807"},
	"BOOLEAN":        {"false", "false", "true"},
	"DOUBLE":         {"-0.0D", "-0.0D", "0D", "double('NaN')", "double('-inf')"},
	"FLOAT":          {"float('NaN')", "float('NaN')", "-0.0F", "0.1", "0F"},
	"DECIMAL(5, 2)":  {"-1.5", "1.25", "1.255", "100"},
	"DECIMAL(30, 4)": {"-12345678901234567890.5", "0.0128", "-0.0001", "-2.56", "3"},
	"STRING":         {"''", "'a'", "'é'", "'z'", "'a '"},
	"BINARY":         {"X'00'", "X'FF'", "X'7F'"},
	"DATE":           {"DATE '0001-01-01'", "DATE '1582-10-10'", "TIMESTAMP '2024-01-01 12:00:00'"},
	"TIMESTAMP":      {"TIMESTAMP '1969-12-31 23:59:59.999999'", "DATE '2024-01-01'", "TIMESTAMP '1000-01-01'"},
}

func TestRowGroupsKeepTheRowsOfAFilter(t *testing.T) {
	s := openInFolder(t)
	for sqlType, values := range edgeValues {
		path := strings.NewReplacer("(", "", ")", "", ", ", "").Replace(sqlType) + ".parquet"
		run(t, s, "%export "+path+" "+selectValues(sqlType, values))
		save(t, path, regroup(t, path, 2))
		checkPushdown(t, s, "'"+path+"'", conditionsOn("v", values)...)
	}
}

func TestPartitionsKeepTheRowsOfAFilter(t *testing.T) {
	s := sqltest.Open(t, sqltest.InMemory)
	for sqlType, values := range edgeValues {
		run(t, s, "CREATE TABLE t USING parquet PARTITIONED BY (v) AS "+selectValues(sqlType, values))
		checkPushdown(t, s, "t", append(conditionsOn("v", values), "v IS NULL OR id = 1")...)
		run(t, s, "DROP TABLE t")
	}
}

func TestIncompleteStatisticsKeepTheRowsOfAFilter(t *testing.T) {
	s := openInFolder(t)
	values := []string{"'apple'", "'apricot'", "NULL", "'pear'"}
	run(t, s, "%export own.parquet "+selectValues("STRING", values))
	save(t, "none.parquet", regroup(t, "own.parquet", 2, pq.WithStats(false)))
	checkPushdown(t, s, "'none.parquet'", conditionsOn("v", values)...)

	for _, lack := range []string{"nulls", "min", "max", "exact"} {
		pages, footer := cutFooter(regroup(t, "own.parquet", 2))
		for _, group := range footer.RowGroups {
			stats := group.Columns[1].MetaData.Statistics
			switch {
			case lack == "nulls":
				stats.NullCount = nil
			case lack == "min":
				stats.Min, stats.MinValue = nil, nil
			case lack == "max":
				stats.Max, stats.MaxValue = nil, nil
			case len(stats.MinValue) > 0:
				stats.MinValue = stats.MinValue[:1]
				stats.MaxValue = []byte{stats.MaxValue[0] + 1}
			}
		}
		save(t, lack+".parquet", withFooter(pages, footer))
		checkPushdown(t, s, "'"+lack+".parquet'", conditionsOn("v", values)...)
	}
}

// The library records no bound that is longer than 4,096 bytes.
func TestLongStringsKeepTheRowsOfAFilter(t *testing.T) {
	s := openInFolder(t)
	for i, values := range [][]string{
		{"'a'", "repeat('z', 5000)"},
		{"repeat('a', 5000)", "'z'"},
		{"repeat('a', 5000)", "repeat('z', 5000)"},
		{"''", "'z'"},
	} {
		path := fmt.Sprint(i, ".parquet")
		run(t, s, "%export "+path+" "+selectValues("STRING", values))
		checkPushdown(t, s, "'"+path+"'", conditionsOn("v", values)...)

		// Other readers may take a missing bound for an empty one.
		_, footer := cutFooter(must(os.ReadFile(path)))
		stats := footer.RowGroups[0].Columns[1].MetaData.Statistics
		if stats.IsSetMinValue() != stats.IsSetMaxValue() {
			t.Errorf("%v: only one bound is recorded", values)
		}
	}
}

func TestColumnsThatAFileLacksKeepTheRowsOfAFilter(t *testing.T) {
	s := sqltest.Open(t, sqltest.InMemory)
	run(t, s,
		"CREATE TABLE t (id INT) USING parquet",
		"INSERT INTO t VALUES (1)",
		"ALTER TABLE t ADD COLUMNS (n INT, d DECIMAL(5, 2) DEFAULT 1.5, c CHAR(3) DEFAULT 'a')",
		"INSERT INTO t VALUES (2, 7, NULL, NULL)",
		"ALTER TABLE t ALTER COLUMN d SET DEFAULT 9",
		"INSERT INTO t (id, c) VALUES (3, 'b')",
	)
	checkPushdown(t, s, "t", conditionsOn("n", []string{"7", "8"})...)
	checkPushdown(t, s, "t", conditionsOn("d", []string{"1.5", "9"})...)
	checkPushdown(t, s, "t", conditionsOn("c", []string{"'a'", "'b  '", "'a    '"})...)
	if got := run(t, s, "SELECT id FROM t WHERE d = 1.5 AND c = 'a' AND n IS NULL"); got != "1" {
		t.Errorf("the row with the defaults: got %q", got)
	}
}

func TestDeclaredTypesKeepTheRowsOfAFilter(t *testing.T) {
	s := openInFolder(t)
	run(t, s,
		"%export d/1.parquet SELECT 1 AS id, 5Y AS n, 1.5 AS m, 0.1F AS x, DATE '2024-01-01' AS t, 'a' AS c, 1 AS z",
		"%export d/2.parquet SELECT 2 AS id, 5000000000 AS n, 10.25 AS m, 0.1D AS x, "+
			"TIMESTAMP '2024-01-01 10:00:00' AS t, 'B' AS c, CAST(NULL AS STRING) AS z",
		"CREATE TABLE padded (id INT, n BIGINT, x DOUBLE, c CHAR(3)) USING parquet LOCATION 'd'",
		"CREATE TABLE folded (id INT, c STRING COLLATE UTF8_LCASE) USING parquet LOCATION 'd'",
	)
	for column, values := range map[string][]string{
		"n": {"5", "5000000000"},
		"m": {"1.5", "10.25"},
		"x": {"0.1F", "0.1D"},
		"t": {"DATE '2024-01-01'", "TIMESTAMP '2024-01-01 10:00:00'"},
		"z": {"1"},
	} {
		checkPushdown(t, s, "'d'", conditionsOn(column, values)...)
	}
	checkPushdown(t, s, "padded", conditionsOn("n", []string{"5"})...)
	checkPushdown(t, s, "padded", conditionsOn("c", []string{"'a'", "'B  '"})...)
	checkPushdown(t, s, "folded", conditionsOn("c", []string{"'A'", "'b'"})...)
}

func TestTheLegacyCalendarKeepsTheRowsOfAFilter(t *testing.T) {
	s := openInFolder(t)
	run(t, s, "%export d.parquet SELECT 1 AS id, DATE '1066-10-20' AS d, TIMESTAMP '1066-10-20' AS t")
	const table = "read_files('d.parquet', datetimeRebaseMode => 'LEGACY')"
	checkPushdown(t, s, table, conditionsOn("d", []string{"DATE '1066-10-14'", "DATE '1066-10-20'"})...)
	checkPushdown(t, s, table, conditionsOn("t", []string{"TIMESTAMP '1066-10-14'", "TIMESTAMP '1066-10-20'"})...)
}

// The pages of the first row group are wiped, so a query succeeds only if it skips them.
func TestAFilterSkipsRowGroups(t *testing.T) {
	s := openInFolder(t)
	run(t, s, "%export own.parquet SELECT id, nullif(id, 5) AS a, if(id > 2, 'x', NULL) AS b FROM range(6)")
	content := regroup(t, "own.parquet", 3)
	_, footer := cutFooter(content)
	clear(content[4:footer.RowGroups[1].GetFileOffset()])
	save(t, "t.parquet", content)

	for condition, want := range map[string]string{
		"id = 4":                 "4",
		"id > 2":                 "3 4 5",
		"id BETWEEN 3 AND 4":     "3 4",
		"id IN (-1, 5, 9)":       "5",
		"a IS NULL":              "5",
		"b IS NOT NULL":          "3 4 5",
		"b = 'x' AND id % 2 = 0": "4",
		"a IS NULL OR id = 3":    "3 5",
	} {
		got := sqltest.Answer(t, s, "SELECT id FROM 't.parquet' WHERE "+condition)
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", condition, got, want)
		}
	}
	if _, err := execute(t, s, "SELECT id FROM 't.parquet' WHERE id >= 2"); err == nil {
		t.Error("the wiped pages were read without an error")
	}
}

// The rows are those that Spark 4.1.2 gives.
func TestShortCharsArePaddedAsTheyAreRead(t *testing.T) {
	s := openInFolder(t)
	got := run(t, s,
		"%export d/k=x/t.parquet SELECT 'a' AS c, 'toolong' AS l, array('b') AS a, named_struct('f', 'é') AS s",
		"CREATE TABLE t (c CHAR(3), l CHAR(3), a ARRAY<CHAR(2)>, s STRUCT<f: CHAR(2)>, k CHAR(2)) "+
			"USING parquet PARTITIONED BY (k) LOCATION 'd'",
		"SELECT c, l, a, s.f, k FROM t WHERE c = 'a' AND k = 'x'",
	)
	if want := "a  \ttoolong\t[\"b \"]\té \tx "; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
