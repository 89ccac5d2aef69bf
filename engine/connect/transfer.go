package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/remote"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Export writes the rows of a query to one file on this machine, whichever engine computes them.
func (s *Switch) Export(ctx context.Context, sql, path string, replace bool) (*backend.Result, error) {
	if !s.onSpark {
		return signedLocally(s.local.Export(ctx, sql, path, replace))
	}
	return s.withSpark(ctx, sql, func(spark *remote.Session) (*backend.Result, error) {
		rows, err := spark.Query(ctx, sql)
		if err != nil {
			return nil, err
		}
		return s.local.ExportRows(ctx, rows, path, replace)
	})
}

// Pull runs a query on Spark, and pins all its rows under a name in the embedded engine.
func (s *Switch) Pull(ctx context.Context, name, sql string) (*backend.Result, error) {
	return s.withSpark(ctx, sql, func(spark *remote.Session) (*backend.Result, error) {
		rows, err := spark.Query(ctx, sql)
		if err != nil {
			return nil, err
		}
		if err := checkCollations(rows.Columns); err != nil {
			return nil, err
		}
		result, err := s.local.PinRows(ctx, name, rows)
		if err == nil {
			result.Confirmation += ", in the " + embedded
		}
		return result, err
	})
}

// checkCollations refuses text that the embedded engine could not compare as Spark does.
func checkCollations(columns []types.Field) (err error) {
	types.Struct(columns...).Contains(func(t *types.Type) bool {
		if t.Collation != "" {
			_, err = syntax.Collation(t.Collation)
		}
		return err != nil
	})
	return err
}

// Push runs a query in the embedded engine, and makes its rows a temporary view on Spark, under the last part of name.
// Without a query, it sends the table of that name.
func (s *Switch) Push(ctx context.Context, name, sql string) (*backend.Result, error) {
	parts, err := syntax.QualifiedName(name)
	if err != nil {
		return nil, err
	}
	view := parts[len(parts)-1]
	return s.withSpark(ctx, "", func(spark *remote.Session) (*backend.Result, error) {
		rows, err := s.local.Execute(ctx, backend.Request{SQL: cmp.Or(sql, "TABLE "+name), Aside: true})
		if err != nil {
			return nil, err
		}
		confirmation := fmt.Sprintf("Pushed %s: %s", view, english.Plural(rows.Len(), "row", ""))
		return &backend.Result{Confirmation: confirmation, Warnings: rows.Warnings}, spark.Push(ctx, view, rows)
	})
}

// withCrossingHint tells of %push when Spark lacks a table that the embedded engine has.
func (s *Switch) withCrossingHint(ctx context.Context, err error) error {
	if !s.onSpark || !errors.Is(err, &sqlerr.Error{Class: "TABLE_OR_VIEW_NOT_FOUND"}) {
		return err
	}
	e := sqlerr.From(err)
	if names, namesErr := s.local.Names(ctx); namesErr == nil {
		missing := strings.Trim(e.Span.Fragment(), "`")
		isMissing := func(t backend.Table) bool { return t.InScope && strings.EqualFold(t.Name, missing) }
		if slices.ContainsFunc(names.Tables, isMissing) {
			return e.WithHint("The %s has a table of that name, which %%push %s sends to Spark.",
				embedded, e.Span.Fragment())
		}
	}
	return e
}
