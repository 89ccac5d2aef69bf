package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/backend"
)

const logCommits, logPartitions = 100, 200

const loggedFile = `{"add":{"path":"day=%[2]d/part-%08[1]d-0f27b9eb-f75f-47e1-ba42-df246d596936.snappy.parquet",` +
	`"partitionValues":{"day":"%[2]d"},"size":1000000,"modificationTime":1700000000000,"dataChange":true,"stats":` +
	`"{\"numRecords\":1000,\"minValues\":{\"id\":%[1]d000,\"name\":\"aaron\",\"amount\":0.5},` +
	`\"maxValues\":{\"id\":%[1]d999,\"name\":\"zoe\",\"amount\":99.5},` +
	`\"nullCount\":{\"id\":0,\"name\":3,\"amount\":0}}"}}` + "\n"

const theirPlan = `answer = len(deltalake.DeltaTable(%q).file_uris(file_pruning_predicate=[("day", "=", "7")]))`

// log finds the files of one partition among 100,000, from commits alone and then from a checkpoint.
// The files themselves do not exist.
func (b deltaBench) log() error {
	table := filepath.Join(b.folder, "logged")
	s, err := b.session(fmt.Sprintf("CREATE TABLE delta.`%s` (id BIGINT, name STRING, amount DOUBLE, day INT) "+
		"USING delta PARTITIONED BY (day) TBLPROPERTIES ('delta.checkpointInterval' = %d)", table, logCommits+1))
	if err != nil {
		return err
	}
	if err := writeLog(table, int(b.scale*100_000)); err != nil {
		return err
	}

	plan := b.timed(s, fmt.Sprintf("EXPLAIN SELECT * FROM delta.`%s` WHERE day = 7", table), plannedFiles)
	race := func(name string) error {
		best, err := b.bestOf(afresh(table, plan), b.python(fmt.Sprintf(theirPlan, table)))
		report(name, best)
		return err
	}
	if err := race("commits"); err != nil {
		return err
	}
	checkpoint := fmt.Sprintf("INSERT INTO delta.`%s` VALUES (1, 'a', 1, -1)", table)
	if _, err := s.Execute(b.ctx, backend.Request{SQL: checkpoint}); err != nil {
		return err
	}
	return race("a checkpoint")
}

func writeLog(table string, files int) error {
	for commit := range logCommits {
		var actions strings.Builder
		for file := commit * files / logCommits; file < (commit+1)*files/logCommits; file++ {
			fmt.Fprintf(&actions, loggedFile, file+1, file%logPartitions)
		}
		path := filepath.Join(table, "_delta_log", fmt.Sprintf("%020d.json", commit+1))
		if err := os.WriteFile(path, []byte(actions.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// afresh touches a table's log before a trial, so that nothing that was learned from it serves again.
func afresh(table string, run trial) trial {
	return func() (time.Duration, string, error) {
		paths, _ := filepath.Glob(filepath.Join(table, "_delta_log", "*"))
		for _, path := range paths {
			if err := os.Chtimes(path, time.Now(), time.Now()); err != nil {
				return 0, "", err
			}
		}
		return run()
	}
}

var skippedFiles = regexp.MustCompile(`SkippedFiles: (\d+) of (\d+)`)

func plannedFiles(r *backend.Result) string {
	counts := skippedFiles.FindStringSubmatch(r.TSV())
	if counts == nil {
		return r.TSV()
	}
	skipped, _ := strconv.Atoi(counts[1])
	all, _ := strconv.Atoi(counts[2])
	return fmt.Sprint(all - skipped)
}
