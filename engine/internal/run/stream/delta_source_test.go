package stream_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newSource returns a user with the Delta table t in DIR/t, and the plain table out.
func newSource(t *testing.T, properties string) user {
	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE t (n INT) USING delta LOCATION 'DIR/t' TBLPROPERTIES (owner_note 'x'"+properties+")",
		"CREATE TABLE out (n INT) USING parquet")
	return u
}

const (
	withChanges = ", delta.enableChangeDataFeed true"
	withVectors = ", delta.enableDeletionVectors true"
	withMapping = ", delta.columnMapping.mode 'name'"
	loadT       = "INSERT INTO out SELECT n FROM STREAM t"
)

// numbers runs a query that has one column, and returns its values on a line.
func (u user) numbers(sql string) string {
	u.Helper()
	return strings.ReplaceAll(u.onceIn(sql), "\n", " ")
}

func (u user) loaded() string { return strings.ReplaceAll(u.sql("TABLE out"), "\n", " ") }

func TestADeltaTableIsReadAsItGrows(t *testing.T) {
	u := newSource(t, withVectors)
	u.sql("INSERT INTO t VALUES (1), (2), (100)", "DELETE FROM t WHERE n = 100",
		"CREATE STREAM defined USING delta OPTIONS (path 'DIR/t')")
	for _, source := range []string{"STREAM t", "STREAM delta.`DIR/t`", "STREAM 'DIR/t'", "defined"} {
		u.equal(u.numbers("SELECT n FROM "+source), "1 2")
	}
	u.equal(u.once("SELECT n, _metadata FROM STREAM t"), u.sql("SELECT n, _metadata FROM t"))

	u.start("SELECT sum(n) FROM STREAM t")
	u.eventually("3")
	u.sql("INSERT INTO t VALUES (4)", "OPTIMIZE t", "ALTER TABLE t SET TBLPROPERTIES (a 'b')",
		"INSERT INTO t VALUES (8)")
	u.eventually("15")
	u.sql("DELETE FROM t WHERE n = 1")
	u.awaitFailure("DELTA_SOURCE_")
}

func TestOptionsSayWhatBecomesOfChangedRows(t *testing.T) {
	u := newSource(t, "")
	u.sql("INSERT INTO t SELECT id FROM range(1, 3)", "UPDATE t SET n = 3 WHERE n = 2", "DELETE FROM t",
		"INSERT INTO t VALUES (5)")
	for options, rows := range map[string]string{
		"startingVersion 0, skipChangeCommits true":              "1 2 5",
		"startingTimestamp '2000-01-01', skipChangeCommits true": "1 2 5",
		"startingVersion 0, ignoreChanges true":                  "1 1 2 3 5",
		"startingVersion 3, ignoreDeletes true":                  "5",
		"startingVersion 'latest'":                               "",
	} {
		u.equal(u.numbers("FROM STREAM t WITH ("+options+")"), rows)
	}
	for options, class := range map[string]string{
		"startingVersion 0":                                 "DELTA_SOURCE_TABLE_IGNORE_CHANGES",
		"startingVersion 0, ignoreDeletes true":             "DELTA_SOURCE_TABLE_IGNORE_CHANGES",
		"startingVersion 3":                                 "DELTA_SOURCE_IGNORE_DELETE",
		"startingVersion 5":                                 "DELTA_VERSION_NOT_FOUND",
		"startingTimestamp '2999-01-01'":                    "DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
		"startingVersion 0, startingTimestamp '2000-01-01'": "DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET",
		"readChangeFeed true":                               "DELTA_MISSING_CHANGE_DATA",
		"excludeRegex 'a'":                                  "NOT_IMPLEMENTED",
		"versionAsOf 1":                                     "NOT_IMPLEMENTED",
	} {
		u.refuses(class, "q", "FROM STREAM t WITH ("+options+")")
	}
	r, err := u.try("CREATE STREAM s (n INT) USING delta OPTIONS (path 'DIR/t')")
	u.fails("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", r, err)
}

func TestTheRowsBeforeARefusedCommitAreKept(t *testing.T) {
	u := newSource(t, "")
	u.once(loadT)
	u.sql("INSERT INTO t VALUES (1)", "UPDATE t SET n = 2", "INSERT INTO t VALUES (3)")
	u.refuses("DELTA_SOURCE_TABLE_IGNORE_CHANGES", "q", loadT)
	u.equal(u.loaded(), "1")
	u.once(loadT + " WITH (skipChangeCommits true)")
	u.equal(u.loaded(), "1 3")
}

func TestTheChangeFeedAsAStream(t *testing.T) {
	for _, properties := range []string{withChanges, withChanges + withVectors + withMapping} {
		u := newSource(t, properties)
		u.sql("INSERT INTO t VALUES (1), (2), (3)", "DELETE FROM t WHERE n = 3",
			"CREATE TABLE changes (n INT, kind STRING, version BIGINT, at TIMESTAMP) USING parquet")
		const load = "INSERT INTO changes FROM STREAM t WITH (readChangeFeed true, maxFilesPerTrigger 1)"
		u.once(load)
		u.equal(u.sql("SELECT n, kind, version FROM changes"), "1\tinsert\t2\n2\tinsert\t2")

		u.sql("UPDATE t SET n = 4 WHERE n = 2", "INSERT INTO t VALUES (5)", "OPTIMIZE t",
			"INSERT OVERWRITE t VALUES (6)",
			"MERGE INTO t USING range(6, 8) ON n = id WHEN MATCHED THEN DELETE "+
				"WHEN NOT MATCHED THEN INSERT (n) VALUES (id)")
		u.once(load)
		u.equal(u.sql("FROM changes |> WHERE version > 2"), u.sql("FROM table_changes('t', 3)"))
		u.equal(u.once("FROM STREAM table_changes('t', 1)"), u.sql("FROM table_changes('t', 1)"))
		u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", "INSERT INTO changes SELECT n, '', 0, now() FROM STREAM t")

		u.sql("ALTER TABLE t SET TBLPROPERTIES (delta.enableChangeDataFeed false)")
		u.refuses("DELTA_MISSING_CHANGE_DATA", "q", load)
	}
}

// Each run fails at another row, and the table is rewritten in between.
func TestADeltaStreamGoesOnInTheMidstOfAVersion(t *testing.T) {
	u := newUser(t, t.TempDir())
	u.sql("CREATE TABLE t USING delta PARTITIONED BY (n) AS SELECT int(id) AS n, id FROM range(4)",
		"CREATE TABLE out (n INT) USING parquet")
	const load = "INSERT INTO out SELECT if(n = %d, raise_error('stop'), n) FROM STREAM t WITH (maxFilesPerTrigger 1)"
	for stop := range 8 {
		_, _ = u.Stream(u.Context(), "q", fmt.Sprintf(load, stop), true) // unless that row is read already
		if stop == 0 {
			u.sql("INSERT INTO t SELECT int(id), id FROM range(4, 8)")
		}
		u.sql("INSERT INTO t VALUES (9, 9)", "OPTIMIZE t")
	}
	u.once(fmt.Sprintf(load, -1))
	u.equal(u.sql("TABLE out"), u.sql("SELECT n FROM t"))
}

func TestNoRowOfTheSnapshotIsLate(t *testing.T) {
	u := newSource(t, "")
	u.sql("INSERT INTO t VALUES (500)", "INSERT INTO t VALUES (200)", "INSERT INTO t VALUES (1)")
	u.once("INSERT INTO out SELECT sum(n) FROM STREAM t WITH (maxFilesPerTrigger 1) " +
		"WATERMARK timestamp_seconds(n) AS at DELAY OF INTERVAL 0 SECONDS GROUP BY window(at, '1 minute')")
	u.equal(u.loaded(), "1 200")
}

func TestAddedColumnsStopAStreamUntilItIsStartedAgain(t *testing.T) {
	u := newSource(t, withMapping)
	u.sql("CREATE STREAM s USING delta OPTIONS (path 'DIR/t')", "INSERT INTO t VALUES (1)")
	u.start("INSERT INTO out SELECT n FROM s")
	u.sql("INSERT INTO t VALUES (2)", "ALTER TABLE t ADD COLUMN m INT", "INSERT INTO t VALUES (3, 30)")
	u.awaitFailure("DELTA_SCHEMA_CHANGED_WITH_VERSION")
	u.equal(u.loaded(), "1 2")
	u.once("INSERT INTO out SELECT m FROM s")
	u.equal(u.loaded(), "1 2 30")
}

func TestADeltaStreamLeavesNoSilentGap(t *testing.T) {
	const mapped = "DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE_USE_SCHEMA_LOG"
	const different = "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE"
	for name, c := range map[string]struct {
		properties, class string
		change            func(user)
	}{
		"a column is renamed": {withMapping, mapped, func(u user) {
			u.sql("ALTER TABLE t RENAME COLUMN n TO m", "ALTER TABLE t ADD COLUMN n INT", "INSERT INTO t VALUES (2, 2)")
		}},
		"it is replaced": {"", different, func(u user) {
			u.sql("REPLACE TABLE t USING delta LOCATION 'DIR/t' AS SELECT 2 AS n")
		}},
		"it is made anew": {"", different, func(u user) {
			inbox{u}.check(os.Rename(filepath.Join(u.dir, "t"), filepath.Join(u.dir, "old")))
			u.sql("CREATE TABLE delta.`DIR/t` USING delta AS SELECT 2 AS n", "INSERT INTO t VALUES (3)",
				"INSERT INTO t VALUES (4)")
		}},
	} {
		for _, isRunning := range []bool{false, true} {
			t.Run(fmt.Sprint(name, isRunning), func(t *testing.T) {
				t.Parallel()
				u := newSource(t, c.properties)
				u.sql("INSERT INTO t VALUES (1)")
				u.once(loadT)
				if isRunning {
					u.start(loadT)
					c.change(u)
					u.awaitFailure(c.class)
				} else {
					c.change(u)
				}
				u.refuses(c.class, "q", loadT+" WITH (skipChangeCommits true)")
				u.equal(u.loaded(), "1")
			})
		}
	}

	u := newSource(t, ", delta.checkpointInterval 2")
	u.once(loadT)
	u.sql("INSERT INTO t VALUES (1)", "INSERT INTO t VALUES (2)", "OPTIMIZE t",
		"SET spark.databricks.delta.retentionDurationCheck.enabled = false", "VACUUM t RETAIN 0 HOURS")
	u.refuses("FAILED_READ_FILE.FILE_NOT_EXIST", "q", loadT)
	for version := range 2 {
		inbox{u}.check(os.Remove(fmt.Sprintf("%s/t/_delta_log/%020d.json", u.dir, version)))
	}
	u.refuses("DELTA_MISSING_FILES_UNEXPECTED_VERSION", "q", loadT)
	u.equal(u.loaded(), "")
}

func TestADeltaTableThatIsAwayIsWaitedFor(t *testing.T) {
	in := inbox{newSource(t, "")}
	here, away := filepath.Join(in.dir, "t"), filepath.Join(in.dir, "away")
	in.start("FROM STREAM t")
	in.check(os.Rename(here, away))
	in.awaitFailure("There is no Delta table")
	in.sql("INSERT INTO delta.`DIR/away` VALUES (1)")
	in.check(os.Rename(away, here))
	in.eventually("1")
}
