package delta_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
)

func (l lake) expectSkipped(condition, want string) {
	l.Helper()
	skipped, all := l.SkippedFiles("SELECT * FROM $t WHERE " + condition)
	if got := fmt.Sprint(skipped, " of ", all); got != want {
		l.Errorf("%s skips %s, want %s", condition, got, want)
	}
}

func TestStatisticsSkipFilesOfEveryType(t *testing.T) {
	for _, value := range []string{
		"tinyint(%d)", "%dL", "CAST(%d AS DECIMAL(4, 1))", "CAST(%d AS DECIMAL(30, 1))", "'x%d'",
		"DATE '2025-01-1%d'", "TIMESTAMP '2025-01-01 00:00:0%d.0005'", "TIMESTAMP_NTZ '2025-01-01 00:00:0%d.0005'",
	} {
		for _, mode := range []string{"none", "name", "id"} {
			row := func(n int) string { return fmt.Sprintf("SELECT "+value+" AS v, struct(v) AS s", n) }
			l := newLake(t,
				"CREATE TABLE $t USING delta TBLPROPERTIES ('delta.columnMapping.mode' = '"+mode+"') AS "+row(1),
				"INSERT INTO $t "+row(2), "INSERT INTO $t "+row(3), "INSERT INTO $t VALUES (NULL, NULL)")
			middle := fmt.Sprintf(value, 2)
			for condition, rows := range map[string]int{
				"v = " + middle: 1, "s.v = " + middle: 1, "v <= " + middle: 2, "v IS NULL": 1, "s.v IS NOT NULL": 3,
			} {
				l.Expect("SELECT count(*) FROM $t WHERE "+condition, fmt.Sprint(rows))
				l.expectSkipped(condition, fmt.Sprint(4-rows, " of 4"))
			}
		}
	}
}

func TestSkippedFilesAreNotOpened(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (p INT, n INT) USING delta PARTITIONED BY (p)",
		"INSERT INTO $t VALUES (1, 1), (2, 2)", "INSERT INTO $t VALUES (2, 20)")
	l.Check(os.RemoveAll(l.Glob("t/p=1")[0]))
	l.Check(os.Remove(l.Glob("t/p=2/*")[0]))
	l.Expect("SELECT n FROM $t WHERE p % 2 = 0 AND n > 10", "20")
	l.Expect("UPDATE $t SET n = 21 WHERE n = 20", "1")
	l.Expect("MERGE INTO $t t USING range(99) s ON t.n % 99 = s.id WHEN MATCHED AND t.n > '10' THEN UPDATE SET p = 3",
		"1|1|0|0")
	l.Expect("MERGE INTO $t t USING (SELECT 21 AS n) s ON t.n = s.n WHEN MATCHED THEN DELETE", "1|0|1|0")
}

// Each case is a value, and its bounds as some writer rounds them.
func TestRoundedBoundsLoseNoRow(t *testing.T) {
	long := strings.Repeat("a", 32)
	for _, c := range []struct{ value, least, greatest string }{
		{"'" + long + "z'", `"` + long + `"`, `"` + long + `"`},
		{"'" + long + "😀'", `"` + long + `"`, `"` + long + `\ufffd"`},
		{"TIMESTAMP '2025-01-01 00:00:00.000999Z'", `"2025-01-01T00:00:00.000Z"`, `"2025-01-01T00:00:00.000Z"`},
		{"TIMESTAMP '1800-01-01 00:00:00Z'", `"1800-01-01T00:09:21.000+00:09"`, `"1799-12-31T23:50:39.000-00:09"`},
		{"1234567890123456789.01", "1.2345678901234568e18", "1.2345678901234568e18"},
		{"double('NaN')", "1.0", "2.0"},
		{"double(0.7F)", "0.7", "0.7"},
		{"5", `"?"`, "{}"},
	} {
		l := newLake(t, "CREATE TABLE $t USING delta AS SELECT "+c.value+" AS v")
		stats := fmt.Sprintf(`{"numRecords":1,"minValues":{"v":%s},"maxValues":{"v":%s}}`, c.least, c.greatest)
		written := regexp.MustCompile(`"stats":".*}"`)
		logged := written.ReplaceAllLiteralString(l.commitText(0), fmt.Sprintf(`"stats":%q`, stats))
		l.writeCommit(0, logged)
		for _, operator := range []string{"=", ">=", "<="} {
			l.Expect("SELECT count(*) FROM $t WHERE v "+operator+" "+c.value, "1")
		}
	}
}

func TestOurOwnBoundsAreTrue(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta AS SELECT * FROM VALUES "+
		"(repeat('é', 40), double('NaN'), DATE '+10000-01-01', 0.7F), "+
		"(repeat('a', 40), 1e300, DATE '2025-01-01', 0.7F) AS t(s, d, day, f)")
	for _, want := range []string{
		`"minValues":{"d":1e+300,"day":"2025-01-01","f":0.699999988079071,"s":"` + strings.Repeat("a", 32) + `"}`,
		`"maxValues":{"f":0.699999988079071,"s":"` + strings.Repeat("é", 32) + "\U0010FFFF" + `"}`,
	} {
		if text := strings.ReplaceAll(l.commitText(0), `\"`, `"`); !strings.Contains(text, want) {
			t.Errorf("%s lacks %s", text, want)
		}
	}
}
