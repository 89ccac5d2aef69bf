package kernel

import (
	_ "embed"
	"strings"
	"testing"

	"matchbook/engine/sqlerr"
)

//go:embed testdata/slips.txt
var slips string

func newShop(t *testing.T) *testSession {
	d := newTestSession(t, "tsv")
	d.write("orders.csv", "id,shop,amount\n1,north,2.5\n")
	d.run("CREATE TEMP VIEW orders AS SELECT * FROM VALUES (1, 'north', 2.5D, DATE '2025-01-02', 7, array('a'), 3) " +
		"AS t(id, shop, amount, day, customer_id, tags, `unit price`);" +
		"CREATE TEMP VIEW customers AS SELECT * FROM VALUES (7, 'Ann', 'Oslo') AS t(id, name, city)")
	return d
}

// report writes an error as slips.txt does.
func report(code string, e *sqlerr.Error) string {
	if at := e.Span; !at.IsZero() {
		code = at.Text[:at.Start] + "«" + at.Fragment() + "»" + at.Text[at.End:]
	}
	return strings.TrimSpace(code + "\n" + e.Error() + "\n" + e.Hint)
}

func TestSlipsAreNamedAndPlaced(t *testing.T) {
	d := newShop(t)
	unmarked := strings.NewReplacer("«", "", "»", "")
	for want := range strings.SplitSeq(strings.TrimSpace(slips), "\n\n") {
		if strings.HasPrefix(want, "##") {
			continue
		}
		marked, _, _ := strings.Cut(want, "\n[")
		code := unmarked.Replace(marked)
		if failure := d.try(t.Context(), code); failure == nil {
			t.Errorf("%s was accepted", code)
		} else if got := report(code, failure); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestKeywordsStayUsableAsNames(t *testing.T) {
	d := newShop(t)
	d.expect("SELECT 1 AS from, from f", "1\t1")
	d.expect("SELECT id, from f FROM (SELECT 1 id, 2 from)", "1\t2")
	d.expect("SELECT (SELECT max(f) FROM (SELECT 0, from f)) FROM (SELECT 2 from)", "2")
	d.expect("DECLARE from = 3; SELECT 1, from f", "1\t3")
}

func TestTheScratchNameOfMagicsIsNeverSuggested(t *testing.T) {
	d := newShop(t)
	failure := d.expectFailure("%summary orders; TABLE _subjec", "TABLE_OR_VIEW_NOT_FOUND")
	if strings.Contains(failure.Hint, "_subject") {
		t.Errorf("the hint is %q", failure.Hint)
	}
}

func TestASlipInAHugeStatementIsStillPlaced(t *testing.T) {
	if testing.Short() {
		t.Skip("it parses 600,000 tokens")
	}
	d := newShop(t)
	for _, terms := range []int{1000, 20_000, 300_000} {
		code := "SELECT * FROM orders WHERE id IN (" + strings.Repeat("1, ", terms) + "1) LIMIT 5, 10"
		failure := d.expectFailure(code, "PARSE_SYNTAX_ERROR")
		if failure.Span.Start < strings.Index(code, "LIMIT") {
			t.Errorf("after %d terms, the error is at byte %d of %d", terms, failure.Span.Start, len(code))
		}
	}
}

func TestAColumnInDoubleQuotesGetsAWarning(t *testing.T) {
	d := newShop(t)
	for code, want := range map[string]string{
		`SELECT "shop" FROM orders`:                          "shop",
		`SELECT count(*) FROM orders WHERE "shop" = 'north'`: "0",
		`SELECT 1 FROM orders ORDER BY "shop" LIMIT 1`:       "1",
		`SELECT upper("shop") FROM orders`:                   "SHOP",
	} {
		d.expect(code, want)
		d.expectWarning("\"shop\" is a string. For the column, write `shop`.")
	}

	d.run(`SELECT "shop" AS label, named_struct("id", id), "other", 'shop' FROM orders WHERE shop <> "shop"`)
	if d.warnings != nil {
		t.Errorf("strings that are meant as strings gave %q", d.warnings)
	}
}

func TestAFileStandsWhereATableMay(t *testing.T) {
	d := newShop(t)
	for _, file := range []string{"'orders.csv'", `"orders.csv"`, "read_files('orders.csv', header => true)"} {
		d.expectPart("DESCRIBE "+file, "double")
		d.expectPart("DESC TABLE "+file, "amount")
		d.expectPart("%summary "+file, "north")
		d.expectPart("%explain "+file, "amount#3] csv")
		d.expect("%cache kept "+file+"; SELECT shop FROM kept", "north")
		d.expect("%export --force out.jsonl "+file+"; SELECT shop FROM 'out.jsonl'", "north")
		d.expectPart("%plot bar x=shop y=amount "+file, "amount")
	}
	d.expectFailure("DESCRIBE 'absent.csv'", "PATH_NOT_FOUND")
}

func TestAViewOfExplainMayFollowItsRules(t *testing.T) {
	d := newShop(t)
	d.expectFailure("%explain --without ConstantFolding analyze SELECT 1 / (id - 1) FROM orders", "DIVIDE_BY_ZERO")
	d.expectPart("%explain --without ConstantFolding SELECT 1 / (id - 1) FROM orders", "ConstantFolding")
}

func TestEveryOptionInTheHelpOfReadFilesIsTaken(t *testing.T) {
	d := newShop(t)
	d.run("%export orders.xlsx orders; %export orders.parquet orders")
	d.expectPart("%help read_files", "sheet => 'Orders'")
	d.expectPart("DESCRIBE FUNCTION EXTENDED read_files", "sheet => 'Orders'")

	for _, f := range names(t.Context(), d.backend).Functions {
		if f.Name != "read_files" {
			continue
		}
		for _, o := range f.Options {
			isTaken := false
			for _, path := range []string{"orders.csv", "orders.xlsx", "orders.parquet"} {
				failure := d.try(t.Context(), "DESCRIBE read_files('"+path+"', "+o.Name+" => "+o.Example+")")
				isTaken = isTaken || failure == nil || o.Name == "sheet" && strings.Contains(failure.Message, "Orders")
			}
			if !isTaken {
				t.Errorf("no format takes %s => %s", o.Name, o.Example)
			}
		}
	}
}

func TestCompletionInUnfinishedStatements(t *testing.T) {
	d := newShop(t)
	for code, want := range map[string]string{
		"SELECT sum(am| FROM orders":                                             "amount",
		"SELECT sum(am|\nFROM orders GROUP BY shop":                              "amount",
		"SELECT round(sum(coalesce(o.am| FROM orders o":                          "amount",
		"SELECT count(DISTINCT sho| FROM orders":                                 "shop",
		"SELECT sum(| FROM customers":                                            "id name city",
		"SELECT sum(am|, shop FROM orders":                                       "amount",
		"SELECT sum(CASE WHEN id > 1 THEN am| FROM orders":                       "amount",
		"SELECT CASE WHEN am| FROM orders":                                       "amount",
		"SELECT CAST(am| FROM orders":                                            "amount",
		"SELECT CAST(amount AS dou| FROM orders":                                 "double",
		"SELECT trim(sho| FROM orders":                                           "shop",
		"SELECT trim(BOTH 'x' FROM sho| FROM orders":                             "shop",
		"SELECT extract(year FROM day), sum(am| FROM orders":                     "amount",
		"SELECT rank() OVER (PARTITION BY sho| FROM orders":                      "shop",
		"SELECT rank() OVER (PARTITION BY shop ORDER BY am| FROM orders":         "amount",
		"SELECT count(*) FILTER (WHERE am| FROM orders":                          "amount",
		"SELECT sum(`unit| FROM orders":                                          "`unit price`",
		"SELECT * FROM (SELECT sum(am| FROM orders) t":                           "amount",
		"SELECT * FROM (SELECT sum(am| FROM orders":                              "amount",
		"WITH t AS (SELECT sum(am| FROM orders) SELECT * FROM t":                 "amount",
		"SELECT (SELECT max(cit| FROM customers) FROM orders":                    "city",
		"SELECT (SELECT max(id) FROM customers WHERE city = o.sh| FROM orders o": "shop",
		"SELECT sum(amount FROM orders WHERE sho|":                               "shop",
		"SELECT * FROM orders WHERE round(am|":                                   "amount",
		"SELECT * FROM orders JOIN customers ON upper(cit|":                      "city",
		"SELECT sum(am| FROM orders UNION ALL SELECT 1":                          "amount",
		"SELECT sum(am| FROM orders; SELECT 1":                                   "amount",
		"SELECT sum(am| FROM 'orders.csv'":                                       "amount",
		"SELECT sum(am| FROM read_files('orders.csv')":                           "amount",
		"SELECT * FROM orders LATERAL VIEW explode(tag|":                         "tags",
		"SELECT * FROM orders PIVOT (sum(am|":                                    "amount",
		"%plot bar SELECT shop, sum(am| FROM orders":                             "amount",
		"SELECT sum(am|":                            "amount",
		"SELECT * FROM STREAM read_f|":              "read_files",
		"SELECT * FROM STREAM 'ord|":                "orders.csv",
		"SELECT sum(am| FROM STREAM 'orders.csv'":   "amount",
		"SELECT * FROM read_f|":                     "read_files",
		"%summary read_f|":                          "read_files",
		"DESCRIBE read_f|":                          "read_files",
		"DESCRIBE 'ord|":                            "orders.csv",
		"SELECT * FROM read_files('ord|":            "orders.csv",
		"SELECT * FROM read_files('orders.csv', s|": "schema =>  schemaHints =>  skipRows =>  sheet =>  sep => ",
		"%summary read_files('orders.csv', sep => ';', sheet => 'a', schema => 'a INT', s|)": "schemaHints =>  " +
			"skipRows => ",
		"%summary read_files('orders.csv', sheet => 'ord|": "",
	} {
		reply := complete(t.Context(), d.backend, typed(code))
		if got := strings.Join(reply["matches"].([]string), " "); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}
