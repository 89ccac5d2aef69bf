package delta_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/test/sqltest"
)

// lake is a session with one table, which its statements call $t.
type lake struct {
	*testing.T
	session *session.Session
	folder  string
}

func newLake(t *testing.T, statements ...string) lake {
	t.Helper()
	l := lake{t, sqltest.Open(t, sqltest.Default), filepath.Join(t.TempDir(), "t")}
	l.run(statements...)
	return l
}

func (l lake) expand(sql string) string { return strings.ReplaceAll(sql, "$t", "delta.`"+l.folder+"`") }

func (l lake) try(sql string) error {
	_, err := l.session.Execute(l.Context(), backend.Request{SQL: l.expand(sql)})
	return err
}

func (l lake) run(statements ...string) {
	l.Helper()
	for _, sql := range statements {
		if err := l.try(sql); err != nil {
			l.Fatalf("%s: %v", sql, err)
		}
	}
}

// expect checks the rows of a query, in any order, with | between their values.
func (l lake) expect(sql string, want ...string) {
	l.Helper()
	got := sqltest.Answer(l, l.session, l.expand(sql))
	for i, row := range got {
		got[i] = strings.ReplaceAll(row, "\t", "|")
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		l.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

// expectError checks that a statement's error has some texts in it, such as its class.
func (l lake) expectError(sql string, texts ...string) {
	l.Helper()
	err := l.try(sql)
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			l.Errorf("%s gives the error %v, want one with %s", sql, err, text)
		}
	}
}

func (l lake) logPath(version int, kind string) string {
	return filepath.Join(l.folder, "_delta_log", fmt.Sprintf("%020d.%s", version, kind))
}

func (l lake) commitText(version int) string {
	l.Helper()
	content, err := os.ReadFile(l.logPath(version, "json"))
	l.check(err)
	return string(content)
}

func (l lake) writeCommit(version int, lines ...string) {
	l.Helper()
	l.check(os.WriteFile(l.logPath(version, "json"), []byte(strings.Join(lines, "\n")), 0o644))
}

func (l lake) glob(pattern string) []string {
	l.Helper()
	paths, err := filepath.Glob(filepath.Join(l.folder, pattern))
	l.check(err)
	return paths
}

func (l lake) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}
