package write

import (
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/export"
	"matchbook/engine/types"
)

// File is where %export puts its rows.
type File struct {
	Path    string // as it was written
	Replace bool
}

func (f File) sink(scope *query.Scope, columns []catalog.Column, zone *time.Location) (*export.Sink, error) {
	if err := resolve.CheckDistinct(scope, columns); err != nil {
		return nil, err
	}
	host := scope.Host()
	host.Env.Zone = zone
	host.Warn = scope.Warn // each export is a new file
	return export.NewSink(scope.Context, host, f.Path, catalog.Fields(columns), f.Replace)
}

func (f File) confirm(rows int, err error) (*outcome.Outcome, error) {
	if err == nil && store.NamesStandardOutput(f.Path) {
		return new(outcome.Outcome), nil // a confirmation would pass for a row
	}
	return outcome.ConfirmUnless(err, "Wrote %s to %s", english.Plural(rows, "row", ""), f.Path)
}

// exportFile is a File as a destination.
type exportFile struct {
	File
	scope *query.Scope
}

func (exportFile) Layout() (*plan.Layout, error) { return nil, nil }

func (f exportFile) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	sink, err := f.sink(f.scope, resolve.ColumnsOf(rows), f.scope.Settings.Zone)
	if err != nil {
		return plan.Target{}, nil, err
	}
	target := plan.Target{Operation: sink.Operation(), Name: sink.Path, Format: sink.Format, Sink: sink}
	return target, layoutOf(sink.Path, catalog.Columns(plan.Schema(rows.Output()))), nil
}

// Export writes every row of a parsed query to one file, which appears only once it is whole.
func Export(scope *query.Scope, rows plan.Node, to File) (*outcome.Outcome, error) {
	parsed := &plan.UnresolvedWrite{Statement: "Export", Name: to.Path, Into: exportFile{to, scope}, Child: rows}
	return to.confirm(commit(scope.NewExecution(parsed)))
}

// Rows are those of a query that another engine runs, when Each is called.
type Rows struct {
	Columns []types.Field
	Zone    *time.Location // in which TIMESTAMP values are spelled
	Each    func(receive func(*vec.Batch) error) error
}

// ExportRows is Export for rows that have no plan here.
func ExportRows(scope *query.Scope, rows *Rows, to File) (*outcome.Outcome, error) {
	sink, err := to.sink(scope, catalog.Columns(rows.Columns), rows.Zone)
	if err != nil {
		return nil, err
	}
	staged, err := query.StageRows(scope.Context, sink, rows.Each)
	if err != nil {
		return nil, err
	}
	defer staged.Close()
	return to.confirm(staged.Rows, staged.Commit())
}
