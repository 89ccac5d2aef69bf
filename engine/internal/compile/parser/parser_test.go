package parser

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/sqlerr"
)

func TestOperatorsBindAsInSpark(t *testing.T) {
	for written, bracketed := range map[string]string{
		"a + b * c":                   "a + (b * c)",
		"a - b - c":                   "(a - b) - c",
		"a / b % c DIV d":             "((a / b) % c) DIV d",
		"-a * b":                      "(-a) * b",
		"a | b ^ c & d":               "a | (b ^ (c & d))",
		"a << 1 + b":                  "a << (1 + b)",
		"a || b = c":                  "(a || b) = c",
		"NOT a = b AND c OR d":        "((NOT (a = b)) AND c) OR d",
		"a BETWEEN b AND c AND d":     "(a BETWEEN b AND c) AND d",
		"a + 1 IS NULL":               "(a + 1) IS NULL",
		"-a::int":                     "-(a::int)",
		"a.b[1].c":                    "((a.b)[1]).c",
		"a /* x /* y */ z */ + --\n1": "a + 1",
	} {
		if got, want := expressionText(t, written), expressionText(t, bracketed); got != want {
			t.Errorf("%s reads as %s, want %s", written, got, want)
		}
	}
}

func expressionText(t *testing.T, sql string) string {
	t.Helper()
	e, err := Parser{}.Expression(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return plan.Text(e)
}

func TestLiteralsTakeSparksTypes(t *testing.T) {
	for sql, want := range map[string]string{
		"1": "int", "-2147483648": "int", "2147483648": "bigint", "9223372036854775808": "decimal(19,0)",
		"1Y": "tinyint", "1s": "smallint", "1L": "bigint", "1.50": "decimal(3,2)",
		"1e2": "double", "1.5F": "float", "15BD": "decimal(2,0)",
		"'a' \"b\"": "string", "X'1f'": "binary", "DATE '2024-02-29'": "date",
		"TIMESTAMP_NTZ '2024-01-01 10:00'": "timestamp_ntz",
		"INTERVAL '1-2' YEAR TO MONTH":     "interval year to month",
		"INTERVAL 3 days 4 hours":          "interval day to hour", "null": "void",
	} {
		e, err := Parser{}.Expression(sql)
		if err != nil {
			t.Errorf("%s: %v", sql, err)
		} else if got := e.Type().String(); got != want {
			t.Errorf("%s is %s, want %s", sql, got, want)
		}
	}
}

func TestQueriesThatMeanTheSameParseAlike(t *testing.T) {
	for sql, same := range map[string]string{
		"select a from t":                                "SELECT a FROM t;;",
		"FROM t SELECT a":                                "SELECT a FROM t",
		"SELECT `select` AS `from` FROM `t`":             "SELECT select AS from FROM t",
		"SELECT 1 UNION ALL SELECT 2 INTERSECT SELECT 3": "SELECT 1 UNION ALL (SELECT 2 INTERSECT SELECT 3)",
		"SELECT 1 MINUS SELECT 2":                        "SELECT 1 EXCEPT DISTINCT SELECT 2",
		"SELECT * FROM a LEFT JOIN b ON x":               "SELECT * FROM a LEFT OUTER JOIN b ON x",
		"SELECT * FROM a ANTI JOIN b ON x":               "SELECT * FROM a LEFT ANTI JOIN b ON x",
		"SELECT a FROM t ORDER BY a DESC":                "SELECT a FROM t ORDER BY a DESC NULLS LAST",
		"SELECT a FROM t GROUP BY a, b WITH ROLLUP":      "SELECT a FROM t GROUP BY ROLLUP (a, b)",
		"SELECT CASE a WHEN 1 THEN 2 END, a != b":        "SELECT CASE WHEN a = 1 THEN 2 END, a <> b",
		"SELECT IDENTIFIER('a') FROM IDENTIFIER('db.t')": "SELECT a FROM db.t",
	} {
		if got, want := queryText(t, sql), queryText(t, same); got != want {
			t.Errorf("%s parses as\n%swant\n%s", sql, got, want)
		}
	}
}

func queryText(t *testing.T, sql string) string {
	t.Helper()
	n, err := Parser{}.Query(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return plan.TreeText(n)
}

func TestStatementsAreToldApart(t *testing.T) {
	for sql, want := range map[string]string{
		"VALUES (1)": "Query",
		"CREATE TABLE t (a INT) USING parquet PARTITIONED BY (a)": "CreateTable",
		"CREATE OR REPLACE TEMP VIEW v (a) AS SELECT 1":           "CreateView",
		"INSERT OVERWRITE t PARTITION (a = 1) SELECT 2":           "Insert",
		"CACHE LAZY TABLE t":      "CacheTable",
		"EXPLAIN COST TABLE t":    "Explain",
		"USE CATALOG lake":        "UseCatalog",
		"SET CATALOG 'lake'":      "UseCatalog",
		"USE catalog":             "Use",
		"SHOW CATALOGS LIKE 'l*'": "ShowCatalogs",
		"SELECT source, target matched FROM source target": "Query",
	} {
		s, err := Parser{}.Statement(sql)
		if got := fmt.Sprintf("%T", s); err != nil || got != "*statement."+want {
			t.Errorf("%s is a %s (%v), want a %s", sql, got, err, want)
		}
	}
}

func TestMistakesAreNamedAndPlaced(t *testing.T) {
	for _, c := range []struct{ sql, class, at string }{
		{"SELECT 'é', 1 +* 2 2", "PARSE_SYNTAX_ERROR", "2"},
		{"SELECT a FROM t WHERE a = 1 )", "PARSE_SYNTAX_ERROR", ")"},
		{" -- nothing", "PARSE_EMPTY_STATEMENT", ""},
		{"SELECT 1 /* a /* b */", "UNCLOSED_BRACKETED_COMMENT", "/* a /* b */"},
		{"SELECT 128Y", "INVALID_NUMERIC_LITERAL_RANGE", "128Y"},
		{"SELECT DATE '2023-02-29'", "INVALID_TYPED_LITERAL", "DATE '2023-02-29'"},
		{"SELECT CAST(1 AS number)", "UNSUPPORTED_DATATYPE", "number"},
		{"SELECT " + strings.Repeat("(", 100*syntax.MaxNesting), "FAILED_TO_PARSE_TOO_COMPLEX", "("},
	} {
		_, err := Parser{}.Statement(c.sql)
		if err == nil {
			t.Errorf("%.40s was accepted", c.sql)
		} else if got := sqlerr.From(err); got.Class != c.class || got.Span.Fragment() != c.at {
			t.Errorf("%.40s fails with %s at %q, want %s at %q", c.sql, got.Class, got.Span.Fragment(), c.class, c.at)
		}
	}
}

func TestLongChainsStayShallow(t *testing.T) {
	e, err := Parser{}.Expression("a" + strings.Repeat(" OR a", 4095))
	if err != nil {
		t.Fatal(err)
	}
	depth := 0
	for ; len(e.Children()) > 0; e = e.Children()[0] {
		depth++
	}
	if depth != 12 {
		t.Errorf("4,096 alternatives are %d deep, want 12", depth)
	}
}

func TestLongValuesAreReadAsShortOnesAre(t *testing.T) {
	padding := strings.Repeat(" ", 1<<16)
	for _, rows := range []string{
		"(1, -2.50, 'it''s', \"\\n\"), (\n-2147483648,99999999999999999999,'é' , null ) ," +
			"(0, 0, 'a' 'b', 1e3), (1, 2, '', '')",
		"(DATE '2024-02-29', timestamp'2024-01-01 10:00'), (true, FALSE), (1) + 2",
		"(1), (DATE 'never'), (2)",
		"('é'), (1.1234567890123456789012345678901234567890), (2)",
	} {
		read := func(sql string) string {
			query, err := Parser{}.Query(sql)
			if err != nil {
				return sqlerr.From(err).Class + sqlerr.From(err).Span.Fragment()
			}
			var values []string
			for _, row := range query.(*plan.UnresolvedInlineTable).Rows {
				for _, value := range row {
					values = append(values, fmt.Sprint(plan.Text(value), value.Type(), value.Span().Fragment()))
				}
				values = append(values, "\n")
			}
			return strings.Join(values, "|")
		}
		if syntax.TokensOf("values" + rows + padding)[0].Kind != "VALUES_AND_ROWS" {
			t.Errorf("%s goes through the parser", rows)
		}
		if long, short := read("values"+rows+padding), read("values"+rows); long != short {
			t.Errorf("%s is read as\n%s\nin a long text, and as\n%s\nin a short one", rows, long, short)
		}
	}
}

func TestTokensKeepEveryCharacter(t *testing.T) {
	const sql = "select /* é */ 1.5,\n`a b` § 'it\\'s' -- end"
	var text strings.Builder
	var visible []string
	for _, token := range syntax.TokensOf(sql) {
		text.WriteString(token.Text)
		if !token.Hidden {
			visible = append(visible, fmt.Sprintf("%d:%d %s", token.Line, token.Column, token.Text))
		}
	}
	if text.String() != sql {
		t.Errorf("the tokens spell %q", text.String())
	}
	if got, want := strings.Join(visible, "|"), "1:1 select|1:16 1.5|1:19 ,|2:1 `a b`|2:7 §|2:9 'it\\'s'"; got != want {
		t.Errorf("the visible tokens are %s, want %s", got, want)
	}
}

func BenchmarkQuery(b *testing.B) {
	const sql = `WITH big AS (SELECT shop, sum(price * (1 - discount)) AS total FROM sale
			WHERE day BETWEEN DATE '2024-01-01' AND DATE '2024-06-30' GROUP BY shop)
		SELECT city, total, rank() OVER (PARTITION BY city ORDER BY total DESC) FROM big JOIN shop USING (shop)
		WHERE total > (SELECT avg(total) FROM big) AND city IN ('Oslo', 'Lima') ORDER BY 2 DESC LIMIT 10`
	for b.Loop() {
		if _, err := (Parser{}).Query(sql); err != nil {
			b.Fatal(err)
		}
	}
}
