package write

import (
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/sqlerr"
)

// directory is the folder of an INSERT OVERWRITE DIRECTORY.
type directory struct {
	scope   *query.Scope
	storage *catalog.Storage
}

// DirectoryPlan returns the parsed plan of an INSERT OVERWRITE DIRECTORY.
func DirectoryPlan(scope *query.Scope, s *statement.InsertDirectory) (*plan.UnresolvedWrite, error) {
	storage, err := resolve.Storage(scope, s.Storage)
	if err != nil {
		return nil, err
	}
	if storage.Location == "" {
		return nil, sqlerr.New("INVALID_EMPTY_LOCATION", "INSERT OVERWRITE DIRECTORY needs a path.")
	}
	if s.Storage.Format == "" {
		storage.Format = formats.HiveText
	}
	return &plan.UnresolvedWrite{
		Statement: "InsertIntoDir",
		Name:      storage.Location,
		Into:      directory{scope, storage},
		ByName:    true,
		Child:     s.Query,
	}, nil
}

func (directory) Layout() (*plan.Layout, error) { return nil, nil }

func (d directory) Open(rows plan.Node) (plan.Target, *plan.Layout, error) {
	t := &catalog.Table{Storage: d.storage, Columns: resolve.ColumnsOf(rows)}
	opened, err := resolve.OpenAs[table.Writable](d.scope, t, nil, "INSERT OVERWRITE DIRECTORY")
	if err != nil {
		return plan.Target{}, nil, err
	}
	if _, hasLog := opened.(table.Transactional); hasLog {
		return plan.Target{}, nil, sqlerr.NotImplemented("INSERT OVERWRITE DIRECTORY as %s", d.storage.Format).
			WithHint("Write CREATE OR REPLACE TABLE %s.`%s` AS ....", d.storage.Format, d.storage.Location)
	}
	target, err := targetOf(d.scope, opened, "", table.Change{Overwrite: true}, rows)
	return target, layoutOf(d.storage.Location, t.Columns), err
}

// InsertDirectory carries out INSERT OVERWRITE DIRECTORY.
func InsertDirectory(scope *query.Scope, s *statement.InsertDirectory) (*outcome.Outcome, error) {
	parsed, err := DirectoryPlan(scope, s)
	if err != nil {
		return nil, err
	}
	rows, err := commit(scope.NewExecution(parsed))
	return outcome.ConfirmUnless(err, "Wrote %s to %s", english.Plural(rows, "row", ""), parsed.Name)
}
