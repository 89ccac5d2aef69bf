package main

import (
	"context"
	_ "embed"
)

//go:embed everyday.sql
var everyday string

func everydayQueries(context.Context, duck) ([]query, error) { return parseQueries(everyday), nil }
