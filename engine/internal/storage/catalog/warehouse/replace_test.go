package warehouse_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// Each replacement has another format than the last, so a definition with the wrong files cannot be read.
var replacedFormats = []string{"parquet", "delta", "json"}

func TestAKilledReplacementLeavesTheOldTableOrTheNew(t *testing.T) {
	const replace = "CREATE OR REPLACE TABLE t USING %s PARTITIONED BY (p) AS SELECT id, p FROM t"
	if warehouse := os.Getenv(warehouseVariable); warehouse != "" {
		s := open(t, warehouse)
		for turn := 0; !t.Failed(); turn++ {
			expect(t, s, fmt.Sprintf(replace, replacedFormats[turn%len(replacedFormats)]), "")
		}
		return
	}
	warehouse := t.TempDir()
	s := open(t, warehouse)
	expect(t, s, "CREATE TABLE t AS SELECT id, id % 2 AS p FROM range(100)", "")
	stages := []string{
		".matchbook-replacement-*/new/p=1", ".catalog/.pending/table.json", ".matchbook-replacement-*/old",
	}
	for round := range 4 * len(stages) {
		writer := child(t, warehouseVariable+"="+warehouse)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		for deadline := time.Now().Add(10 * time.Second); time.Now().Before(deadline); {
			if reached, _ := filepath.Glob(filepath.Join(warehouse, stages[round%len(stages)])); reached != nil {
				break
			}
		}
		time.Sleep(time.Duration(round/len(stages)) * 100 * time.Microsecond)
		if writer.Process.Kill() != nil || writer.Wait() == nil || writer.ProcessState.Exited() {
			t.Fatal("the writer ended by itself")
		}
		expect(t, s, "SELECT count(*), sum(id), sum(p) FROM t", "100\t4950\t50")
		expect(t, s, fmt.Sprintf(replace, "csv"), "")
		if found := leftovers(t, warehouse); found != nil {
			t.Fatalf("left %q", found)
		}
	}
}

func TestTwoKernelsMayReplaceOneTable(t *testing.T) {
	warehouse := t.TempDir()
	var kernels sync.WaitGroup
	for _, format := range []string{"parquet", "json"} {
		s := open(t, warehouse)
		kernels.Go(func() {
			for range 10 {
				expect(t, s, "CREATE OR REPLACE TABLE t USING "+format+" AS SELECT id FROM range(5)", "")
			}
		})
	}
	kernels.Wait()
	expect(t, open(t, warehouse), "SELECT count(*), sum(id) FROM t", "5\t10")
}

func TestReplacingAnExternalTableDeletesOnlyItsOwnFiles(t *testing.T) {
	s := open(t, t.TempDir())
	folder := filepath.Join(t.TempDir(), "out")
	replace := "CREATE OR REPLACE TABLE t LOCATION '" + folder + "' AS "
	expect(t, s, replace+"SELECT 1 AS n", "")
	expect(t, s, replace+"SELECT n + 1 AS m FROM t", "")
	notes := filepath.Join(folder, "_notes.txt")
	if err := os.WriteFile(notes, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, s, replace+"SELECT 3 AS m", "error LOCATION_ALREADY_EXISTS")
	expect(t, s, "CREATE OR REPLACE TABLE t AS SELECT m + 2 AS m FROM t", "")
	expect(t, s, "TABLE t", "4")
	expect(t, s, "CREATE OR REPLACE TABLE t USING parquet LOCATION '"+folder+"'", "")
	expect(t, s, "TABLE t", "2")
}
