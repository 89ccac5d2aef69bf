package ddl

import (
	"cmp"
	"errors"
	"time"

	"matchbook/engine/internal/command/outcome"
	"matchbook/engine/internal/command/resolve"
	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/session/query"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func createStream(scope *query.Scope, s *statement.CreateStream) (*outcome.Outcome, error) {
	name, existing, err := newStreamName(scope, s.Stream)
	switch {
	case err != nil:
		return nil, err
	case existing != nil && s.IfNotExists:
		return outcome.Confirm("%s already exists", name)
	case existing != nil && !s.Replace:
		return nil, streamExists(s.Stream)
	case s.Storage.Format == "" && s.Storage.Location == "":
		return nil, sqlerr.New("INVALID_STREAM_DEFINITION", "A stream needs a source.").
			WithHint("Add USING, as in USING json OPTIONS (path 'incoming/').").At(s.Stream.Span)
	case s.Schema != nil && feed.HasOwnColumns(s.Storage.Format):
		return nil, sqlerr.New("DELTA_UNSUPPORTED_SCHEMA_DURING_READ", "A Delta table's log has its columns.").
			WithHint("Leave out the list of columns.").At(s.Stream.Span)
	}
	d := &catalog.Stream{
		Name:      name,
		Columns:   catalog.Columns(s.Schema),
		Comment:   s.Comment,
		Created:   time.Now(),
		Format:    cmp.Or(s.Storage.Format, formats.HiveText),
		Watermark: (*catalog.Watermark)(s.Watermark),
	}
	return outcome.ConfirmUnless(putStream(scope, d, s.Storage), "Created the stream %s", name)
}

// newStreamName returns the name for a stream, which no table may have, with the stream that has it now, if any.
func newStreamName(scope *query.Scope, written statement.Name) (catalog.Name, *catalog.Stream, error) {
	name, err := resolve.Name(scope, written)
	if err != nil {
		return name, nil, err
	}
	if existing, err := scope.Catalog.Streams.Get(scope.Context, name); existing != nil || err != nil {
		return name, existing, err
	}
	_, taken, err := newName(scope, written)
	if taken != nil {
		err = alreadyExists(written)
	}
	return name, nil, err
}

func streamExists(name statement.Name) error {
	return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The stream `%s` already exists.", name).
		WithHint("Drop it first, or choose another name.").At(name.Span)
}

// putStream stores a definition, with the options and location that were written, if it can be read.
func putStream(scope *query.Scope, d *catalog.Stream, written statement.Storage) error {
	if err := setSource(scope, d, written); err != nil {
		return err
	}
	definition, err := scope.Feed(d)
	if err != nil {
		return err
	}
	schema, err := definition.Check(scope.Context)
	if err != nil {
		return err
	}
	if definition.Schema == nil {
		d.Columns = catalog.Columns(schema)
	}
	if err := resolve.CheckDistinct(scope, d.Columns); err != nil {
		return err
	}
	if err := checkWatermark(d); err != nil {
		return err
	}
	return scope.Catalog.Streams.Put(scope.Context, d.Name, d)
}

func checkWatermark(d *catalog.Stream) error {
	if d.Watermark == nil {
		return nil
	}
	name := d.Watermark.Column
	at := catalog.FindColumn(d.Columns, name)
	if at < 0 {
		return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "The stream has no column `%s`.", name).
			Suggesting(name, catalog.ColumnNames(d.Columns))
	}
	if t := d.Columns[at].Type; t.Kind != types.TimestampKind {
		return sqlerr.New("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE",
			"A watermark needs a TIMESTAMP, and `%s` is %s.", name, t.SQL())
	}
	return nil
}

// setSource lays the options and location that were written over those that a stream has.
func setSource(scope *query.Scope, d *catalog.Stream, written statement.Storage) error {
	isAddress := feed.IsKafkaAddress(written.Location)
	if isAddress {
		superseded, err := feed.AddressOptions(written.Location)
		if err != nil {
			return err
		}
		for key := range superseded {
			d.UnsetOption(key)
		}
		d.Location = written.Location
		written.Location = ""
	}
	storage, err := resolve.Storage(scope, written)
	if err != nil {
		return err
	}
	if isAddress && storage.Location != "" {
		return resolve.ErrTwoPaths
	}
	d.Location = cmp.Or(storage.Location, d.Location)
	for key, value := range storage.Options {
		d.SetOption(key, value, scope.IsDeferred(key, value))
	}
	return nil
}

func findStream(scope *query.Scope, name statement.Name) (*catalog.Stream, error) {
	d, err := scope.FindStream(name.Parts)
	if d == nil && err == nil {
		known := scope.Catalog.Streams.Suggestions(scope.Context, scope.Catalog.Current)
		err = sqlerr.New(query.ErrNoTable.Class, "There is no stream `%s`.", name).Suggesting(name.Last(), known)
	}
	return d, sqlerr.At(err, name.Span)
}

func alterStream(scope *query.Scope, s *statement.AlterStream) (*outcome.Outcome, error) {
	d, err := findStream(scope, s.Stream)
	if err != nil {
		return nil, err
	}
	if s.RenameTo.Parts != nil {
		return renameStream(scope, d, s.RenameTo)
	}
	if s.SetsWatermark {
		d.Watermark = (*catalog.Watermark)(s.Watermark)
	}
	return outcome.ConfirmUnless(putStream(scope, d, s.Storage), "Altered %s", d.Name)
}

func renameStream(scope *query.Scope, d *catalog.Stream, to statement.Name) (*outcome.Outcome, error) {
	former, qualified := d.Name, to
	if len(to.Parts) == 1 {
		qualified.Parts = former.Namespace().Name(to.Last()).Parts()
	}
	name, existing, err := newStreamName(scope, qualified)
	if err != nil {
		return nil, err
	}
	if existing != nil {
		return nil, streamExists(to)
	}

	d.Name = name
	streams := scope.Catalog.Streams
	if err := streams.Put(scope.Context, name, d); err != nil {
		return nil, err
	}
	return outcome.ConfirmUnless(streams.Delete(scope.Context, former), "Renamed %s to %s", former, name)
}

func dropStream(scope *query.Scope, s *statement.DropStream) (*outcome.Outcome, error) {
	d, err := findStream(scope, s.Stream)
	if s.IfExists && errors.Is(err, query.ErrNoTable) {
		return outcome.Confirm("There is no stream %s", s.Stream)
	}
	if err != nil {
		return nil, err
	}
	return outcome.ConfirmUnless(scope.Catalog.Streams.Delete(scope.Context, d.Name), "Dropped the stream %s", d.Name)
}
