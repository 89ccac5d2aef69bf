// Package sqlgen makes up tables, and valid queries and changes that have one right answer, from a seed.
// Its tests run each query in ways that must agree, and shrink any for which they do not.
//
// One thing is left open: 0.0 equals -0.0, so either may be the one that MIN, DISTINCT or LIMIT keeps.
package sqlgen

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
)

// World is settings and tables.
type World struct {
	ANSI   bool
	Zone   string
	Tables []Table
	// SparesSpark leaves out the queries that Spark is known to answer wrongly.
	SparesSpark bool
	seed        uint64
}

// Table has a column or two of every type.
type Table struct {
	Name string
	Rows []string // each as VALUES takes it
	// Copies, if set, is how often each row is repeated, with some of its values varied.
	Copies int
}

// tableSizes ends with the table that is too large to read twice in a query.
var tableSizes = []int{0, 1, 5, 7, 9, 70}

// NewWorld returns the world of a seed. Odd seeds have ANSI mode on.
func NewWorld(seed uint64) *World {
	random := rand.New(rand.NewPCG(seed, 0))
	w := &World{ANSI: seed%2 == 1, Zone: pick(random, "UTC", "UTC", "America/Los_Angeles", "Asia/Kolkata"), seed: seed}
	for i, size := range tableSizes {
		w.Tables = append(w.Tables, Table{Name: fmt.Sprint("r", i), Rows: w.rows(random, size)})
	}
	return w
}

func (w *World) rows(random *rand.Rand, size int) []string {
	cells := make([][]string, size)
	for _, c := range stored {
		nulls, extremes := pick(random, 0, 0.15, 0.15, 0.3), pick(random, 0, 0.1, 0.3)
		if w.ANSI && random.IntN(4) > 0 && c.kind.overflows {
			extremes = 0 // or too many queries would end in an error
		}
		for row := range cells {
			value := c.kind.ordinary(random)
			switch chance := random.Float64(); {
			case chance < nulls:
				value = "NULL"
			case chance < nulls+extremes:
				value = pick(random, c.kind.extreme...)
			}
			if value == "NULL" || c.kind == decimal || c.kind == wide {
				value = fmt.Sprintf("CAST(%s AS %s)", value, c.storedAs)
			}
			cells[row] = append(cells[row], value)
		}
	}

	rows := make([]string, size)
	for row := range rows {
		rows[row] = "(" + strings.Join(cells[row], ", ") + ")"
		if row > 0 && random.IntN(8) == 0 {
			rows[row] = pick(random, rows[:row]...)
		}
	}
	return rows
}

// Settings returns the keys and values under which the world's queries are to run.
func (w *World) Settings() map[string]string {
	return map[string]string{"spark.sql.ansi.enabled": fmt.Sprint(w.ANSI), "spark.sql.session.timeZone": w.Zone}
}

// varied is how a column differs among the copies of a row, which id numbers.
var varied = map[string]string{
	"j":  "try_add(j, int(id % 50))",
	"l":  "try_multiply(l, id * id)",
	"d":  "d + id % 7",
	"n":  "try_cast(n * id AS DECIMAL(18,4))",
	"w":  "try_cast(w * id AS DECIMAL(38,10))",
	"u":  "u || id",
	"dt": "dt + int(id)",
	"ai": "array_append(ai, int(id % 3))",
}

// CreateView returns a statement that makes the table as a temporary view.
func (t Table) CreateView() string {
	return fmt.Sprintf("CREATE TEMP VIEW %s AS %s", t.Name, t.Select(t.Rows))
}

// Select returns a query that gives some of the table's rows.
func (t Table) Select(rows []string) string {
	var names, nulls, copies []string
	for _, c := range stored {
		names = append(names, c.name)
		nulls = append(nulls, fmt.Sprintf("CAST(NULL AS %s) AS %s", c.storedAs, c.name))
		copies = append(copies, cmp.Or(varied[c.name], c.name)+" AS "+c.name)
	}

	values := fmt.Sprintf("VALUES %s AS v(%s)", strings.Join(rows, ", "), strings.Join(names, ", "))
	switch {
	case len(rows) == 0:
		return "SELECT " + strings.Join(nulls, ", ") + " WHERE false"
	case t.Copies > 0:
		return fmt.Sprintf("SELECT %s FROM range(%d), %s", strings.Join(copies, ", "), t.Copies, values)
	default:
		return "SELECT * FROM " + values
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// some returns up to n of the choices, in a random order.
func some[T any](random *rand.Rand, choices []T, n int) (chosen []T) {
	for _, i := range random.Perm(len(choices))[:min(n, len(choices))] {
		chosen = append(chosen, choices[i])
	}
	return chosen
}
