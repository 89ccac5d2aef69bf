package optimizer_test

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

func TestPlansDoNotDoubleWithEachLevelOfAQuery(t *testing.T) {
	const levels, mostBytes = 40, 1 << 20
	chain := "WITH t0 AS (SELECT id FROM range(3))"
	for i := range levels {
		chain += fmt.Sprintf(", t%d AS (SELECT a.id FROM t%d a JOIN t%[2]d b ON a.id = b.id)", i+1, i)
	}
	doubled := strings.Repeat("(SELECT id + id AS id FROM ", levels) + "range(2)" + strings.Repeat(")", levels)

	s := sqltest.Open(t, sqltest.Default)
	for sql, want := range map[string]string{
		fmt.Sprintf("%s SELECT count(*) FROM t%d", chain, levels): "3",
		"SELECT count(*) FROM " + doubled + " WHERE id > 0":       "1",
	} {
		e, err := s.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Optimized})
		if err != nil {
			t.Fatal(err)
		}
		text := e.Plans[backend.Optimized].Root.Draw(func(n *backend.Node) string { return n.Text })
		if len(text) > mostBytes {
			t.Errorf("the plan of %.60s takes %d bytes", sql, len(text))
		}
		if got := sqltest.Answer(t, s, sql); got[0] != want {
			t.Errorf("%.60s gives %s, want %s", sql, got, want)
		}
	}
}
