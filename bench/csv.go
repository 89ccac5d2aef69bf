package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// summary is the aggregation of TPC-H's first query, over any source.
const summary = `SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice),
	sum(l_extendedprice * (1 - l_discount)), sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
	avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
FROM %s WHERE l_shipdate <= DATE '1998-09-02' GROUP BY ALL`

// compareCSV aggregates lineitem as CSV, with no columns given to either engine.
func compareCSV(ctx context.Context, o options) error {
	c, err := newContest(o)
	if err != nil {
		return err
	}
	defer c.duck.Close()
	path, err := c.lineitemCSV(ctx)
	if err != nil {
		return err
	}

	from := "'" + path + "'"
	// Matchbook infers types from all of a file that it has not seen, where DuckDB takes a sample.
	unseen := commonQuery("first summary", fmt.Sprintf(summary, from))
	once := *c
	once.runs = 1
	var best [2]time.Duration
	for run := range c.runs {
		if err := os.Chtimes(path, time.Now(), time.Now()); err != nil {
			return err
		}
		times, err := once.time(ctx, unseen)
		if err != nil {
			return err
		}
		if run == 0 {
			best = times
		}
		best = [2]time.Duration{min(best[0], times[0]), min(best[1], times[1])}
	}

	err = c.race(ctx, []query{
		{name: "summary", run: unseen.run},
		commonQuery("comments", "SELECT l_shipmode, max(l_comment) FROM "+from+" GROUP BY ALL"),
	})
	report(unseen.name, best)
	return err
}

// lineitemCSV returns the path of the file, and writes it the first time.
func (c *contest) lineitemCSV(ctx context.Context) (string, error) {
	tables, err := tpchFiles(ctx, c.options)
	if err != nil {
		return "", err
	}
	folder := filepath.Dir(tables[0])
	path := filepath.Join(folder, "lineitem.csv")
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	source := filepath.Join(folder, "lineitem.parquet")
	_, err = c.duck.ExecContext(ctx, fmt.Sprintf("COPY (FROM '%s') TO '%s' (USE_TMP_FILE true)", source, path))
	return path, err
}
