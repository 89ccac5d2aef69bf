// Package inspect carries out SHOW and DESCRIBE.
package inspect

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/run/function/regex"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
)

// Run carries out one of them.
func Run(scope *query.Scope, s statement.Inspection) (*outcome.Outcome, error) {
	switch s := s.(type) {
	case *statement.ShowCatalogs:
		return outcome.Column("catalog", matching(s.Pattern, scope.Catalog.Names())), nil
	case *statement.ShowCurrentDatabase:
		current := scope.Catalog.Current
		return outcome.Table(outcome.Text("catalog", "namespace"), [][]any{{current.Catalog, current.Database}}), nil
	case *statement.ShowDatabases:
		return showDatabases(scope, s)
	case *statement.ShowTables:
		return showTables(scope, s)
	case *statement.ShowStreams:
		return showStreams(scope, s)
	case *statement.ShowViews:
		return showViews(scope, s)
	case *statement.ShowTableExtended:
		return showTableExtended(scope, s)
	case *statement.ShowProperties:
		return showProperties(scope, s)
	case *statement.ShowColumns:
		return showColumns(scope, s)
	case *statement.ShowPartitions:
		return showPartitions(scope, s)
	case *statement.ShowFunctions:
		return showFunctions(scope, s)
	case *statement.ShowCreateTable:
		return showCreateTable(scope, s)
	case *statement.DescribeCatalog:
		return describeCatalog(scope, s)
	case *statement.DescribeDatabase:
		return describeDatabase(scope, s)
	case *statement.DescribeTable:
		return describeTable(scope, s)
	case *statement.DescribeHistory:
		return describeHistory(scope, s)
	case *statement.DescribeDetail:
		return describeDetail(scope, s)
	case *statement.DescribeQuery:
		return describeQuery(scope, s)
	case *statement.DescribeFunction:
		return describeFunction(scope, s)
	default:
		return nil, sqlerr.NotImplemented("this statement").At(s.Span())
	}
}

// Matches reports whether a name fits the pattern of a SHOW: regular expressions, separated by |,
// in which * is any text. Every name fits no pattern.
func Matches(pattern *string, name string) bool {
	if pattern == nil {
		return true
	}
	return slices.ContainsFunc(strings.Split(strings.TrimSpace(*pattern), "|"), func(choice string) bool {
		compiled, err := regex.Compile(`(?i)\A(?:` + strings.ReplaceAll(choice, "*", ".*") + `)\z`)
		if err != nil {
			return false // as in Spark, a bad one fits nothing
		}
		fits, _ := compiled.Matches(context.Background(), name)
		return fits
	})
}

func matching(pattern *string, names []string) []string {
	return slice.Keep(names, func(name string) bool { return Matches(pattern, name) })
}
