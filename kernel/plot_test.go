package kernel

import (
	"regexp"
	"strings"
	"testing"
)

var bars = regexp.MustCompile(` *│[█░]*`)

// plotted returns a chart's text on one line, without its bars.
func (d *testSession) plotted(arguments string) string {
	d.Helper()
	return strings.ReplaceAll(bars.ReplaceAllString(d.run("%plot "+arguments), ":"), "\n", "; ")
}

func TestAChartFindsItsColumns(t *testing.T) {
	d := newTestSession(t, "rich")
	d.run("CREATE TEMP VIEW sale AS VALUES ('b', DATE '2025-02-01', 1, 7), ('a', DATE '2024-01-01', 2, 8), " +
		"('b', DATE '2024-01-01', 4, 9) AS t(shop, d, x, `unit cost`)")
	const both = "unit cost, x by shop; b unit cost: 7; b x: 1"
	for arguments, want := range map[string]string{
		"bar SELECT 3 AS n, 'a' AS k":                    "n by k; a: 3",
		"bar SELECT 3 AS n, 4 AS m, 'a' AS k":            "n, m by k; a n: 3; a m: 4",
		"bar SELECT 1 AS month, 5 AS revenue, 3 AS cost": "revenue, cost by month; 1 revenue: 5; 1 cost: 3",
		"bar SELECT shop, year(d), sum(x) FROM sale GROUP BY ALL ORDER BY 1": "sum(x) by shop; " +
			"a 2024: 2; b 2024: 4; b 2025: 1",
		"bar SELECT shop, year(d), x FROM sale WHERE x = 1": "x by shop; b 2025: 1",
		"line SELECT shop, year(d), x FROM sale":            "x by year(d); 2024 a: 2; 2024 b: 4; 2025 b: 1",
		"bar VALUES ('a', 1, 5), ('a', 2, 6), ('b', 1, 7), ('b', 2, 8)": "col3 by col1; " +
			"a 1: 5; a 2: 6; b 1: 7; b 2: 8",
		"bar VALUES ('a', 2001L, 5), ('b', 1999L, 6)": "col2, col3 by col1; " +
			"a col2: 2,001; a col3: 5; b col2: 1,999; b col3: 6",
		"bar VALUES ('a', 2001, 5), ('b', 1999, 6)":              "col3 by col1; a 2001: 5; b 1999: 6",
		"bar SELECT 'a' k, 2023.0D fiscalYear, 7 shopId, 5 n":    "n by k; a 2023.0 · 7: 5",
		"line SELECT year(d), month(d), x FROM sale WHERE x < 3": "x by month(d); 1 2024: 2; 2 2025: 1",
		"bar x=k, y=count(*) SELECT 'a' k, 9, count(*)":          "count(1) by k; a: 1",

		"line SELECT window(timestamp(d), '1 day') w, sum(x) n FROM sale GROUP BY 1": "n by w; " +
			"2024-01-01 00:00:00: 6; 2025-02-01 00:00:00: 1",

		"line VALUES (1, 'north', 5), (1, 'east', 6)":                           "col3 by col1; 1 east: 6; 1 north: 5",
		"bar VALUES ('a', 'p', 'q', 1), ('a', 'p', 'q', 2), ('a', 'r', 's', 3)": "col4 by col1; a: 1; a: 2; a: 3",

		"scatter VALUES ('Ann', 170, 60)": "col3 by col2; 170: 60",

		"bar x=shop y=`unit cost`, X SELECT * FROM sale WHERE x = 1":          both,
		`bar x = shop y="unit cost" y='x' SELECT * FROM sale WHERE x = 1`:     both,
		"bar y=round(x, 1) SELECT 'k' k, 9, round(x, 1) FROM VALUES (2) t(x)": "round(x, 1) by k; k: 2",

		`bar title="Bob's; ""best""" scale=log VALUES ('a', 10)`: `Bob's; "best"; col2 by col1 (log scale); a: 10`,

		"histogram y=`unit cost` sale":       "count by unit cost; 7: 1; 8: 1; 9: 1",
		"histogram x=`unit cost` y=x sale":   "sum of x by unit cost; 7: 1; 8: 2; 9: 4",
		"histogram VALUES (0.1), (0.3), (2)": "count by col1; 0.1: 1; 0.3: 1; 2: 1",
		"histogram VALUES (0.3), (2.01)":     "count by col1; 0.3 to 0.4: 1; 2 to 2.1: 1",
		"histogram VALUES (-1), (1), (40)":   "count by col1; -2 to -1: 1; 0 to 1: 1; 40 to 41: 1",

		"heatmap SELECT year(d), shop, x FROM sale": "x by year(d); 2024 b: 4; 2024 a: 2; 2025 b: 1",
		"heatmap SELECT 'r' AS k, 1 AS q1, 2 AS q2": "value by k; q1 r: 1; q2 r: 2",
	} {
		if got := d.plotted(arguments); got != want || d.warnings != nil {
			t.Errorf("%s\ngot  %s\nwant %s\n%q", arguments, got, want, d.warnings)
		}
	}
}

func TestAChartKeepsOnlyAnOrderThatWasAskedFor(t *testing.T) {
	d := newTestSession(t, "rich")
	const (
		months   = "SELECT * FROM VALUES (2, 9), (3, 1), (1, 5) AS t(month, n)"
		calendar = "n by month; 1: 5; 2: 9; 3: 1"
		ranking  = "n by month; 2: 9; 1: 5; 3: 1"
	)
	d.run(months + " ORDER BY n DESC; %cache ranked _")
	d.run(months)
	for arguments, want := range map[string]string{
		"bar " + months: calendar, "bar _": calendar, "line _1": calendar,
		"bar " + months + " ORDER BY n DESC LIMIT 3": ranking, "bar _1": ranking, "bar ranked": ranking,
	} {
		if got := d.plotted(arguments); got != want {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}

func TestOnlyWhatAddsUpIsStacked(t *testing.T) {
	d := newTestSession(t, "rich")
	const from = " FROM range(8) GROUP BY 1, 2"
	for arguments, isStacked := range map[string]bool{
		"area SELECT id % 4, 's' || id div 4, sum(id)" + from:             true,
		"area SELECT id % 4, 's' || id div 4, avg(id)" + from:             false,
		"area SELECT id % 4, 's' || id div 4, avg(id) AS v" + from:        false,
		"area stack=false SELECT id % 4, 's' || id div 4, sum(id)" + from: false,
		"bar SELECT id % 4, 's' || id div 4, sum(id)" + from:              false,
		"bar stack=true SELECT id % 4, 's' || id div 4, sum(id)" + from:   true,
		"histogram color=c SELECT id, id % 2 AS c FROM range(8)":          true,
	} {
		d.run("%plot " + arguments)
		if strings.Contains(d.outputs[0].data["image/svg+xml"].(string), "(stacked)") != isStacked {
			t.Errorf("%s: want stacked to be %t", arguments, isStacked)
		}
	}
}

func TestAChartSaysWhatItLeavesOut(t *testing.T) {
	d := newTestSession(t, "rich")
	for arguments, want := range map[string]string{
		"bar VALUES ('a', 4), ('c', NULL)":                    "1 point has a NULL",
		"line scale=log VALUES (1, 4), (2, 0), (3, -1)":       "2 points have",
		"histogram VALUES (1), (NULL), (double('nan'))":       "2 points have",
		"bar SELECT 'k' || id AS k, id, 5 AS n FROM range(2)": "`id` looks like a label",
	} {
		d.run("%plot " + arguments)
		if len(d.warnings) != 1 || !strings.Contains(d.warnings[0], want) {
			t.Errorf("%s warns %q", arguments, d.warnings)
		}
	}
}

func TestAHistogramTakesAnyNumberOfRows(t *testing.T) {
	newTestSession(t, "rich").expectPart("%plot histogram SELECT id FROM range(500000)", "480,000 to 499,999")
}

func TestAChartThatCannotBeTrueIsRefused(t *testing.T) {
	d := newTestSession(t, "rich")
	d.expectFailure("%plot line y=nope SELECT 1, 2", "UNRESOLVED_COLUMN")
	for _, arguments := range []string{
		"line SELECT 'a', 'b'", "line SELECT 1", "scatter SELECT id, id FROM range(20000)",
		"line stack=true SELECT 1, 2", "bar stack=true scale=log SELECT 1, 2", "bar xscale=log SELECT 1, 2",
		"line xscale=log SELECT 'a', 2", "bar scale=sqrt SELECT 1, 2", "bar x=a,b SELECT 1 a, 2 b",
		"line SELECT id, 1, 2, 3, 4, 5, 6 FROM range(10000)",
		"heatmap SELECT 1, 2", "heatmap VALUES (1, 1, 1), (1, 1, 2)", "line color=id SELECT 1, 2, id FROM range(21)",
	} {
		d.expectFailure("%plot "+arguments, "INVALID_MAGIC_ARGUMENTS")
	}
}

func TestAnOptionThatIsTakenForSQLGetsAHint(t *testing.T) {
	d := newTestSession(t, "rich")
	for arguments, want := range map[string]string{
		"bar title=Sales by month SELECT 1, 2": "in quotes", "bar y=unit cost sale": "in quotes",
		"bar SELECT 1, 2 GROUP BY 1 title='a'": "before its SQL",
		"bar sale x=a y=b":                     "before its SQL", "bar SELECT a, b FROM sale x=a": "before its SQL",
	} {
		if failure := d.expectFailure("%plot "+arguments, "PARSE_SYNTAX_ERROR"); !strings.Contains(failure.Hint, want) {
			t.Errorf("%s gets the hint %q", arguments, failure.Hint)
		}
	}
}
