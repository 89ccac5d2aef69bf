package maintain_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestVacuumDeletesOnlyWhatHasExpired(t *testing.T) {
	l := newLake(t, `CREATE TABLE $t (a INT, _p STRING) USING delta PARTITIONED BY (_p)
		TBLPROPERTIES (delta.enableDeletionVectors = true, delta.enableChangeDataFeed = true)`,
		"INSERT INTO $t VALUES (1, 'a b%20:'), (2, 'a b%20:'), (3, 'a b%20:'), (4, 'x')",
		"DELETE FROM $t WHERE a IN (1, 4)")
	l.age(10)
	l.run("DELETE FROM $t WHERE a = 2")
	if doomed := l.rows("VACUUM $t DRY RUN"); len(doomed) != 3 { // the file of x, and two of changes
		t.Errorf("a dry run lists %q", doomed)
	}
	l.expectFiles("t/_p=x/*", 1)
	l.expect("VACUUM $t", "file:$d/t")
	l.expectFiles("t/_p=x/*", 0)
	l.expectFiles("t/*.bin", 2)
	l.expect("SELECT a FROM $t VERSION AS OF 2", "2", "3")
	l.expect("SELECT a, _change_type FROM table_changes_by_path('$d/t', 3)", "2|delete")

	l.run(unguarded, "VACUUM $t RETAIN 0 HOURS")
	l.expectFiles("t/*.bin", 1)
	l.expectFiles("t/_p=x", 0)
	l.expectFiles("t/_change_data/*/*", 0)
	l.expect("TABLE $t", "3|a b%20:")
}

func TestVacuumKeepsWhatACheckpointHasForgotten(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta TBLPROPERTIES (delta.checkpointInterval = 2) AS SELECT 1 AS a",
		"INSERT OVERWRITE $t VALUES (2)")
	l.age(10)
	l.run("INSERT INTO $t VALUES (3)", "VACUUM $t RETAIN 480 HOURS")
	l.expectFiles("t/_delta_log/*2.checkpoint.parquet", 1)
	for _, path := range l.glob("t/*.parquet") {
		l.check(os.Chtimes(path, longAgo, longAgo))
	}
	l.run("VACUUM $t RETAIN 480 HOURS")
	l.expect("SELECT * FROM $t VERSION AS OF 0", "1")
	l.run("VACUUM $t")
	l.expectFiles("t/*.parquet", 2)
	l.expectError("RESTORE $t TO VERSION AS OF 0", "FILE_NOT_EXIST")
	l.expect("TABLE $t", "2", "3")
}

var longAgo = time.Now().AddDate(-1, 0, 0)

func TestVacuumLeavesWhatIsNotTheTables(t *testing.T) {
	l := newLake(t, unguarded, "CREATE TABLE s USING delta AS SELECT 1 AS a", "CREATE TABLE $t SHALLOW CLONE s",
		"INSERT OVERWRITE $t VALUES (2)", "CREATE TABLE delta.`$d/t/inner` USING delta AS SELECT 3 AS a")
	spared := []string{"outside/a", "t/.hidden", "t/_notes/a", "t/_q=1/a", "t/deep/.b/c"}
	for _, name := range append(spared, "t/stray", "t/deep/stray") {
		l.write(name, "text")
	}
	l.check(os.Symlink(l.path("outside"), l.path("t/link")))
	l.expect("VACUUM $t LITE RETAIN 0 HOURS DRY RUN")
	l.expect("VACUUM $t RETAIN 0 HOURS DRY RUN", "file:$d/t/deep/stray", "file:$d/t/stray")
	l.run("VACUUM $t FULL RETAIN 0 HOURS")
	for _, name := range append(spared, "t/link/a") {
		l.expectFiles(name, 1)
	}
	l.expectFiles("t/stray", 0)
	l.expect("TABLE s UNION ALL TABLE $t UNION ALL TABLE delta.`$d/t/inner`", "1", "2", "3")
}

func TestVacuumKnowsAFileByAnyPath(t *testing.T) {
	l := newLake(t, unguarded, "CREATE TABLE $t USING delta AS SELECT 1 AS a")
	l.check(os.Symlink(l.path("t"), l.path("other name")))
	name := filepath.Base(l.glob("t/*.parquet")[0])
	l.write(commitName(0), strings.Replace(l.read(commitName(0)), name, "file://$d/other%20name/"+name, 1))
	l.run("VACUUM $t RETAIN 0 HOURS", "VACUUM delta.`$d/other name` RETAIN 0 HOURS")
	l.expect("TABLE $t", "1")
}

func TestVacuumRefuses(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta AS SELECT 1 AS a")
	l.expectError("VACUUM $t RETAIN 167.5 HOURS", "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT")
	l.expectError("VACUUM $t RETAIN -1 HOURS", "DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE")
	l.expectError("VACUUM '$d'", "DELTA_TABLE_NOT_FOUND")
	l.run("VACUUM $t RETAIN 1e30 HOURS DRY RUN")
	l.write(commitName(1), `{"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["newer"]}}`)
	l.expectError("VACUUM $t", "the feature newer")
}

func TestVacuumCostsAWriterNoRowThatItCommitted(t *testing.T) {
	l := newLake(t, unguarded, "CREATE TABLE $t (a INT) USING delta")
	writer, committed := l.another(), 0
	var running sync.WaitGroup
	running.Go(func() {
		for range 30 {
			if writer.try("INSERT INTO $t VALUES (1)") == nil {
				committed++
			}
		}
	})
	for range 15 {
		l.run("VACUUM $t RETAIN 0 HOURS")
	}
	running.Wait()
	l.expect("SELECT sum(a) FROM $t", fmt.Sprint(committed))
}
