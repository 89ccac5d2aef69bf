package sqltest

import (
	"context"
	"testing"
	"time"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

// Frugal is how generated statements run: what would take much memory fails instead.
var Frugal = Condition{Name: "frugal", Settings: map[string]string{"matchbook.memory.limit": "256m"}}

// patience ends a generated statement that is merely long, such as a scan of range(1e12).
const patience = 2 * time.Second

// Survive runs a statement that has no known answer, and spells its rows. It may fail in any way but INTERNAL_ERROR.
func Survive(t testing.TB, s backend.Backend, sql string) (succeeded bool) {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), patience)
	defer stop()
	result, err := s.Execute(ctx, backend.Request{SQL: sql, Preview: true})
	if err == nil {
		result.TSV()
		return true
	}
	failure := sqlerr.From(err)
	if failure.Class == sqlerr.InternalClass {
		t.Errorf("%.2000s\n%v %s", sql, failure, failure.Hint)
	}
	if at := failure.Span; at.Start < 0 || at.Start > at.End || at.End > len(at.Text) {
		t.Errorf("%.2000s\n%v points outside its text, at %d to %d", sql, failure, at.Start, at.End)
	}
	return false
}
