package main

import (
	"cmp"
	"strings"
)

type query struct {
	name  string
	run   statement
	check statement // of what run wrote; empty if its own rows are the answer
}

// statement is one thing to ask, as each engine spells it.
type statement struct{ ours, theirs string }

// commonQuery returns a query that both engines accept as it is.
func commonQuery(name, sql string) query { return query{name: name, run: statement{sql, sql}} }

// parseQueries reads a script in which a comment names each query.
func parseQueries(script string) (queries []query) {
	trimmed := func(sql string) string { return strings.TrimRight(sql, ";\n") }
	for _, text := range strings.Split(script, "-- name: ")[1:] {
		name, text, _ := strings.Cut(text, "\n")
		text, check, _ := strings.Cut(text, "-- check:\n")
		ours, theirs, _ := strings.Cut(text, "-- duckdb:\n")
		queries = append(queries, query{
			name:  name,
			run:   statement{trimmed(ours), trimmed(cmp.Or(theirs, ours))},
			check: statement{trimmed(check), trimmed(check)},
		})
	}
	return queries
}

// writingTo puts each engine's folder in the place of {out}.
func (s statement) writingTo(ours, theirs string) statement {
	return statement{strings.ReplaceAll(s.ours, "{out}", ours), strings.ReplaceAll(s.theirs, "{out}", theirs)}
}
