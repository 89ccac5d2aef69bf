package kernel

import (
	"strings"
	"testing"
)

func TestCompletionKnowsCatalogsAndDeltasStatements(t *testing.T) {
	d := newShop(t)
	d.run("CREATE CATALOG main; CREATE SCHEMA main.bronze; CREATE TABLE main.bronze.events (kind STRING); " +
		"DECLARE cutoff = 1")
	for code, want := range map[string]string{
		"USE CATALOG m|":                        "main",
		"DROP CATALOG IF EXISTS m|":             "main",
		"SELECT * FROM mai|":                    "main",
		"SELECT * FROM main.|":                  "bronze default",
		"SELECT * FROM main.bronze.|":           "events",
		"SELECT ki| FROM main.bronze.events":    "kind",
		"SELECT * FROM orders WHERE id > :c|":   "cutoff",
		"CREATE CA|":                            "CATALOG",
		"VAC|":                                  "VACUUM",
		"OPTIMIZE cust|":                        "customers",
		"DESCRIBE HISTORY cust|":                "customers",
		"SELECT * FROM orders VERSION AS |":     "OF",
		"MERGE INTO a USING b ON x WHEN M|":     "MATCHED",
		"MERGE INTO a USING b ON x WHEN NOT M|": "MATCHED",
	} {
		reply := complete(t.Context(), d.backend, typed(code))
		if got := strings.Join(reply["matches"].([]string), " "); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func TestMagicsTakeVariablesAsMarkers(t *testing.T) {
	d := newShop(t)
	d.run("DECLARE file = 'orders.csv'; DECLARE least = 2; %cache kept SELECT shop FROM orders WHERE amount > :least")
	d.expect("SET VAR least = 3; TABLE kept", "north")
	d.expect("SELECT count(*) FROM orders WHERE amount > :least", "0")
	d.expectPart("%summary read_files(:file)", "north")
}
