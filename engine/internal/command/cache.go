package command

import (
	"errors"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/compile/analyzer"
	"matchbook/engine/internal/compile/cache"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// TableQuery returns the query for all of a table or view.
func TableQuery(name statement.Name) plan.Node {
	return &plan.UnresolvedRelation{Origin: plan.Origin{At: name.Span}, Name: name.Parts}
}

func (r Runner) cacheTable(s *statement.CacheTable) (*Outcome, error) {
	if s.Query != nil {
		return r.pinQuery(&statement.CreateView{View: s.Table, Lifetime: statement.Temporary, Query: s.Query, Text: s.Text}, s.Lazy)
	}
	return r.Pin(s.Table, s.Lazy)
}

// PinAs pins a query under a name, which stands for whatever columns the query gives at each use.
func (r Runner) PinAs(name statement.Name, parsed plan.Node, text string) (*Outcome, error) {
	return r.pinQuery(&statement.CreateView{
		View: name, Lifetime: statement.Temporary, Replace: true, SchemaMode: analyzer.Evolution, Query: parsed, Text: text,
	}, false)
}

// pinQuery creates a temporary view and pins it. If its query fails, the name keeps its old meaning and rows.
func (r Runner) pinQuery(s *statement.CreateView, lazy bool) (outcome *Outcome, err error) {
	name, previous, err := r.viewName(s.View, s.Lifetime)
	if err != nil {
		return nil, err
	}
	conclude := r.Cache.SetAside(name.Parts())
	defer func() { conclude(outcome == nil) }()
	if _, err := r.createView(s); err != nil {
		return nil, err
	}
	switch outcome, err = r.Pin(s.View, lazy); {
	case err == nil:
		return outcome, nil
	case previous != nil:
		return nil, errors.Join(err, r.Catalog.Tables.Put(name, previous))
	default:
		return nil, errors.Join(err, r.Catalog.Tables.Delete(name))
	}
}

// Pin keeps the rows of a table or view in memory. If lazy, they are computed at their first use.
func (r Runner) Pin(name statement.Name, lazy bool) (*Outcome, error) {
	t, err := r.lookup(name)
	if err != nil {
		return nil, err
	}
	if t.IsResult() {
		return nil, sqlerr.New("INVALID_MAGIC_ARGUMENTS", "A result needs a name of its own to be pinned.").WithHint("Write %%cache NAME %s.", name)
	}
	analyzed, err := r.NewExecution(TableQuery(name)).Analyzed()
	if err != nil {
		return nil, err
	}
	entry := r.Cache.Find(t.Name.Parts())
	if entry == nil {
		entry = r.Cache.Add(t.Name.Parts(), analyzed)
	}
	if lazy {
		return confirm("%s will be pinned at its first use", t.Name)
	}
	if err := entry.Fill(analyzed, r.Scope); err != nil {
		r.Cache.Remove(entry.Name)
		return nil, err
	}
	return confirm("Pinned %s: %s, %s", t.Name, english.Plural(entry.Rows.Len(), "row", ""), humanize.IBytes(uint64(entry.Rows.Bytes())))
}

func (r Runner) uncacheTable(s *statement.UncacheTable) (*Outcome, error) {
	t, err := r.lookup(s.Table)
	switch {
	case err != nil && (!s.IfExists || !errors.Is(err, query.ErrNoTable)):
		return nil, err
	case err != nil || !r.Cache.Remove(t.Name.Parts()):
		return confirm("%s is not pinned", s.Table)
	default:
		return confirm("Released %s", t.Name)
	}
}

func (r Runner) clearCache() (*Outcome, error) {
	for _, entry := range r.Cache.Entries() {
		r.Cache.Remove(entry.Name)
	}
	return confirm("Released all that was pinned")
}

func (r Runner) refreshTable(s *statement.RefreshTable) (*Outcome, error) {
	t, err := r.lookup(s.Table)
	if err != nil {
		return nil, err
	}
	if entry := r.Cache.Find(t.Name.Parts()); entry != nil {
		entry.Invalidate()
	}
	return confirm("Refreshed %s", s.Table)
}

// Pinned lists the entries of the cache.
func (r Runner) Pinned() *Outcome {
	number := func(name string) []types.Field { return []types.Field{{Name: name, Type: types.Long, Nullable: true}} }
	var rows [][]any
	for _, entry := range r.Cache.Entries() {
		row := []any{entry.Label(), nil, nil, int64(entry.Hits), r.freshness(entry)}
		if entry.Rows != nil {
			row[1], row[2] = int64(entry.Rows.Len()), humanize.IBytes(uint64(entry.Rows.Bytes()))
		}
		rows = append(rows, row)
	}
	return table(slices.Concat(text("name"), number("rows"), text("size"), number("hits"), text("freshness")), rows)
}

func (r Runner) freshness(entry *cache.Entry) string {
	analyzed, err := r.NewExecution(TableQuery(statement.Name{Parts: entry.Name})).Analyzed()
	switch {
	case err != nil:
		return "broken: " + strings.TrimSuffix(sqlerr.From(err).Message, ".")
	case entry.Rows == nil:
		return "computed at its next use"
	case entry.Staleness(analyzed) != "":
		return "stale: " + entry.Staleness(analyzed)
	default:
		return "fresh"
	}
}
