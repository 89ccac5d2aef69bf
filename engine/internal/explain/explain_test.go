package explain_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
	"matchbook/internal/secret"
)

func explanationOf(t *testing.T, settings map[string]string, question backend.Question) *backend.Explanation {
	t.Helper()
	session := sqltest.Open(t, sqltest.Condition{Settings: settings})
	explanation, err := session.Explain(t.Context(), question)
	if err != nil {
		t.Fatal(question.SQL, err)
	}
	return explanation
}

// marked draws a plan with each mark between « and ».
func marked(root *backend.Node) string {
	return root.Draw(func(n *backend.Node) string {
		text := n.Text
		for _, mark := range slices.Backward(n.Marks) {
			text = text[:mark.Start] + "«" + text[mark.Start:mark.End] + "»" + text[mark.End:]
		}
		return text
	})
}

func TestUsersTextIsNeverMarked(t *testing.T) {
	for _, c := range []struct {
		sql   string
		stage backend.Stage
		want  string
	}{
		{`SELECT d, upper("'d #1") FROM 'd/orders.csv'`, backend.Parsed,
			"«'Project» [«'d», «'upper»('d #1)]\n+- «'UnresolvedRelation» 'd/orders.csv'\n"},
		{"SELECT id || '#1L' AS `a#2` FROM range(3)", backend.Physical,
			"«*(1) »«Project» [concat(cast(id«#1L» as string), #1L) AS a#2«#2»]\n+- «*(1) »«Range» (0, 3, step=1)\n"},
	} {
		explanation := explanationOf(t, nil, backend.Question{SQL: c.sql, Through: c.stage})
		if diff := cmp.Diff(c.want, marked(explanation.Plans[c.stage].Root)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.sql, diff)
		}
	}
}

// sessionWith returns a session, in a new working folder, that has run some statements.
func sessionWith(t *testing.T, settings map[string]string, statements ...string) backend.Backend {
	t.Helper()
	session := sqltest.Open(t, sqltest.Condition{Settings: settings})
	t.Chdir(t.TempDir())
	for _, sql := range statements {
		if _, err := session.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			t.Fatal(sql, err)
		}
	}
	return session
}

func analyze(t *testing.T, b backend.Backend, sql string) *backend.Explanation {
	t.Helper()
	explanation, err := b.Explain(t.Context(), backend.Question{SQL: sql, Run: true})
	if err != nil {
		t.Fatal(sql, err)
	}
	return explanation
}

func TestSecretsAreHiddenInPlansFindingsAndSQL(t *testing.T) {
	b := sessionWith(t, map[string]string{"spark.sql.redaction.string.regex": "4321|x{50}secret"})
	e := analyze(t, b, `SELECT collect_list(a.id) FROM range(2000) a JOIN range(500) b ON a.id + b.id <> 4321
		GROUP BY if(a.id > 9, repeat('x', 5 * 10) || 'secret', string(a.id))`)
	root := e.Plans[backend.Physical].Root
	shown := e.SQL + marked(root) + fmt.Sprint(e.Run.Findings)
	root.Walk(func(n *backend.Node) { shown += n.Source + n.Caption })
	if len(e.Run.Findings) != 2 || strings.Contains(shown, "4321") || strings.Contains(shown, "xxxx") {
		t.Error(shown)
	}
	if !strings.Contains(shown, "a.id + b.id <> "+secret.Redacted) {
		t.Error("the join has lost its SQL:", shown)
	}
}

func TestOperatorsKnowTheirSQL(t *testing.T) {
	b := sessionWith(t, nil,
		"CREATE TABLE big AS SELECT id, id % 100 AS kind, id % 7 AS day FROM range(100000)",
		"CREATE TEMP VIEW kinds AS SELECT id AS kind, 'é' || id AS name FROM range(100) WHERE id <> 5")
	e := analyze(t, b, `SELECT name, max(b.id) FROM range(7) d JOIN kinds k JOIN big b ON b.kind = k.kind
		WHERE d.id = day AND name LIKE 'é1%' AND b.id > 9 GROUP BY name ORDER BY 2 LIMIT 3`)
	got := e.Plans[backend.Physical].Root.Draw(func(n *backend.Node) string {
		pieces := make([]string, len(n.Places))
		for i, place := range n.Places {
			pieces[i] = strings.Join(strings.Fields(e.SQL[place.Start:place.End]), " ")
		}
		return strings.TrimSpace(n.Name() + " " + strings.Join(pieces, " | "))
	})
	const want = `TakeOrderedAndProject 2
+- HashAggregate SELECT name, max(b.id) | name
   +- Exchange name
      +- HashAggregate SELECT name, max(b.id) | name
         +- Project
            +- BroadcastHashJoin d.id = day
               :- Project
               :  +- BroadcastHashJoin b.kind = k.kind
               :     :- Filter b.kind = k.kind | d.id = day | name LIKE 'é1%' | b.id > 9 | 'é' || id | id <> 5
               :     :  +- FileScan big
               :     +- BroadcastExchange k.kind
               :        +- Project kinds
               :           +- Filter name LIKE 'é1%' | 'é' || id | id <> 5
               :              +- Range range(100)
               +- BroadcastExchange d.id
                  +- Range range(7)
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnalysisIsTracedAnOperatorAtATime(t *testing.T) {
	const sql = "SELECT id + 1 AS n FROM range(3) WHERE id > 1 LIMIT 2"
	explanation := explanationOf(t, nil, backend.Question{SQL: sql, Through: backend.Analyzed})
	var got []string
	for _, step := range explanation.Steps {
		got = append(got, step.Rule+": "+step.Before.Text+" => "+step.After.Text)
	}
	want := []string{
		"ResolveRelations: 'UnresolvedTableValuedFunction [range], [3] => Range (0, 3, step=1)",
		"ResolveFilter: 'Filter ('id > 1) => Filter (id#1L > cast(1 as bigint))",
		"ResolveSelectList: 'Project [('id + 1) AS n] => Project [(id#1L + cast(1 as bigint)) AS n#2L]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
