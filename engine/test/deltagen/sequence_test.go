package deltagen

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
	"matchbook/engine/types"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "that of the first table")
	statements = flag.Int("statements", 0, "how many to run, if not the test's usual number")
)

const statementsPerTable = 20

// eachTable runs a test for as many seeds as the statements take.
func eachTable(t *testing.T, usual int, test func(*testing.T, uint64)) {
	count := usual
	if *statements > 0 {
		count = *statements
	}
	for i := range uint64((count + statementsPerTable - 1) / statementsPerTable) {
		t.Run(fmt.Sprint("seed ", *firstSeed+i), func(t *testing.T) { test(t, *firstSeed+i) })
	}
}

// zone has summer time, so that a timestamp which is spelled without its offset can be mistaken.
const zone = "America/New_York"

// copyOfTable is one of the folders to which the same statements are applied.
type copyOfTable struct {
	folder   string
	versions []int // that each step has left
}

func newCopy(t *testing.T) *copyOfTable { return &copyOfTable{folder: filepath.Join(t.TempDir(), "t")} }

func (c *copyOfTable) name() string { return "delta.`" + c.folder + "`" }

// answer is the outcome of a statement: an error's class, or the types and the sorted rows.
type answer struct {
	text    string
	columns []types.Field
	err     *sqlerr.Error
}

func (a answer) String() string {
	if a.err != nil {
		return fmt.Sprintf("%.500v", a.err)
	}
	return a.text
}

func ask(t *testing.T, b backend.Backend, sql string) answer {
	result, err := b.Execute(t.Context(), backend.Request{SQL: sql})
	if err != nil {
		failure := sqlerr.From(err)
		class, _, _ := strings.Cut(failure.Class, ".")
		return answer{text: class, err: failure}
	}
	if result.Columns == nil {
		return answer{}
	}
	rows := slices.Sorted(strings.SplitSeq(result.TSV(), "\n"))
	text := types.Struct(result.Columns...).String() + "\n" + strings.Join(rows, "\n")
	return answer{text: text, columns: result.Columns}
}

// apply runs a step on a copy. Of a statement that succeeds, only the counts of UPDATE, DELETE and MERGE are kept.
func (c *copyOfTable) apply(t *testing.T, b backend.Backend, sql string, s Statement) answer {
	sql = strings.ReplaceAll(sql, "$t", c.name())
	if strings.Contains(sql, "$v") {
		sql = strings.ReplaceAll(sql, "$v", fmt.Sprint(c.versions[s.Restores]))
	}
	if s.Dynamic {
		ask(t, b, "SET spark.sql.sources.partitionOverwriteMode = dynamic")
		defer ask(t, b, "SET spark.sql.sources.partitionOverwriteMode = static")
	}
	outcome := ask(t, b, sql)
	commits, _ := filepath.Glob(filepath.Join(c.folder, "_delta_log", strings.Repeat("[0-9]", 20)+".json"))
	c.versions = append(c.versions, len(commits)-1)
	if outcome.err == nil && !strings.Contains(outcome.text, "num_affected_rows") {
		return answer{}
	}
	return outcome
}

func (c *copyOfTable) read(t *testing.T, b backend.Backend) answer {
	return ask(t, b, "SELECT * FROM "+c.name())
}

func (c *copyOfTable) readVersion(t *testing.T, b backend.Backend, version int) answer {
	return ask(t, b, fmt.Sprint("SELECT * FROM ", c.name(), " VERSION AS OF ", version))
}

// script is the statements so far, for the report of a difference.
type script []string

func (s script) compare(t *testing.T, what string, got, want answer) {
	t.Helper()
	if got.text != want.text {
		t.Fatalf("%s:\n%v\nwant:\n%v\nafter:\n%s;", what, got, want, strings.Join(s, ";\n"))
	}
}

func openHere(t *testing.T, condition sqltest.Condition) backend.Backend {
	s := sqltest.Open(t, condition)
	ask(t, s, "SET TIME ZONE '"+zone+"'")
	return s
}

func TestSequencesDoNotDependOnHowTheyRun(t *testing.T) {
	eachTable(t, 240, func(t *testing.T, seed uint64) {
		t.Parallel()
		conditions := []sqltest.Condition{
			sqltest.RequiredRulesOnly, sqltest.AlwaysSpill, sqltest.ShuffledJoins, sqltest.Workers(3),
		}
		usual, other := openHere(t, sqltest.Default), openHere(t, conditions[seed%4])
		a, b := newCopy(t), newCopy(t)
		g := New(seed)
		var done script
		states := []answer{{}}
		for step := range statementsPerTable {
			s := g.Next(states[step].columns)
			done = append(done, s.SQL)
			outcome := a.apply(t, usual, s.SQL, s)
			if outcome.err != nil && (step < 2 || !strings.HasPrefix(outcome.text, "DELTA_")) {
				t.Fatalf("%v\n%s", outcome.err, s.SQL)
			}
			done.compare(t, "the outcome", b.apply(t, other, s.SQL, s), outcome)
			states = append(states, a.read(t, usual))
			done.compare(t, "the rows", b.read(t, other), states[step+1])
		}
		for step, version := range a.versions {
			done.compare(t, fmt.Sprint("version ", version), a.readVersion(t, other, version), states[step+1])
		}
	})
}
