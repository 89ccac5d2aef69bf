package delta_test

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/test/sqltest"
)

func TestAnEditRewritesOnlyTheFilesThatItChanges(t *testing.T) {
	for hasVectors, want := range map[bool][3]int{false: {1, 1, 0}, true: {2, 1, 1}} {
		l := newLake(t,
			fmt.Sprintf("CREATE TABLE $t (n INT) USING delta "+
				"TBLPROPERTIES ('delta.enableDeletionVectors' = %t)", hasVectors),
			"INSERT INTO $t VALUES (1), (9)", "INSERT INTO $t VALUES (2), (8)",
			"UPDATE $t SET n = 0 WHERE n % 8 = 0")
		text := l.commitText(3)
		count := func(part string) int { return strings.Count(text, part) }
		got := [3]int{count(`{"add"`), count(`{"remove"`), count(`"cardinality":1`)}
		if got != want {
			t.Errorf("the commit adds, removes and marks %v, want %v:\n%s", got, want, text)
		}
		l.Expect("SELECT * FROM $t", "0", "1", "2", "9")
	}
}

// The table has several row groups in a file that is large enough to be copied apart.
func TestEditsOfLargeFiles(t *testing.T) {
	const rows = 300_000
	for _, hasVectors := range []bool{false, true} {
		l := newLake(t, fmt.Sprintf("CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = %t, "+
			"'delta.enableChangeDataFeed' = true) AS SELECT id, xxhash64(id) AS h FROM range(%d)", hasVectors, rows))
		l.Session.Tuning.AlwaysSpill = true
		l.Expect("DELETE FROM $t WHERE id BETWEEN 100000 AND 149999", "50000")
		l.Expect("MERGE INTO $t t USING (SELECT id * 100 AS id, 0L AS h FROM range(3100)) s ON t.id = s.id "+
			"WHEN MATCHED AND t.id % 200 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
			"3100|1250|1250|600")

		l.Expect("SELECT count(*), count_if(h = 0), count_if(h = xxhash64(id)) FROM $t", "249350|1850|247500")
		l.Expect("SELECT id FROM $t WHERE id >= 199998 ORDER BY id LIMIT 3", "199998", "199999", "200001")
		l.Expect("SELECT _change_type, count(*), count_if(h = 0) "+
			"FROM table_changes_by_path('$d/t', 1) GROUP BY 1",
			"delete|51250|0", "insert|600|600", "update_preimage|1250|0", "update_postimage|1250|1250")
	}
}

// Spark records no file of changes for a DELETE that only marks rows.
func TestChangesAreFoundBetweenDeletionVectors(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true, "+
		"'delta.enableChangeDataFeed' = true) AS SELECT * FROM range(4)",
		"DELETE FROM $t WHERE id = 1", "DELETE FROM $t WHERE id = 2", "DELETE FROM $t")
	for version := 1; version <= 3; version++ {
		before, _, _ := strings.Cut(l.commitText(version), `{"cdc"`)
		_, after, _ := strings.Cut(l.commitText(version)[len(before):], "\n")
		l.writeCommit(version, before+after)
	}
	l.Expect("SELECT _commit_version, _change_type, id FROM table_changes_by_path('$d/t', 1)",
		"1|delete|1", "2|delete|2", "3|delete|0", "3|delete|3")
}

func TestPartitionValuesNeedNotFitAFolder(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta PARTITIONED BY (p) AS SELECT * FROM VALUES "+
		"(1, '__HIVE_DEFAULT_PARTITION__'), (2, NULL), (3, ''), (4, '..'), (5, repeat('x', 300)), (6, 'a/%41') t(n, p)",
		"UPDATE $t SET n = -n")
	l.Expect("SELECT n, length(p) FROM $t", "-1|26", "-2|NULL", "-3|NULL", "-4|2", "-5|300", "-6|5")
}

func TestAMergeThatOnlyDeletesMakesNoPairs(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta AS SELECT id % 2 AS k FROM range(9)")
	const merge = "MERGE INTO $t t USING (SELECT 1 AS k FROM range(5)) s ON t.k = s.k WHEN MATCHED THEN DELETE"
	plan := strings.Join(sqltest.Answer(t, l.Session, l.Expand("EXPLAIN "+merge)), "\n")
	if !strings.Contains(plan, "LeftSemi") {
		t.Errorf("the plan is\n%s", plan)
	}
	l.Expect(merge, "4|0|4|0")
}
