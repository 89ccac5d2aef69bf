// Package laketest runs statements on a Delta table in a temporary folder, and looks at its files.
package laketest

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// Lake is a session with a folder, which its statements call $d. They call the Delta table in $d/t $t.
type Lake struct {
	*testing.T
	Session *session.Session
	Folder  string
}

// New returns an empty folder's Lake, after some statements.
func New(t *testing.T, statements ...string) Lake {
	t.Helper()
	l := Lake{T: t, Folder: t.TempDir()}.Another()
	l.Exec(statements...)
	return l
}

// Another returns a second kernel with the same warehouse.
func (l Lake) Another() Lake {
	l.Session = sqltest.Open(l.T, sqltest.Default)
	l.Exec("SET spark.sql.warehouse.dir = $d/warehouse")
	return l
}

// Set gives the session some settings, such as those of a store.
func (l Lake) Set(settings map[string]string) Lake {
	l.Helper()
	for key, value := range settings {
		l.Exec("SET " + key + " = " + value)
	}
	return l
}

// Expand spells out $t and $d.
func (l Lake) Expand(sql string) string {
	return strings.NewReplacer("$t", "delta.`"+l.Path("t")+"`", "$d", l.Folder).Replace(sql)
}

// Try runs a statement, and returns its error.
func (l Lake) Try(sql string) error {
	_, err := l.Session.Execute(l.Context(), backend.Request{SQL: l.Expand(sql)})
	return err
}

// Exec runs statements that must succeed.
func (l Lake) Exec(statements ...string) {
	l.Helper()
	for _, sql := range statements {
		if err := l.Try(sql); err != nil {
			l.Fatalf("%s: %v", sql, err)
		}
	}
}

// Rows returns the sorted rows of a statement, with | between their values.
func (l Lake) Rows(sql string) []string {
	l.Helper()
	rows := sqltest.Answer(l, l.Session, l.Expand(sql))
	for i, row := range rows {
		rows[i] = strings.NewReplacer("\t", "|", l.Folder, "$d").Replace(row)
	}
	slices.Sort(rows)
	return rows
}

// Expect checks the rows of a statement, in any order, with | between their values.
func (l Lake) Expect(sql string, want ...string) {
	l.Helper()
	if got := l.Rows(sql); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		l.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

// ExpectError checks that a statement's error, with its hint, has some texts in it, such as its class.
func (l Lake) ExpectError(sql string, texts ...string) {
	l.Helper()
	err := l.Try(sql)
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error()+sqlerr.From(err).Hint, text) {
			l.Errorf("%s gives the error %v, want one with %s", sql, err, text)
		}
	}
}

var skippedFiles = regexp.MustCompile(`SkippedFiles: (\d+) of (\d+)`)

// SkippedFiles returns how many files a query's plan skips, and of how many.
func (l Lake) SkippedFiles(query string) (skipped, all int) {
	l.Helper()
	plan := strings.Join(l.Rows("EXPLAIN "+query), "\n")
	match := skippedFiles.FindStringSubmatch(plan)
	if match == nil {
		l.Fatalf("no files are counted in %s", plan)
	}
	skipped, _ = strconv.Atoi(match[1])
	all, _ = strconv.Atoi(match[2])
	return skipped, all
}

// Path returns where a name in $d lies.
func (l Lake) Path(name string) string { return filepath.Join(l.Folder, name) }

// Read returns the text of a file in $d.
func (l Lake) Read(name string) string {
	l.Helper()
	content, err := os.ReadFile(l.Path(name))
	l.Check(err)
	return string(content)
}

// Write makes a file in $d, whose text may have $t and $d too.
func (l Lake) Write(name, content string) {
	l.Helper()
	l.Check(os.MkdirAll(filepath.Dir(l.Path(name)), 0o755))
	l.Check(os.WriteFile(l.Path(name), []byte(l.Expand(content)), 0o644))
}

// Glob returns the paths that a pattern in $d matches.
func (l Lake) Glob(pattern string) []string {
	l.Helper()
	paths, err := filepath.Glob(l.Path(pattern))
	l.Check(err)
	return paths
}

// Check ends the test at an error.
func (l Lake) Check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}
