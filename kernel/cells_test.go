package kernel

import (
	"context"
	"strings"
	"testing"

	"matchbook/display"
)

func (d *testSession) markup() string {
	return d.outputs[len(d.outputs)-1].data["text/html"].(string)
}

func (d *testSession) expectWarning(part string) {
	d.Helper()
	if len(d.warnings) != 1 || !strings.Contains(d.warnings[0], part) {
		d.Errorf("want one warning with %q, got %q", part, d.warnings)
	}
}

func TestAColumnOfNullsShows(t *testing.T) {
	newTestSession(t, "rich").expectPart("SELECT 7 id, CAST(NULL AS STRING) memo",
		" id │ memo\nint │ string\n────┼───────\n  7 │ NULL\n")
}

func TestNoRowsStillShowTheirColumns(t *testing.T) {
	newTestSession(t, "rich").expectPart("SELECT id FROM range(3) WHERE id > 9", "    id\nbigint\n──────\n0 rows")
}

func TestTextShowsLiterally(t *testing.T) {
	d := newTestSession(t, "rich")
	d.run("SELECT 'was $8, now $6', '<b>x</b>', '{{x}}', 9007199254740993, 0.12345678901234567890123456789012345678")
	for _, part := range []string{
		"mathjax_ignore", ">was $8, now $6</td>", ">&lt;b&gt;x&lt;/b&gt;</td>",
		">{{x}}</td>", ">9007199254740993</td>", "12345678</td>",
	} {
		if !strings.Contains(d.markup(), part) {
			t.Errorf("no %s in %s", part, d.markup())
		}
	}
}

func TestResultsAndPinnedNamesWorkEverywhere(t *testing.T) {
	for _, name := range []string{"_", "_1", "pinned"} {
		d := newTestSession(t, "rich")
		d.run("%cache pinned SELECT 'a' AS k, 41 AS n; TABLE pinned")
		for code, part := range map[string]string{
			"EXPLAIN SELECT * FROM @":                "InMemoryTableScan",
			"%explain analyze @":                     "InMemoryTableScan",
			"WITH c AS (TABLE @) SELECT * FROM c":    "41",
			"CREATE TABLE t AS TABLE @; TABLE t":     "41",
			"%export o.csv @; SELECT * FROM 'o.csv'": "41",
			"%cache again @; TABLE again":            "41",
			"DESCRIBE @":                             "int",
			"%plot bar @":                            "█ 41",
			"%md {{ SELECT n + 1 FROM @ }}":          "42",
			"DECLARE v INT; SET VAR v = (SELECT n FROM @); SELECT 'a' AS k, v AS n": "41",
		} {
			d.expectPart(strings.ReplaceAll(code, "@", name), part)
		}
		d.expectPart("%summary "+name, "41") // last, as it takes the name _
	}
}

func TestAQuotedCSVFieldIsReadRightOrWarnedOf(t *testing.T) {
	for option, item := range map[string]string{"escape": `6" nail, zinc`, "multiLine": "two\nlines"} {
		d := newTestSession(t, "tsv")
		d.write("f.csv", "id,item\n1,\""+strings.ReplaceAll(item, `"`, `""`)+"\"\n")
		d.expect("SELECT item FROM 'f.csv'", item)
		d.run("CREATE TEMP VIEW f (id INT, item STRING) USING csv OPTIONS (path 'f.csv', header true); TABLE f")
		d.expectWarning(option)
	}
}

func TestTheFooterNamesPinnedRows(t *testing.T) {
	d := newTestSession(t, "rich")
	d.run("%cache evens SELECT id FROM range(9) WHERE id % 2 = 0")
	d.expectPart("SELECT count(*) FROM (SELECT id FROM range(9) WHERE id % 2 = 0)", "read pinned evens")
	if text := d.run("SELECT id FROM range(9)"); strings.Contains(text, "pinned") {
		t.Error(text)
	}
}

func TestPinnedRowsFollowTheViewsUnderThem(t *testing.T) {
	for _, pinned := range []string{"SELECT a FROM base", "SELECT a FROM base WHERE rand() < 2"} {
		d := newTestSession(t, "tsv")
		const both = "CREATE OR REPLACE VIEW base AS SELECT 1 AS a; CREATE OR REPLACE TEMP VIEW top AS "
		d.run(both + pinned + "; %cache top")
		d.run(both + pinned)
		d.expectPart("%cache", "\tfresh")
		d.run("CREATE OR REPLACE VIEW base AS SELECT 2 AS a")
		d.expect("TABLE top", "2")
		d.expectWarning("the definition of default.base changed")
		d.expect("CREATE OR REPLACE TEMP VIEW top AS SELECT 3 AS a; TABLE top", "3")
		d.expectWarning("the definition of top changed")
	}
}

func TestKeptResultsSpillAndKeepTheirValues(t *testing.T) {
	d := newTestSession(t, "rich")
	d.run("SELECT uuid() AS u FROM range(50000)")
	d.run("%cache some SELECT * FROM _1 LIMIT 3")
	const digest = "%md {{ SELECT sum(hash(u)) FROM _1 }}"
	before := d.run(digest)

	d.write("taken", "")
	d.run("SET matchbook.spill.dir = taken; SET matchbook.memory.limit = 4m")
	d.expect(digest, before)
	d.expectWarning("Earlier results stay in memory")

	d.run("RESET matchbook.spill.dir")
	d.expect(digest, before)
	if d.warnings != nil {
		t.Error(d.warnings)
	}
	d.expectPart("%cache", "fresh")
}

func TestAMistypedMagicOrOptionNamesTheValidOnes(t *testing.T) {
	d := newTestSession(t, "tsv")
	for code, parts := range map[string][]string{
		"%plott bar x":                      {"`%plot`?", "%summary"},
		"%plot bars x":                      {"`bar`?", "histogram"},
		"%plot bar colour=k SELECT 1":       {"`color`?", "x, y"},
		"%export --forse a.csv SELECT 1":    {"`--force`?"},
		"%export a.csv --now SELECT 1":      {"--force"},
		"%explain optimised SELECT 1":       {"`optimized`?", "tokens"},
		"%explain --withot X SELECT 1":      {"`--without`?"},
		"%stream q TABLE s --once; TABLE q": {"NAME [--once] SQL"},
		"%export a.csv SELECT 1\n--force":   {"[--force] PATH"},
		"%explain SELECT 1 --without X":     {"--without RULE"},
		"%cache --lazy x SELECT 1":          {"%cache NAME SQL"},
	} {
		failure := d.try(t.Context(), code)
		for _, part := range parts {
			if failure == nil || !strings.Contains(failure.Hint, part) {
				t.Errorf("%s: want %q in the hint of %#v", code, part, failure)
			}
		}
	}
}

func TestSortingRanksEveryDigit(t *testing.T) {
	d := newTestSession(t, "rich")
	d.run("VALUES (9007199254740993, double('NaN'), 'b'), (9007199254740992, 1e10, NULL), " +
		"(-5, double('-Infinity'), 'b')")
	for _, ranks := range []string{`"2 1 0" title="bigint"`, `"2 1 0" title="double"`, `"1 0 1" title="string"`} {
		if !strings.Contains(d.markup(), ranks) {
			t.Errorf("no %s in %s", ranks, d.markup())
		}
	}
}

func TestPapermillsParametersBecomeVariables(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.run("DECLARE since DATE DEFAULT DATE '2020-01-01'")
	d.run(parametersHeading + `since = "2025-03-01"
note = "caf\xe9's \"${x}\"; \\ \U0001f600"
sizes = [
    1,
    -2.5,
]
flags = {"on": True, "off": None}
`)
	d.expect("SELECT since + 1, note, sizes, flags",
		"2025-03-02\tcafé's \"${x}\"; \\ 😀\t[1.0,-2.5]\t{\"off\":null,\"on\":true}")
	d.expectFailure(parametersHeading+`since = "soon"`, "CAST_INVALID_INPUT")
	d.expectFailure(parametersHeading+`since = today()`, "INVALID_PARAMETER_VALUE")
}

// watchedSession interrupts its cell once it has seen the bar twice.
type watchedSession struct {
	*testSession
	interrupt context.CancelFunc
	bars      []string
}

func (d *watchedSession) drawProgress(bar display.Bundle) {
	d.bars = append(d.bars, bar.Text())
	if len(d.bars) == 2 {
		d.interrupt()
	}
}

func (d *watchedSession) eraseProgress() { d.bars = append(d.bars, "") }

func TestALongStatementShowsABarThatGoesAway(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	d := &watchedSession{testSession: newTestSession(t, "rich"), interrupt: interrupt}
	if runCell(ctx, d.backend, "SELECT sum(hash(id)) FROM range(1000000000000)", "", d) == nil {
		t.Fatal("the cell was not interrupted")
	}
	bar := d.bars[1]
	if !strings.Contains(bar, "rows read") || strings.Contains(bar, " 0 rows") || d.bars[len(d.bars)-1] != "" {
		t.Errorf("bars: %q", d.bars)
	}
}

func TestTheSQLMagicOfOtherKernelsIsPassedOver(t *testing.T) {
	d := newTestSession(t, "tsv")
	d.expect("%%sql\nSELECT 1; %sql SELECT 2", "2")
	d.expect("%sql")
	d.expectFailure("%%sql --save name\nSELECT 1", "UNKNOWN_MAGIC")
}
