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
	l.Exec("DELETE FROM $t WHERE a = 2")
	if doomed := l.Rows("VACUUM $t DRY RUN"); len(doomed) != 3 { // the file of x, and two of changes
		t.Errorf("a dry run lists %q", doomed)
	}
	l.expectFiles("t/_p=x/*", 1)
	l.Expect("VACUUM $t", "file:$d/t")
	l.expectFiles("t/_p=x/*", 0)
	l.expectFiles("t/*.bin", 2)
	l.Expect("SELECT a FROM $t VERSION AS OF 2", "2", "3")
	l.Expect("SELECT a, _change_type FROM table_changes_by_path('$d/t', 3)", "2|delete")

	l.Exec(unguarded, "VACUUM $t RETAIN 0 HOURS")
	l.expectFiles("t/*.bin", 1)
	l.expectFiles("t/_p=x", 0)
	l.expectFiles("t/_change_data/*/*", 0)
	l.Expect("TABLE $t", "3|a b%20:")
}

func TestVacuumKeepsWhatACheckpointHasForgotten(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta TBLPROPERTIES (delta.checkpointInterval = 2) AS SELECT 1 AS a",
		"INSERT OVERWRITE $t VALUES (2)")
	l.age(10)
	l.Exec("INSERT INTO $t VALUES (3)", "VACUUM $t RETAIN 480 HOURS")
	l.expectFiles("t/_delta_log/*2.checkpoint.parquet", 1)
	for _, path := range l.Glob("t/*.parquet") {
		l.Check(os.Chtimes(path, longAgo, longAgo))
	}
	l.Exec("VACUUM $t RETAIN 480 HOURS")
	l.Expect("SELECT * FROM $t VERSION AS OF 0", "1")
	l.Exec("VACUUM $t")
	l.expectFiles("t/*.parquet", 2)
	l.ExpectError("RESTORE $t TO VERSION AS OF 0", "FILE_NOT_EXIST")
	l.Expect("TABLE $t", "2", "3")
}

var longAgo = time.Now().AddDate(-1, 0, 0)

func TestVacuumLeavesWhatIsNotTheTables(t *testing.T) {
	l := newLake(t, unguarded, "CREATE TABLE s USING delta AS SELECT 1 AS a", "CREATE TABLE $t SHALLOW CLONE s",
		"INSERT OVERWRITE $t VALUES (2)", "CREATE TABLE delta.`$d/t/inner` USING delta AS SELECT 3 AS a")
	spared := []string{"outside/a", "t/.hidden", "t/_notes/a", "t/_q=1/a", "t/deep/.b/c"}
	for _, name := range append(spared, "t/stray", "t/deep/stray") {
		l.Write(name, "text")
	}
	l.Check(os.Symlink(l.Path("outside"), l.Path("t/link")))
	l.Expect("VACUUM $t LITE RETAIN 0 HOURS DRY RUN")
	l.Expect("VACUUM $t RETAIN 0 HOURS DRY RUN", "file:$d/t/deep/stray", "file:$d/t/stray")
	l.Exec("VACUUM $t FULL RETAIN 0 HOURS")
	for _, name := range append(spared, "t/link/a") {
		l.expectFiles(name, 1)
	}
	l.expectFiles("t/stray", 0)
	l.Expect("TABLE s UNION ALL TABLE $t UNION ALL TABLE delta.`$d/t/inner`", "1", "2", "3")
}

func TestVacuumKnowsAFileByAnyPath(t *testing.T) {
	l := newLake(t, unguarded, "CREATE TABLE $t USING delta AS SELECT 1 AS a")
	l.Check(os.Symlink(l.Path("t"), l.Path("other name")))
	name := filepath.Base(l.Glob("t/*.parquet")[0])
	l.Write(commitName(0), strings.Replace(l.Read(commitName(0)), name, "file://$d/other%20name/"+name, 1))
	l.Exec("VACUUM $t RETAIN 0 HOURS", "VACUUM delta.`$d/other name` RETAIN 0 HOURS")
	l.Expect("TABLE $t", "1")
}

func TestVacuumRefuses(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta AS SELECT 1 AS a")
	l.ExpectError("VACUUM $t RETAIN 167.5 HOURS", "DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT")
	l.ExpectError("VACUUM $t RETAIN -1 HOURS", "DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE")
	l.ExpectError("VACUUM '$d'", "DELTA_TABLE_NOT_FOUND")
	l.Exec("VACUUM $t RETAIN 1e30 HOURS DRY RUN")
	l.Write(commitName(1), `{"protocol":{"minReaderVersion":1,"minWriterVersion":7,"writerFeatures":["newer"]}}`)
	l.ExpectError("VACUUM $t", "the feature newer")
}

func TestVacuumCostsAWriterNoRowThatItCommitted(t *testing.T) {
	l := newLake(t, unguarded, "CREATE TABLE $t (a INT) USING delta")
	writer, committed := l.another(), 0
	var running sync.WaitGroup
	running.Go(func() {
		for range 30 {
			if writer.Try("INSERT INTO $t VALUES (1)") == nil {
				committed++
			}
		}
	})
	for range 15 {
		l.Exec("VACUUM $t RETAIN 0 HOURS")
	}
	running.Wait()
	l.Expect("SELECT sum(a) FROM $t", fmt.Sprint(committed))
}
