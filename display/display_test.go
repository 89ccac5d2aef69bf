package display

import (
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/google/go-cmp/cmp"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func notes(t *testing.T, rows string) *backend.Result {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int32}, {Name: "note", Type: arrow.BinaryTypes.String, Nullable: true},
	}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return &backend.Result{
		Columns: []types.Field{{Name: "id", Type: types.Int}, {Name: "note", Type: types.String}},
		Batches: []arrow.RecordBatch{batch},
	}
}

func checkText(t *testing.T, got string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, strings.Split(got, "\n")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestTableText(t *testing.T) {
	result := notes(t, `[{"id":1,"note":null},{"id":20,"note":"NULL"},{"id":3,"note":"日本\n"},{"id":4,"note":"x"}]`)
	checkText(t, Result(result, backend.Display{Rows: 3}).Text(),
		" id │ note",
		"int │ string",
		"────┼───────",
		"  1 │ NULL",
		" 20 │ 'NULL'",
		`  3 │ 日本\n`,
		"first 3 of 4 rows · SET matchbook.display.rows for more · 0.0 ms")
	checkText(t, Result(result, backend.Display{TSV: true, Rows: 1}).Text(), "1\tNULL", "20\tNULL", "3\t日本", "", "4\tx")
}

func TestEmptyTableKeepsItsHeader(t *testing.T) {
	checkText(t, Result(notes(t, `[]`), backend.Display{Rows: 3}).Text(),
		" id │ note",
		"int │ string",
		"────┼───────",
		"0 rows · 0.0 ms")
}

func TestUserTextStaysText(t *testing.T) {
	const markup = `<img src=x onerror="a">`
	result := notes(t, `[{"id":1,"note":"<img src=x onerror=\"a\">"}]`)
	result.Columns[0].Name = markup
	node := &backend.Node{Text: "Project [" + markup + " AS a#1]"}
	steps := []backend.Step{{Rule: "R", Batch: markup, Before: &backend.Node{Text: markup}, After: node}}
	for name, bundle := range map[string]Bundle{
		"table":        Result(result, backend.Display{Rows: 1}),
		"confirmation": Result(&backend.Result{Confirmation: markup}, backend.Display{}),
		"plan":         Explanation(&backend.Explanation{Plans: []backend.Plan{{Root: node}}}),
		"trace":        Trace(&backend.Explanation{Steps: steps}),
	} {
		page := bundle[htmlType].(string)
		if strings.Contains(page, "<img") || !strings.Contains(page, "&lt;img src=x onerror=&#34;a&#34;&gt;") {
			t.Errorf("the %s does not escape its text: %s", name, page)
		}
	}
}

func TestOnlyMarkedNamesAreUnderlined(t *testing.T) {
	node := &backend.Node{
		Text:  "'Filter ('d = 'd/orders.csv')",
		Marks: []backend.Mark{{Kind: backend.OperatorMark, End: 7}, {Kind: backend.UnresolvedMark, Start: 9, End: 11}},
	}
	markup := operatorHTML(node)
	if strings.Count(markup, "<i ") != 1 || !strings.HasSuffix(markup, ">&#39;d</i> = &#39;d/orders.csv&#39;)") {
		t.Error(markup)
	}
}

func TestTraceMarksOnlyWhatChanged(t *testing.T) {
	over := func(text string, children ...*backend.Node) *backend.Node {
		return &backend.Node{Text: text, Children: children}
	}
	step := backend.Step{
		Stage: backend.Optimized, Batch: "Pushdown", Rule: "PushDown", Purpose: "Filters early.",
		Before: over("Filter p", over("Join", over("A"), over("B"))),
		After:  over("Join", over("A"), over("Filter p", over("B"))),
	}
	checkText(t, Trace(&backend.Explanation{Steps: []backend.Step{step}}).Text(),
		"fired     time  phase      rule",
		"    1  0.00 ms  Optimizer  PushDown",
		"",
		"Step 1 of 1 · Optimizer · PushDown (Pushdown)",
		"Filters early.",
		"- Filter p",
		"  Join",
		"  :- A",
		"+ +- Filter p",
		"     +- B")
}

func TestErrorPointsAtItsPlace(t *testing.T) {
	const sql = "SELECT 1;\nSELECT '日', nme\nFROM t"
	at := strings.Index(sql, "nme")
	place := sqlerr.Span{Text: sql, Start: at, End: at + 3}
	failure := sqlerr.New("UNRESOLVED_COLUMN", "No such column.").At(place).WithHint("Try name.")
	checkText(t, strings.Join(Error(failure, false), "\n"),
		"[UNRESOLVED_COLUMN] No such column.",
		"",
		"   2 │ SELECT '日', nme",
		"     │              ^^^",
		"Try name.")
}

func TestAProgressBarStandsStillAndSaysWhenItWasTrue(t *testing.T) {
	now := time.Date(2025, 3, 9, 14, 5, 0, 0, time.UTC)
	markup := Progress(new(backend.Progress), now.Add(-time.Second), now)[htmlType].(string)
	if !strings.Contains(markup, `value="0.000"`) || !strings.Contains(markup, "as of 2025-03-09 14:05:00 UTC") {
		t.Error(markup)
	}
}
