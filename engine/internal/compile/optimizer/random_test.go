package optimizer_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/compile/optimizer"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/session/query"
)

var (
	randomQueries = flag.Int("queries", 200, "how many random queries to compare")
	firstSeed     = flag.Int("seed", 0, "the seed of the first")
)

// Each view has a few rows that the planner takes for tens of thousands, so that the rules that weigh costs fire too.
var randomSetup = []string{
	"CACHE TABLE stored AS SELECT int(id) AS id, nullif(int(id % 4), 3) AS x, nullif(int(id * 7 % 5), 4) AS y, int(id % 3) AS z FROM range(160000)",
	"CREATE TEMP VIEW a AS SELECT x, y, z FROM stored WHERE id + 1 < 10",
	"CREATE TEMP VIEW b AS SELECT y AS x, z AS y, x AS z FROM stored WHERE id + 1 < 7",
	"CREATE TEMP VIEW c AS SELECT * FROM VALUES (0, 1, 2), (1, NULL, 1), (NULL, 2, 2), (2, 2, 0), (2, 2, 0) AS c(x, y, z)",
}

func TestRandomQueriesAnswerAlikeHoweverTheyRun(t *testing.T) {
	var optional []string
	for _, r := range optimizer.Rules() {
		if !r.Required {
			optional = append(optional, r.Name)
		}
	}
	s, err := session.New(map[string]string{"spark.sql.warehouse.dir": t.TempDir(), "matchbook.threads": "3"})
	if err != nil {
		t.Fatal(err)
	}
	answer := func(sql string, tuning query.Tuning) string {
		s.Tuning = tuning
		s.Tuning.Strict = true
		result, err := s.Execute(t.Context(), backend.Request{SQL: sql})
		if err != nil {
			t.Fatalf("%s\n%v", sql, err)
		}
		return strings.Join(slices.Sorted(strings.SplitSeq(result.TSV(), "\n")), "\n")
	}
	for _, sql := range randomSetup {
		answer(sql, query.Tuning{})
	}
	for seed := *firstSeed; seed < *firstSeed+*randomQueries; seed++ {
		sql := (&writer{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}).query(3)
		answer(fmt.Sprint("SET spark.sql.autoBroadcastJoinThreshold = ", []int{-1, 1 << 20}[seed%2]), query.Tuning{})
		want := answer(sql, query.Tuning{})
		for name, tuning := range map[string]query.Tuning{"without the optional rules": {Excluded: optional}, "spilling": {AlwaysSpill: true}} {
			if got := answer(sql, tuning); got != want {
				t.Fatalf("seed %d: %s\ngives\n%s\nbut %s\n%s", seed, sql, want, name, got)
			}
		}
	}
}

// writer makes up queries that have the INT columns x, y and z, and one right answer.
type writer struct {
	*rand.Rand
	aliases int
}

func (w *writer) oneOf(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) column(tables ...string) string {
	return w.oneOf(tables...) + "." + w.oneOf("x", "y", "z")
}

func (w *writer) value(tables ...string) string {
	a, b := w.column(tables...), w.column(tables...)
	return w.oneOf(a, a, a, a, a+" + 1", "coalesce("+a+", 1)", "1", fmt.Sprintf("if(%s > 0, %s, NULL)", a, b))
}

func (w *writer) columns(tables ...string) string {
	return fmt.Sprintf("%s AS x, %s AS y, %s AS z", w.value(tables...), w.value(tables...), w.value(tables...))
}

func (w *writer) condition(tables ...string) string {
	switch w.IntN(9) {
	case 0, 1:
		return "(" + w.condition(tables...) + w.oneOf(" AND ", " OR ") + w.condition(tables...) + ")"
	case 2:
		return "NOT (" + w.condition(tables...) + ")"
	case 3:
		return w.column(tables...) + w.oneOf(" IS NULL", " IS NOT NULL", " IN (0, 2)", " = 1", " > 0")
	default:
		return w.column(tables...) + w.oneOf(" = ", " <> ", " <= ", " >= ", " <=> ") + w.value(tables...)
	}
}

func (w *writer) link(left, right string) string {
	link := w.column(left) + w.oneOf(" = ", " = ", " = ", " <=> ", " < ") + w.column(right)
	return w.oneOf(link, link, link, link+" AND "+w.condition(left, right), "("+link+" OR "+w.condition(left, right)+")")
}

// from returns a relation with an alias, and that alias.
func (w *writer) from(depth int) (relation, alias string) {
	w.aliases++
	alias = fmt.Sprint("t", w.aliases)
	if depth <= 0 || w.IntN(4) == 0 {
		return w.oneOf("a", "b", "c") + " " + alias, alias
	}
	return "(" + w.query(depth-1) + ") " + alias, alias
}

func (w *writer) aggregate(tables ...string) string {
	return "int(" + w.oneOf("count(*)", w.oneOf("sum(", "min(", "max(", "count(", "avg(", "count(DISTINCT ")+w.value(tables...)+")") + ")"
}

func (w *writer) query(depth int) string {
	from, t := w.from(depth)
	switch w.IntN(12) {
	case 0:
		return fmt.Sprintf("SELECT %s%s FROM %s WHERE %s", w.oneOf("", "DISTINCT "), w.columns(t), from, w.condition(t))
	case 1, 2, 3:
		return w.joins(from, t, depth)
	case 4:
		return fmt.Sprintf("SELECT x, y, %s AS z FROM %s GROUP BY %s", w.aggregate(t), from, w.oneOf("x, y", "ROLLUP (x, y)", "CUBE (x, y)"))
	case 5:
		operator := w.oneOf("UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL")
		return fmt.Sprintf("SELECT %s FROM %s %s (%s)", w.columns(t), from, operator, w.query(depth-1))
	case 6:
		return fmt.Sprintf("SELECT x, y, int(%s OVER (PARTITION BY x ORDER BY y)) AS z FROM %s", w.oneOf("rank()", "sum(z)"), from)
	case 7:
		return fmt.Sprintf("SELECT * FROM %s ORDER BY x, y DESC, z LIMIT %d", from, w.IntN(6))
	case 8:
		return fmt.Sprintf("WITH shared AS (SELECT * FROM %s) SELECT %s FROM shared l JOIN shared r ON %s WHERE %s AND %s",
			from, w.columns("l", "r"), w.link("l", "r"), w.condition("l"), w.condition("r"))
	default:
		return w.nested(from, t, depth)
	}
}

func (w *writer) joins(from, first string, depth int) string {
	tables := []string{first}
	for range 1 + w.IntN(3) {
		relation, t := w.from(depth - 1)
		kind := w.oneOf("INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
		from += fmt.Sprintf(" %s JOIN %s ON %s", kind, relation, w.link(w.oneOf(tables...), t))
		if kind != "SEMI" && kind != "ANTI" {
			tables = append(tables, t)
		}
	}
	from += w.oneOf("", " WHERE "+w.condition(tables...))
	if w.IntN(2) == 0 {
		summed := w.oneOf(tables...)
		return fmt.Sprintf("SELECT %s AS x, %s AS y, %s AS z FROM %s GROUP BY 1", w.column(tables...), w.aggregate(summed), w.aggregate(summed), from)
	}
	return fmt.Sprintf("SELECT %s FROM %s", w.columns(tables...), from)
}

func (w *writer) nested(from, t string, depth int) string {
	rows := w.correlated(t, depth-1)
	switch w.IntN(4) {
	case 0:
		return fmt.Sprintf("SELECT x, y, (SELECT %s FROM (%s) s) AS z FROM %s", w.aggregate("s"), rows, from)
	case 1:
		return fmt.Sprintf("SELECT %s FROM %s %s JOIN LATERAL (%s) s ON %s", w.columns(t, "s"), from, w.oneOf("INNER", "LEFT"), rows, w.oneOf("true", w.link(t, "s")))
	default:
		test := w.oneOf("EXISTS", "NOT EXISTS", w.column(t)+" IN", w.column(t)+" NOT IN")
		return fmt.Sprintf("SELECT * FROM %s WHERE %s (SELECT %s FROM (%s) s)%s", from, test, w.column("s"), rows, w.oneOf("", "", " OR "+w.condition(t)))
	}
}

// correlated returns a query that depends on the row of outer.
func (w *writer) correlated(outer string, depth int) string {
	from, t := w.from(depth - 1)
	where := from + " WHERE " + w.link(outer, t)
	switch w.IntN(9) {
	case 0:
		return fmt.Sprintf("SELECT %s AS x, %s AS y, 1 AS z FROM %s", w.aggregate(t), w.aggregate(t), where)
	case 1:
		return fmt.Sprintf("SELECT x, %s AS y, 1 AS z FROM %s GROUP BY x", w.aggregate(t), where)
	case 2:
		return fmt.Sprintf("SELECT * FROM %s ORDER BY x, y, z LIMIT 2", where)
	case 3:
		return fmt.Sprintf("SELECT * FROM %s %s (%s)", where, w.oneOf("UNION ALL", "UNION", "EXCEPT"), w.correlated(outer, depth-1))
	case 4:
		return fmt.Sprintf("SELECT x, y, rank() OVER (ORDER BY z) AS z FROM %s", where)
	case 5:
		return fmt.Sprintf("SELECT %s FROM (%s) l %s JOIN c r ON %s", w.columns("l", "r"), w.correlated(outer, depth-1), w.oneOf("INNER", "LEFT"), w.link("l", "r"))
	default:
		return fmt.Sprintf("SELECT %s FROM %s", w.columns(t, t, outer), where)
	}
}
