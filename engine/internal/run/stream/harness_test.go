package stream_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// user is a session over a folder, which its statements call DIR.
type user struct {
	*testing.T
	*session.Session
	dir string
}

func newUser(t *testing.T, dir string) user { return newTunedUser(t, dir, query.Tuning{}) }

func newTunedUser(t *testing.T, dir string, tuning query.Tuning) user {
	settings := map[string]string{"spark.sql.warehouse.dir": filepath.Join(dir, "warehouse"), "matchbook.threads": "2"}
	s := sqltest.Open(t, sqltest.Condition{Settings: settings, Tuning: tuning})
	return user{t, s, dir}
}

func sorted(r *backend.Result) string {
	return strings.Join(slices.Sorted(strings.SplitSeq(r.TSV(), "\n")), "\n")
}

func (u user) must(r *backend.Result, err error) *backend.Result {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
	return r
}

func (u user) try(sql string) (*backend.Result, error) {
	return u.Execute(u.Context(), backend.Request{SQL: strings.ReplaceAll(sql, "DIR", u.dir)})
}

// sql runs statements, and returns the sorted rows of the last.
func (u user) sql(statements ...string) (rows string) {
	u.Helper()
	for _, sql := range statements {
		rows = sorted(u.must(u.try(sql)))
	}
	return rows
}

// once runs a query under the name q, as start does.
func (u user) once(sql string) string {
	u.Helper()
	return sorted(u.must(u.Stream(u.Context(), "q", sql, true)))
}

func (u user) start(sql string) *backend.Result {
	u.Helper()
	return u.must(u.Stream(u.Context(), "q", sql, false))
}

// append adds text to a file.
func (u user) append(name, text string) {
	path := filepath.Join(u.dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o777)
	f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err == nil {
		_, err = f.WriteString(text)
		_ = f.Close()
	}
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) equal(got, want string) {
	u.Helper()
	if got != want {
		u.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func (u user) fails(class string, _ *backend.Result, err error) {
	u.Helper()
	if err == nil || sqlerr.From(err).Class != class {
		u.Errorf("got %v, want %s", err, class)
	}
}

func (u user) refuses(class, name, sql string) {
	u.Helper()
	r, err := u.Stream(u.Context(), name, sql, true)
	u.fails(class, r, err)
}

func (u user) await(what string, holds func() bool) {
	u.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.Fatalf("never saw %s:\n%s", what, u.must(u.Streams(u.Context())).TSV())
		}
	}
}

func (u user) eventually(want string) {
	u.Helper()
	u.await(want, func() bool { return u.sql("TABLE q") == want })
}

// status returns a column of a query's row in %streams.
func (u user) status(name, column string) string {
	listed := u.must(u.Streams(u.Context()))
	for row := range listed.Text() {
		for i, c := range listed.Columns {
			if row[0].Text == name && c.Name == column {
				return row[i].Text
			}
		}
	}
	return ""
}
