package inspect

import (
	"strings"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

func describeCatalog(scope *query.Scope, s *statement.DescribeCatalog) (*outcome.Outcome, error) {
	if column := asColumnOfTable(scope, s); column != nil {
		return describeTable(scope, column)
	}
	name := strings.ToLower(s.Catalog.Last())
	opened, err := scope.Catalog.Open(scope.Context, name)
	if err != nil {
		return nil, sqlerr.At(err, s.Catalog.Span)
	}
	created, err := scope.Catalog.Created(scope.Context, name)
	if err != nil {
		return nil, err
	}

	rows := [][]any{{"Catalog Name", name}, {"Comment", ""}, {"Catalog Type", "Regular"}}
	if created != nil {
		rows[1][1] = created.Comment
	}
	if created != nil && s.Extended {
		rows = append(rows, []any{"Created At", created.Time.In(scope.Settings.Zone).Format(time.DateTime)})
	}
	if editable, ok := opened.(catalog.Editable); ok && s.Extended {
		folder := editable.Folder(&catalog.Database{Name: catalog.DefaultDatabase})
		rows = append(rows, []any{"Storage Location", store.URI(folder)})
	}
	return outcome.Table(outcome.Text("info_name", "info_value"), rows), nil
}

// asColumnOfTable returns what Spark takes the statement for, if a table named catalog has such a column.
func asColumnOfTable(scope *query.Scope, s *statement.DescribeCatalog) *statement.DescribeTable {
	name := []string{"catalog"}
	t, _ := scope.Lookup(name) // there is seldom one
	if t == nil || s.Extended || catalog.FindColumn(t.Columns, s.Catalog.Last()) < 0 {
		return nil
	}
	return &statement.DescribeTable{Table: statement.Name{Parts: name, Span: s.Span()}, Column: s.Catalog}
}
