package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A soak has 100 batches, of a million events each at scale 1. Every key comes once in ten batches.
const (
	soakBatches = 100
	soakKills   = 20
	soakLimit   = "512m"
)

const paymentStream = `
CREATE STREAM payments (ts TIMESTAMP, account BIGINT, amount BIGINT) WATERMARK ts DELAY OF INTERVAL 1 MINUTE
  USING parquet OPTIONS (path '%s', maxFilesPerTrigger 1);
CREATE TABLE totals (account BIGINT, n BIGINT, amount BIGINT) USING delta`

// soakJobs keep a count and a sum for each key.
var soakJobs = []struct{ name, sql string }{
	{"window", `INSERT INTO totals
		SELECT account, count(*), sum(amount) FROM payments GROUP BY window(ts, '1 day'), account`},
	{"merge", `MERGE INTO totals t
		USING (SELECT account, count(*) AS n, sum(amount) AS amount FROM payments WHERE amount > 0 GROUP BY account) s
		ON t.account = s.account WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`},
}

// wrongTotals counts the keys whose totals are not those of a batch query, and the keys that there are.
const wrongTotals = `
SELECT count_if(t.n IS DISTINCT FROM e.n OR t.amount IS DISTINCT FROM e.amount), count(*)
FROM totals t FULL JOIN (
  SELECT account, count(*) AS n, sum(amount) AS amount FROM parquet.` + "`%s`" + ` WHERE amount > 0 GROUP BY account
) e USING (account)`

// workspace is a folder with the program and its warehouse.
type workspace struct {
	folder   string
	settings map[string]string
}

func newWorkspace(ctx context.Context, o options) (workspace, error) {
	folder, err := os.MkdirTemp("", "matchbook-streams")
	if err != nil {
		return workspace{}, err
	}
	return workspace{folder, o.settings}, buildInto(ctx, folder)
}

func (w workspace) command(ctx context.Context, script string, settings ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, filepath.Join(w.folder, "matchbook"), "sql", "-e", script)
	for key, value := range w.settings {
		settings = append(settings, key+"="+value)
	}
	for _, setting := range settings {
		command.Args = append(command.Args, "--conf", setting)
	}
	command.Dir = w.folder
	command.Stderr = os.Stderr
	return command
}

// expect runs a script, whose output must end in a line.
func (w workspace) expect(ctx context.Context, script, last string) error {
	output, err := w.command(ctx, script).Output()
	if err == nil && !strings.HasSuffix("\n"+string(output), "\n"+last+"\n") {
		return fmt.Errorf("wanted %q, and got:\n%s", last, output)
	}
	return err
}

func peakMiB(ended *exec.Cmd) int64 { return ended.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10 }

// payments is a folder of events, with a file for each batch. A last file has one event that closes the day.
type payments struct {
	folder       string
	events, keys int
}

func paymentFiles(ctx context.Context, w workspace, o options) (payments, error) {
	perFile := int(1e6 * o.scale)
	p := payments{events: soakBatches * perFile, keys: 10 * perFile}
	var err error
	p.folder, err = filepath.Abs(filepath.Join(o.data, fmt.Sprint("payments-", p.events)))
	if _, missing := os.Stat(p.folder); err != nil || missing == nil {
		return p, err
	}

	draft := p.folder + ".draft"
	var script strings.Builder
	for file := range soakBatches {
		fmt.Fprintf(&script, "%%export '%s/%03d.parquet' SELECT timestamp_micros(1750032000000000 + id * 500) AS ts, "+
			"id * 7919 %% %d AS account, 1 + id %% 997 AS amount FROM range(%d, %d);\n",
			draft, file, p.keys, file*perFile, (file+1)*perFile)
	}
	fmt.Fprintf(&script, "%%export '%s/last.parquet' SELECT TIMESTAMP '2026-01-01' AS ts, 0L AS account, 0L AS amount", draft)
	if err := os.RemoveAll(draft); err != nil {
		return p, err
	}
	if err := w.command(ctx, script.String()).Run(); err != nil {
		return p, err
	}
	return p, os.Rename(draft, p.folder)
}

// prepare empties the warehouse, and defines the stream and the table.
func (p payments) prepare(ctx context.Context, w workspace) error {
	if err := os.RemoveAll(filepath.Join(w.folder, "matchbook-warehouse")); err != nil {
		return err
	}
	return w.command(ctx, fmt.Sprintf(paymentStream, p.folder)).Run()
}

func (p payments) check(ctx context.Context, w workspace) error {
	return w.expect(ctx, fmt.Sprintf(wrongTotals, p.folder), fmt.Sprintf("0\t%d", p.keys))
}

// soak runs each job within a memory limit, kills it again and again, and checks the total of every key.
func soak(ctx context.Context, o options) error {
	w, err := newWorkspace(ctx, o)
	defer os.RemoveAll(w.folder)
	if err != nil {
		return err
	}
	p, err := paymentFiles(ctx, w, o)
	if err != nil {
		return err
	}

	for _, job := range soakJobs {
		if !o.picks(job.name) {
			continue
		}
		if err := p.prepare(ctx, w); err != nil {
			return err
		}
		began := time.Now()
		lives, err := runWithKills(ctx, w, job.sql)
		if err != nil {
			return err
		}
		elapsed := time.Since(began)
		if err := p.check(ctx, w); err != nil {
			return err
		}
		fmt.Printf("%s: %d events, %d keys, %d kills, %.0f s; every total is exact\n",
			job.name, p.events, p.keys, len(lives)-1, elapsed.Seconds())
		reportLives(lives)
	}
	return nil
}

// life is one process of a soak.
type life struct {
	batches []time.Duration // from one commit to the next
	peak    int64
}

func runWithKills(ctx context.Context, w workspace, sql string) (lives []life, _ error) {
	version := 1 // which says where the query starts
	for kill := 1; kill <= soakKills+1; kill++ {
		command := w.command(ctx, "%stream q --once "+sql, "matchbook.memory.limit="+soakLimit)
		if err := command.Start(); err != nil {
			return nil, err
		}
		ended := make(chan error, 1)
		go func() { ended <- command.Wait() }()

		until := kill * soakBatches / (soakKills + 1)
		if kill > soakKills {
			until = 2 * soakBatches
		}
		l, isRunning := watchCommits(w, &version, until, ended)
		if isRunning {
			time.Sleep(rand.N(slices.Max(append(l.batches, time.Millisecond))))
			_ = command.Process.Kill()
			<-ended
		} else if !command.ProcessState.Success() || kill <= soakKills {
			return nil, fmt.Errorf("the query ended before its kill number %d: %v", kill, command.ProcessState)
		}
		l.peak = peakMiB(command)
		lives = append(lives, l)
	}
	return lives, nil
}

// watchCommits times the table's commits, up to some version or until the process ends.
func watchCommits(w workspace, version *int, until int, ended <-chan error) (l life, isRunning bool) {
	var last time.Time
	for *version < until {
		select {
		case <-ended:
			return l, false
		case <-time.After(5 * time.Millisecond):
		}
		next := fmt.Sprintf("matchbook-warehouse/totals/_delta_log/%020d.json", *version+1)
		if _, err := os.Stat(filepath.Join(w.folder, next)); err != nil {
			continue
		}
		if !last.IsZero() {
			l.batches = append(l.batches, time.Since(last))
		}
		last = time.Now()
		*version++
	}
	return l, true
}

// reportLives has a line for each third.
func reportLives(lives []life) {
	fmt.Printf("%8s %16s %16s %10s\n", "third", "median batch s", "longest batch s", "peak MiB")
	third := 0
	for some := range slices.Chunk(lives, len(lives)/3) {
		var all life
		for _, l := range some {
			all.batches = append(all.batches, l.batches...)
			all.peak = max(all.peak, l.peak)
		}
		slices.Sort(all.batches)
		third++
		fmt.Printf("%8d %16.2f %16.2f %10d\n",
			third, all.batches[len(all.batches)/2].Seconds(), slices.Max(all.batches).Seconds(), all.peak)
	}
}
