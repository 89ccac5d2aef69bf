package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
)

// delta times Delta tables: TPC-H beside Parquet, and MERGE and planning beside deltalake, which python must have.
func delta(ctx context.Context, o options) error {
	folder, err := os.MkdirTemp("", "matchbook-delta")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := deltaBench{options: o, ctx: ctx, folder: folder}
	for _, part := range []struct {
		name, ours, peer string
		run              func() error
	}{
		{"tpch", "Delta", "Parquet", b.tpch},
		{"merge", "Matchbook", "deltalake", b.merge},
		{"log", "Matchbook", "deltalake", b.log},
	} {
		if !o.picks(part.name) {
			continue
		}
		fmt.Printf("%-16s%12s%12s%8s\n", part.name, part.ours, part.peer, "ratio")
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return nil
}

type deltaBench struct {
	options
	ctx    context.Context
	folder string
}

// trial is one run of one side. It returns how long the part that counts took, and an answer to compare.
type trial func() (time.Duration, string, error)

// bestOf runs two sides turn by turn, and returns their best times.
func (b deltaBench) bestOf(sides ...trial) (best [2]time.Duration, _ error) {
	best = [2]time.Duration{math.MaxInt64, math.MaxInt64}
	for range b.runs {
		var answers [2]string
		for i, side := range sides {
			took, answer, err := side()
			if err != nil {
				return best, err
			}
			best[i] = min(best[i], took)
			answers[i] = answer
		}
		if answers[0] != answers[1] {
			return best, fmt.Errorf("the answers differ: %q and %q", answers[0], answers[1])
		}
	}
	return best, nil
}

// session returns a new one that has run some statements.
func (b deltaBench) session(statements ...string) (backend.Backend, error) {
	s, err := engine.NewSession(b.settings)
	for _, sql := range statements {
		if err == nil {
			_, err = s.Execute(b.ctx, backend.Request{SQL: sql})
		}
	}
	return s, err
}

// timed returns the trial of a statement, whose answer is what describe makes of its result.
func (b deltaBench) timed(s backend.Backend, sql string, describe func(*backend.Result) string) trial {
	return func() (time.Duration, string, error) {
		began := time.Now()
		result, err := s.Execute(b.ctx, backend.Request{SQL: sql})
		if err != nil {
			return 0, "", err
		}
		return time.Since(began), describe(result), nil
	}
}

// python returns the trial of a program that sets answer. Starting Python, and importing, do not count.
func (b deltaBench) python(program string) trial {
	const frame = "import time, deltalake, pyarrow.parquet\nbegan = time.perf_counter()\n%s\n" +
		"print(time.perf_counter() - began, answer, end='')"
	return func() (time.Duration, string, error) {
		python := exec.CommandContext(b.ctx, "python", "-c", fmt.Sprintf(frame, program))
		python.Stderr = os.Stderr
		printed, err := python.Output()
		if err != nil {
			return 0, "", err
		}
		took, answer, _ := strings.Cut(string(printed), " ")
		seconds, err := strconv.ParseFloat(took, 64)
		return time.Duration(seconds * float64(time.Second)), answer, err
	}
}

// tpch reads the generated Parquet files, and Delta tables that Matchbook has made of them.
func (b deltaBench) tpch() error {
	paths, err := tpchFiles(b.ctx, b.options)
	if err != nil {
		return err
	}
	var overDelta, overParquet []string
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".parquet")
		table := filepath.Join(b.folder, name)
		const view = "CREATE TEMPORARY VIEW %s USING %s OPTIONS (path '%s')"
		overParquet = append(overParquet, fmt.Sprintf(view, name, "parquet", path))
		overDelta = append(overDelta,
			fmt.Sprintf("CREATE TABLE delta.`%s` USING delta AS SELECT * FROM '%s'", table, path),
			fmt.Sprintf(view, name, "delta", table))
	}
	ofDelta, err := b.session(overDelta...)
	if err != nil {
		return err
	}
	ofParquet, err := b.session(overParquet...)
	if err != nil {
		return err
	}
	return b.raceQueries(ofDelta, ofParquet)
}

func (b deltaBench) raceQueries(ofDelta, ofParquet backend.Backend) error {
	d, err := openDuck()
	if err != nil {
		return err
	}
	defer d.Close()
	queries, err := tpchQueries(b.ctx, d)
	if err != nil {
		return err
	}

	count := func(r *backend.Result) string { return fmt.Sprint(r.Len(), " rows") }
	return reportEach(queries, func(q query) ([2]time.Duration, error) {
		return b.bestOf(b.timed(ofDelta, q.run.ours, count), b.timed(ofParquet, q.run.ours, count))
	})
}
