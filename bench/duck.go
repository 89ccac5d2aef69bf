package main

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	_ "github.com/duckdb/duckdb-go/v2"
)

// duck is DuckDB, the peer and the generator of data.
type duck struct{ *sql.DB }

// openDuck returns an empty database that sorts NULLs as Spark does, and downloads nothing.
func openDuck() (duck, error) {
	db, err := sql.Open("duckdb",
		"?autoinstall_known_extensions=false&default_null_order=nulls_first_on_asc_last_on_desc")
	return duck{db}, err
}

func (d duck) count(ctx context.Context, query string) (n int, err error) {
	rows, err := d.QueryContext(ctx, query)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	for rows.Next() {
		n++
	}
	return n, rows.Err()
}

func (d duck) rows(ctx context.Context, query string) (all [][]any, err error) {
	rows, err := d.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		row, targets := make([]any, len(names)), make([]any, len(names))
		for i := range row {
			targets[i] = &row[i]
		}
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// tpchFiles returns the Parquet file of each TPC-H table, and generates them the first time.
func tpchFiles(ctx context.Context, o options) ([]string, error) {
	folder := filepath.Join(o.data, fmt.Sprint("tpch-", o.scale))
	if _, err := os.Stat(filepath.Join(folder, "load.sql")); err != nil {
		if err := generate(ctx, o.scale, folder); err != nil {
			return nil, err
		}
	}
	return filepath.Glob(filepath.Join(folder, "*.parquet"))
}

func generate(ctx context.Context, scale float64, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	d, err := openDuck()
	if err != nil {
		return err
	}
	defer d.Close()
	script := fmt.Sprintf("CALL dbgen(sf = %v); EXPORT DATABASE '%s' (FORMAT parquet)", scale, folder)
	_, err = d.ExecContext(ctx, script)
	return err
}

func tpchQueries(ctx context.Context, d duck) (queries []query, err error) {
	rows, err := d.QueryContext(ctx,
		"SELECT 'q' || query_nr, rtrim(query, ';' || chr(10)) FROM tpch_queries() ORDER BY query_nr")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var name, text string
		if err := rows.Scan(&name, &text); err != nil {
			return nil, err
		}
		queries = append(queries, commonQuery(name, text))
	}
	return queries, rows.Err()
}
