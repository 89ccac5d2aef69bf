package magic

import (
	"context"
	"strings"
	"testing"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

func explaining(t *testing.T) backend.Backend {
	t.Helper()
	b, err := engine.NewSession(map[string]string{"spark.sql.warehouse.dir": t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, sql := range []string{
		"CREATE TABLE wide USING parquet AS SELECT id, id % 10 AS kind, string(id) AS tag FROM range(50000)",
		"CREATE TEMP VIEW few AS SELECT id FROM range(20)",
	} {
		if _, err := b.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			t.Fatal(err)
		}
	}
	return b
}

func TestExplainViewsTellWhatHappened(t *testing.T) {
	b := explaining(t)
	for arguments, wanted := range map[string][]string{
		"tokens select /* x */ 1 +": {
			"1:1  SELECT", `(hidden)  "/* x */"`, "7 tokens, 4 hidden",
		},
		"AST 1 + a":                    {"PLUS +", " › "},
		"parsed SELECT a FROM nowhere": {"'Project ['a]"},
		"trace SELECT id + (1 + 2) FROM few": {
			" · Optimizer · ConstantFolding (", "Step 1 of ", "+ Project [(id#",
		},
		"cost SELECT * FROM wide JOIN few USING (id)": {
			"50,000", "chosen    BroadcastHashJoin BuildRight", "SortMergeJoin",
		},
		"codegen SELECT sum(id * 2) FROM wide WHERE kind = 1": {
			"keep the rows where v", "v1: bigint = (id#", "Pipeline 2, after 1",
		},
		"analyze SELECT * FROM wide WHERE id < -1": {"0 rows in ", "read 0 of 1 file, 0 of 1 row group"},
		"analyze SELECT * FROM wide, few": {
			"1,000,000 rows in ", "! Cartesian product (on Spark too)",
		},
		"analyze SELECT 1 FROM wide JOIN few ON kind = few.id AND wide.id > few.id": {
			"kept 49,990 of the 50,000 pairs tested",
		},
		"--without ConstantFolding, PruneFilters SELECT id FROM few WHERE id > 1 + 1": {
			"PruneFilters does not change this query.", "- Filter (id#", "> 2)", "(1 + 1)",
		},
		"analyze --without org.apache.spark.sql.catalyst.optimizer.ColumnPruning TABLE few": {"are identical"},
	} {
		output, err := explain(t.Context(), b, arguments)
		if err != nil {
			t.Errorf("%%explain %s: %v", arguments, err)
			continue
		}
		for _, text := range wanted {
			if !strings.Contains(output.View.Text(), text) {
				t.Errorf("%%explain %s does not show %q:\n%s", arguments, text, output.View.Text())
			}
		}
	}
}

func TestExplainRefusesWhatItCannotDo(t *testing.T) {
	b := explaining(t)
	for arguments, class := range map[string]string{
		"trace": "INVALID_MAGIC_ARGUMENTS",
		"trace --without ColumnPruning TABLE few":      "INVALID_MAGIC_ARGUMENTS",
		"--without ColumnPrunning TABLE few":           "UNKNOWN_RULE",
		"--without RewritePredicateSubquery TABLE few": "NON_EXCLUDABLE_RULE",
		"analyze INSERT INTO wide SELECT * FROM wide":  "EXPLAIN_ANALYZE_NEEDS_QUERY",
	} {
		if _, err := explain(t.Context(), b, arguments); err == nil || sqlerr.From(err).Class != class {
			t.Errorf("%%explain %s gives %v, want %s", arguments, err, class)
		}
	}
}

func TestAnalyzeTableCorrectsEstimates(t *testing.T) {
	b := explaining(t)
	for _, sql := range []string{
		"CREATE TABLE late USING parquet AS SELECT if(id < 10000, 'a', string(id)) AS tag FROM range(20000)",
		"ANALYZE TABLE late COMPUTE STATISTICS FOR ALL COLUMNS",
	} {
		if _, err := b.Execute(t.Context(), backend.Request{SQL: sql}); err != nil {
			t.Fatal(err)
		}
	}
	e, err := b.Explain(t.Context(), backend.Question{SQL: "SELECT DISTINCT tag FROM late", Through: backend.Optimized})
	if err != nil {
		t.Fatal(err)
	}
	if rows := e.Plans[backend.Optimized].Root.Estimate.Rows; rows < 9000 || rows > 11000 {
		t.Errorf("10,001 distinct values are estimated as %.0f", rows)
	}
}

// timed is a back end whose runs take the times that it is given, in turn, and that notes their order.
type timed struct {
	backend.Backend
	with, without []time.Duration
	order         string
}

func (b *timed) Explain(ctx context.Context, question backend.Question) (*backend.Explanation, error) {
	e, err := b.Backend.Explain(ctx, question)
	if err != nil || !question.Run {
		return e, err
	}
	letter, times := "A", b.with
	if question.Without != nil {
		letter, times = "b", b.without
	}
	e.Run.Elapsed = times[strings.Count(b.order, letter)%len(times)] * time.Millisecond
	if b.order == "" {
		e.Run.Elapsed *= 10 // it is cold
	}
	b.order += letter
	return e, nil
}

func TestWithoutReportsOnlyRealDifferences(t *testing.T) {
	const (
		differing  = "analyze --without ConstantFolding SELECT id + (1 + 2) FROM few"
		nineRounds = "A" + "bAAb" + "bAAb" + "bAAb" + "bAAb" + "bA"
	)
	type times = []time.Duration
	session := explaining(t)
	for _, c := range []struct {
		arguments     string
		with, without times
		order, shown  string
	}{
		{"analyze --without ConstantFolding TABLE few", times{10}, times{14}, "A", "The physical plans are identical"},
		{"--without ConstantFolding TABLE few", nil, nil, "", "The physical plans are identical."},
		{differing, times{10}, times{30}, nineRounds, "Without, the query takes 3.0 times as long."},
		{differing, times{10, 10, 10, 10, 90}, times{30}, nineRounds, "3.0 times as long"},
		{differing, times{20}, times{10}, nineRounds, "With every rule, the query takes 2.0 times as long."},
		{differing, times{10, 16, 12}, times{11, 17, 15}, nineRounds, "within the noise"},
		{differing, times{100}, times{104}, nineRounds, "within the noise"},
		{differing, times{9000}, times{60_000}, "AbAAb", "the median of 2 runs"},
	} {
		b := &timed{Backend: session, with: c.with, without: c.without}
		output, err := explain(t.Context(), b, c.arguments)
		if err != nil {
			t.Fatal(err)
		}
		if text := output.View.Text(); b.order != c.order || !strings.Contains(text, c.shown) {
			t.Errorf("%v against %v ran as %s, want %s and %q:\n%s", c.with, c.without, b.order, c.order, c.shown, text)
		}
	}
}

func TestEstimatesKnowTheGroupsOfExportedFiles(t *testing.T) {
	b := explaining(t)
	t.Chdir(t.TempDir())
	for _, name := range []string{"f.csv", "f.jsonl", "f.xlsx", "f.arrow"} {
		if _, err := export(t.Context(), b, name+" SELECT id, id % 7 AS day FROM range(9000)"); err != nil {
			t.Fatal(err)
		}
		question := backend.Question{SQL: "SELECT DISTINCT day FROM '" + name + "'", Through: backend.Optimized}
		e, err := b.Explain(t.Context(), question)
		if err != nil {
			t.Fatal(err)
		}
		if rows := e.Plans[backend.Optimized].Root.Estimate.Rows; rows != 7 {
			t.Errorf("the 7 days of %s are estimated as %.0f", name, rows)
		}
	}
}
