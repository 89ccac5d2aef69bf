package main

import (
	"context"
	_ "embed"
	"strings"
)

//go:embed everyday.sql
var everyday string

func everydayQueries(context.Context, duck) (queries []query, _ error) {
	for _, text := range strings.Split(everyday, "-- name: ")[1:] {
		name, sql, _ := strings.Cut(text, "\n")
		queries = append(queries, query{name, strings.TrimRight(sql, ";\n")})
	}
	return queries, nil
}
