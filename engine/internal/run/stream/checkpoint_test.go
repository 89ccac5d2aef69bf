package stream_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	victimFolder = "MATCHBOOK_TEST_VICTIM"
	victimQuery  = "MATCHBOOK_TEST_VICTIM_QUERY"
	perSecond    = "SELECT second(window.start) AS second, count(*) AS n, sum(n) AS total " +
		"FROM (TABLE filed UNION ALL TABLE sent) GROUP BY window(ts, '1 second')"
)

// TestVictim is the process that TestKill kills.
func TestVictim(t *testing.T) {
	dir := os.Getenv(victimFolder)
	if dir == "" {
		t.Skip("run by TestKill")
	}
	newUser(t, dir).once(os.Getenv(victimQuery))
}

func TestKill(t *testing.T) {
	const (
		insert = "INSERT INTO out " + perSecond
		merge  = "MERGE INTO out t USING (" + perSecond + ") s ON t.second = s.second " +
			"WHEN MATCHED THEN UPDATE SET n = t.n + s.n, total = t.total + s.total WHEN NOT MATCHED THEN INSERT *"
	)
	t.Run("parquet", func(t *testing.T) { killOften(t, "parquet", insert) })
	t.Run("delta", func(t *testing.T) { killOften(t, "delta", insert) })
	t.Run("merge", func(t *testing.T) { killOften(t, "delta", merge) })
}

func killOften(t *testing.T, format, sql string) {
	u, k := newUser(t, t.TempDir()), newTopic(t)
	const definition = " (ts TIMESTAMP, n INT) WATERMARK ts DELAY OF INTERVAL 0 SECONDS"
	u.sql("CREATE STREAM filed"+definition+" USING json OPTIONS (path 'DIR/in', maxFilesPerTrigger 1)",
		"CREATE STREAM sent"+definition+k.using(", maxOffsetsPerTrigger 2"),
		"CREATE TABLE out (second INT, n BIGINT, total BIGINT) USING "+format)
	event := func(tenth int) string {
		return fmt.Sprintf(`{"ts": "2025-01-01T00:00:%02d.%dZ", "n": %d}`, tenth/10, tenth%10, tenth)
	}
	checkpoint := func() string {
		paths, _ := filepath.Glob(filepath.Join(u.dir, "warehouse", "out", "_stream-q", "*.json"))
		return fmt.Sprint(paths)
	}
	const rounds, tenths = 8, 15
	killed := 0
	for round := range rounds {
		var values []string
		for tenth := round * tenths; tenth < (round+1)*tenths; tenth++ {
			u.append(fmt.Sprintf("in/%03d.json", tenth), event(tenth))
			values = append(values, event(tenth))
		}
		k.send(values...)
		before := checkpoint()
		victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestVictim$")
		victim.Env = append(os.Environ(), victimFolder+"="+u.dir, victimQuery+"="+sql)
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(time.Minute); checkpoint() == before && time.Now().Before(deadline); {
			time.Sleep(2 * time.Millisecond)
		}
		time.Sleep(rand.N(40 * time.Millisecond))
		_ = victim.Process.Kill()
		if victim.Wait() != nil && !victim.ProcessState.Exited() {
			killed++
		}
	}
	u.once(sql)
	want := fmt.Sprintf("SELECT id DIV 10, 2 * count(*), 2 * sum(id) FROM range(%d) GROUP BY 1", rounds*tenths-10)
	u.equal(u.sql("SELECT * FROM out WHERE second < "+fmt.Sprint(rounds*tenths/10-1)), u.sql(want))
	if killed == 0 {
		t.Error("every victim ended before it was killed")
	}
}

const fixtureQuery = `INSERT INTO out SELECT minute(window.start), count(DISTINCT s), sum(v),
	avg(k), min(s), round(stddev(k), 2)
	FROM events GROUP BY window(ts, '1 minute')`

func withFixtureStream(t *testing.T) user {
	u := newUser(t, t.TempDir())
	u.sql("CREATE STREAM events "+columns+" WATERMARK ts DELAY OF INTERVAL 5 SECONDS USING csv OPTIONS (path 'DIR/in')",
		"CREATE TABLE out (minute INT, kinds BIGINT, total DECIMAL(30,2), mean DOUBLE, least STRING, spread DOUBLE)")
	u.append("in/a.csv", "2025-01-01 00:00:10,1,1.00,a\n2025-01-01 00:01:10,2,2.50,b\n2025-01-01 00:01:20,4,3.25,c\n")
	return u
}

func TestFormat1Resumes(t *testing.T) {
	u := withFixtureStream(t)
	u.installCheckpoint("format1.json")
	u.append("in/a.csv", "2025-01-01 00:00:30,9,9.00,late\n2025-01-01 00:01:30,6,1.00,b\n2025-01-01 00:09:00,0,0,z\n")
	u.once(strings.ToLower(fixtureQuery) + " -- the same")
	u.equal(u.sql("TABLE out"), "1\t2\t6.75\t4.0\tb\t2.0")
}

func TestACheckpointThatDoesNotFitIsRefused(t *testing.T) {
	u := withFixtureStream(t)
	u.once(fixtureQuery)
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", strings.Replace(fixtureQuery, "1 minute", "2 minutes", 1))
	u.sql("CREATE STREAM ticks USING rate", "CREATE TABLE numbers (n BIGINT)")
	u.once("INSERT INTO numbers SELECT k FROM events")
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", "INSERT INTO numbers SELECT value FROM ticks")
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", "INSERT INTO numbers SELECT DISTINCT k FROM events")
	u.append("other/a.csv", "2025-01-01 00:00:10,1,1.00,a\n")
	u.sql("ALTER STREAM events SET LOCATION 'DIR/other'")
	u.refuses("STREAM_CHECKPOINT_MISMATCH", "q", "INSERT INTO numbers SELECT k FROM events")
	u.append("warehouse/numbers/_stream-next.json", `{"version": 99}`)
	u.refuses("UNSUPPORTED_CHECKPOINT_VERSION", "next", "INSERT INTO numbers SELECT k FROM events")
}

// installCheckpoint makes a fixture the checkpoint of the query q in the table out.
func (u user) installCheckpoint(fixture string) {
	content, err := os.ReadFile(filepath.Join("testdata", fixture))
	if err != nil {
		u.Fatal(err)
	}
	u.append("warehouse/out/_stream-q.json", strings.ReplaceAll(string(content), "DIR", u.dir))
}
