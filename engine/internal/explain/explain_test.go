package explain_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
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

func TestSecretsAreHiddenInPlansAndFindings(t *testing.T) {
	settings := map[string]string{"spark.sql.redaction.string.regex": "4321"}
	const sql = "SELECT * FROM range(200) a JOIN range(200) b ON a.id + b.id > 4321"
	explanation := explanationOf(t, settings, backend.Question{SQL: sql, Run: true})
	shown := marked(explanation.Plans[backend.Physical].Root) + strings.Join(explanation.Run.Findings, "\n")
	if strings.Contains(shown, "4321") || !strings.Contains(shown, "is a cartesian product") {
		t.Error(shown)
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
