package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	soakKills = 20
	soakLimit = "512m"
)

// soakJobs keep a count and a sum for each key.
var soakJobs = []struct{ name, sql string }{
	{"window", "INSERT INTO totals " + dailyTotals},
	{"merge", `MERGE INTO totals t
		USING (SELECT account, count(*) AS n, sum(amount) AS amount FROM payments WHERE amount > 0 GROUP BY account) s
		ON t.account = s.account WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *`},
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
		if err := w.reset(ctx, p.definitions("delta")); err != nil {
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

		until := kill * paymentFileCount / (soakKills + 1)
		if kill > soakKills {
			until = math.MaxInt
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
		next := fmt.Sprintf("totals/_delta_log/%020d.json", *version+1)
		if _, err := os.Stat(filepath.Join(w.warehouse(), next)); err != nil {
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
