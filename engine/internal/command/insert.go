package command

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// insertion is rows on their way into a table.
type insertion struct {
	table     *catalog.Table
	rows      *query.Execution
	overwrite bool
	partition partitionSpec
	// The query's columns fill targets in order, or the table's columns of the same names if byName is set.
	targets []catalog.Column
	byName  bool
}

func (r Runner) insert(s *statement.Insert) (*Outcome, error) {
	in, err := r.prepareInsert(s)
	if err != nil {
		return nil, err
	}
	if s.IfNotExists {
		if _, found, err := r.partitions(in.table, in.partition); len(found) > 0 || err != nil {
			return confirmUnless(err, "The partition already exists")
		}
	}
	written, err := r.write(in)
	return confirmUnless(err, "Inserted %s into %s", english.Plural(written, "row", ""), in.table.Name)
}

func (r Runner) prepareInsert(s *statement.Insert) (in insertion, err error) {
	in = insertion{overwrite: s.Overwrite, byName: s.ByName}
	if in.table, err = r.lookup(s.Table); err != nil {
		return in, err
	}
	if in.table.Storage == nil {
		return in, notATable(s.Table, "INSERT")
	}
	if len(s.Options) > 0 {
		stored := *in.table.Storage
		stored.Options, in.table.Storage = changed(stored.Options, s.Options, nil), &stored
	}
	if in.partition, err = r.partitionSpec(in.table, s.Partition); err != nil {
		return in, err
	}
	if in.targets, err = r.targets(in, s.Columns); err != nil {
		return in, err
	}
	parsed := s.Query
	if !s.ByName {
		if parsed, err = r.withDefaults(parsed, in.targets); err != nil {
			return in, err
		}
	}
	in.rows = r.NewExecution(parsed)
	if _, err := in.rows.Analyzed(); err != nil {
		return in, err
	}
	if s.Overwrite {
		return in, sqlerr.At(r.checkOverwrite(in), s.Table.Span)
	}
	return in, nil
}

// targets returns the listed columns, or without a list all that the PARTITION clause does not fix.
func (r Runner) targets(in insertion, listed []string) ([]catalog.Column, error) {
	open := slices.DeleteFunc(slices.Clone(in.table.Columns), func(c catalog.Column) bool {
		_, fixed := in.partition[c.Name]
		return fixed
	})
	if listed == nil {
		return open, nil
	}
	targets := make([]catalog.Column, len(listed))
	for i, name := range listed {
		switch at := catalog.FindColumn(open, name); {
		case catalog.FindColumn(in.table.Columns, name) < 0 && !in.byName:
			return nil, noColumn(in.table, name)
		case at < 0:
			return nil, sqlerr.New("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS", "%s has no place for the column `%s`.", in.table.Name, name)
		default:
			targets[i] = open[at]
		}
	}
	return targets, r.checkDistinct(listed)
}

// multiInsert checks every insertion before it makes the first.
func (r Runner) multiInsert(s *statement.MultiInsert) (*Outcome, error) {
	for _, one := range s.Inserts {
		if insert, ok := one.(*statement.Insert); ok {
			in, err := r.prepareInsert(insert)
			if err == nil {
				_, err = r.assignment(in)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	all := &Outcome{}
	separator := ""
	for _, one := range s.Inserts {
		outcome, err := r.Run(one)
		if err != nil {
			return nil, err
		}
		all.Confirmation, separator = all.Confirmation+separator+outcome.Confirmation, ". "
	}
	return all, nil
}

func (r Runner) insertDirectory(s *statement.InsertDirectory) (*Outcome, error) {
	stored, err := storage(s.Storage)
	if err != nil {
		return nil, err
	}
	if stored.Location == "" {
		return nil, sqlerr.New("INVALID_EMPTY_LOCATION", "INSERT OVERWRITE DIRECTORY needs a path.")
	}
	if s.Storage.Format == "" {
		stored.Format = hiveText
	}
	in := insertion{table: &catalog.Table{Storage: stored}, rows: r.NewExecution(s.Query), overwrite: true, byName: true}
	if in.table.Columns, err = outputColumns(in.rows); err != nil {
		return nil, err
	}
	if err := r.checkOverwrite(in); err != nil {
		return nil, err
	}
	written, err := r.write(in)
	return confirmUnless(err, "Wrote %s to %s", english.Plural(written, "row", ""), stored.Location)
}

// write runs an insertion's query, and changes the table only once all its rows are written.
func (r Runner) write(in insertion) (rows int, err error) {
	draft, err := r.draft(in)
	if err != nil {
		return 0, err
	}
	defer draft.Discard()
	if !in.overwrite {
		return draft.Rows, draft.Commit(nil)
	}
	return draft.Rows, draft.Commit(func() ([]string, error) { return r.overwritten(in, draft.Touches) })
}

// draft writes an insertion's rows aside. The caller must discard the draft in the end.
func (r Runner) draft(in insertion) (*files.Draft, error) {
	assignment, err := r.assignment(in)
	if err != nil {
		return nil, err
	}
	source, err := r.Source(in.table)
	if err != nil {
		return nil, err
	}
	draft, err := source.Draft()
	if err != nil {
		return nil, err
	}
	err = in.rows.Each(func(b *vec.Batch) (bool, error) {
		stored, err := assignment.convert(b)
		if err != nil {
			return false, err
		}
		return true, draft.Write(stored)
	})
	if n := len(in.partition); err == nil && n > 0 && n == in.table.Storage.Partitioned {
		err = draft.Include(r.folders(in.table, in.partition)) // a partition that is named exists even if empty
	}
	if err == nil {
		err = draft.Finish()
	}
	if err == nil {
		err = r.Context.Err()
	}
	if err != nil {
		draft.Discard()
		return nil, err
	}
	return draft, nil
}
