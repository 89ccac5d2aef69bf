package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// delta times Delta tables: TPC-H beside Parquet, and MERGE and planning beside deltalake, which python must have.
func delta(ctx context.Context, o options) error {
	folder, err := os.MkdirTemp("", "matchbook-delta")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := deltaBench{pairBench{options: o, ctx: ctx, folder: folder}}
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

type deltaBench struct{ pairBench }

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
