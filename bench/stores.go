package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/internal/cloudtest"
)

// requestDelay is about what a request to S3 takes from within its region.
const requestDelay = 30 * time.Millisecond

// stores times queries over an S3 in this process, which holds up each request.
func stores(ctx context.Context, o options) error {
	for name, value := range cloudtest.Isolation {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	b := storeBench{options: o, ctx: ctx, s3: cloudtest.NewFake()}
	defer b.s3.Close()
	b.s3.Intercept(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		time.Sleep(requestDelay)
		server.ServeHTTP(w, r)
	})
	if o.picks("tpch") {
		if err := b.tpch(); err != nil {
			return err
		}
	}
	if o.picks("partition") {
		return b.partition()
	}
	return nil
}

type storeBench struct {
	options
	ctx context.Context
	s3  *cloudtest.Fake
}

// open returns a session of a new engine, which has fetched nothing, after some statements.
func (b storeBench) open(statements ...string) (backend.Backend, error) {
	settings := maps.Clone(b.s3.Settings)
	maps.Copy(settings, b.settings)
	session, err := engine.NewSession(settings)
	if err != nil {
		return nil, err
	}
	for _, sql := range statements {
		if _, err := session.Execute(b.ctx, backend.Request{SQL: sql}); err != nil {
			return nil, err
		}
	}
	return session, nil
}

// timeQuery returns how long a query takes, and how many rows it has.
func (b storeBench) timeQuery(session backend.Backend, sql string) (time.Duration, int, error) {
	began := time.Now()
	result, err := session.Execute(b.ctx, backend.Request{SQL: sql})
	if err != nil {
		return 0, 0, err
	}
	return time.Since(began), result.Len(), nil
}

// tpchViews uploads the tables, and returns the statements that name them in the bucket and on the disk.
func (b storeBench) tpchViews() (views [2][]string, _ error) {
	paths, err := tpchFiles(b.ctx, b.options)
	if err != nil {
		return views, err
	}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return views, err
		}
		file := filepath.Base(path)
		if err := b.s3.Put(file, content); err != nil {
			return views, err
		}
		const view = "CREATE TEMPORARY VIEW %s USING parquet OPTIONS (path '%s')"
		name := strings.TrimSuffix(file, ".parquet")
		views[0] = append(views[0], fmt.Sprintf(view, name, b.s3.Root+"/"+file))
		views[1] = append(views[1], fmt.Sprintf(view, name, path))
	}
	return views, nil
}

func (b storeBench) tpch() error {
	views, err := b.tpchViews()
	if err != nil {
		return err
	}
	d, err := openDuck()
	if err != nil {
		return err
	}
	defer d.Close()
	queries, err := tpchQueries(b.ctx, d)
	if err != nil {
		return err
	}

	var sessions [2]backend.Backend
	renew := func() error {
		for side := range sessions {
			sessions[side], err = b.open(views[side]...)
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := renew(); err != nil {
		return err
	}
	for _, pass := range []struct {
		title   string
		measure func(query) ([2]time.Duration, error)
	}{
		{"a first pass", func(q query) ([2]time.Duration, error) { return b.bestOf(1, sessions, q) }},
		{"best runs", func(q query) ([2]time.Duration, error) { return b.bestOf(b.runs, sessions, q) }},
		{"no bytes kept", func(q query) ([2]time.Duration, error) {
			if err := renew(); err != nil {
				return [2]time.Duration{}, err
			}
			return b.bestOf(1, sessions, q)
		}},
	} {
		fmt.Printf("%-16s%12s%12s%8s\n", pass.title, "S3", "disk", "ratio")
		if err := reportEach(queries, pass.measure); err != nil {
			return err
		}
	}
	return nil
}

// bestOf runs a query in two sessions, turn by turn.
func (b storeBench) bestOf(runs int, sessions [2]backend.Backend, q query) ([2]time.Duration, error) {
	best := [2]time.Duration{math.MaxInt64, math.MaxInt64}
	var rows [2]int
	for range runs {
		for side, session := range sessions {
			took, n, err := b.timeQuery(session, q.run.ours)
			if err != nil {
				return best, err
			}
			best[side], rows[side] = min(best[side], took), n
		}
	}
	if rows[0] != rows[1] {
		return best, fmt.Errorf("%d rows from S3, but %d from the disk", rows[0], rows[1])
	}
	return best, nil
}

// partition counts the requests for one partition of 2,000, of plain files and of Delta.
func (b storeBench) partition() error {
	folder, err := os.MkdirTemp("", "matchbook-stores")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	const create = "CREATE TABLE %[1]s_days USING %[1]s PARTITIONED BY (day) LOCATION '%[2]s/%[1]s' " +
		"AS SELECT id, int(id DIV 100) AS day FROM range(200000)"
	_, err = b.open("SET spark.sql.warehouse.dir = "+folder+"/.warehouse",
		fmt.Sprintf(create, "parquet", folder), fmt.Sprintf(create, "delta", folder))
	if err != nil {
		return err
	}
	if err := b.upload(folder); err != nil {
		return err
	}

	fmt.Printf("%-32s%12s%12s\n", "one partition of 2,000", "requests", "time")
	for _, table := range []string{"parquet.`s3://data/parquet`", "'s3://data/parquet'", "delta.`s3://data/delta`"} {
		session, err := b.open()
		if err != nil {
			return err
		}
		before := b.s3.Requests.Load()
		took, rows, err := b.timeQuery(session, "SELECT * FROM "+table+" WHERE day = 1234")
		if err != nil || rows != 100 {
			return fmt.Errorf("%s gives %d rows: %w", table, rows, err)
		}
		fmt.Printf("%-32s%12d%9d ms\n", table, b.s3.Requests.Load()-before, took.Milliseconds())
	}
	return nil
}

func (b storeBench) upload(folder string) error {
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			return err
		}
		return b.s3.Put(name, content)
	})
}
