//go:build integration

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"matchbook/internal/sparktest"
)

const (
	onSpark = "7-the-same-cells-on-spark.ipynb"
	asTSV   = "SET matchbook.display.format = tsv"
)

// These share a cluster, which takes longer to start than any of them. Each has its own kernel, and so its own session.
func TestOnACluster(t *testing.T) {
	in := install(t)
	spark := sparktest.Start(t, sparktest.TwoExecutors,
		"spark.sql.shuffle.partitions=2", "spark.connect.progress.reportInterval=200ms")
	for _, test := range []struct {
		name string
		run  func(c *console, spark sparktest.Spark)
	}{
		{"results", resultsAreTables},
		{"magics", magicsWork},
		{"the cache", theCacheIsSparks},
		{"plans", plansAreTrees},
		{"every type", everyTypeCrosses},
		{"the notebook", theNotebookAgrees},
		{"the manual", theManualsSparkExamplesRun},
		{"an interrupt", anInterruptFreesTheCluster},
		{"a cut connection", aCutConnectionLosesNoRow},
		{"the session's end", theSessionEndsWithTheKernel},
		{"a killed executor", aKilledExecutorLosesNoRow},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.run(in.with(t).startConsole("SPARK_REMOTE=sc://"+spark.Endpoint), spark)
		})
	}
}

func resultsAreTables(c *console, spark sparktest.Spark) {
	c.shows("SELECT id, rand() AS luck FROM range(3)", "3 rows", "_1 · Spark 4.1", spark.Endpoint)
	c.shows("SELECT id FROM range(1000000000000)", "stopped early; _2 is kept as its plan")
	c.shows("SELECT id + 1 AS id FROM _", "stopped early")
	c.execute(asTSV)
	// LIMIT takes the first rows of either executor's half.
	c.gives("SELECT max(id % 1000) FROM ((TABLE _ LIMIT 5) UNION ALL (TABLE _2 LIMIT 5))", "5")
	c.gives("CREATE TEMP VIEW earlier AS TABLE _; SELECT 'later'; TABLE earlier", "later\n5")
	if first := c.execute("TABLE _1"); strings.Count(first, "\n") != 2 || c.execute("TABLE _1") != first {
		c.Errorf("_1 is not kept as it was shown: %s", first)
	}
	c.gives("CREATE TEMP VIEW _2 AS SELECT 'a view'; TABLE _2; SHOW TABLES", "a view\n_2\nearlier")
	c.shows("SELECT 1 / (id - 1) FROM range(3)", "DIVIDE_BY_ZERO: ")
	c.shows("SELECT idd FROM range(3)", "UNRESOLVED_COLUMN.WITH_SUGGESTION: ")
	c.shows("%connect sc://"+sparktest.FreeEndpoint(c.T), "CONNECTION_FAILED")
	c.gives("TABLE earlier", "5")
}

func magicsWork(c *console, _ sparktest.Spark) {
	c.execute("CREATE TEMP VIEW stock AS VALUES ('nails', 90), ('bolts', 100) AS t(item, quantity)")
	c.shows("%tables", "stock (temporary view): item string, quantity int")
	for code, want := range map[string]string{
		"FROM sto": "stock", "SELECT hll_sketch_a": "hll_sketch_agg", "FROM stock s WHERE s.qu": "quantity",
	} {
		// A busy cluster may miss the time that one request has.
		if !slices.ContainsFunc(make([]int, 10), func(int) bool { return slices.Contains(c.complete(code), want) }) {
			c.Errorf("%s is not completed with %s", code, want)
		}
	}
	c.shows("%plot bar stock", "quantity by item", "█ 100")
	c.shows("%md There are {{ SELECT sum(quantity) FROM stock }}.", "There are 190.")
	c.shows("%summary SELECT quantity + 1 FROM stock", "█         █", "Spark 4.1")
	c.shows("%export stock.csv stock", "Wrote 2 rows")
	c.shows("%streams", "NOT_IMPLEMENTED: Streams run only in the embedded engine")
	c.shows("%connect local; SELECT sum(quantity) FROM 'stock.csv'", "190", "embedded engine")
}

func theCacheIsSparks(c *console, _ sparktest.Spark) {
	c.execute("SELECT 7 AS lucky")
	c.shows("%cache draws SELECT rand() AS draw FROM range(10)", "Pinned draws: 10 rows")
	c.shows("%cache draws SELECT 1 / id FROM range(10)", "DIVIDE_BY_ZERO")
	c.shows("%cache first SELECT * FROM _1; TABLE _1; SELECT sum(draw) FROM draws", "read pinned draws")
	c.execute(asTSV)
	c.shows("%cache", "draws\t10\t", "first\t1\t")
	c.shows("%uncache draws; %uncache first; SELECT count(*) FROM draws", "10")
	c.gives("%cache", "")
}

func plansAreTrees(c *console, _ sparktest.Spark) {
	const query = "SELECT id % 3, count(*) FROM range(1000) WHERE id > (SELECT min(id) FROM range(9)) GROUP BY 1"
	c.shows("%explain "+query,
		"== Analyzed Logical Plan ==\nAggregate", "   :  +- Aggregate [min(id", "Exchange hashpartitioning")
	c.shows("%explain analyze "+query, "3 rows in", " 999 ", "shuffled", "*(1) Range (0, 1000")
	c.shows("%explain cost "+query, "1,000  7.8 KiB")
	c.shows("%explain codegen "+query, "== Pipeline 2, after 1 ==", "BufferedRowIterator")
	c.shows("%explain trace "+query, "NOT_IMPLEMENTED: Spark does not tell")
	c.shows("%explain SELECT nothing", "UNRESOLVED_COLUMN")
	c.shows("SET spark.sql.adaptive.enabled", "true")
}

func everyTypeCrosses(c *console, _ sparktest.Spark) {
	const describe = "; DESCRIBE %[1]s; TABLE %[1]s"
	c.execute(asTSV)
	want := c.execute("%connect local; " + c.script("types.sql") + fmt.Sprintf(describe, "sample"))
	if !strings.Contains(want, "interval day to minute") {
		c.Fatal(want)
	}
	c.gives("%push sample; %pull back sample"+fmt.Sprintf(describe, "back"), want)
	c.gives("%push none SELECT * FROM sample WHERE false; %pull none none; TABLE none", "")
	const wide = "SELECT id, repeat(md5(string(id)), 32) AS filler FROM range(20000)"
	const total = "SELECT count(*), sum(crc32(filler)) FROM "
	c.gives("%push wide "+wide+"; %pull total "+total+"wide; TABLE total", c.execute(total+"("+wide+")"))
}

func theNotebookAgrees(remote *console, _ sparktest.Spark) {
	content, err := os.ReadFile(filepath.Join(remote.workDir, onSpark))
	remote.check(err)
	var notebook struct {
		Cells []struct {
			Type   string `json:"cell_type"`
			Source []string
		}
	}
	remote.check(json.Unmarshal(content, &notebook))

	local := remote.startConsole("SPARK_REMOTE=")
	remote.gives(asTSV, local.execute(asTSV))
	for _, cell := range notebook.Cells {
		code := strings.Join(cell.Source, "")
		switch {
		case cell.Type != "code":
		case strings.HasPrefix(code, "%explain"): // each engine has its own plan
			local.shows(code, "HashAggregate")
			remote.shows(code, "HashAggregate")
		default:
			remote.gives(code, local.execute(code))
		}
	}

	remote.shows("RESET; TABLE _", "Spark 4.1")
}

func theManualsSparkExamplesRun(c *console, spark sparktest.Spark) {
	page := strings.ReplaceAll(read(c.T, sparkPage), "localhost:15002", spark.Endpoint)
	cells := append([]string{read(c.T, sampleData)}, examples(sqlBlock, page)...)
	printed := c.run(c.binary, "sql", "-e", strings.Join(cells, ";\n"))
	if !strings.Contains(printed, "100000\t4950000\n") || !strings.HasSuffix(printed, "\n2000\n") {
		c.Errorf("the cells print:\n%s", printed)
	}
	onPath := "PATH=" + filepath.Dir(c.binary) + ":" + os.Getenv("PATH")
	if printed := c.run("env", onPath, "sh", "-ec", examples(shellBlock, page)[0]); !strings.HasPrefix(printed, "4.1") {
		c.Errorf("the command prints %s", printed)
	}
}

func anInterruptFreesTheCluster(c *console, _ sparktest.Spark) {
	interrupt := sync.OnceFunc(func() { c.send(c.control, "interrupt_request", map[string]any{}) })
	got := c.watch("DECLARE kept = 7; SELECT sum(hash(id)) FROM range(0, 1000000000000000, 1, 2)", func(bar string) {
		if strings.Contains(bar, "0 of 2 tasks") {
			interrupt()
		}
	})
	if !strings.Contains(got, "QUERY_CANCELLED") {
		c.Errorf("the interrupted cell shows %s", got)
	}
	c.execute(asTSV)
	c.gives("SELECT sum(kept) FROM range(0, 6, 1, 2)", "42") // which needs an executor that the first had
}

func aCutConnectionLosesNoRow(c *console, spark sparktest.Spark) {
	const query = "SELECT id, md5(string(id)) FROM range(0, 100000, 1, 8)"
	r := c.startRelay(spark.Endpoint, 1<<20)
	c.execute(asTSV)
	want := c.execute("%connect local; " + query)
	c.gives("%connect sc://"+r.endpoint+"; "+query, want)
	if r.cuts.Load() < 3 {
		c.Errorf("the connection was cut %d times", r.cuts.Load())
	}
}

func theSessionEndsWithTheKernel(c *console, spark sparktest.Spark) {
	address := fmt.Sprintf("sc://%s/;user_id=ann;session_id=%s", spark.Endpoint, uuid.NewString())
	other := c.startConsole()
	c.execute("%connect " + address + "; CREATE TEMP VIEW common AS SELECT 'one session'")
	other.shows("%connect "+address+"; TABLE common", "one session")
	c.shutDown()
	for range 2 {
		other.shows("TABLE common", "INVALID_HANDLE.SESSION_CHANGED")
	}
	other.shows("%connect "+address+"; TABLE common", "TABLE_OR_VIEW_NOT_FOUND")
}

func aKilledExecutorLosesNoRow(c *console, spark sparktest.Spark) {
	// The executors are the only children of the process that holds the driver and the workers.
	executors := strings.Fields(c.run("pgrep", "-P", strconv.Itoa(spark.PID)))
	pid, err := strconv.Atoi(executors[0])
	c.check(err)
	killed := false
	const slow = "SELECT count(DISTINCT id), sum(id) FROM range(0, 16, 1, 16) " +
		"WHERE reflect('java.lang.Thread', 'sleep', 400 + id) IS NOT NULL"
	got := c.watch(slow, func(bar string) {
		if !killed && strings.Contains(bar, " of 16 tasks") && !strings.Contains(bar, " 0 of") {
			killed = true
			c.check(syscall.Kill(pid, syscall.SIGKILL))
		}
	})
	if !killed || !slices.Equal(strings.Fields(strings.Split(got, "\n")[3]), []string{"16", "│", "120"}) {
		c.Errorf("killed: %t, and the cell shows\n%s", killed, got)
	}
}
