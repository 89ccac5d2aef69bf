package stream_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// withAccounts has a stream of Parquet files, in a session with far less memory than its state needs.
func withAccounts(t *testing.T) user {
	u := newUser(t, t.TempDir())
	const columns = "(ts TIMESTAMP, k BIGINT, s STRING)"
	u.sql("CREATE TABLE filed "+columns+" USING parquet LOCATION 'DIR/in'",
		"CREATE STREAM sent "+columns+" WATERMARK ts DELAY OF INTERVAL 1 HOUR "+
			"USING parquet OPTIONS (path 'DIR/in', maxFilesPerTrigger 1)")
	return u
}

func (u user) send(from, to, keys int) {
	u.sql(fmt.Sprintf("INSERT INTO filed SELECT timestamp_millis(id), id * 7919 %% %d, sha2(string(id), 512) "+
		"FROM range(%d, %d)", keys, from, to))
}

func TestStateMayBeLargerThanMemory(t *testing.T) {
	const rows = 60_000 // of 150 bytes
	u := withAccounts(t)
	for file := range 3 {
		u.send(file*rows/3, (file+1)*rows/3, rows/2)
	}
	for _, sql := range []string{
		"SELECT k, max(s) AS s, count(DISTINCT s) AS n FROM $ GROUP BY window(ts, '1 day'), k",
		"SELECT k % 100 AS k, sha2(array_join(sort_array(collect_list(s)), ''), 0) AS s FROM $ GROUP BY 1",
		"SELECT DISTINCT k, s FROM $",
		"SELECT k, min(s) AS s FROM $ GROUP BY session_window(ts, '40 seconds'), k",
		"SELECT a.k, a.s || b.s AS s FROM $ a FULL JOIN $ b ON a.k = b.k AND a.s < b.s",
	} {
		sql = "SELECT count(*), sum(hash(k, s)) FROM (" + sql + ")"
		want := u.sql("RESET matchbook.memory.limit", strings.ReplaceAll(sql, "$", "filed"))
		u.sql("SET matchbook.memory.limit = 6m")
		u.equal(u.once(strings.ReplaceAll(sql, "$", "sent")), want)
	}
}

// checkpointFiles returns the sizes of the files of the query q in the table out, by their paths.
func (u user) checkpointFiles() map[string]int64 {
	paths, _ := filepath.Glob(filepath.Join(u.dir, "warehouse/out/_stream-q/*"))
	sizes := map[string]int64{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			u.Fatal(err)
		}
		sizes[path] = info.Size()
	}
	return sizes
}

func TestACheckpointCostsWhatChangedAndKeepsWhatIsLeft(t *testing.T) {
	const sql = "INSERT INTO out SELECT k, max(s) FROM sent GROUP BY window(ts, '1 minute'), k"
	u := withAccounts(t)
	u.sql("CREATE TABLE out (k BIGINT, s STRING)")
	u.send(0, 20_000, 20_000)
	u.once(sql)
	growth := func(from, to int) (written, kept int64) {
		before := u.checkpointFiles()
		u.send(from, to, 20_000)
		u.once(sql)
		for path, size := range u.checkpointFiles() {
			written += size - before[path]
			kept += size
		}
		return written, kept
	}

	if written, kept := growth(20_000, 20_010); written > 8<<10 || kept < 1<<20 {
		t.Errorf("ten rows cost %d bytes of %d", written, kept)
	}
	if _, kept := growth(9_000_000, 9_000_001); kept > 8<<10 {
		t.Errorf("one open group takes %d bytes", kept)
	}
	u.equal(u.sql("SELECT count(*) FROM out"), "20000")
}

func TestADamagedCheckpointIsRefused(t *testing.T) {
	const sql = "INSERT INTO out SELECT DISTINCT k, s FROM sent"
	u := withAccounts(t)
	u.sql("CREATE TABLE out (k BIGINT, s STRING)")
	u.send(0, 1000, 1000)
	u.once(sql)
	for path, size := range u.checkpointFiles() {
		if strings.HasSuffix(path, ".run") {
			if err := os.Truncate(path, size-1); err != nil {
				t.Fatal(err)
			}
		}
	}
	u.refuses("STREAM_CHECKPOINT_DAMAGED", "q", sql)
}
