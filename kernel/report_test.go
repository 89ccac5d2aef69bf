package kernel

import (
	"strings"
	"testing"
)

func TestATableShowsTheRowsThatWereAskedFor(t *testing.T) {
	d := newTestSession(t, "rich")
	wide := "SELECT 0" + strings.Repeat(", id", 59) + " FROM range(1000)"
	d.run("CREATE TEMP VIEW wide AS FROM VALUES (0" + strings.Repeat(", 0", 59) + ")")
	for _, c := range []struct {
		code          string
		inText, inAll int
		scrolls       bool
	}{
		{"FROM range(25)", 25, 25, false},
		{"FROM range(1000)", 25, 300, true},
		{"SELECT * FROM range(1000) LIMIT 50", 50, 50, false},
		{"WITH r AS (FROM range(1000)) SELECT * FROM r ORDER BY id LIMIT 400", 400, 400, true},
		{"SELECT * FROM (SELECT * FROM range(1000) LIMIT 400)", 25, 300, true},
		{"DESCRIBE wide", 60, 60, false},
		{"%summary wide", 60, 60, false},
		{wide, 25, 222, true},
		{"SET matchbook.display.rows = 5; FROM range(1000)", 5, 5, false},
		{"SET matchbook.display.rows = 500; FROM range(1000)", 500, 500, false},
	} {
		const otherLines = 3
		inText := strings.Count(d.run(c.code), "\n") - otherLines
		inAll := strings.Count(d.markup(), "<tr>") - 1
		if inText != c.inText || inAll != c.inAll || strings.Contains(d.markup(), "max-height") != c.scrolls {
			t.Errorf("%.70s shows %d rows as text, and %d in %.150s", c.code, inText, inAll, d.markup())
		}
	}
	d.expectPart("FROM range(1000)", "first 500 of 1,000 rows · SET matchbook.display.rows for more")
}

func TestValuesAreSpelledForTheirReader(t *testing.T) {
	for _, c := range []struct{ value, tsv, table, prose string }{
		{"5.87E7", "5.87E7", "58700000.0", "58700000.0"},
		{"587439.9299999996D", "587439.9299999996", "587439.9299999996", "587439.93"},
		{"123456789012.3456D", "1.234567890123456E11", "123456789012.3456", "123456789012.35"},
		{"float(1.5E7)", "1.5E7", "15000000.0", "15000000.0"},
		{"1E-4", "1.0E-4", "0.0001", "0.0001"},
		{"1E300", "1.0E300", "1.0E300", "1.0E300"},
		{"0.1234567890123456789", "0.1234567890123456789", "0.1234567890123456789", "0.1234567890123456789"},
		{"X'4142'", "AB", "4142", "4142"},
		{"array(struct(1E7 AS a, X'41' AS b))", `[{"a":1.0E7,"b":A}]`, `[{"a":10000000.0,"b":41}]`,
			`[{"a":10000000.0,"b":41}]`},
	} {
		newTestSession(t, "tsv").expect("SELECT "+c.value, c.tsv)
		d := newTestSession(t, "rich")
		d.expectPart("SELECT "+c.value+" AS v", c.table+"\n1 row")
		d.expect("%md {{ SELECT "+c.value+" }}", c.prose)
	}
}

func TestMarkdownKeepsValuesAsText(t *testing.T) {
	d := newTestSession(t, "rich")
	d.expectPart("%md **a; b** {{ SELECT '*<i>x</i>*' }} `{{ code }}` [link]({{ SELECT "+
		"'javascript:alert(1)' }})<script>y</script>\n\n{{ VALUES (1, 2) }}", "**a; b** *<i>x</i>*")
	for part, wanted := range map[string]bool{
		"<strong>a; b</strong> *&lt;i&gt;x&lt;/i&gt;*": true, "<code>{{ code }}</code>": true,
		"<table": true, "javascript": false, "<script": false,
	} {
		if strings.Contains(d.markup(), part) != wanted {
			t.Errorf("want the presence of %q to be %t in %s", part, wanted, d.markup())
		}
	}
}

func TestOnlyBracesOutsideItsTextEndAQueryInMarkdown(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("SET n = 4")
	d.expect(`%md It's {{ SELECT '{"a":{"b":1}}' }}, {{ SELECT "\"}}" || r'\' AS `+"`}}`"+` /* }} */ }}, `+
		`{{SELECT ${n}}} and {{ SELECT 5 -- Bob's }}, isn't it {{ SELECT 6 }}`,
		`It's {"a":{"b":1}}, "}}\, 4 and 5, isn't it 6`)
}

func TestABlockOfMarkdownMayFollowALineOfText(t *testing.T) {
	d := newTestSession(t, "rich")
	for block, want := range map[string]string{
		"- a\n- b": "<li>a</li>", "* a": "<li>a</li>", "1. a\n2. b": "<ol>", "> a": "<blockquote>", "## a": "<h2",
		"| a | b |\n|---|---|\n| 1 | 2 |": "<td>2</td>", "```\na\n```": "<pre>",
	} {
		d.run("%md Findings:\n" + block)
		if !strings.Contains(d.markup(), "<p>Findings:</p>") || !strings.Contains(d.markup(), want) {
			t.Errorf("%q gives %s", block, d.markup())
		}
	}
}

func TestSummary(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect("%summary SELECT nullif(id, 0) AS `it's`, 'x' AS s, map() AS m, date_add('2024-01-01', int(id)) AS d, "+
		"id * 1.25E7 AS big, X'ff' AS bytes FROM range(11)",
		"it's\tbigint\t1\t10\t██████████\t1\t3\t5\t8\t10",
		"s\tstring\t0\t1\tNULL\tx\tNULL\tNULL\tNULL\tx",
		"m\tmap<void,void>\t0\tNULL\tNULL\tNULL\tNULL\tNULL\tNULL\tNULL",
		"d\tdate\t0\t11\t███████████\t2024-01-01\t2024-01-03\t2024-01-06\t2024-01-09\t2024-01-11",
		"big\tdouble\t0\t11\t█▅▅▅▅▅▅▅▅▅\t0.0\t25000000.0\t62500000.0\t100000000.0\t125000000.0",
		"bytes\tbinary\t0\t1\tNULL\tFF\tNULL\tNULL\tNULL\tFF")
	d.expect("SELECT column FROM _ WHERE nulls > 0", "it's")
	d.expect("SELECT column FROM _1 WHERE nulls > 0", "it's")
}

func TestTheShapeOfWholeNumbersHasOnlyTrueGaps(t *testing.T) {
	d := newTestSession(t, "tsv")
	for value, want := range map[string]string{
		"id % 5 * 10": "█████", "id % 3 / 2": "███",
		"id % 5": "█████", "double(id % 3)": "███", "id % 39": "██████████", "7": "█", "if(id % 2 = 0, 1, 4)": "█  █",
	} {
		d.expect("%summary SELECT "+value+" FROM range(390); SELECT histogram FROM _", want)
	}
}
