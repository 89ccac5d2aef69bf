package sqltest

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

func wantCancelled(t *testing.T, sql string, err error) {
	t.Helper()
	if err == nil || sqlerr.From(err).Class != sqlerr.CancelledClass {
		t.Errorf("%.200s: got %v", sql, err)
	}
}

func repeated(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i, i+1)
	}
	return strings.Join(parts, separator)
}

// Each of these would keep the statement's own goroutine busy for far longer than the test may take.
func TestAnInterruptEndsWhatIsComputedWhilePlanning(t *testing.T) {
	s := Open(t, Default)
	for _, sql := range []string{
		"SELECT repeat('x', 50000000) RLIKE '(x|xx){1000}(x|xy){1000}[^x]'",
		"SELECT regexp_count(repeat('x', 2000000), 'x*y|x')",
		"SELECT regexp_count(repeat('x', 2000000), 'x(?=x*$)')",
		"SELECT repeat('x', 9000000) LIKE '%' || repeat('x_', 90000) || 'y%'",
		"SELECT levenshtein(repeat('x', 1000), repeat('y', 1000)) + " +
			"levenshtein(repeat('x', 2000000), repeat('y', 2000000))",
		"SELECT instr(repeat('x', 900000) COLLATE UNICODE_CI, repeat('y', 900))",
		"SELECT translate(repeat('é', 9000000), repeat('y', 900000), 'z')",
		"SELECT btrim(repeat('é', 9000000), repeat('y', 900000) || 'é')",
		"SELECT xpath_int('<r>' || repeat('<x/>', 20000) || '</r>', 'count(//x[count(//x[count(//x) > 1]) > 1])')",
		"SELECT aggregate(sequence(1, 900000), 0L, " +
			"(total, x) -> total + size(filter(sequence(1, 900000), y -> y > x)))",
		"BEGIN spin: LOOP ITERATE spin; END LOOP; END",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		_, err := s.Execute(ctx, backend.Request{SQL: sql})
		cancel()
		wantCancelled(t, sql, err)
	}
}

// fuse is a context that is done once it has been asked so many times.
type fuse struct {
	context.Context
	left atomic.Int64
}

func (f *fuse) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnInterruptAtAnyStageOfPlanningIsReportedAsOne(t *testing.T) {
	s := Open(t, Default)
	for _, query := range []string{
		"SELECT " + repeated(12, "(SELECT max(b.id) + %d FROM range(9) b WHERE b.id = a.id + %d)", ", ") +
			" FROM range(9) a",
		"WITH c0 AS (FROM range(9)), " + repeated(12, "c%[2]d AS (SELECT id + 1 AS id FROM c%[1]d)", ", ") +
			" FROM c12",
		"SELECT count(*) FROM range(9000) t0 " + repeated(8, "JOIN range(9000) t%[2]d ON t%[1]d.id = t%[2]d.id", " "),
		// The rows of so long a text are read from their tokens.
		"VALUES " + repeated(70, "(%d, %d, '"+strings.Repeat("x", 1000)+"')", ", "),
	} {
		sql := "EXPLAIN EXTENDED " + query
		explain := func(looks int64) (left int64, err error) {
			ctx := &fuse{Context: t.Context()}
			ctx.left.Store(looks)
			_, err = s.Execute(ctx, backend.Request{SQL: sql})
			return ctx.left.Load(), err
		}
		const plenty = 1 << 40
		var needed int64
		for range 2 { // the parser looks ahead less once it has met a statement
			left, err := explain(plenty)
			if err != nil {
				t.Fatal(err)
			}
			needed = plenty - left
		}
		for looks := int64(0); looks < needed; looks += needed/60 + 1 {
			left, err := explain(looks)
			wantCancelled(t, sql, err)
			if left < -100 {
				t.Errorf("%.200s: went on for %d more looks after look %d", sql, -left, looks)
			}
		}
	}
}
