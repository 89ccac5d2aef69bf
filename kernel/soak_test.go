package kernel

import (
	"flag"
	"math/rand/v2"
	"os"
	"runtime"
	"testing"
	"time"
)

var soakCells = flag.Int("cells", 1500, "how many cells the soak runs")

// everydayCells gives the error class that each cell ends in, if any. None leaves more behind on a second run.
var everydayCells = [][2]string{
	{"SELECT 1 + 1"},
	{"SELECT k, count(*), sum(id) FROM facts GROUP BY k ORDER BY k"},
	{"SELECT count(*) FROM facts a JOIN facts b USING (id) WHERE a.k IN (SELECT id FROM range(3))"},
	{"SELECT id, rank() OVER (PARTITION BY k ORDER BY id DESC) FROM 'facts.csv'"},
	{"SELECT * FROM 'facts.jsonl.gz' LIMIT 1; SELECT count(*) FROM 'facts.xlsx'"},
	{"SELECT * FROM range(10000000)"},
	{"CREATE OR REPLACE TEMP VIEW v AS SELECT id * 2 AS n FROM facts; SELECT max(n) FROM v"},
	{"INSERT OVERWRITE scratch SELECT id FROM facts WHERE k = 1"},
	{"BEGIN DECLARE i = 0; WHILE i < 3 DO SET i = i + 1; END WHILE; SELECT i; END"},
	{"%cache pinned SELECT k, max(id) FROM facts GROUP BY k; TABLE pinned; %uncache pinned"},
	{"%explain analyze SELECT k FROM facts WHERE id > 5"},
	{"%plot bar SELECT k, count(*) FROM facts GROUP BY k; %summary facts"},
	{"%md There are {{ SELECT count(*) FROM facts }}."},
	{"%export --force out.parquet facts"},
	{"%stream counted --once SELECT count(*) FROM arrivals"},
	{"%stream live SELECT count(*) FROM ticks; %stop live"},
	{"SELEC 1", "PARSE_SYNTAX_ERROR"},
	{"SELECT absent FROM facts", "UNRESOLVED_COLUMN.WITH_SUGGESTION"},
	{"SELECT sum(1 / (id - 150)) FROM facts", "DIVIDE_BY_ZERO"},
	{"INSERT INTO scratch SELECT 1 / (id - 150) FROM 'facts.csv'", "DIVIDE_BY_ZERO"},
	{"%export --force bad.csv SELECT 1 / (id - 150) FROM facts", "DIVIDE_BY_ZERO"},
	{"FROM 'cut.parquet'", "FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER"},
	{"%stream failing --once SELECT 1 / (id - id) FROM arrivals", "DIVIDE_BY_ZERO"},
	{"%nonsense", "UNKNOWN_MAGIC"},
}

// endlessCells run until they are interrupted.
var endlessCells = []string{
	"SELECT sum(hash(id)) FROM range(1000000000000)",
	"SELECT id, count(*) FROM range(1000000000000) GROUP BY id ORDER BY 2",
	"SELECT sum(hash(r.id, f.id)) FROM range(1000000000000) r, facts f",
	"INSERT INTO scratch SELECT id FROM range(1000000000000)",
	"%cache endless SELECT id FROM range(1000000000000)",
	"%export --force endless.csv SELECT id FROM range(1000000000000)",
	"BEGIN LOOP SELECT 1; END LOOP; END",
}

// holdings are what a process must give back.
type holdings struct{ goroutines, descriptors, heapKiB int }

func measureHoldings() holdings {
	for range 3 { // pools are emptied by the second collection, and finalizers may free more
		runtime.GC()
	}
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/dev/fd")
	return holdings{runtime.NumGoroutine(), len(open), int(memory.HeapAlloc >> 10)}
}

// runUnkept runs a cell without keeping its result under a name of its own, and returns the class of its error.
func (c *client) runUnkept(code string, meanwhile func()) string {
	c.sendSigned(testKey, c.shell, "execute_request", object{
		"code": code, "store_history": false, "stop_on_error": false,
	})
	c.await(c.iopub, "execute_input")
	meanwhile()
	class, _ := c.await(c.shell, "execute_reply")["ename"].(string)
	return class
}

func (c *client) soak(r *rand.Rand, cells int) {
	const interruptEvery = 20
	for n := range cells {
		next := everydayCells[r.IntN(len(everydayCells))]
		meanwhile := func() {}
		if n%interruptEvery == 0 {
			next = [2]string{endlessCells[r.IntN(len(endlessCells))], "QUERY_CANCELLED"}
			meanwhile = func() {
				time.Sleep(time.Duration(r.IntN(20_000)) * time.Microsecond)
				c.sendSigned(testKey, c.control, "interrupt_request", object{})
				c.await(c.control, "interrupt_reply")
			}
		}
		if class := c.runUnkept(next[0], meanwhile); class != next[1] {
			c.Fatalf("cell %d, %s, ended in %q", n, next[0], class)
		}
	}
}

func TestAKernelHoldsNoMoreAfterManyCells(t *testing.T) {
	c := startKernel(t)
	r := rand.New(rand.NewPCG(1, 2))
	cells := *soakCells
	c.check(os.WriteFile("cut.parquet", []byte("PAR1"), 0o600))
	const setup = `SET matchbook.display.format = rich; SET matchbook.threads = 3; SET matchbook.memory.limit = 32m;
		CREATE TABLE facts AS SELECT id, id % 7 AS k FROM range(200); CREATE TABLE scratch (id BIGINT);
		%export facts.csv facts; %export facts.jsonl.gz facts; %export facts.xlsx facts; %export in/1.csv facts;
		CREATE STREAM arrivals (id INT, k INT) USING csv OPTIONS (path 'in', header true);
		CREATE STREAM ticks USING rate`
	if class := c.runUnkept(setup, func() {}); class != "" {
		t.Fatal(class)
	}
	c.soak(r, 10*len(everydayCells)) // so that what is built once, such as the parser's tables, is there
	before := measureHoldings()
	c.soak(r, cells)

	// The kernel remembers signatures against replays, and the footers of recent files. Both have a bound.
	allowed := holdings{before.goroutines, before.descriptors, before.heapKiB + 1024 + min(cells/4, 16<<10)}
	var after holdings
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(redrawInterval) {
		after = measureHoldings()
		if after.goroutines <= allowed.goroutines &&
			after.descriptors <= allowed.descriptors && after.heapKiB <= allowed.heapKiB {
			t.Logf("%d cells: from %+v to %+v", cells, before, after)
			return
		}
	}
	t.Errorf("%d cells: from %+v to %+v", cells, before, after)
}
