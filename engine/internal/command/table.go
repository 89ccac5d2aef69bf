package command

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/compile/plan/tree"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/datasource"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/sqlerr"
)

// lookup returns a copy, free to be changed, of the table or view of that name.
func (r Runner) lookup(name statement.Name) (*catalog.Table, error) {
	found, err := r.Lookup(name.Parts)
	if err != nil {
		return nil, sqlerr.At(err, name.Span)
	}
	t := *found
	t.Columns = slices.Clone(t.Columns)
	return &t, nil
}

// storedTable is lookup for an operation that no view allows.
func (r Runner) storedTable(name statement.Name, operation string) (*catalog.Table, error) {
	t, err := r.lookup(name)
	if err == nil && t.IsView() {
		return nil, notATable(name, operation)
	}
	return t, err
}

func notATable(name statement.Name, operation string) error {
	return sqlerr.New("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s takes a table, and `%s` is a view.", operation, name).At(name.Span)
}

// newName returns the name for a stored table or view, with what has that name now, if anything.
func (r Runner) newName(written statement.Name) (name catalog.Name, existing *catalog.Table, err error) {
	if name, err = catalog.Qualify(written.Parts, r.Catalog.Current); err == nil {
		_, err = r.Catalog.Database(name.Database)
	}
	if err == nil {
		err = catalog.CheckStorable(name.Object)
	}
	if err == nil {
		existing, err = r.Catalog.Tables.Get(name)
	}
	if stream, _ := r.Catalog.Streams.Get(name); stream != nil {
		err = streamExists(written)
	}
	return name, existing, sqlerr.At(err, written.Span)
}

func alreadyExists(name statement.Name) error {
	return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The table or view `%s` already exists.", name).
		WithHint("Drop it first, or choose another name.").At(name.Span)
}

// hiveHeader is the one table property that changes how files are read.
const hiveHeader = "skip.header.line.count"

func (r Runner) createTable(s *statement.CreateTable) (*Outcome, error) {
	name, existing, err := r.newName(s.Table)
	switch {
	case err != nil:
		return nil, err
	case existing != nil && s.IfNotExists:
		return confirm("%s already exists", name)
	case existing != nil:
		return nil, alreadyExists(s.Table)
	}
	t := &catalog.Table{Name: name, Comment: s.Comment, Properties: s.Properties, Created: time.Now()}
	if t.Storage, err = storage(s.Storage); err != nil {
		return nil, err
	}
	if s.External && t.Storage.Location == "" {
		return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1070", "An EXTERNAL table needs a LOCATION.").At(s.Table.Span)
	}
	if header, ok := s.Properties[hiveHeader]; ok && s.Storage.Hive {
		t.Storage.Options[hiveHeader] = header
	}
	var rows *query.Execution
	if s.Query != nil {
		rows = r.NewExecution(s.Query)
	}
	if err := r.defineColumns(t, s, rows); err != nil {
		return nil, err
	}
	if err := r.checkLocation(t, rows != nil); err != nil {
		if r.Catalog.Recover() == nil && r.Catalog.Tables.Has(name) { // the files are those of another kernel's new table
			return r.createTable(s)
		}
		return nil, err
	}
	confirmation, fill := "Created the table "+name.String(), func() error { return nil }
	if rows != nil {
		draft, err := r.draft(insertion{table: t, rows: rows, byName: true})
		if err != nil {
			return nil, err
		}
		defer draft.Discard()
		confirmation, fill = confirmation+" with "+english.Plural(draft.Rows, "row", ""), func() error { return draft.Commit(nil) }
	}
	switch created, err := r.Catalog.CreateTable(t, fill); {
	case err != nil || created:
		return confirmUnless(err, "%s", confirmation)
	case s.IfNotExists: // another kernel has just made one
		return confirm("%s already exists", name)
	default:
		return nil, alreadyExists(s.Table)
	}
}

// storage returns the clauses USING, OPTIONS and LOCATION as the catalog keeps them.
func storage(written statement.Storage) (*catalog.Storage, error) {
	s := &catalog.Storage{Format: cmp.Or(written.Format, datasource.DefaultFormat), Options: map[string]string{}, Hive: written.Hive}
	path := written.Location
	for key, value := range written.Options {
		switch {
		case !strings.EqualFold(key, "path"):
			s.Options[key] = value
		case written.Location != "":
			return nil, sqlerr.New("_LEGACY_ERROR_TEMP_0032", "Give either LOCATION or the option path, not both.")
		default:
			path = value
		}
	}
	var err error
	s.Location, err = optionalPath(path)
	return s, err
}

// defineColumns takes a new table's columns from its query, another table, its list of columns or its files.
func (r Runner) defineColumns(t *catalog.Table, s *statement.CreateTable, rows *query.Execution) (err error) {
	switch {
	case rows != nil:
		t.Columns, err = outputColumns(rows)
	case s.Like.Parts != nil:
		err = r.copyLayout(t, s)
	case s.Columns != nil:
		t.Columns, err = r.columns(s.Columns)
	default:
		err = r.inferColumns(t)
	}
	if err != nil {
		return err
	}
	if err := r.checkDistinct(catalog.ColumnNames(t.Columns)); err != nil {
		return err
	}
	if s.Buckets != nil {
		t.Storage.Buckets = &catalog.Buckets{Count: s.Buckets.Count, Columns: s.Buckets.Columns, SortedBy: s.Buckets.SortedBy}
		if err := checkDefined(t, slices.Concat(s.Buckets.Columns, s.Buckets.SortedBy)); err != nil {
			return err
		}
	}
	if s.PartitionedBy != nil {
		return r.partitionBy(t, s.PartitionedBy)
	}
	return nil
}

// outputColumns returns the columns of a query, as CHAR or VARCHAR where it passes such a column on.
func outputColumns(x *query.Execution) ([]catalog.Column, error) {
	analyzed, err := x.Analyzed()
	if err != nil {
		return nil, err
	}
	comments := map[plan.ID]string{}
	tree.Walk(analyzed, func(n plan.Node) bool {
		if relation, ok := n.(*plan.Relation); ok {
			for i, field := range relation.Table.Schema() {
				comments[relation.Attrs[i].ID] = field.Comment
			}
		}
		_, merges := n.(*plan.Union)
		return !merges
	})
	var columns []catalog.Column
	for _, a := range analyzed.Output() {
		columns = append(columns, catalog.Column{Name: a.Name, Type: catalog.Type{Type: cmp.Or(a.Declared, a.T)}, Comment: comments[a.ID]})
	}
	return columns, nil
}

func (r Runner) copyLayout(t *catalog.Table, s *statement.CreateTable) error {
	model, err := r.lookupCurrent(s.Like)
	if err != nil {
		return err
	}
	t.Columns = model.Columns
	if model.Storage != nil {
		t.Storage.Partitioned, t.Storage.Buckets = model.Storage.Partitioned, model.Storage.Buckets
		if s.Storage.Format == "" {
			t.Storage.Format, t.Storage.Options, t.Storage.Hive = model.Storage.Format, model.Storage.Options, model.Storage.Hive
		}
	}
	return nil
}

// inferColumns completes the columns of a table from the files at its Location.
func (r Runner) inferColumns(t *catalog.Table) error {
	if t.Storage.Location == "" {
		return sqlerr.New("UNABLE_TO_INFER_SCHEMA", "%s has neither columns nor files to take them from.", t.Name).
			WithHint("List its columns, or give a path.")
	}
	source, err := r.Source(t)
	if err != nil {
		return err
	}
	if t.Columns == nil {
		source.Schema = nil
	}
	err = source.Infer()
	t.Columns, t.Storage.Partitioned = catalog.Columns(source.Schema), source.Partitioned
	return err
}

func (r Runner) columns(written []statement.Column) ([]catalog.Column, error) {
	columns := make([]catalog.Column, len(written))
	for i, c := range written {
		columns[i] = catalog.Column{Name: c.Name, Type: catalog.Type{Type: c.Type}, Comment: c.Comment}
		if err := r.setDefault(&columns[i], c.Default); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func checkDefined(t *catalog.Table, columns []string) error {
	for _, name := range columns {
		if catalog.FindColumn(t.Columns, name) < 0 {
			return sqlerr.New("COLUMN_NOT_DEFINED_IN_TABLE", "%s has no column `%s`.", t.Name, name).Suggesting(name, catalog.ColumnNames(t.Columns))
		}
	}
	return nil
}

// partitionBy moves the named columns to the end of t.
func (r Runner) partitionBy(t *catalog.Table, names []string) error {
	if err := checkDefined(t, names); err != nil {
		return err
	}
	if err := r.checkDistinct(names); err != nil {
		return err
	}
	if len(names) == len(t.Columns) {
		return sqlerr.New("ALL_PARTITION_COLUMNS_NOT_ALLOWED", "A table needs a column that it is not partitioned by.")
	}
	for _, name := range names {
		at := catalog.FindColumn(t.Columns, name)
		moved := t.Columns[at]
		t.Columns = append(slices.Delete(t.Columns, at, at+1), moved)
	}
	t.Storage.Partitioned = len(names)
	return nil
}

// checkLocation makes sure that a new table can be stored, and that it will never delete files that were not its own.
func (r Runner) checkLocation(t *catalog.Table, filled bool) error {
	source, err := r.Source(t)
	if err != nil {
		return err
	}
	if (filled || t.Storage.Location == "") && !files.IsEmpty(source.Path) {
		return sqlerr.New("LOCATION_ALREADY_EXISTS", "The folder for %s, %s, already holds files.", t.Name, source.Path).
			WithHint("Move or delete them, or choose another name.")
	}
	return source.Check()
}

func (r Runner) drop(name statement.Name, isView, ifExists bool) (*Outcome, error) {
	t, err := r.lookup(name)
	switch {
	case ifExists && errors.Is(err, query.ErrNoTable):
		return confirm("There is no table or view %s", name)
	case err != nil:
		return nil, err
	case t.IsResult():
		r.Catalog.Results.Forget(name.Last())
		return confirm("Dropped %s", name)
	case !t.Name.IsTemporary() && t.IsView() != isView:
		return nil, sqlerr.New("WRONG_COMMAND_FOR_OBJECT_TYPE", "`%s` is a %s.", name, noun(t)).
			WithHint("Write DROP %s.", strings.ToUpper(noun(t))).At(name.Span)
	}
	return confirmUnless(r.remove(t), "Dropped the %s %s", noun(t), t.Name)
}

func noun(t *catalog.Table) string {
	if t.IsView() {
		return "view"
	}
	return "table"
}

// remove drops a table or view, and deletes the files of a managed table.
func (r Runner) remove(t *catalog.Table) error {
	r.Cache.Remove(t.Name.Parts())
	return r.Catalog.DropTable(t)
}

func (r Runner) tableOperation(s *statement.TableOperation) (*Outcome, error) {
	if _, err := r.lookup(s.Table); err != nil {
		return nil, err
	}
	return nil, sqlerr.New("UNSUPPORTED_FEATURE.TABLE_OPERATION", "Tables kept as files do not support %s.", s.Operation).
		WithHint("Write the rows that you want to a new table, with CREATE TABLE ... AS SELECT.").At(s.Table.Span)
}
