package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// pyspark times one PySpark client against Matchbook, Spark and Sail. The work is in frames/; this hands it TPC-H.
func pyspark(ctx context.Context, o options) error {
	tables, err := tpchFiles(ctx, o)
	if err != nil {
		return err
	}
	d, err := openDuck()
	if err != nil {
		return err
	}
	defer d.Close()
	queries, err := tpchQueries(ctx, d)
	if err != nil {
		return err
	}

	texts := make([]string, len(queries))
	for i, q := range queries {
		texts[i] = q.run.ours
	}
	job, err := json.Marshal(map[string]any{
		"tables": tables, "queries": texts, "runs": o.runs, "only": o.only, "settings": o.settings,
	})
	if err != nil {
		return err
	}
	python := exec.CommandContext(ctx, "python", "-B", filepath.Join("frames", "compare.py"))
	python.Stdin = strings.NewReader(string(job))
	python.Stdout = os.Stdout
	python.Stderr = os.Stderr
	return python.Run()
}
