package warehouse_test

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"matchbook/engine/test/sqltest"
)

const (
	warehouseVariable = "MATCHBOOK_TEST_WAREHOUSE"
	limitVariable     = "MATCHBOOK_TEST_FULL_DISK"
	rows              = "SELECT %d AS generation, id, id %% 12 AS p FROM range(600)"
)

// child starts a copy of the running test in a process of its own.
func child(t *testing.T, variables ...string) *exec.Cmd {
	process := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	process.Env = append(os.Environ(), variables...)
	return process
}

func leftovers(t *testing.T, warehouse string) (found []string) {
	err := filepath.WalkDir(warehouse, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".matchbook") {
			found = append(found, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func writeUntilKilled(t *testing.T, warehouse string) {
	s := open(t, warehouse)
	for generation := 1; !t.Failed(); generation++ {
		expect(t, s, "DROP TABLE IF EXISTS renamed", "")
		expect(t, s, "CREATE TABLE IF NOT EXISTS made PARTITIONED BY (p) AS "+fmt.Sprintf(rows, generation), "")
		expect(t, s, "ALTER TABLE made RENAME TO renamed", "")
		expect(t, s, "INSERT OVERWRITE t "+fmt.Sprintf(rows, generation), "")
		expect(t, s, "INSERT INTO appended "+fmt.Sprintf(rows, 0), "")
	}
}

func TestAKilledWriterLeavesEveryTableWhole(t *testing.T) {
	if warehouse := os.Getenv(warehouseVariable); warehouse != "" {
		writeUntilKilled(t, warehouse)
		return
	}
	warehouse := t.TempDir()
	s := open(t, warehouse)
	expect(t, s, "CREATE TABLE t PARTITIONED BY (p) AS "+fmt.Sprintf(rows, 0), "")
	expect(t, s, "CREATE TABLE appended PARTITIONED BY (p) AS "+fmt.Sprintf(rows, 0), "")
	// Each kill comes a little after the writer is seen to reach one of these.
	stages := []string{
		"t/.matchbook-draft-*/new", "t/.matchbook-journal", "t/.matchbook-draft-*/old-3", "appended/.matchbook-journal",
		"made/.matchbook-draft-*/new", "made/.matchbook-journal", "made/p=3",
		".catalog/.pending/table.json", ".catalog/default/tables/renamed.json",
	}
	midway := 0
	for round := range 4 * len(stages) {
		stage := filepath.Join(warehouse, stages[round%len(stages)])
		writer := child(t, warehouseVariable+"="+warehouse)
		if err := writer.Start(); err != nil {
			t.Fatal(err)
		}
		deadline := time.Now().Add(10 * time.Second)
		for ; time.Now().Before(deadline); time.Sleep(50 * time.Microsecond) {
			if reached, _ := filepath.Glob(stage); reached != nil {
				break
			}
		}
		time.Sleep(time.Duration(round/len(stages)) * 200 * time.Microsecond)
		if writer.Process.Kill() != nil || writer.Wait() == nil || writer.ProcessState.Exited() {
			t.Fatalf("the writer ended by itself before %s", stage)
		}
		isJournal := func(path string) bool { return strings.HasSuffix(path, "journal") }
		if slices.ContainsFunc(leftovers(t, warehouse), isJournal) {
			midway++
		}
		expect(t, s, "SELECT count(*), count(DISTINCT id), count(DISTINCT generation) FROM t", "600\t600\t1")
		expect(t, s, "SELECT count(*), count(DISTINCT n) FROM (SELECT count(*) n FROM appended GROUP BY id)", "600\t1")
		for _, name := range []string{"made", "renamed"} {
			if len(sqltest.Answer(t, s, "SHOW TABLES LIKE '"+name+"'")) > 0 {
				expect(t, s, "SELECT count(*), count(DISTINCT id) FROM "+name, "600\t600")
				expect(t, s, "DROP TABLE "+name, "")
			}
			expect(t, s, "CREATE TABLE "+name+" AS SELECT 1", "")
			expect(t, s, "DROP TABLE "+name, "")
		}
		expect(t, s, "INSERT OVERWRITE t "+fmt.Sprintf(rows, 0), "")
		expect(t, s, "INSERT OVERWRITE appended "+fmt.Sprintf(rows, 0), "")
		if found := leftovers(t, warehouse); found != nil {
			t.Fatalf("after a kill at %s, later writes left %q", stage, found)
		}
	}
	t.Logf("%d kills fell between the renames of a commit", midway)
	if midway == 0 {
		t.Error("so recovery went untested")
	}
}

func TestAFullDiskChangesNothing(t *testing.T) {
	if os.Getenv(limitVariable) == "" {
		if output, err := child(t, limitVariable+"=1").CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	warehouse := t.TempDir()
	s := open(t, warehouse)
	expect(t, s, "CREATE TABLE t USING csv PARTITIONED BY (p) AS "+fmt.Sprintf(rows, 0), "")
	// The first limit stops the rows, and the second the journal, which is longer than any of their files.
	for _, bytes := range []uint64{100, 1000} {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: bytes, Max: 1 << 20}); err != nil {
			t.Fatal(err)
		}
		expect(t, s, "INSERT OVERWRITE t "+fmt.Sprintf(rows, 1), "error TASK_WRITE_FAILED")
		expect(t, s, "CREATE TABLE u AS "+fmt.Sprintf(rows, 1), "error TASK_WRITE_FAILED")
		expect(t, s, "SELECT count(*), max(generation) FROM t", "600\t0")
		expect(t, s, "TABLE u", "error TABLE_OR_VIEW_NOT_FOUND")
	}
	if found := leftovers(t, warehouse); found != nil {
		t.Errorf("left %q", found)
	}
}

func TestTwoKernelsLoseNoneOfEachOthersWrites(t *testing.T) {
	const turns = 12
	warehouse := t.TempDir()
	var kernels sync.WaitGroup
	for kernel := range 2 {
		s := open(t, warehouse)
		kernels.Go(func() {
			expect(t, s, "CREATE TABLE IF NOT EXISTS log (n INT, p INT) PARTITIONED BY (p)", "")
			expect(t, s, "CREATE TABLE IF NOT EXISTS latest PARTITIONED BY (p) AS "+fmt.Sprintf(rows, kernel), "")
			for turn := range turns {
				expect(t, s, fmt.Sprintf("INSERT INTO log (n, p) VALUES (1, %d), (1, -1)", turn), "")
				expect(t, s, fmt.Sprintf("ALTER TABLE log ADD COLUMN c%d_%d INT", kernel, turn), "")
				expect(t, s, "INSERT OVERWRITE latest "+fmt.Sprintf(rows, kernel), "")
				expect(t, s, "SELECT count(*) % 2 FROM log", "0")
			}
		})
	}
	kernels.Wait()
	s := open(t, warehouse)
	expect(t, s, "SELECT count(*) FROM log", fmt.Sprint(4*turns))
	expect(t, s, "SELECT count(*), count(DISTINCT generation) FROM latest", "600\t1")
	if columns := sqltest.Answer(t, s, "SHOW COLUMNS IN log"); len(columns) != 2+2*turns {
		t.Errorf("the columns are %q", columns)
	}
}

func TestNothingEscapesTheWarehouse(t *testing.T) {
	outer := t.TempDir()
	s := open(t, filepath.Join(outer, "warehouse"))
	expect(t, s, "CREATE TABLE `../t` (n INT)", "error INVALID_SCHEMA_OR_RELATION_NAME")
	expect(t, s, "CREATE DATABASE `..`", "error INVALID_SCHEMA_OR_RELATION_NAME")
	expect(t, s, "CREATE TABLE t (n INT, `../../p` STRING) PARTITIONED BY (`../../p`)", "")
	expect(t, s, "ALTER TABLE t RENAME TO `../u`", "error INVALID_SCHEMA_OR_RELATION_NAME")
	expect(t, s, "INSERT INTO t VALUES (1, '../../../x'), (2, '/x'), (3, '..')", "")
	expect(t, s, "SELECT * FROM t ORDER BY n", "1\t../../../x\n2\t/x\n3\t..")
	if entries, _ := os.ReadDir(outer); len(entries) != 1 {
		t.Errorf("beside the warehouse are %v", entries)
	}
}

// The warehouse in testdata is as format 1 left it when it died while overwriting kept and dropping gone.
func TestAnUnfinishedChangeInFormat1IsRecovered(t *testing.T) {
	warehouse := t.TempDir()
	if err := os.CopyFS(warehouse, os.DirFS("testdata/unfinished1")); err != nil {
		t.Fatal(err)
	}
	s := open(t, warehouse)
	expect(t, s, "TABLE kept", "old")
	expect(t, s, "CREATE TABLE gone (n INT)", "")
}

// This one is as format 2 left it when it died after swapping the folder of kept, and before defining it anew.
func TestAnUnfinishedReplacementInFormat2IsUndone(t *testing.T) {
	warehouse := t.TempDir()
	if err := os.CopyFS(warehouse, os.DirFS("testdata/unfinished2")); err != nil {
		t.Fatal(err)
	}
	expect(t, open(t, warehouse), "TABLE kept", "old")
	if found := leftovers(t, warehouse); found != nil {
		t.Errorf("left %q", found)
	}
}
