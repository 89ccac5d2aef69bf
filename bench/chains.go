package main

import (
	"strconv"
	"strings"
)

// chain is a statement that repeats its parts. Text between « and » is written once for each part, with what follows
// the ¦ between them. There {i} is the number of the part and {j} the next; elsewhere {i} is how many there are.
type chain struct {
	name  string
	parts int
	sql   string
}

// chainTable is the stored table that chains read, as t.
const chainTable = "SELECT id, id % 10 AS k, 'row ' || id AS name FROM range(100)"

var chains = []chain{
	{"union-all", 5000, "«SELECT {i} AS n, 'row {i}' AS name¦ UNION ALL »"},
	{"union", 5000, "«SELECT {i} AS n, 'row {i}' AS name¦ UNION »"},
	{"union-tables", 2000, "SELECT k + 1 FROM («SELECT * FROM t WHERE id > {i}¦ UNION ALL ») WHERE k < 5 LIMIT 9"},
	{"union-widening", 2000, "SELECT 1 AS n «UNION ALL SELECT {i}L UNION ALL SELECT {i}¦ »"},
	{"union-mixed", 1000, "SELECT 0 «UNION SELECT {i} UNION ALL SELECT {j} EXCEPT SELECT -{j}¦ »"},
	{"intersect", 1000, "«SELECT id FROM t WHERE id <> {i} + 50¦ INTERSECT »"},
	{"except", 1000, "SELECT id FROM t «EXCEPT SELECT {i} + 50¦ »"},
	{
		"ctes-chained", 2000,
		"WITH t0 AS (TABLE t), «t{j} AS (SELECT (id + id * id) % 97 AS id FROM t{i})¦, » TABLE t{i}",
	},
	{"ctes-filtered", 2000, "WITH t0 AS (TABLE t), «t{j} AS (SELECT * FROM t{i} WHERE id <> {j})¦, » TABLE t{i}"},
	{
		"ctes-stepping", 1000,
		"WITH t0 AS (TABLE t), «t{j} AS (SELECT id + 1 AS id FROM t{i} WHERE id > -{j})¦, » TABLE t{i}",
	},
	{"ctes-apart", 2000, "WITH «t{i} AS (SELECT id FROM t WHERE k = {i})¦, » «TABLE t{i}¦ UNION ALL »"},
	{
		"ctes-read-twice", 200,
		"WITH t0 AS (TABLE t), «t{j} AS (SELECT a.id FROM t{i} a JOIN t{i} b ON a.id = b.id)¦, » TABLE t{i}",
	},
	{"join-chain", 900, "SELECT count(*) FROM t t0 «JOIN t t{j} ON t{j}.id = t{i}.id¦ »"},
	{"join-ranges", 900, "SELECT count(*) FROM range(99) t0 «JOIN range(99 + {i}) t{j} ON t{j}.id = t{i}.id¦ »"},
	{"join-star", 900, "SELECT count(*) FROM t «JOIN t d{i} ON d{i}.id = t.k¦ »"},
	{"join-left", 900, "SELECT t.id, «d{i}.name¦, » FROM t «LEFT JOIN t d{i} ON d{i}.id = t.k + {i}¦ »"},
	{"join-comma", 900, "SELECT count(*) FROM t t0, «t t{j}¦, » WHERE «t{j}.id = t{i}.id¦ AND »"},
	{"join-using", 900, "SELECT count(*) FROM t «JOIN t d{i} USING (id)¦ »"},
	{"scalars", 1000, "SELECT «(SELECT max(id) FROM t WHERE k < {i})¦, »"},
	{"scalars-correlated", 500, "SELECT «(SELECT max(id) FROM t WHERE k = o.k + {i})¦, » FROM t o"},
	{"exists", 1000, "SELECT id FROM t o WHERE «EXISTS (SELECT 1 FROM t WHERE k = o.k AND id <> {i})¦ AND »"},
	{"in-subqueries", 1000, "SELECT id FROM t WHERE «k IN (SELECT k FROM t WHERE id > {i})¦ OR »"},
	{"subqueries-nested", 300, "«SELECT id FROM t WHERE id IN (¦»SELECT 7«)¦»"},
	{"derived-tables", 900, "«SELECT id + 1 AS id, k FROM (¦»TABLE t«) WHERE k <> {j}¦»"},
	{"aggregates-nested", 900, "«SELECT max(id) AS id, k FROM (¦»TABLE t«) GROUP BY k¦»"},
	{"columns", 10_000, "SELECT * FROM (SELECT «id + {i} AS c{i}¦, » FROM t) WHERE c5 > 9 ORDER BY c7"},
	{"columns-named", 10_000, "SELECT «c{i}¦, » FROM (SELECT «id + {i} AS c{i}¦, » FROM t)"},
	{"windows", 500, "SELECT «sum(id) OVER (PARTITION BY k ORDER BY id + {i})¦, » FROM t"},
	{"aggregates", 5000, "SELECT k, «sum(id + {i})¦, » FROM t GROUP BY k"},
	{"group-keys", 2000, "SELECT «id + {i}¦, », count(*) FROM t GROUP BY ALL"},
	{"case", 10_000, "SELECT CASE «WHEN id = {i} THEN 'is {i}'¦ » END FROM t"},
	{"in-list", 50_000, "SELECT count(*) FROM t WHERE id IN («{i}¦, »)"},
	{"ors", 5000, "SELECT count(*) FROM t WHERE «id = {i} AND k < 3¦ OR »"},
	{"ands", 5000, "SELECT count(*) FROM t WHERE «id + k <> {i}¦ AND »"},
	{"values", 50_000, "SELECT count(*), max(col2) FROM VALUES «({i}, 'row {i}', {i}.5, DATE '2024-01-31')¦, »"},
}

// text writes the statement out with n parts.
func (c chain) text(n int) string {
	var sql strings.Builder
	rest := c.sql
	for {
		before, after, found := strings.Cut(rest, "«")
		sql.WriteString(numbered(before, n))
		if !found {
			return sql.String()
		}
		var repeated string
		repeated, rest, _ = strings.Cut(after, "»")
		part, separator, _ := strings.Cut(repeated, "¦")
		for i := range n {
			if i > 0 {
				sql.WriteString(separator)
			}
			sql.WriteString(numbered(part, i))
		}
	}
}

func numbered(text string, i int) string {
	return strings.NewReplacer("{i}", strconv.Itoa(i), "{j}", strconv.Itoa(i+1)).Replace(text)
}
