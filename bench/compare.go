package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
)

// contest is the two engines, with the same tables.
type contest struct {
	options
	session backend.Backend
	duck    duck
	// checksValues compares the answers themselves, and not only how many rows they have.
	checksValues bool
}

func newContest(o options) (*contest, error) {
	o.settings["matchbook.display.format"] = "tsv"
	session, err := engine.NewSession(o.settings)
	if err != nil {
		return nil, err
	}
	d, err := openDuck()
	return &contest{options: o, session: session, duck: d}, err
}

func (c *contest) count(ctx context.Context, sql string) (int, error) {
	result, err := c.session.Execute(ctx, backend.Request{SQL: sql})
	if err != nil {
		return 0, err
	}
	return result.Len(), nil
}

func (c *contest) addTable(ctx context.Context, path string) error {
	name := strings.TrimSuffix(filepath.Base(path), ".parquet")
	kind := "VIEW"
	_, err := c.count(ctx, fmt.Sprintf("CREATE TEMPORARY VIEW %s USING parquet OPTIONS (path '%s')", name, path))
	if err == nil && c.cached {
		kind = "TABLE"
		_, err = c.count(ctx, "CACHE TABLE "+name)
	}
	if err == nil {
		_, err = c.duck.ExecContext(ctx, fmt.Sprintf("CREATE %s %s AS SELECT * FROM '%s'", kind, name, path))
	}
	return err
}

// compare runs queries over the TPC-H tables.
func compare(ctx context.Context, o options, list func(context.Context, duck) ([]query, error)) error {
	paths, err := tpchFiles(ctx, o)
	if err != nil {
		return err
	}

	c, err := newContest(o)
	if err != nil {
		return err
	}
	defer c.duck.Close()
	for _, path := range paths {
		if err := c.addTable(ctx, path); err != nil {
			return err
		}
	}

	queries, err := list(ctx, c.duck)
	if err != nil {
		return err
	}
	return c.race(ctx, queries)
}

// race prints each query's best times, and the totals.
func (c *contest) race(ctx context.Context, queries []query) error {
	if c.alone {
		return c.runAlone(ctx, queries)
	}
	fmt.Printf("%-16s%12s%12s%8s\n", "", "Matchbook", "DuckDB", "ratio")
	picked := slices.DeleteFunc(slices.Clone(queries), func(q query) bool { return !c.picks(q.name) })
	return reportEach(picked, func(q query) ([2]time.Duration, error) { return c.time(ctx, q) })
}

// reportEach prints the two times that measure gives for each query, and their totals.
func reportEach(queries []query, measure func(query) ([2]time.Duration, error)) error {
	var totals [2]time.Duration
	for _, q := range queries {
		best, err := measure(q)
		if err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
		report(q.name, best)
		totals[0] += best[0]
		totals[1] += best[1]
	}
	report("total", totals)
	return nil
}

func (c *contest) runAlone(ctx context.Context, queries []query) error {
	for _, q := range slices.Repeat(queries, c.runs) {
		if _, err := c.count(ctx, q.run.ours); err != nil {
			return fmt.Errorf("%s: %w", q.name, err)
		}
	}
	return nil
}

func (c *contest) time(ctx context.Context, q query) (best [2]time.Duration, err error) {
	best = [2]time.Duration{math.MaxInt64, math.MaxInt64}
	var rows [2]int
	texts := [2]string{q.run.ours, q.run.theirs}
	for range c.runs {
		for i, count := range []func(context.Context, string) (int, error){c.count, c.duck.count} {
			began := time.Now()
			rows[i], err = count(ctx, texts[i])
			if err != nil {
				return best, err
			}
			best[i] = min(best[i], time.Since(began))
		}
	}

	switch {
	case c.checksValues:
		err = c.compareValues(ctx, cmp.Or(q.check, q.run))
	case rows[0] != rows[1]:
		err = fmt.Errorf("%d rows, but DuckDB has %d", rows[0], rows[1])
	}
	return best, err
}

func report(name string, times [2]time.Duration) {
	ours, theirs := times[0], times[1]
	ratio := float64(ours) / float64(theirs)
	fmt.Printf("%-16s%9d ms%9d ms%8.2f\n", name, ours.Milliseconds(), theirs.Milliseconds(), ratio)
}
