package command

import (
	"errors"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/ddl"
	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func cacheTable(scope *query.Scope, s *statement.CacheTable) (*outcome.Outcome, error) {
	if s.Query == nil {
		return Pin(scope, s.Table, s.Lazy)
	}
	view := &statement.CreateView{View: s.Table, Lifetime: statement.Temporary, Query: s.Query, Text: s.Text}
	return pinQuery(scope, view, s.Lazy)
}

// PinAs pins a query under a name, which stands for whatever columns the query gives at each use.
func PinAs(scope *query.Scope, name statement.Name, parsed plan.Node, text string) (*outcome.Outcome, error) {
	view := &statement.CreateView{
		View:       name,
		Lifetime:   statement.Temporary,
		Replace:    true,
		SchemaMode: analyzer.Evolution,
		Query:      parsed,
		Text:       text,
	}
	return pinQuery(scope, view, false)
}

// pinQuery creates a temporary view and pins it. If its query fails, the name keeps its old meaning and rows.
func pinQuery(scope *query.Scope, s *statement.CreateView, lazy bool) (pinned *outcome.Outcome, err error) {
	tables := scope.Catalog.Tables
	name := catalog.Temporary(s.View.Last())
	previous, _ := tables.Get(scope.Context, name) // reads no file
	conclude := scope.Cache.SetAside(name.Parts())
	defer func() { conclude(pinned == nil) }()

	if _, err := ddl.Run(scope, s); err != nil {
		return nil, err
	}
	pinned, err = Pin(scope, s.View, lazy)
	switch {
	case err == nil:
		return pinned, nil
	case previous != nil:
		return nil, errors.Join(err, tables.Put(scope.Context, name, previous))
	default:
		return nil, errors.Join(err, tables.Delete(scope.Context, name))
	}
}

// Pin keeps the rows of a table or view in memory. If lazy, they are computed at their first use.
func Pin(scope *query.Scope, name statement.Name, lazy bool) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, name)
	if err != nil {
		return nil, err
	}
	if t.IsResult() {
		return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "A result needs a name of its own to be pinned.").
			WithHint("Write %%cache NAME %s.", name)
	}
	analyzed, err := scope.NewExecution(resolve.TableQuery(name)).Analyzed()
	if err != nil {
		return nil, err
	}

	entry := scope.Cache.Find(t.Name.Parts())
	if entry == nil {
		entry = scope.Cache.Add(t.Name.Parts(), analyzed)
	}
	if lazy {
		return outcome.Confirm("%s will be pinned at its first use", t.Name)
	}
	if err := entry.Fill(analyzed, scope); err != nil {
		scope.Cache.Remove(entry.Name)
		return nil, err
	}
	return outcome.Confirm("Pinned %s: %s, %s", t.Name, english.Plural(entry.Rows.Len(), "row", ""), sizeOf(entry))
}

func sizeOf(entry *cache.Entry) string { return humanize.IBytes(uint64(entry.Rows.Bytes())) }

func uncacheTable(scope *query.Scope, s *statement.UncacheTable) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, s.Table)
	if s.IfExists && errors.Is(err, query.ErrNoTable) {
		return outcome.Confirm("%s is not pinned", s.Table)
	}
	if err != nil {
		return nil, err
	}
	wasPinned := scope.Cache.Remove(t.Name.Parts())
	if !wasPinned {
		return outcome.Confirm("%s is not pinned", s.Table)
	}
	return outcome.Confirm("Released %s", t.Name)
}

func clearCache(scope *query.Scope) (*outcome.Outcome, error) {
	scope.Cache.Clear()
	return outcome.Confirm("Released all that was pinned")
}

func refreshTable(scope *query.Scope, s *statement.RefreshTable) (*outcome.Outcome, error) {
	t, err := resolve.Table(scope, s.Table)
	if err != nil {
		return nil, err
	}
	if entry := scope.Cache.Find(t.Name.Parts()); entry != nil {
		entry.Invalidate()
	}
	return outcome.Confirm("Refreshed %s", s.Table)
}

var pinnedColumns = []types.Field{
	outcome.Field("name", types.String),
	outcome.Field("rows", types.Long),
	outcome.Field("size", types.String),
	outcome.Field("hits", types.Long),
	outcome.Field("freshness", types.String),
}

// Pinned lists the entries of the cache.
func Pinned(scope *query.Scope) (*outcome.Outcome, error) {
	var rows [][]any
	for _, entry := range scope.Cache.Entries() {
		var count, size any
		if entry.Rows != nil {
			count = int64(entry.Rows.Len())
			size = sizeOf(entry)
		}
		rows = append(rows, []any{entry.Label(), count, size, int64(entry.Hits), freshness(scope, entry)})
	}
	return outcome.Table(pinnedColumns, rows), nil
}

func freshness(scope *query.Scope, entry *cache.Entry) string {
	parsed := entry.Query
	if parsed == nil {
		parsed = resolve.TableQuery(statement.Name{Parts: entry.Name})
	}
	analyzed, err := scope.NewExecution(parsed).Analyzed()
	if err != nil {
		return "broken: " + strings.TrimSuffix(sqlerr.From(err).Message, ".")
	}
	if entry.Rows == nil {
		return "computed at its next use"
	}
	if reason := entry.Staleness(analyzed); reason != "" {
		return "stale: " + reason
	}
	return "fresh"
}
