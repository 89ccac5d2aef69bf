package parser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
)

func parseAs[S statement.Statement](t *testing.T, sql string) S {
	t.Helper()
	s, err := Parser{}.Statement(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return s.(S)
}

func assignmentsText(assignments []statement.Assignment) string {
	return strings.Join(slice.Map(assignments, func(a statement.Assignment) string {
		return strings.Join(a.Column.Parts, ".") + " = " + plan.SQL(a.Value)
	}), ", ")
}

func TestDeleteTellsItsConditionFromAnAlias(t *testing.T) {
	for sql, want := range map[string][2]string{
		"DELETE FROM db.t":                  {"", ""},
		"DELETE FROM db.t WHERE (old)":      {"", "old"},
		"DELETE FROM db.t AS x WHERE x.old": {"x", "x.old"},
		"DELETE FROM db.t x":                {"x", ""},
	} {
		s := parseAs[*statement.Delete](t, sql)
		if got := [2]string{s.Target.Alias, plan.SQL(s.Where)}; got != want || s.Target.Table.Last() != "t" {
			t.Errorf("%s has the alias and condition %q, want %q", sql, got, want)
		}
	}
}

func TestUpdateKeepsEveryClause(t *testing.T) {
	s := parseAs[*statement.Update](t, "WITH c AS (SELECT 1) UPDATE t x SET a = a + 1, s.f = DEFAULT WHERE b = 2")
	got := []string{s.With.CTEs[0].Name, s.Target.Alias, assignmentsText(s.Assignments), plan.SQL(s.Where)}
	if diff := cmp.Diff([]string{"c", "x", "a = (a + 1), s.f = DEFAULT", "(b = 2)"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMergeKeepsEveryClause(t *testing.T) {
	s := parseAs[*statement.Merge](t, `
		MERGE WITH SCHEMA EVOLUTION INTO stock target USING (TABLE delivery) AS source ON target.k = source.k
		WHEN MATCHED AND gone THEN DELETE
		WHEN MATCHED AND n > 0 THEN UPDATE SET n = CASE WHEN big THEN 9 END, m = 2
		WHEN MATCHED THEN UPDATE SET *
		WHEN NOT MATCHED BY TARGET AND fresh THEN INSERT (k, target.n) VALUES (source.k, 1)
		WHEN NOT MATCHED THEN INSERT *
		WHEN NOT MATCHED BY SOURCE AND kept THEN UPDATE SET n = 0
		WHEN NOT MATCHED BY SOURCE THEN DELETE`)

	got := []string{fmt.Sprint(s.SchemaEvolution), s.Target.Alias, plan.Label(s.Source), plan.SQL(s.On)}
	for kind, clauses := range [][]statement.MergeClause{s.Matched, s.NotMatched, s.NotMatchedBySource} {
		for _, c := range clauses {
			action := []string{"delete", "update", "insert"}[c.Action]
			if c.AllColumns {
				action += " *"
			}
			assignments := assignmentsText(c.Assignments)
			got = append(got, fmt.Sprintf("%d|%s|%s|%s", kind, plan.SQL(c.Condition), action, assignments))
		}
	}

	want := []string{
		"true", "target", "'SubqueryAlias source", "(target.k = source.k)",
		"0|gone|delete|",
		"0|(n > 0)|update|n = CASE WHEN big THEN 9 END, m = 2",
		"0||update *|",
		"1|fresh|insert|k = source.k, target.n = 1",
		"1||insert *|",
		"2|kept|update|n = 0",
		"2||delete|",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
