package maintain_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/test/sqltest"
)

// lake is a session with a folder, which its statements call $d. They call the Delta table in $d/t $t.
type lake struct {
	*testing.T
	session *session.Session
	folder  string
}

const unguarded = "SET spark.databricks.delta.retentionDurationCheck.enabled = false"

func newLake(t *testing.T, statements ...string) lake {
	t.Helper()
	l := lake{T: t, folder: t.TempDir()}.another()
	l.run(statements...)
	return l
}

// another returns a second kernel with the same warehouse.
func (l lake) another() lake {
	l.session = sqltest.Open(l.T, sqltest.Default)
	l.run("SET spark.sql.warehouse.dir = $d/warehouse")
	return l
}

func (l lake) expand(sql string) string {
	return strings.NewReplacer("$t", "delta.`"+l.path("t")+"`", "$d", l.folder).Replace(sql)
}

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

func (l lake) rows(sql string) []string {
	l.Helper()
	rows := sqltest.Answer(l, l.session, l.expand(sql))
	for i, row := range rows {
		rows[i] = strings.NewReplacer("\t", "|", l.folder, "$d").Replace(row)
	}
	slices.Sort(rows)
	return rows
}

// expect checks the rows of a statement, in any order, with | between their values.
func (l lake) expect(sql string, want ...string) {
	l.Helper()
	if got := l.rows(sql); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		l.Errorf("%s gives %q, want %q", sql, got, want)
	}
}

func (l lake) expectError(sql, text string) {
	l.Helper()
	if err := l.try(sql); err == nil || !strings.Contains(err.Error(), text) {
		l.Errorf("%s gives the error %v, want one with %s", sql, err, text)
	}
}

var skippedFiles = regexp.MustCompile(`SkippedFiles: (\d+) of (\d+)`)

func (l lake) skipped(query string) (skipped, all int) {
	l.Helper()
	plan := strings.Join(l.rows("EXPLAIN "+query), "\n")
	match := skippedFiles.FindStringSubmatch(plan)
	if match == nil {
		l.Fatalf("no files are counted in %s", plan)
	}
	skipped, _ = strconv.Atoi(match[1])
	all, _ = strconv.Atoi(match[2])
	return skipped, all
}

func (l lake) path(name string) string { return filepath.Join(l.folder, name) }

func commitName(version int) string { return fmt.Sprintf("t/_delta_log/%020d.json", version) }

func (l lake) read(name string) string {
	l.Helper()
	content, err := os.ReadFile(l.path(name))
	l.check(err)
	return string(content)
}

func (l lake) write(name, content string) {
	l.Helper()
	l.check(os.MkdirAll(filepath.Dir(l.path(name)), 0o755))
	l.check(os.WriteFile(l.path(name), []byte(l.expand(content)), 0o644))
}

func (l lake) glob(pattern string) []string {
	l.Helper()
	paths, err := filepath.Glob(l.path(pattern))
	l.check(err)
	return paths
}

func (l lake) expectFiles(pattern string, want int) {
	l.Helper()
	if got := l.glob(pattern); len(got) != want {
		l.Errorf("%s matches %q, want %d files", pattern, got, want)
	}
}

var deletionTime = regexp.MustCompile(`"deletionTimestamp":\d+`)

// age moves all that has happened so far some days into the past.
func (l lake) age(days int) {
	l.Helper()
	then := time.Now().AddDate(0, 0, -days)
	for _, path := range l.glob("t/_delta_log/*.json") {
		name, _ := filepath.Rel(l.folder, path)
		l.write(name, deletionTime.ReplaceAllString(l.read(name), fmt.Sprint(`"deletionTimestamp":`, then.UnixMilli())))
	}
	l.check(filepath.WalkDir(l.folder, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, then, then)
	}))
}

func (l lake) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}
