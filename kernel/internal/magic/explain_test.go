package magic

import (
	"strings"
	"testing"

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
	const twice = "(SELECT a.id FROM wide a JOIN wide b USING (id))"
	b := explaining(t)
	for arguments, wanted := range map[string][]string{
		"tokens select /* x */ 1 +": {
			"1:1  SELECT", `(hidden)  "/* x */"`, "7 tokens, 4 hidden",
		},
		"AST 1 + a":                    {"PLUS +", " › "},
		"parsed SELECT a FROM nowhere": {"'Project ['a]"},
		"trace SELECT id + (1 + 2) FROM few": {
			"ConstantFolding (Optimizer: ", "+ Project [(id#",
		},
		"cost SELECT * FROM wide JOIN few USING (id)": {
			"50,000", "chosen    BroadcastHashJoin BuildRight", "SortMergeJoin",
		},
		"codegen SELECT sum(id * 2) FROM wide WHERE kind = 1": {
			"keep the rows where v", "v1: bigint = (id#", "Pipeline 2, after 1",
		},
		"analyze SELECT * FROM wide WHERE id < -1": {"0 rows in ", "skipped 1 of 1 part"},
		"analyze SELECT * FROM wide, few": {
			"1,000,000 rows in ", "is a cartesian product",
		},
		"analyze SELECT 1 FROM wide JOIN range(200) r ON kind = r.id % 10": {
			"explodes: 50,000 and 200 rows made 1,000,000",
		},
		"analyze SELECT * FROM wide WHERE id % 100 = 1": {
			"kept 500 of 50,000 rows, and could not be pushed down",
		},
		"analyze SELECT * FROM wide WHERE length(tag) = 5": {"gave 40,000 rows where the estimate was 1,"},
		"analyze " + twice + " UNION ALL " + twice:         {"ran more than once"},
		"--without ConstantFolding, PruneFilters SELECT id FROM few WHERE id > 1 + 1": {
			"PruneFilters does not change this query.", "- Filter (id#", "> 2)", "(1 + 1)",
		},
		"analyze --without org.apache.spark.sql.catalyst.optimizer.ColumnPruning TABLE few": {"times as long"},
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
