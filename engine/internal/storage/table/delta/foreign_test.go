package delta_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// The tables in testdata are as Spark wrote them, without the commits before their checkpoints.
func fromSpark(t *testing.T, name string) lake {
	l := newLake(t)
	l.Check(os.CopyFS(l.Path("t"), os.DirFS(filepath.Join("testdata", name))))
	return l
}

func TestACheckpointWithSidecars(t *testing.T) {
	l := fromSpark(t, "sidecars")
	l.Expect("SELECT id, p, s.z, s.y FROM $t", "0|a b|0|0", "2|a b|2|-2", "4|a b|4|-4")
	l.Expect("DELETE FROM $t WHERE s.z >= 3", "1")
	l.Exec("INSERT INTO $t VALUES (5, 'c', NULL)")
	l.Check(os.RemoveAll(filepath.Join(l.Path("t/_delta_log"), "_sidecars"))) // our own checkpoint has followed
	l.Expect("SELECT id FROM $t", "0", "2", "5")
	l.ExpectError("SELECT * FROM $t VERSION AS OF 2", "_sidecars")
}

func TestACheckpointWhoseStatisticsAreAStruct(t *testing.T) {
	l := fromSpark(t, "struct_stats")
	l.Expect("SELECT n FROM $t WHERE s.d > '2025-01-01'", "2")
	l.expectSkipped("s.d > '2025-01-01'", "1 of 2")
	l.expectSkipped("n = 3", "2 of 2")
}

func TestADeletionVectorInTheLogItself(t *testing.T) {
	l := newLake(t,
		"CREATE TABLE $t USING delta TBLPROPERTIES ('delta.enableDeletionVectors' = true) AS SELECT * FROM range(4)")
	const rows1And2 = `"deletionVector":{"storageType":"i","sizeInBytes":36,"cardinality":2,` +
		`"pathOrInlineDv":"^Bg9^0rr910000000000iXQKl0rr91000315c8Xg0rrf3"},`
	l.writeCommit(0, strings.Replace(l.commitText(0), `"dataChange"`, rows1And2+`"dataChange"`, 1))
	l.Expect("SELECT * FROM $t", "0", "3")
}

func TestTheFeedNeedsThePartitionOfARemoval(t *testing.T) {
	const create = "CREATE TABLE $t USING delta %s TBLPROPERTIES (delta.enableChangeDataFeed = true) AS SELECT 1 a, 2 p"
	const changes = "SELECT a, p, _change_type FROM table_changes_by_path('$d/t', 1)"
	withBareRemoval := func(layout string) lake {
		l := newLake(t, fmt.Sprintf(create, layout))
		path := regexp.MustCompile(`"path":"[^"]+"`).FindString(l.commitText(0))
		l.writeCommit(1, `{"remove":{`+path+`,"dataChange":true}}`)
		return l
	}
	withBareRemoval("").Expect(changes, "1|2|delete")
	withBareRemoval("PARTITIONED BY (p)").ExpectError(changes, "DELTA_REMOVE_FILE_CDC_MISSING_EXTENDED_METADATA")
}

func TestAnUnknownChangeOfTypeIsRefused(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t USING delta TBLPROPERTIES (delta.enableTypeWidening = true) AS SELECT 1 AS a",
		"ALTER TABLE $t ALTER COLUMN a TYPE DOUBLE")
	l.Expect("SELECT int(a) FROM $t", "1")
	l.writeCommit(2, strings.Replace(l.commitText(1), `\"fromType\":\"integer`, `\"fromType\":\"long`, 1))
	l.ExpectError("FROM $t", "NOT_IMPLEMENTED")
}

// A later release must know the files that this one has loaded.
func TestTheRecordOfALoadKeepsItsForm(t *testing.T) {
	l := newLake(t, "CREATE TABLE $t (value STRING) USING delta")
	folder, err := filepath.EvalSymlinks(t.TempDir())
	l.Check(err)
	path := filepath.Join(folder, "a.txt")
	l.Check(os.WriteFile(path, []byte("a"), 0o644))
	created := regexp.MustCompile(`"createdTime":(\d+)`).FindStringSubmatch(l.commitText(0))[1]
	digest := sha256.Sum256([]byte(path))
	l.writeCommit(1, fmt.Sprintf(`{"txn":{"appId":"matchbook-copy-into-%x","version":%s}}`, digest[:16], created))
	l.Expect("COPY INTO $t FROM '"+path+"' FILEFORMAT = TEXT", "0|0|0")
}
