// Package golden pins what the compiler makes of a statement: its whole plans, or the class and place of its error.
// It uses the engine only as a front end does.
package golden

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"matchbook/engine"
	"matchbook/engine/backend"
)

var update = flag.Bool("update", false, "rewrite the golden plans")

// statements returns those of a file in testdata, where each ends with a semicolon and a blank line.
func statements(t *testing.T, path string) []string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSuffix(string(content), ";\n"), ";\n\n")
}

// open returns a session with the tables of schema.sql.
func open(t *testing.T) backend.Backend {
	t.Helper()
	session, err := engine.NewSession(map[string]string{
		"matchbook.threads":          "1",
		"spark.sql.session.timeZone": "UTC",
		"spark.sql.warehouse.dir":    t.TempDir(),
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, sql := range statements(t, "testdata/schema.sql") {
		if _, err := session.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			t.Fatal(sql, err)
		}
	}
	return session
}

// plansOf returns each query of a file, followed by its analyzed, optimized and physical plans.
func plansOf(t *testing.T, session backend.Backend, path string) string {
	t.Helper()
	var sections []string
	for _, sql := range statements(t, path) {
		explanation, err := session.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Physical})
		if err != nil {
			t.Fatal(sql, err)
		}
		text := sql + "\n"
		for _, p := range explanation.Plans[backend.Analyzed:] {
			text += "== " + p.Stage.String() + " ==\n" + p.Root.Draw(func(n *backend.Node) string { return n.Text })
		}
		sections = append(sections, text)
	}
	return strings.Join(sections, "\n")
}

func TestPlans(t *testing.T) {
	session := open(t)
	for _, subject := range []string{"scan", "join", "subquery", "aggregate", "window", "combine", "write"} {
		t.Run(subject, func(t *testing.T) {
			stem := filepath.Join("testdata", subject)
			got := plansOf(t, session, stem+".sql")
			if *update {
				if err := os.WriteFile(stem+".plans", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(stem + ".plans")
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("the plans changed; if that is meant, run with -update (-want +got):\n%s", diff)
			}
		})
	}
}
