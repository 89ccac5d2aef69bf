package main

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"matchbook/engine"
	"matchbook/engine/backend"
)

// largeStatements repeat one part many times. In a part, {i} is its number and {j} the next.
var largeStatements = []struct {
	name                         string
	parts                        int
	start, part, separator, rest string
}{
	{"ORs", 3000, "SELECT count(*) FROM range(1000) WHERE ", "id = {i} AND id % 7 < 3", " OR ", ""},
	{"UNIONs", 1000, "", "SELECT {i} AS n, 'row {i}' AS name", " UNION ", ""},
	{
		"chained CTEs", 100, "WITH t0 AS (SELECT id FROM range(9)), ",
		"t{j} AS (SELECT (id + id * id) % 97 AS id FROM t{i})", ", ", " TABLE t{i}",
	},
	{"joins", 50, "SELECT count(*) FROM range(100) t0 ", "JOIN range(100 + {i}) t{j} ON t{j}.id = t{i}.id", " ", ""},
	{"columns", 2000, "SELECT * FROM (SELECT ", "id + {i} AS c{i}", ", ", " FROM range(100)) WHERE c5 > 9 ORDER BY c7"},
	{
		"rows of VALUES", 50_000, "SELECT count(*), max(col2) FROM VALUES ",
		"({i}, 'row {i}', {i}.5, DATE '2024-01-31')", ", ", "",
	},
}

// size times large statements, and the same at a tenth of their size.
func size(ctx context.Context, o options) error {
	session, err := engine.NewSession(o.settings)
	if err != nil {
		return err
	}
	for _, s := range largeStatements {
		for _, n := range []int{s.parts / 10, s.parts} {
			parts := make([]string, n)
			for i := range parts {
				parts[i] = numbered(s.part, i)
			}
			sql := s.start + strings.Join(parts, s.separator) + numbered(s.rest, n)
			best := time.Duration(math.MaxInt64)
			for range o.runs {
				began := time.Now()
				if _, err := session.Execute(ctx, backend.Request{SQL: sql}); err != nil {
					return err
				}
				best = min(best, time.Since(began))
			}
			fmt.Printf("%6d %-16s%9.1f ms\n", n, s.name, best.Seconds()*1000)
		}
	}
	return nil
}

func numbered(text string, i int) string {
	return strings.NewReplacer("{i}", strconv.Itoa(i), "{j}", strconv.Itoa(i+1)).Replace(text)
}
