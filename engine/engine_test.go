package engine_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func newEngine(t *testing.T) *engine.Engine {
	e, err := engine.New(map[string]string{
		"spark.sql.warehouse.dir":    t.TempDir(),
		"spark.sql.session.timeZone": "UTC",
		"matchbook.memory.limit":     "64m",
	})
	if err != nil {
		t.Fatal(err)
	}
	return e
}

type session struct {
	*testing.T
	backend.Backend
}

func open(t *testing.T, e *engine.Engine, settings map[string]string) session {
	s, err := e.NewSession(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return session{t, s}
}

// want checks the start of an answer, or that there is none.
func (s session) want(sql, want string) {
	s.Helper()
	got := strings.Join(sqltest.Answer(s.T, s.Backend, sql), "\n")
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		s.Errorf("%s: got %q, want %q", sql, got, want)
	}
}

func TestSessionsKeepTheirOwnState(t *testing.T) {
	e := newEngine(t)
	first := open(t, e, nil)
	second := open(t, e, map[string]string{"spark.sql.session.timeZone": "Asia/Tokyo"})
	first.want("CREATE TEMP VIEW v AS SELECT 1 AS n", "")
	first.want("DECLARE x = 1", "")
	first.want("CREATE DATABASE d", "")
	first.want("USE d", "")
	first.want("SET spark.sql.ansi.enabled = false", "spark.sql.ansi.enabled\tfalse")
	first.want("SELECT current_timezone(), 1 / 0", "UTC\tNULL")

	second.want("TABLE v", "error TABLE_OR_VIEW_NOT_FOUND")
	second.want("TABLE _", "error TABLE_OR_VIEW_NOT_FOUND")
	second.want("SELECT x", "error UNRESOLVED_COLUMN")
	second.want("SELECT 1 / 0", "error DIVIDE_BY_ZERO")
	second.want("SELECT current_database(), current_timezone()", "default\tAsia/Tokyo")
}

func TestAGlobalViewOutlivesItsSessionButNotItsEngine(t *testing.T) {
	e := newEngine(t)
	first := open(t, e, nil)
	first.want("CREATE GLOBAL TEMP VIEW g AS SELECT 7 AS n", "")
	first.Close()
	first.want("SELECT 1", "error INVALID_HANDLE.SESSION_CLOSED")
	open(t, e, nil).want("TABLE global_temp.g", "7")
	open(t, newEngine(t), nil).want("TABLE global_temp.g", "error TABLE_OR_VIEW_NOT_FOUND")
}

func TestTheMemoryLimitIsTheEngines(t *testing.T) {
	const key = "matchbook.memory.limit"
	e := newEngine(t)
	first, second := open(t, e, nil), open(t, e, nil)
	first.want("SET "+key+" = 2m", key+"\t2m")
	second.want("SET spark.sql.caseSensitive = true", "spark.sql.caseSensitive\ttrue")
	second.want("SELECT size(collect_list(id)) FROM range(1000000)", "error UNABLE_TO_ACQUIRE_MEMORY")
	open(t, e, nil).want("SET "+key, key+"\t2m")
	second.want("RESET "+key, "")
	first.want("SET "+key, key+"\t64m")
}

func TestSessionsRunAtTheSameTime(t *testing.T) {
	e := newEngine(t)
	reader := open(t, e, nil)
	reader.want("CREATE TABLE t (n BIGINT)", "")
	var writers sync.WaitGroup
	for i := range 4 {
		s := open(t, e, nil)
		writers.Go(func() {
			s.want(fmt.Sprintf("CREATE GLOBAL TEMP VIEW g%d AS FROM range(100)", i), "")
			s.want(fmt.Sprintf("INSERT INTO t TABLE global_temp.g%d", i), "")
		})
	}
	writers.Wait()
	reader.want("SELECT count(*), sum(n) FROM t", "400\t19800")
}
