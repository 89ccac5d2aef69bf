//go:build integration

package deltagen

import (
	"errors"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/sparktest"
)

func TestStreamsOfATableThatSparkWrites(t *testing.T) {
	address := *sparkAddress
	if address == "" {
		address = "sc://" + sparktest.Start(t, "local[2]", sparktest.WithDelta(t)...).Endpoint
	}
	spark, here, table := openOnSpark(t, address), sqltest.Open(t, sqltest.Default), newCopy(t)
	named := strings.NewReplacer("$t", table.name(), "$p", "'"+table.folder+"'").Replace
	rows := func(b backend.Backend, sql string) string {
		t.Helper()
		got := ask(t, b, named(sql))
		if got.err != nil {
			t.Fatalf("%s: %v", sql, got.err)
		}
		_, text, _ := strings.Cut(got.text, "\n")
		return text
	}
	load := func(name, options string) error {
		_, err := here.Stream(t.Context(), name, named("INSERT INTO "+name+" FROM STREAM $t WITH ("+options+")"), true)
		return err
	}
	change := func(statements ...string) {
		t.Helper()
		for _, sql := range statements {
			rows(spark, sql)
		}
		err := errors.Join(load("added", "skipChangeCommits true, maxFilesPerTrigger 1"),
			load("changes", "readChangeFeed true, startingVersion 0"))
		if err != nil {
			t.Fatal(err)
		}
	}

	rows(here, "SET TIME ZONE '"+zone+"'")
	rows(here, "CREATE TABLE added (n BIGINT, k BIGINT) USING parquet")
	rows(here, "CREATE TABLE changes (n BIGINT, k BIGINT, kind STRING, version BIGINT, at TIMESTAMP) USING parquet")
	change("CREATE TABLE $t (n BIGINT, k BIGINT) USING delta PARTITIONED BY (k) "+
		"TBLPROPERTIES (delta.enableChangeDataFeed = true, delta.checkpointInterval = 3, "+
		"delta.enableDeletionVectors = true, delta.columnMapping.mode = 'name')",
		"INSERT INTO $t SELECT id, id % 2 FROM range(0, 6, 1, 1)",
		"DELETE FROM $t WHERE n = 0")
	change("INSERT INTO $t VALUES (6, 0), (7, 1)", "UPDATE $t SET n = 100 WHERE n = 2", "OPTIMIZE $t")
	change("DELETE FROM $t WHERE k = 1", "INSERT INTO $t VALUES (8, 0)")

	if got, want := rows(here, "TABLE added"), rows(here, "SELECT id, id % 2 FROM range(1, 9)"); got != want {
		t.Errorf("the added rows are\n%s\nand not\n%s", got, want)
	}
	if got, want := rows(here, "TABLE changes"), rows(spark, "FROM table_changes_by_path($p, 0)"); got != want {
		t.Errorf("the changes are\n%s\nand Spark's\n%s", got, want)
	}

	// A table that a stream fills keeps its checkpoint through Spark's upkeep.
	filled := newCopy(t).name()
	rows(spark, "CREATE TABLE "+filled+" (k BIGINT, n BIGINT) USING delta TBLPROPERTIES (delta.checkpointInterval = 1)")
	for range 2 {
		merge := "MERGE INTO " + filled + " t USING (SELECT k, count(*) AS n FROM STREAM added GROUP BY k) s " +
			"ON t.k = s.k WHEN MATCHED THEN UPDATE SET n = t.n + s.n WHEN NOT MATCHED THEN INSERT *"
		if _, err := here.Stream(t.Context(), "counts", merge, true); err != nil {
			t.Fatal(err)
		}
		rows(spark, "UPDATE "+filled+" SET n = n")
		got, want := rows(spark, "TABLE "+filled), rows(here, "SELECT k, count(*) FROM added GROUP BY k")
		if got != want {
			t.Errorf("Spark reads the counts as\n%s\nand not\n%s", got, want)
		}
		rows(here, "INSERT INTO added VALUES (9, 1)")
	}

	rows(spark, "CREATE OR REPLACE TABLE $t USING delta AS SELECT 1L AS n, 1L AS k")
	err := load("added", "skipChangeCommits true")
	if err == nil || sqlerr.From(err).Class != "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE" {
		t.Errorf("the stream of a replaced table gave %v", err)
	}
}
