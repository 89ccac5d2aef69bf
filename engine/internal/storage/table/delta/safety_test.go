package delta_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/test/sqltest"
)

// failingDisk calls fail at every step that writes, from some step on.
type failingDisk struct {
	local.Store
	stepsLeft atomic.Int64
	fail      func() error
}

func (d *failingDisk) open(t *testing.T) backend.Backend {
	return sqltest.Open(t, sqltest.Condition{Register: func(r *storage.Registry) { r.Stores[store.LocalScheme] = d }})
}

func (d *failingDisk) step() error {
	if d.stepsLeft.Add(-1) < 0 {
		return d.fail()
	}
	return nil
}

// then takes a step, and then another unless that fails.
func (d *failingDisk) then(next func() error) error {
	if err := d.step(); err != nil {
		return err
	}
	return next()
}

func (d *failingDisk) write(to io.Writer, content []byte) (int, error) {
	if err := d.step(); err != nil {
		n, _ := to.Write(content[:len(content)/2])
		return n, err
	}
	return to.Write(content)
}

type failingUpload struct {
	store.Upload
	disk *failingDisk
}

func (d *failingDisk) Create(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	upload, err := d.Store.Create(ctx, path, mode)
	return failingUpload{upload, d}, err
}

func (u failingUpload) Write(content []byte) (int, error) { return u.disk.write(u.Upload, content) }

func (u failingUpload) Commit(ctx context.Context) error {
	return u.disk.then(func() error { return u.Upload.Commit(ctx) })
}

type failingStage struct {
	store.Stage
	disk *failingDisk
}

func (d *failingDisk) Stage(ctx context.Context, folder string) (store.Stage, error) {
	stage, err := d.Store.Stage(ctx, folder)
	return failingStage{stage, d}, err
}

func (s failingStage) Create(name string) (store.StagedFile, error) {
	file, err := s.Stage.Create(name)
	return failingFile{file, s.disk}, err
}

func (s failingStage) Publish(ctx context.Context) error {
	return s.disk.then(func() error { return s.Stage.Publish(ctx) })
}

type failingFile struct {
	store.StagedFile
	disk *failingDisk
}

func (f failingFile) Write(content []byte) (int, error) { return f.disk.write(f.StagedFile, content) }

const (
	// Every version of this table is a checkpoint, and has changes to record.
	createAccounts = "CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES ('delta.checkpointInterval' = 1, " +
		"'delta.enableChangeDataFeed' = true, 'delta.enableDeletionVectors' = %t) " +
		"AS SELECT id, id %% 2 AS p, 0 AS round FROM range(6)"
	nextRound = "MERGE INTO $t t USING range(4) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET round = round + 1"
	// In a whole table, each of its four rows has been through the same rounds.
	roundsOfTable = "SELECT count(*), min(round) FILTER (WHERE id < 4), max(round) FROM $t"
)

func afterRounds(n int) string { return fmt.Sprintf("6|%d|%[1]d", n) }

func TestAFullDiskOrAnInterruptAtAnyStepLeavesOneVersionWhole(t *testing.T) {
	for _, name := range []string{"full disk", "interrupt", "full disk, with vectors"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			l := newLake(t, fmt.Sprintf(createAccounts, strings.HasSuffix(name, "vectors")))
			disk := new(failingDisk)
			writer := disk.open(t)
			rounds, failures := 0, 0
			for steps := int64(0); disk.stepsLeft.Load() <= 0; steps++ {
				ctx, interrupt := context.WithCancel(t.Context())
				disk.stepsLeft.Store(steps)
				disk.fail = func() error { return syscall.ENOSPC }
				if name == "interrupt" {
					disk.fail = func() error { interrupt(); return nil }
				}
				if _, err := writer.Execute(ctx, backend.Request{SQL: l.Expand(nextRound)}); err == nil {
					rounds++
				} else {
					failures++
				}
				interrupt()
				l.Expect(roundsOfTable, afterRounds(rounds))
			}
			if rounds < 2 || failures < 10 {
				t.Errorf("%d statements were committed, and %d failed", rounds, failures)
			}
		})
	}
}

func TestACreationThatFailsAtAnyStepCanBeRunAgain(t *testing.T) {
	disk := new(failingDisk)
	disk.fail = func() error { return syscall.ENOSPC }
	for steps := int64(0); disk.stepsLeft.Load() <= 0; steps++ {
		l := newLake(t)
		create := l.Expand(fmt.Sprintf(createAccounts, false))
		disk.stepsLeft.Store(steps)
		if _, err := disk.open(t).Execute(t.Context(), backend.Request{SQL: create}); err != nil {
			l.ExpectError("SELECT * FROM $t", "NOT_FOUND")
			l.Exec(create)
		}
		l.Expect(roundsOfTable, afterRounds(0))
	}
}

const folderVariable = "MATCHBOOK_TEST_TABLE"

func TestAKilledWriterLeavesOneVersionWhole(t *testing.T) {
	l := newLake(t)
	if folder := os.Getenv(folderVariable); folder != "" {
		l.Folder = folder
		for {
			l.Exec(nextRound)
		}
	}

	l.Exec(fmt.Sprintf(createAccounts, true))
	// Each kill comes a little after the writer is seen to reach one of these.
	const draft = ".matchbook-draft-*"
	stages := []string{draft + "/new/p=0", draft + "/new/_delta_log", "_delta_log/" + draft}
	for kill := range 6 * len(stages) {
		writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), folderVariable+"="+l.Folder)
		l.Check(writer.Start())
		deadline := time.Now().Add(10 * time.Second)
		for l.Glob("t/"+stages[kill%len(stages)]) == nil && time.Now().Before(deadline) {
			time.Sleep(50 * time.Microsecond)
		}
		time.Sleep(time.Duration(kill/len(stages)) * 700 * time.Microsecond)
		l.Check(writer.Process.Kill())
		if writer.Wait() == nil || writer.ProcessState.Exited() {
			t.Fatal("the writer ended by itself")
		}

		rounds := len(l.Glob("t/_delta_log/*.json")) - 1
		l.Expect(roundsOfTable, afterRounds(rounds))
		l.Exec(nextRound)
		l.Expect(roundsOfTable, afterRounds(rounds+1))
		l.Expect("SELECT count(*) FROM table_changes_by_path('$d/t', 1)", fmt.Sprint(8*(rounds+1)))
		if left := append(l.Glob("t/.matchbook*"), l.Glob("t/_delta_log/.matchbook*")...); left != nil {
			t.Fatalf("a later write has left %q", left)
		}
	}
}
