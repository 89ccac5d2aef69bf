package golden

import (
	"strings"
	"testing"

	"matchbook/engine/backend"
)

func TestStreamAfterSelect(t *testing.T) {
	session := open(t)
	define := "CREATE STREAM returned (k INT, n INT) USING csv LOCATION '" + t.TempDir() + "'"
	if _, err := session.Execute(t.Context(), backend.Request{SQL: define}); err != nil {
		t.Fatal(err)
	}
	analyzed := func(sql string) string {
		explanation, err := session.Explain(t.Context(), backend.Question{SQL: sql, Through: backend.Analyzed})
		if err != nil {
			t.Fatal(sql, err)
		}
		return explanation.Plans[backend.Analyzed].Root.Draw((*backend.Node).WithoutNumbers)
	}
	check := func(sql, meaning string) {
		got, want := analyzed(sql), analyzed(meaning)
		if got != want {
			t.Errorf("%s is\n%swant\n%s", sql, got, want)
		}
	}

	// As a keyword, the word changes nothing.
	for _, rest := range []string{
		"*", "*, k + 1", "* EXCEPT (n)", "k", "k, n", "k AS a", "k a", "returned.k", "returned.*", "DISTINCT k",
		"count(*)", "(k + n) * 2 AS a", "(k, n)", "-k", "-k + n", "'web' AS origin, k", "1", "NOT k > 1",
		"CASE WHEN k > 1 THEN n END", "/*+ BROADCAST(x) */ k", "CAST(k AS STRING)", "`k`", "NULL", "true",
	} {
		check("SELECT STREAM "+rest+" FROM returned", "SELECT "+rest+" FROM returned")
	}
	for _, sql := range []string{
		"SELECT STREAM k, sum(n) FROM returned WHERE n > 0 GROUP BY 1 HAVING k > 1",
		"WITH r AS (SELECT STREAM * FROM returned) SELECT STREAM k FROM r",
		"SELECT STREAM * FROM returned r JOIN book ON k = book_id",
		"FROM returned |> SELECT STREAM k",
	} {
		check(sql, strings.ReplaceAll(sql, "STREAM ", ""))
	}

	// As a column, it keeps Spark's meaning, over a stream too.
	for _, table := range []string{"(SELECT 1 AS stream, 2 AS k)", "(SELECT n AS stream, k FROM returned)"} {
		for _, rest := range []string{"", "k", "AS k", ", k", "* k", "* 2", "- k", "IS NULL", "IN (1, 2)", "DIV k"} {
			check("SELECT stream "+rest+" FROM "+table, "SELECT `stream` "+rest+" FROM "+table)
		}
	}
}
