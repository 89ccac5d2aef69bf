package display

import (
	"strings"
	"testing"

	"matchbook/engine/backend"
)

func analysisOf(sql string, root *backend.Node, findings ...backend.Finding) Bundle {
	return Analysis(&backend.Explanation{
		SQL:   sql,
		Plans: []backend.Plan{{Root: root}},
		Run:   &backend.Run{Findings: findings},
	})
}

func TestAnalysisKeepsUsersTextAsText(t *testing.T) {
	const markup = `<img src=x onerror="a">`
	scan := &backend.Node{Text: markup, Caption: markup, Source: markup}
	scan.Metrics = &backend.Metrics{Notes: []string{markup}}
	finding := backend.Finding{Evidence: "`" + markup + "` is " + markup, Advice: "`" + markup, Operator: scan}
	page := analysisOf(markup, scan, finding)[htmlType].(string)
	if strings.Contains(page, "<img") || strings.Contains(page, `onerror="a"`) || !strings.Contains(page, "&lt;img") {
		t.Error(page)
	}
}

// joins returns so many, each with the next as its first or its second input.
func joins(n int, nextIsFirst bool) *backend.Node {
	scan := &backend.Node{Text: "Scan"}
	switch {
	case n == 0:
		return scan
	case nextIsFirst:
		return &backend.Node{Text: "Join", Children: []*backend.Node{joins(n-1, true), scan}}
	default:
		return &backend.Node{Text: "Join", Children: []*backend.Node{scan, joins(n-1, false)}}
	}
}

func TestLongPlansStayNarrow(t *testing.T) {
	for _, root := range []*backend.Node{joins(100, true), joins(100, false)} {
		if columns := riverOf(root).columns; columns != 2 {
			t.Errorf("a row of joins takes %d columns", columns)
		}
		if cards := strings.Count(analysisOf("", root)[htmlType].(string), "matchbook-card"); cards != 201 {
			t.Errorf("201 operators have %d cards", cards)
		}
		for _, row := range operatorRows(root) {
			if len([]rune(row.indent)) > deepLevels {
				t.Fatalf("an operator is indented by %q", row.indent)
			}
		}
	}
}

func TestPlansWithoutSQLHaveNoPanelForIt(t *testing.T) {
	if page := analysisOf("", joins(1, true))[htmlType].(string); strings.Contains(page, "matchbook-sql") {
		t.Error(page)
	}
}
