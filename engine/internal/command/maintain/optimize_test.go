package maintain_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
)

const fillGrid = "INSERT INTO $t SELECT pmod(hash(id), 1000), 'k' || pmod(hash(id, 1), 1000), md5(string(id)) " +
	"FROM range(60000)"

const checksum = "SELECT count(*), sum(hash(*)) FROM $t"

// addedSizes returns those of the files that a version adds, from the smallest up.
func (l lake) addedSizes(version int) (sizes []int) {
	for line := range strings.Lines(l.Read(commitName(version))) {
		var action struct{ Add *struct{ Size int } }
		l.Check(json.Unmarshal([]byte(line), &action))
		if action.Add != nil {
			sizes = append(sizes, action.Add.Size)
		}
	}
	slices.Sort(sizes)
	return sizes
}

func TestOrderedFilesAreSkippedByEitherColumn(t *testing.T) {
	for layout, clause := range map[string]string{"": "ZORDER BY (x, y)", "CLUSTER BY (x, y)": ""} {
		const target = 40_000
		l := newLake(t, "CREATE TABLE $t (x INT, y STRING, z_order STRING) USING delta "+layout, fillGrid,
			fmt.Sprint("SET spark.databricks.delta.optimize.maxFileSize = ", target))
		before := l.Rows(checksum)
		l.Exec("OPTIMIZE $t " + clause)
		l.Expect(checksum, before...)
		for _, condition := range []string{"x = 300", "y = 'k700'"} {
			if skipped, all := l.SkippedFiles("SELECT * FROM $t WHERE " + condition); skipped < all*2/3 {
				t.Errorf("%s%s: %s skips %d of %d files", layout, clause, condition, skipped, all)
			}
		}
		sizes := l.addedSizes(2)[1:] // the last file has what is left
		if sizes[0] < target*3/4 || slices.Max(sizes) > target*5/4 {
			t.Errorf("the files have the sizes %v, want about %d", sizes, target)
		}
	}
}

func TestOptimizeSpills(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta PARTITIONED BY (p) AS "+
		"SELECT id, hash(id) AS h, repeat(md5(string(id)), 8) AS s, id % 7 AS p FROM range(200000)")
	before := l.Rows(checksum)
	l.Exec("SET matchbook.memory.limit = 48m", "OPTIMIZE $t ZORDER BY (id, h)")
	l.Expect(checksum, before...)
	l.Expect("SELECT numFiles FROM (DESCRIBE DETAIL $t)", "7")
}

func TestASecondRunRewritesNothing(t *testing.T) {
	for _, layout := range []string{"", "CLUSTER BY (x, y)"} {
		l := newLake(t, "CREATE TABLE $t (x INT, y STRING, z STRING) USING delta "+layout+
			" TBLPROPERTIES (delta.targetFileSize = '200kb')",
			strings.Replace(fillGrid, "$t", "$t WITH (maxRecordsPerFile 1000)", 1), "OPTIMIZE $t", "OPTIMIZE $t")
		l.Expect("SELECT max(version) FROM (DESCRIBE HISTORY $t)", "2")
		commit := l.Read(commitName(2))
		if strings.Contains(commit, `"dataChange":true`) || strings.Contains(commit, `"liquid"`) != (layout != "") {
			t.Errorf("%q commits %s", layout, commit)
		}
	}
}

func TestOptimizeFullFollowsNewClusteringColumns(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta CLUSTER BY (a) AS SELECT id AS a, -id AS b FROM range(3)",
		"OPTIMIZE $t", "ALTER TABLE $t CLUSTER BY (b)", "OPTIMIZE $t", "OPTIMIZE $t FULL", "OPTIMIZE $t FULL")
	l.Expect("SELECT version FROM (DESCRIBE HISTORY $t) WHERE operation = 'OPTIMIZE'", "1", "3")
	l.Expect("SELECT a FROM $t LIMIT 1", "2")
}

func TestOptimizePurgesDeletionVectorsAndChangesNoRow(t *testing.T) {
	l := newLake(t, `CREATE TABLE $t (s STRUCT<a: INT>, c CHAR(3), p CHAR(2)) USING delta PARTITIONED BY (p)
		TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true,
		delta.columnMapping.mode = 'name')`,
		"INSERT INTO $t SELECT struct(id), 'c', iff(id < 3, 'x', NULL) FROM range(5)", "DELETE FROM $t WHERE s.a = 1",
		"CACHE TABLE pinned AS TABLE $t", "OPTIMIZE $t WHERE p = 'x'", "OPTIMIZE $t WHERE p IS NULL ZORDER BY (s.a, c)")
	l.Expect("SELECT s.a FROM $t", "0", "2", "3", "4")
	l.Expect("SELECT version, operationMetrics.numDeletionVectorsRemoved, operationMetrics.numRemovedFiles "+
		"FROM (DESCRIBE HISTORY $t LIMIT 2)", "3|1|1", "4|0|1")
	l.Expect("SELECT * FROM table_changes_by_path('$d/t', 3)")
	if plan := strings.Join(l.Rows("EXPLAIN OPTIMIZE $t ZORDER BY (c)"), ""); !strings.Contains(plan, "Sort [") {
		t.Errorf("the plan has no sort: %s", plan)
	}
}

func TestOptimizeDoesNotConflictWithAppends(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (a INT) USING delta")
	writer := l.another()
	var running sync.WaitGroup
	running.Go(func() {
		for range 20 {
			if err := writer.Try("INSERT INTO $t VALUES (1)"); err != nil {
				t.Error(err)
			}
		}
	})
	for range 20 {
		l.Exec("OPTIMIZE $t ZORDER BY (a)")
	}
	running.Wait()
	l.Expect("SELECT sum(a) FROM $t", "20")
}
