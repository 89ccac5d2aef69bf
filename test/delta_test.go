//go:build integration

package test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestThreeKernelsAndDeltalakeLoseNothing(t *testing.T) {
	const turns = 15
	in := install(t)
	folder := filepath.Join(t.TempDir(), "t")
	table := "delta.`" + folder + "`"
	kernels := []*console{in.startConsole(), in.startConsole(), in.startConsole()}
	kernels[0].execute("CREATE TABLE " + table + " (key STRING, n INT) USING delta")
	peer, err := filepath.Abs("testdata/delta_writer.py")
	in.check(err)

	var writers sync.WaitGroup
	peerIsDone := make(chan struct{})
	writers.Go(func() {
		defer close(peerIsDone)
		if printed, err := in.command("python", peer, folder, fmt.Sprint(turns)).CombinedOutput(); err != nil {
			t.Errorf("deltalake: %v\n%s", err, printed)
		}
	})
	// The kernels are quicker, so they begin once the peer has.
	kernels[0].waitForRows(table, peerIsDone)

	count := "MERGE INTO " + table + " t USING (SELECT 'counter' AS key, 1 AS n) s ON t.key = s.key " +
		"WHEN MATCHED THEN UPDATE SET n = t.n + 1 WHEN NOT MATCHED THEN INSERT *"
	for number, kernel := range kernels {
		writers.Go(func() {
			for turn := range turns {
				insert := fmt.Sprintf("INSERT INTO %s VALUES ('kernel %d %d', 1)", table, number, turn)
				kernel.shows(insert, "Inserted 1 row")
				for strings.Contains(kernel.execute(count), "DELTA_CONCURRENT") {
					t.Logf("kernel %d has met a conflict", number)
				}
			}
		})
	}
	writers.Wait()

	want := fmt.Sprintf("%d:%[1]d:%d", 4*turns+1, 8*turns)
	kernels[0].shows("SELECT concat_ws(':', count(*), count(DISTINCT key), sum(n)) FROM "+table, want)
	// With its other engine, pyarrow, Python now and then aborts as it exits.
	const read = "import sys, deltalake; " +
		"t = deltalake.DeltaTable(sys.argv[1]).to_pyarrow_table(engine='datafusion').to_pydict(); " +
		"print(len(t['key']), len(set(t['key'])), sum(t['n']), sep=':', end='')"
	if got := in.run("python", "-c", read, folder); got != want {
		t.Errorf("deltalake reads %s, want %s", got, want)
	}
}

// waitForRows returns once a table has some, or none will come.
func (c *console) waitForRows(table string, neverMore <-chan struct{}) {
	for !strings.Contains(c.execute("SELECT 'some' AS n FROM "+table+" LIMIT 1"), "some") {
		select {
		case <-neverMore:
			return
		default:
		}
	}
}
