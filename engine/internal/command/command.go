// Package command carries out statements. It has those that concern a session: queries, settings, variables,
// scripts and the cache. The packages below it have those that concern stored things.
package command

import (
	"strings"

	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/command/inspect"
	"matchbook/engine/internal/command/maintain"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/save"
	"matchbook/engine/internal/command/write"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/conf"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
)

// Runner carries out one statement.
type Runner struct {
	*query.Scope
	// Preview lets a query stop once its result is too large to keep.
	Preview bool

	depth int // of EXECUTE IMMEDIATE
}

// Run carries out a statement.
func (r Runner) Run(s statement.Statement) (*outcome.Outcome, error) {
	if err := r.Context.Err(); err != nil {
		return nil, err
	}
	scope := r.Scope
	switch s := s.(type) {
	case *statement.Query:
		return r.Collect(s, scope.NewExecution(s.Plan))
	case *statement.Explain:
		return explainStatement(scope, s)
	case statement.Inspection:
		return inspect.Run(scope, s)

	case *statement.Set:
		return set(scope, s)
	case *statement.Reset:
		return reset(scope, s)
	case *statement.Use:
		return use(scope, s)
	case *statement.UseCatalog:
		return useCatalog(scope, s)

	case *statement.CacheTable:
		return cacheTable(scope, s)
	case *statement.UncacheTable:
		return uncacheTable(scope, s)
	case *statement.ClearCache:
		return clearCache(scope)
	case *statement.RefreshTable:
		return refreshTable(scope, s)
	case *statement.RefreshPath:
		return outcome.Confirm("Files are listed afresh by every query")

	case *statement.Block:
		return r.script(s)
	case *statement.ExecuteImmediate:
		return r.executeImmediate(s)
	case *statement.DeclareVariable:
		return declareVariable(scope, s)
	case *statement.SetVariable:
		return setVariable(scope, s)
	case *statement.DropVariable:
		return dropVariable(scope, s)
	default:
		return change(scope, s)
	}
}

// change carries out the statements that change rows or definitions.
func change(scope *query.Scope, s statement.Statement) (*outcome.Outcome, error) {
	switch s := s.(type) {
	case *statement.Insert:
		return write.Insert(scope, s)
	case *statement.InsertDirectory:
		return write.InsertDirectory(scope, s)
	case *statement.MultiInsert:
		return multiInsert(scope, s)
	case *statement.Save:
		return save.Run(scope, s)
	case *statement.LoadData:
		return write.LoadData(scope, s)
	case *statement.Delete, *statement.Update, *statement.Merge:
		return write.ChangeRows(scope, s)

	case *statement.CopyInto:
		return maintain.Copy(scope, s)
	case *statement.Optimize:
		return maintain.Optimize(scope, s)
	case *statement.Vacuum:
		return maintain.Vacuum(scope, s)
	case *statement.Restore:
		return maintain.Restore(scope, s)
	case *statement.ConvertToDelta:
		return maintain.Convert(scope, s)
	case *statement.CloneTable:
		return maintain.Clone(scope, s)
	default:
		return ddl.Run(scope, s)
	}
}

// Collect runs the execution of a query, and keeps its rows.
func (r Runner) Collect(s *statement.Query, x *query.Execution) (*outcome.Outcome, error) {
	account := r.Memory.Open()
	defer account.Close()
	isPartial := false
	rows, err := x.Collect(account, func(rows int, bytes int64) bool {
		isPartial = r.Preview && (conf.TooLarge(rows, bytes) || bytes > r.Settings.MemoryLimit/2)
		return isPartial
	})
	if err != nil {
		return nil, err
	}
	result := &outcome.Outcome{IsQuery: true, Rows: rows, Partial: isPartial}
	result.Ordered = x.IsOrdered()
	result.HasLimit = x.HasLimit()
	if r.Variables.IsSession() {
		result.Query = &catalog.View{Body: r.Define(catalog.Name{}, s.Span().Fragment(), s.Plan, x.Uses)}
	}
	return result, nil
}

// multiInsert checks every insertion before it makes the first. As in Spark, each sees the rows of those before it.
func multiInsert(scope *query.Scope, s *statement.MultiInsert) (*outcome.Outcome, error) {
	for _, one := range s.Inserts {
		if insert, ok := one.(*statement.Insert); ok {
			if _, err := scope.NewExecution(write.InsertPlan(scope, insert)).Analyzed(); err != nil {
				return nil, err
			}
		}
	}
	var confirmations []string
	for _, one := range s.Inserts {
		inserted, err := change(scope, one)
		if err != nil {
			return nil, err
		}
		confirmations = append(confirmations, inserted.Confirmation)
	}
	return outcome.Confirm("%s", strings.Join(confirmations, ". "))
}
