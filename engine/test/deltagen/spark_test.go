//go:build integration

package deltagen

import (
	"cmp"
	"flag"
	"fmt"
	"slices"
	"testing"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/connect"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/sparktest"
)

var sparkAddress = flag.String("spark", "", "the sc:// address of a Spark Connect server that has Delta")

func openOnSpark(t *testing.T, address string) backend.Backend {
	local, err := engine.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	spark, err := connect.NewSwitch(local, map[string]string{
		"matchbook.display.format":      "tsv",
		"spark.sql.session.timeZone":    zone,
		"spark.sql.shuffle.partitions":  "1",
		"spark.sql.adaptive.enabled":    "false",
		"spark.sql.codegen.wholeStage":  "false",
		"spark.sql.codegen.factoryMode": "NO_CODEGEN",
	}, address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(spark.Close)
	return spark
}

// Each engine has a copy of the table. Halfway, for every other seed, they change places.
func TestSequencesAgreeWithSpark(t *testing.T) {
	address := *sparkAddress
	if address == "" {
		address = "sc://" + sparktest.Start(t, "local[2]", sparktest.WithDelta(t)...).Endpoint
	}
	eachTable(t, 40, func(t *testing.T, seed uint64) {
		t.Parallel()
		here, spark := openHere(t, sqltest.Default), openOnSpark(t, address)
		ours, sparks := newCopy(t), newCopy(t)
		g := New(seed)
		var done script
		var writtenHere []*copyOfTable
		states := []answer{{}}
		for step := range statementsPerTable {
			if step == statementsPerTable/2 && seed%2 == 0 {
				ours, sparks = sparks, ours
			}
			s := g.Next(states[step].columns)
			done = append(done, s.SQL)
			outcome := sparks.apply(t, spark, cmp.Or(s.ForSpark, s.SQL), s)
			done.compare(t, "our outcome", ours.apply(t, here, s.SQL, s), outcome)

			want := sparks.read(t, here)
			done.compare(t, "our table beside Spark's, both read here", ours.read(t, here), want)
			states = append(states, want)
			writtenHere = append(writtenHere, ours)
		}

		for step, c := range writtenHere {
			other := map[*copyOfTable]*copyOfTable{ours: sparks, sparks: ours}[c]
			at, want := fmt.Sprint(" after step ", step), states[step+1]
			done.compare(t, "Spark's table, read here"+at, other.readVersion(t, here, other.versions[step]), want)
			if slices.Index(c.versions, c.versions[step]) == step {
				done.compare(t, "our table, read by Spark"+at, c.readVersion(t, spark, c.versions[step]), want)
			}
		}
		done.compare(t, "Spark's table, read by Spark", sparks.read(t, spark), states[statementsPerTable])
		compareChanges(t, done, ours, here, spark)
		compareChanges(t, done, sparks, here, spark)
	})
}

// compareChanges has both engines read the change feed of a copy's last steps, if Spark can.
func compareChanges(t *testing.T, done script, c *copyOfTable, here, spark backend.Backend) {
	sql := fmt.Sprintf("SELECT * FROM table_changes_by_path('%s', %d)", c.folder, c.versions[statementsPerTable/2-2])
	if want := ask(t, spark, sql); want.err == nil {
		done.compare(t, sql, ask(t, here, sql), want)
	}
}
