package delta_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// withVersions returns a table in which each version has added its own number.
func withVersions(t *testing.T, last int, properties string) lake {
	l := newLake(t, "CREATE TABLE $t USING delta TBLPROPERTIES ('owned' = 'x'"+properties+") AS SELECT 0 AS n")
	for version := 1; version <= last; version++ {
		l.Exec(fmt.Sprintf("INSERT INTO $t VALUES (%d)", version))
	}
	return l
}

func TestACheckpointStandsForTheCommitsBeforeIt(t *testing.T) {
	for _, policy := range []string{"classic", "v2"} {
		l := withVersions(t, 2, ", 'delta.checkpointInterval' = 4, 'delta.enableDeletionVectors' = true, "+
			"'delta.checkpointPolicy' = '"+policy+"'")
		l.Exec("INSERT INTO $t VALUES (3), (4)", "DELETE FROM $t WHERE n IN (1, 4)", "INSERT INTO $t VALUES (5)")
		for version := range 4 {
			l.Check(os.Remove(l.logPath(version, "json")))
		}
		l.Expect("SELECT * FROM $t", "0", "2", "3", "5")
		l.Expect("SELECT * FROM $t VERSION AS OF 4", "0", "2", "3")
		l.ExpectError("SELECT * FROM $t VERSION AS OF 3", "DELTA_VERSION_NOT_FOUND", "from 4 to 5")
	}
}

func TestAnIncompleteCheckpointIsPassedOver(t *testing.T) {
	l := withVersions(t, 2, "")
	l.Check(os.WriteFile(l.logPath(2, "checkpoint.0000000001.0000000002.parquet"), []byte("half"), 0o644))
	l.Check(os.WriteFile(l.logPath(1, "checkpoint.parquet"), nil, 0o644))
	l.Expect("SELECT sum(n) FROM $t", "3")
}

func TestADamagedLogNamesItsFile(t *testing.T) {
	for name, damage := range map[string]func(lake){
		"cut short":  func(l lake) { l.writeCommit(1, l.commitText(1)[:len(l.commitText(1))-9]) },
		"empty":      func(l lake) { l.writeCommit(1) },
		"not JSON":   func(l lake) { l.writeCommit(1, "\x00\x00\x00") },
		"wrong type": func(l lake) { l.writeCommit(1, `{"add": {"path": "a", "size": "large"}}`) },
		"no path":    func(l lake) { l.writeCommit(1, `{"remove": {}}`) },
		"bad schema": func(l lake) { l.writeCommit(1, `{"metaData": {"id": "x", "schemaString": "{"}}`) },
		"missing":    func(l lake) { l.Check(os.Remove(l.logPath(1, "json"))) },
		"checkpoint": func(l lake) { l.Check(os.WriteFile(l.logPath(1, "checkpoint.parquet"), []byte("PAR1"), 0o644)) },
	} {
		t.Run(name, func(t *testing.T) {
			l := withVersions(t, 2, "")
			l.Expect("SELECT count(*) FROM $t", "3")
			damage(l)
			l.ExpectError("SELECT * FROM $t", l.logPath(1, ""))
			l.ExpectError("INSERT INTO $t VALUES (9)", l.logPath(1, ""))
		})
	}
}

func TestAMissingOrDamagedFileIsNamed(t *testing.T) {
	l := newLake(t,
		"CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true) AS SELECT * FROM range(9)",
		"DELETE FROM $t WHERE id = 3")
	vector := l.Glob("t/deletion_vector_*.bin")[0]
	content, err := os.ReadFile(vector)
	l.Check(err)
	content[len(content)-5]++
	l.Check(os.WriteFile(vector, content, 0o644))
	l.ExpectError("SELECT * FROM $t", vector, "checksum")

	data := l.Glob("t/*.parquet")[0]
	l.Check(os.Remove(data))
	l.ExpectError("SELECT * FROM $t VERSION AS OF 0", "FILE_NOT_EXIST", data)
}

func TestAFeatureThatWeLackIsRefusedByName(t *testing.T) {
	const protocol = `{"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, ` +
		`"readerFeatures": [%s], "writerFeatures": [%s]}}`
	l := withVersions(t, 0, "")
	for _, feature := range []string{"rowTracking", "icebergCompatV2", "unheardOf"} {
		l.writeCommit(1, fmt.Sprintf(protocol, "", `"`+feature+`"`))
		l.Expect("SELECT * FROM $t", "0")
		for _, sql := range []string{"INSERT INTO $t VALUES (1)", "DELETE FROM $t", "TRUNCATE TABLE $t"} {
			l.ExpectError(sql, "NOT_IMPLEMENTED", feature)
		}
	}
	l.writeCommit(1, fmt.Sprintf(protocol, `"catalogManaged"`, `"catalogManaged"`))
	l.ExpectError("SELECT * FROM $t", "NOT_IMPLEMENTED", "catalogManaged")
	if files := l.Glob("t/*.parquet"); len(files) != 1 {
		t.Errorf("the refused writes have left %q", files)
	}
}

func TestTimeTravelGoesByTheTimesOfCommits(t *testing.T) {
	l := withVersions(t, 2, ", 'delta.enableChangeDataFeed' = true")
	for version, day := range []int{1, 3, 2} { // the last is taken to be just after the second
		moment := time.Date(2025, 1, day, 0, 0, 0, 0, time.UTC)
		l.Check(os.Chtimes(l.logPath(version, "json"), moment, moment))
	}
	l.Exec("SET TIME ZONE 'UTC'")
	for moment, want := range map[string]string{
		"01-01": "0", "01-02 12:00": "0", "01-03": "1", "01-03 00:00:00.001": "2",
	} {
		l.Expect("SELECT max(n) FROM $t TIMESTAMP AS OF '2025-"+moment+"'", want)
	}
	l.Expect("SELECT max(n) FROM delta.`$d/t@20250103000000000`", "1")
	l.Expect("SELECT max(n) FROM delta.`$d/t@v1`", "1")
	l.ExpectError("SELECT * FROM $t TIMESTAMP AS OF '2024-12-31'", "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION")
	l.ExpectError("SELECT * FROM $t TIMESTAMP AS OF '2025-01-04'", "DELTA_TIMESTAMP_GREATER_THAN_COMMIT")
	l.Expect("SELECT n, _commit_timestamp FROM table_changes_by_path('$d/t', '2025-01-02', '2025-01-03')",
		"1|2025-01-03 00:00:00")
}

func TestTimesInCommitsOutliveThoseOfFiles(t *testing.T) {
	l := withVersions(t, 0, "")
	l.Exec("ALTER TABLE $t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = true)", "INSERT INTO $t VALUES (2)")
	if text := l.commitText(1); !strings.Contains(text, `"delta.inCommitTimestampEnablementVersion":"1"`) {
		t.Errorf("the commit that switches them on is %s", text)
	}
	for version := range 3 {
		moment := time.Date(2020, 1, 1+version, 0, 0, 0, 0, time.UTC)
		l.Check(os.Chtimes(l.logPath(version, "json"), moment, moment))
	}
	l.Expect("SELECT * FROM $t TIMESTAMP AS OF '2021-01-01'", "0")
}

func TestTimesInCommitsCountInACopiedTable(t *testing.T) {
	l := withVersions(t, 4, "")
	l.Exec("ALTER TABLE $t SET TBLPROPERTIES ('delta.enableInCommitTimestamps' = true)", "INSERT INTO $t VALUES (6)")
	recorded := regexp.MustCompile(`("inCommitTimestamp":|EnablementTimestamp":")\d+`)
	for version := 5; version <= 6; version++ { // which are then older than all the files
		moment := time.Date(2020, 1, version, 0, 0, 0, 0, time.UTC)
		l.writeCommit(version, recorded.ReplaceAllString(l.commitText(version), fmt.Sprint("${1}", moment.UnixMilli())))
	}
	l.Expect("SELECT max(n) FROM $t TIMESTAMP AS OF '2020-01-05 12:00:00Z'", "4")
	l.Expect("SELECT max(n) FROM $t TIMESTAMP AS OF '2020-01-06 00:00:00Z'", "6")
	l.ExpectError("FROM $t TIMESTAMP AS OF '2020-01-04'", "DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION")
}

func TestOldCommitsExpireUpToACheckpoint(t *testing.T) {
	l := withVersions(t, 5, ", 'delta.checkpointInterval' = 2")
	old := time.Now().AddDate(0, 0, -40)
	for version := range 4 {
		l.Check(os.Chtimes(l.logPath(version, "json"), old, old))
	}
	l.Exec("INSERT INTO $t VALUES (6)")
	if first := l.Glob("t/_delta_log/*.json")[0]; first != l.logPath(2, "json") {
		t.Errorf("the log begins with %s", filepath.Base(first))
	}
	l.Expect("SELECT sum(n) FROM $t VERSION AS OF 2", "3")
	l.Expect("SELECT sum(n) FROM $t", "21")
}

func TestATableInThePlaceOfAnotherIsReadAfresh(t *testing.T) {
	l := withVersions(t, 1, "")
	l.Exec("CACHE TABLE total AS SELECT sum(n) AS n FROM $t")
	l.Expect("SELECT * FROM total", "1")
	l.Exec("UPDATE $t SET n = 5")
	l.Expect("SELECT * FROM total", "10")

	l.Check(os.RemoveAll(l.Path("t")))
	l.Exec("CREATE TABLE $t USING delta AS SELECT 7 AS n", "INSERT INTO $t VALUES (8)", "INSERT INTO $t VALUES (9)")
	l.Expect("SELECT * FROM total", "24")
}
