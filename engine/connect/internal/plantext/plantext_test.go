package plantext

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"matchbook/engine/backend"
)

// nested spells a plan as name{subqueries}(children).
func nested(n *backend.Node) string {
	text := n.Text
	for i, inputs := range [][]*backend.Node{n.Subqueries, n.Children} {
		var parts []string
		for _, input := range inputs {
			parts = append(parts, nested(input))
		}
		if parts != nil {
			text += fmt.Sprintf([]string{"{%s}", "(%s)"}[i], strings.Join(parts, " | "))
		}
	}
	return text
}

var texts = map[string]struct {
	text string
	want []string
}{
	"every stage": {`== Parsed Logical Plan ==
'Project [*]
+- 'Relation

== Analyzed Logical Plan ==
a: int, b c: map<string,int>
Project
+- Relation

== Optimized Logical Plan ==
Relation

== Physical Plan ==
*(1) Scan

`, []string{
		"parsed 'Project [*]('Relation)", "analyzed Project(Relation)", "optimized Relation", "physical *(1) Scan",
	}},
	"subqueries and cached plans": {`== Physical Plan ==
Join
:- Filter
:  :  :- First
:  :  :  +- Range
:  :  +- Second
:  +- Scan
:        +- InMemoryRelation
+- Range
`, []string{"physical Join(Filter{First(Range) | Second}(Scan{InMemoryRelation}) | Range)"}},
	"an adaptive plan that has run": {`== Physical Plan ==
Union
:- InMemoryRelation
:     +- AdaptiveSparkPlan
         +- == Final Plan ==
            Stage
            +- Range
         +- == Initial Plan ==
            Range
+- Range
`, []string{
		"physical Union(InMemoryRelation{" +
			"AdaptiveSparkPlan(== Final Plan ==(Stage(Range)) | == Initial Plan ==(Range))} | Range)",
	}},
	"line breaks in strings and names": {`== Analyzed Logical Plan ==
one
two: string
Project [x: int

         +- deep
== Parsed Logical Plan ==
y]
+- Range
`, []string{"analyzed Project [x: int\n\n         +- deep\n== Parsed Logical Plan ==\ny](Range)"}},
	"a command has no columns": {
		"== Analyzed Logical Plan ==\nDropTable\n+- Identifier\n", []string{"analyzed DropTable(Identifier)"},
	},
	"a stage that failed": {`== Parsed Logical Plan ==
'Project

== Analyzed Logical Plan ==
org.example.AnalysisException: [UNRESOLVED_COLUMN] No.
'Project
`, []string{"parsed 'Project"}},
	"no plan": {"Error occurred during query planning: \nNo.", nil},
}

func TestPlans(t *testing.T) {
	for name, test := range texts {
		var got []string
		for _, plan := range Plans(test.text) {
			got = append(got, plan.Stage.String()+" "+nested(plan.Root))
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestStatisticsBecomeEstimates(t *testing.T) {
	for figures, want := range map[string]backend.Estimate{
		"sizeInBytes=80.0 B, rowCount=10":       {Rows: 10, Bytes: 80},
		"sizeInBytes=1.5 KiB, rowCount=1.00E+3": {Rows: 1000, Bytes: 1536},
		"sizeInBytes=8.0 EiB":                   {Rows: backend.Unknown, Bytes: 1 << 63},
		"sizeInBytes=2.00E+30 B":                {Rows: backend.Unknown, Bytes: 2e30},
	} {
		n := Tree([]string{"Range (0, 9), Statistics(" + figures + ")"})
		if n.Text != "Range (0, 9)" || n.Estimate == nil || *n.Estimate != want {
			t.Errorf("%s: got %q and %v", figures, n.Text, n.Estimate)
		}
	}
}

func TestMarks(t *testing.T) {
	for text, want := range map[string][]string{
		"*(2) Filter (id#3L > 'a)":             {"*(2) ", "Filter", "#3L"},
		"'Project ['t.a, 'upper('b) AS c#0]":   {"'Project", "'t.a", "'upper", "'b", "#0"},
		"'Filter ('a = 'd/orders.csv' || 'b')": {"'Filter", "'a"},
	} {
		var got []string
		for _, mark := range Marks(text) {
			got = append(got, text[mark.Start:mark.End])
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", text, diff)
		}
	}
}

const generated = `Found 2 WholeStageCodegen subtrees.
== Subtree 1 / 2 (sizes) ==
*(1) Range

Generated code:
first();

== Subtree 2 / 2 (sizes) ==
*(2) Project
+- *(2) Sort
   +- Exchange
      +- *(1) Range

Generated code:
second();
third();
`

func TestPipelines(t *testing.T) {
	want := []backend.Pipeline{
		{Number: 1, Parts: []backend.PipelinePart{{Operator: "*(1) Range", Loops: []string{"first();"}}}},
		{Number: 2, After: []int{1}, Parts: []backend.PipelinePart{
			{Operator: "*(2) Sort"},
			{Operator: "*(2) Project", Loops: []string{"second();", "third();"}},
		}},
	}
	withoutMarks := cmpopts.IgnoreTypes([]backend.Mark{})
	if diff := cmp.Diff(want, Pipelines(generated), withoutMarks); diff != "" {
		t.Error(diff)
	}
}

// FuzzPlanText checks that any text can be read, that a tree loses no word of it,
// and that a tree of one-line operators reads back as it is drawn.
func FuzzPlanText(f *testing.F) {
	for _, test := range texts {
		f.Add(test.text)
	}
	f.Add(generated)
	f.Add("Limit, Statistics(sizeInBytes=1.5 KiB, rowCount=1.00E+3)\n+- Range")

	words := func(text string) string {
		isDrawing := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(":+-", r) }
		return strings.Join(strings.FieldsFunc(text, isDrawing), "")
	}
	f.Fuzz(func(t *testing.T, text string) {
		backend.ListPipelines(Pipelines(text))
		previous := backend.Stage(-1)
		for _, plan := range Plans(text) {
			if plan.Stage <= previous || plan.Root == nil {
				t.Fatalf("stage %v follows %v, with the root %v", plan.Stage, previous, plan.Root)
			}
			previous = plan.Stage
		}

		root := Tree(strings.Split(text, "\n"))
		if root == nil {
			if words(text) != "" {
				t.Fatal("there is no tree")
			}
			return
		}

		isPlain, hasEstimates := true, false
		root.Walk(func(n *backend.Node) {
			isPlain = isPlain && n.Text != "" && !strings.Contains(n.Text, "\n")
			if e := n.Estimate; e != nil {
				hasEstimates = true
				if !(e.Bytes >= 0) || !(e.Rows >= backend.Unknown) { // nor NaN
					t.Fatalf("the estimate is %v", *e)
				}
			}
		})

		drawn := root.Draw(func(n *backend.Node) string { return n.Text })
		if !hasEstimates && words(drawn) != words(text) {
			t.Fatalf("it is drawn as %q", drawn)
		}
		if again := Tree(strings.Split(drawn, "\n")); isPlain && !hasEstimates && nested(again) != nested(root) {
			t.Fatalf("%q reads back as %q", nested(root), nested(again))
		}
	})
}
