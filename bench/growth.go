package main

import (
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
)

// growthCase is work that comes in any size.
type growthCase struct {
	name string
	size int
	// prepare makes what the work needs, and returns the part that is timed.
	prepare func(b workbench, n int) (work func() error, err error)
}

// workbench is a new session and an empty folder.
type workbench struct {
	ctx     context.Context
	session backend.Backend
	folder  string
}

func (b workbench) run(statements ...string) error {
	for _, sql := range statements {
		if _, err := b.session.Execute(b.ctx, backend.Request{SQL: sql}); err != nil {
			return err
		}
	}
	return nil
}

// expectRows fails unless a table has so many rows.
func (b workbench) expectRows(table string, rows int) error {
	return b.run(fmt.Sprintf("SELECT assert_true(count(*) = %d) FROM %s", rows, table))
}

// growth times each case at a tenth of its size and at the whole, which should take ten times as long.
func growth(ctx context.Context, o options) error {
	fmt.Printf("%-20s%8s%12s%12s%8s\n", "", "size", "a tenth", "all", "ratio")
	for _, c := range slices.Concat(chainCases(), fileCases) {
		if !o.picks(c.name) {
			continue
		}
		small, err := c.time(ctx, o, c.size/10)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		large, err := c.time(ctx, o, c.size)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		ratio := large.Seconds() / small.Seconds()
		fmt.Printf("%-20s%8d%9.1f ms%9.1f ms%8.1f\n", c.name, c.size, small.Seconds()*1e3, large.Seconds()*1e3, ratio)
	}
	return nil
}

// longRun is a time that another run would not improve by enough to be worth the wait.
const longRun = 2 * time.Second

// time returns the best of the runs. Each starts afresh, so that none gains by what another has learnt of the files.
func (c growthCase) time(ctx context.Context, o options, n int) (time.Duration, error) {
	best := time.Duration(math.MaxInt64)
	for range o.runs {
		elapsed, err := c.timeOnce(ctx, o, n)
		if err != nil {
			return 0, err
		}
		best = min(best, elapsed)
		if best > longRun {
			break
		}
	}
	return best, nil
}

func (c growthCase) timeOnce(ctx context.Context, o options, n int) (time.Duration, error) {
	folder, err := os.MkdirTemp("", "matchbook-growth")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	settings := maps.Clone(o.settings)
	settings["spark.sql.warehouse.dir"] = filepath.Join(folder, "warehouse")
	session, err := engine.NewSession(settings)
	if err != nil {
		return 0, err
	}
	defer session.Close()

	work, err := c.prepare(workbench{ctx, session, folder}, n)
	if err != nil {
		return 0, err
	}
	runtime.GC()
	began := time.Now()
	err = work()
	return time.Since(began), err
}

func chainCases() (cases []growthCase) {
	for _, c := range chains {
		cases = append(cases, growthCase{c.name, c.parts, func(b workbench, n int) (func() error, error) {
			sql := c.text(n)
			return func() error { return b.run(sql) }, b.run("CREATE TABLE t AS " + chainTable)
		}})
	}
	return append(cases, growthCase{"views", 90, viewsUponViews})
}

func viewsUponViews(b workbench, n int) (func() error, error) {
	statements := []string{"CREATE TEMPORARY VIEW v0 AS " + chainTable}
	for i := range n {
		const view = "CREATE TEMPORARY VIEW v{j} AS SELECT id + 1 AS id, k FROM v{i} WHERE k <> -{j}"
		statements = append(statements, numbered(view, i))
	}
	return func() error { return b.expectRows(numbered("v{i}", n), 100) }, b.run(statements...)
}
