package main

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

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
	folder, err := os.MkdirTemp("", "matchbook-stores")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := storeBench{pairBench{options: o, ctx: ctx, folder: folder}, cloudtest.NewFake()}
	defer b.s3.Close()
	maps.Copy(b.settings, b.s3.Settings)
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

// storeBench's sessions each have an engine of their own, which has fetched nothing.
type storeBench struct {
	pairBench
	s3 *cloudtest.Fake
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
	remote, local, err := b.sessions(views)
	if err != nil {
		return err
	}
	once := b.pairBench
	once.runs = 1
	heading := func(title string) { fmt.Printf("%-16s%12s%12s%8s\n", title, "S3", "disk", "ratio") }

	heading("a first pass")
	if err := once.raceQueries(remote, local); err != nil {
		return err
	}
	heading("best runs")
	if err := b.raceQueries(remote, local); err != nil {
		return err
	}
	heading("no bytes kept")
	return b.eachTPCH(func(q query) ([2]time.Duration, error) {
		remote, local, err := b.sessions(views)
		if err != nil {
			return [2]time.Duration{}, err
		}
		return once.race(remote, local, q)
	})
}

func (b storeBench) sessions(views [2][]string) (remote, local backend.Backend, err error) {
	remote, err = b.session(views[0]...)
	if err != nil {
		return nil, nil, err
	}
	local, err = b.session(views[1]...)
	return remote, local, err
}

// partition counts the requests for one partition of 2,000, of plain files and of Delta.
func (b storeBench) partition() error {
	const create = "CREATE TABLE %[1]s_days USING %[1]s PARTITIONED BY (day) LOCATION '%[2]s/%[1]s' " +
		"AS SELECT id, int(id DIV 100) AS day FROM range(200000)"
	_, err := b.session("SET spark.sql.warehouse.dir = "+b.folder+"/.warehouse",
		fmt.Sprintf(create, "parquet", b.folder), fmt.Sprintf(create, "delta", b.folder))
	if err != nil {
		return err
	}
	if err := b.upload(); err != nil {
		return err
	}

	fmt.Printf("%-32s%12s%12s\n", "one partition of 2,000", "requests", "time")
	for _, table := range []string{"parquet.`s3://data/parquet`", "'s3://data/parquet'", "delta.`s3://data/delta`"} {
		session, err := b.session()
		if err != nil {
			return err
		}
		before := b.s3.Requests.Load()
		took, rows, err := b.timed(session, "SELECT * FROM "+table+" WHERE day = 1234", countRows)()
		if err != nil {
			return err
		}
		fmt.Printf("%-32s%12d%9d ms for %s\n", table, b.s3.Requests.Load()-before, took.Milliseconds(), rows)
	}
	return nil
}

func (b storeBench) upload() error {
	files := os.DirFS(b.folder)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return b.s3.Put(name, content)
	})
}
