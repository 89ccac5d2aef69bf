package command

import (
	"errors"
	"io"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Rows are the rows of a query, which runs when Each is called.
type Rows struct {
	Columns []types.Field
	Zone    *time.Location // in which TIMESTAMP values are spelled
	Each    func(receive func(*vec.Batch) error) error
}

// Export writes every row of a query to one file.
func (r Runner) Export(parsed plan.Node, path string, replace bool) (*Outcome, error) {
	if err := r.Catalog.Recover(); err != nil {
		return nil, err
	}
	x := r.NewExecution(parsed)
	columns, err := outputColumns(x)
	if err != nil {
		return nil, err
	}
	return r.ExportRows(&Rows{Columns: catalog.Fields(columns), Zone: r.Settings.Zone, Each: func(receive func(*vec.Batch) error) error {
		return x.Each(func(b *vec.Batch) (bool, error) { return true, receive(b) })
	}}, path, replace)
}

// ExportRows writes rows to one file, which appears only once it is whole.
func (r Runner) ExportRows(rows *Rows, path string, replace bool) (*Outcome, error) {
	if err := r.checkDistinct(catalog.ColumnNames(catalog.Columns(rows.Columns))); err != nil {
		return nil, err
	}
	target, err := r.Files(datasource.DefaultFormat, path, nil)
	if err != nil {
		return nil, err
	}
	target.Schema, target.Env.Zone = rows.Columns, rows.Zone
	start, err := target.Exporter()
	if err != nil {
		return nil, err
	}
	save := files.Create
	if replace {
		save = files.Replace
	}
	written := 0
	err = save(target.Path, func(to io.Writer) error {
		w, err := start(to)
		if err != nil {
			return err
		}
		err = rows.Each(func(b *vec.Batch) error {
			written += b.Len
			return w.Write(b)
		})
		if err != nil {
			return err
		}
		return w.Close()
	})
	if errors.Is(err, files.ErrExists) {
		return nil, sqlerr.From(err).WithHint("Write %%export --force to replace it.")
	}
	return confirmUnless(err, "Wrote %s to %s", english.Plural(written, "row", ""), path)
}
