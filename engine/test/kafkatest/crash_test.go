//go:build integration

package kafkatest

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
)

// runCells is the program that the tests kill. Each cell is an INSERT, or NAME: and a streaming one.
func runCells(warehouse string, cells []string) {
	ctx := context.Background()
	s, err := engine.NewSession(map[string]string{"spark.sql.warehouse.dir": warehouse})
	for _, cell := range cells {
		if err != nil {
			break
		}
		if name, sql, isStream := strings.Cut(cell, ": "); isStream {
			_, err = s.(backend.Streamer).Stream(ctx, name, sql, false)
		} else {
			_, err = s.Execute(ctx, backend.Request{SQL: cell})
		}
	}
	if err != nil {
		log.Fatal(err)
	}
	time.Sleep(5 * time.Minute)
}

// killWhen runs cells in another process, and sends it SIGKILL soon after a condition holds.
func (u user) killWhen(condition func() bool, cells ...string) {
	program := exec.CommandContext(u.Context(), os.Args[0], append([]string{u.warehouse}, cells...)...)
	program.Env = append(program.Environ(), asProgram+"=1")
	program.Stderr = os.Stderr
	u.check(program.Start())
	u.await("the moment to kill it", condition)
	time.Sleep(rand.N(40 * time.Millisecond))
	u.check(program.Process.Kill())
	_ = program.Wait()
}

const (
	numbers   = 60_000
	eachOnce  = "60000 60000"
	countRows = "SELECT count(*), count(DISTINCT value) FROM "
)

func (u user) defineCopy() {
	u.create("source", 3)
	u.create("out", 1)
	u.sql(defineSource, "ALTER STREAM s SET OPTIONS (maxOffsetsPerTrigger 1000)", "CREATE TABLE files (value STRING)")
}

func (u user) fillSource(from, until int) {
	u.sql(fmt.Sprintf("INSERT INTO source SELECT id AS key, id AS value FROM range(%d, %d)", from, until))
}

func TestKilledStreamsLoseAndRepeatNothing(t *testing.T) {
	u := newUser(t)
	u.defineCopy()
	u.fillSource(0, numbers)
	for range 10 {
		before := u.end("out")
		u.killWhen(func() bool { return u.end("out") > before },
			"a: INSERT INTO files TABLE s", "b: INSERT INTO out TABLE s")
	}

	u.sql("%stream a --once INSERT INTO files TABLE s", "%stream b --once INSERT INTO out TABLE s")
	u.gives(countRows+"files", eachOnce)
	u.gives(countRows+"out", eachOnce)
}

func TestAKilledInsertShowsNothing(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.killWhen(func() bool { return u.end("t") > 0 },
		"INSERT INTO t WITH (kafka.transaction.timeout.ms 3000) SELECT id AS value FROM range(1e12)")
	u.sql("INSERT INTO t (value) VALUES ('next')")
	u.eventually("SELECT value FROM t", "next")
}

func TestAnInsertThatOutlastsItsTransaction(t *testing.T) {
	u := newUser(t)
	u.create("t", 1)
	u.fails("KAFKA_TRANSACTION_ABORTED", "INSERT INTO t WITH (kafka.transaction.timeout.ms 100) "+
		"SELECT sha2(repeat(string(id), 1000), 256) AS value FROM range(1e12)")
	u.holds("t", "")
}

// The tests that stop the broker are not parallel.
func TestQueriesOutliveTheBrokersRestart(t *testing.T) {
	u := userOf(t, brokers(t))
	u.defineCopy()
	u.fillSource(0, numbers/2)
	u.sql("%stream a INSERT INTO files TABLE s", "%stream b INSERT INTO out TABLE s",
		"%stream live SELECT count(*), max(int(value)) FROM s")
	u.await("the first batches", func() bool { return u.end("out") > 2000 })

	shared.kill()
	u.await("the outage", func() bool { return strings.Contains(u.streams(), "cannot be read from") })
	u.fails("KAFKA_UNAVAILABLE", "TABLE source")
	u.check(shared.start())

	u.fillSource(numbers/2, numbers)
	u.eventually("TABLE live", "60000 59999")
	u.eventually(countRows+"files", eachOnce)
	u.eventually(countRows+"out", eachOnce)
}

// Kafka never compacts a partition's last segment, so that must be empty: here, a crash loses its only record.
func TestAPartitionThatEndsInAnEmptyCompactedBatch(t *testing.T) {
	u := userOf(t, brokers(t))
	u.create("t", 1, compacting...)
	u.send("t", 0, "a", "b")
	u.sendTombstone("b")
	u.sendTombstone("lost")
	u.eventually("SELECT offset FROM t", "0,2,3")

	shared.kill()
	u.check(os.Truncate(shared.path(fmt.Sprintf("logs/%st-0/%020d.log", u.prefix, 3)), 0))
	u.check(os.Remove(shared.path("logs/cleaner-offset-checkpoint"))) // a second pass removes the tombstone
	u.check(shared.start())
	u.await("the second pass", func() bool {
		result, err := u.run(u.Context(), "SELECT offset FROM t")
		return err == nil && result.TSV() == "0"
	})

	u.sql("CREATE STREAM s (value STRING) USING kafka OPTIONS ($BROKERS, subscribe '@t')")
	u.gives("%stream q --once TABLE s", "a")
	u.gives("%stream q --once FROM s WITH (kafka.isolation.level 'read_uncommitted')", "a")
	if end := u.end("t"); end != 3 {
		t.Errorf("the partition ends at %d, not after its empty batch", end)
	}
}
