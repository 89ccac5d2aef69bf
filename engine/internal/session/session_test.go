package session_test

import (
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/test/sqltest"
	"matchbook/engine/types"
)

func TestAStatementNeedsNoText(t *testing.T) {
	s := sqltest.Open(t, sqltest.Default)
	sqltest.Answer(t, s, "CREATE TABLE t (n INT, word STRING DEFAULT 'none')")
	name := statement.Name{Parts: []string{"t"}}
	row := []plan.Expr{plan.Lit(int64(5), types.Long), &plan.Name{Parts: []string{"default"}}}
	insert := &statement.Insert{Table: name, Query: &plan.Project{List: row, Child: &plan.OneRowRelation{}}}
	if _, err := s.ExecuteParsed(t.Context(), insert, backend.Request{}); err != nil {
		t.Fatal(err)
	}

	selection := &statement.Query{Plan: &plan.UnresolvedRelation{Name: name.Parts}}
	result, err := s.ExecuteParsed(t.Context(), selection, backend.Request{})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.TSV(); got != "5\tnone" {
		t.Errorf("got %q", got)
	}
}

func TestClosingGivesBackAllMemoryAndStopsStreams(t *testing.T) {
	s := sqltest.Open(t, sqltest.Default)
	sqltest.Answer(t, s, "CACHE TABLE pinned AS FROM range(10000)")
	sqltest.Answer(t, s, "TABLE pinned")
	sqltest.Answer(t, s, "CREATE STREAM ticks USING rate")
	live, err := s.Stream(t.Context(), "counts", "SELECT count(*) FROM ticks", false)
	if err != nil || s.Memory.Used() == 0 {
		t.Fatalf("%d bytes are held, %v", s.Memory.Used(), err)
	}

	s.Close()
	if used := s.Memory.Used(); used != 0 {
		t.Errorf("%d bytes are still held", used)
	}
	for err == nil && live.Live.Next != nil { // which only a query that has ended lacks
		live, err = live.Live.Next(t.Context())
	}
	if err != nil || live.Live.Failed {
		t.Errorf("the stream ended with %v, %v", live, err)
	}
}
