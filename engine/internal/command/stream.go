package command

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/compile/plan/statement"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/internal/storage/feed"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func (r Runner) createStream(s *statement.CreateStream) (*Outcome, error) {
	name, existing, err := r.newStreamName(s.Stream)
	switch {
	case err != nil:
		return nil, err
	case existing != nil && s.IfNotExists:
		return confirm("%s already exists", name)
	case existing != nil && !s.Replace:
		return nil, streamExists(s.Stream)
	}
	d := &catalog.Stream{
		Name: name, Columns: catalog.Columns(s.Schema), Comment: s.Comment, Created: time.Now(),
		Format: cmp.Or(s.Storage.Format, "textfile"), Watermark: (*catalog.Watermark)(s.Watermark),
	}
	if s.Storage.Format == "" && s.Storage.Location == "" {
		return nil, sqlerr.New("INVALID_STREAM_DEFINITION", "A stream needs a source.").WithHint("Add USING, as in USING json OPTIONS (path 'incoming/').").At(s.Stream.Span)
	}
	return confirmUnless(r.putStream(d, s.Storage), "Created the stream %s", name)
}

// newStreamName returns the name for a stream, which no table may have, with the stream that has it now, if any.
func (r Runner) newStreamName(written statement.Name) (catalog.Name, *catalog.Stream, error) {
	name, err := catalog.Qualify(written.Parts, r.Catalog.Current)
	if err != nil {
		return name, nil, sqlerr.At(err, written.Span)
	}
	if existing, err := r.Catalog.Streams.Get(name); existing != nil || err != nil {
		return name, existing, err
	}
	_, taken, err := r.newName(written)
	if taken != nil {
		err = alreadyExists(written)
	}
	return name, nil, err
}

func streamExists(name statement.Name) error {
	return sqlerr.New("TABLE_OR_VIEW_ALREADY_EXISTS", "The stream `%s` already exists.", name).WithHint("Drop it first, or choose another name.").At(name.Span)
}

// putStream stores a definition, with the options and location that were written, if it can be read.
func (r Runner) putStream(d *catalog.Stream, written statement.Storage) error {
	if err := r.setSource(d, written); err != nil {
		return err
	}
	definition, err := r.Feed(d)
	if err != nil {
		return err
	}
	schema, err := definition.Complete()
	if err != nil {
		return err
	}
	if len(d.Columns) == 0 {
		d.Columns = catalog.Columns(schema)
	}
	if err := r.checkDistinct(catalog.ColumnNames(d.Columns)); err != nil {
		return err
	}
	if w := d.Watermark; w != nil {
		at := catalog.FindColumn(d.Columns, w.Column)
		if at < 0 {
			return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "The stream has no column `%s`.", w.Column).Suggesting(w.Column, catalog.ColumnNames(d.Columns))
		}
		if t := d.Columns[at].Type; t.Kind != types.TimestampKind {
			return sqlerr.New("EVENT_TIME_IS_NOT_ON_TIMESTAMP_TYPE", "A watermark needs a TIMESTAMP, and `%s` is %s.", w.Column, t.SQL())
		}
	}
	return r.Catalog.Streams.Put(d.Name, d)
}

// setSource lays the options and location that were written over those that a stream has.
func (r Runner) setSource(d *catalog.Stream, written statement.Storage) error {
	isAddress := feed.IsKafkaAddress(written.Location)
	if isAddress {
		superseded, err := feed.AddressOptions(written.Location)
		if err != nil {
			return err
		}
		for key := range superseded {
			d.UnsetOption(key)
		}
		d.Location, written.Location = written.Location, ""
	}
	stored, err := storage(written)
	if err != nil {
		return err
	}
	if isAddress && stored.Location != "" {
		return sqlerr.New("_LEGACY_ERROR_TEMP_0032", "Give either LOCATION or the option path, not both.")
	}
	d.Location = cmp.Or(stored.Location, d.Location)
	for key, value := range stored.Options {
		d.SetOption(key, value, r.IsDeferred(key, value))
	}
	return nil
}

func (r Runner) stream(name statement.Name) (*catalog.Stream, error) {
	d, err := r.FindStream(name.Parts)
	if d == nil && err == nil {
		var known []string
		for _, other := range r.Catalog.Streams.List(r.Catalog.Current) {
			known = append(known, other.Object)
		}
		err = sqlerr.New("TABLE_OR_VIEW_NOT_FOUND", "There is no stream `%s`.", name).Suggesting(name.Last(), known)
	}
	return d, sqlerr.At(err, name.Span)
}

func (r Runner) alterStream(s *statement.AlterStream) (*Outcome, error) {
	d, err := r.stream(s.Stream)
	if err != nil {
		return nil, err
	}
	if s.SetsWatermark {
		d.Watermark = (*catalog.Watermark)(s.Watermark)
	}
	if s.RenameTo.Parts == nil {
		return confirmUnless(r.putStream(d, s.Storage), "Altered %s", d.Name)
	}
	old, to := d.Name, s.RenameTo
	if len(to.Parts) == 1 {
		to.Parts = []string{old.Database, to.Last()}
	}
	name, existing, err := r.newStreamName(to)
	if err != nil {
		return nil, err
	}
	if existing != nil {
		return nil, streamExists(s.RenameTo)
	}
	d.Name = name
	if err := r.Catalog.Streams.Put(name, d); err != nil {
		return nil, err
	}
	return confirmUnless(r.Catalog.Streams.Delete(old), "Renamed %s to %s", old, name)
}

func (r Runner) dropStream(s *statement.DropStream) (*Outcome, error) {
	if d, err := r.FindStream(s.Stream.Parts); d == nil && err == nil && s.IfExists {
		return confirm("There is no stream %s", s.Stream)
	}
	d, err := r.stream(s.Stream)
	if err != nil {
		return nil, err
	}
	return confirmUnless(r.Catalog.Streams.Delete(d.Name), "Dropped the stream %s", d.Name)
}

func (r Runner) showStreams(s *statement.ShowStreams) (*Outcome, error) {
	database, err := r.database(s.In)
	if err != nil {
		return nil, err
	}
	streams, err := r.Catalog.Streams.All(database.Name)
	var rows [][]any
	for _, d := range streams {
		if matches(s.Pattern, d.Name.Object) {
			rows = append(rows, []any{d.Name.Database, d.Name.Object, d.Format})
		}
	}
	return table(text("namespace", "streamName", "format"), rows), err
}

// describeStream is DESCRIBE for a name that no table has. It returns notFound if no stream has it either.
func (r Runner) describeStream(s *statement.DescribeTable, notFound error) (*Outcome, error) {
	name := s.Table
	if s.Column.Parts != nil && strings.EqualFold(name.String(), "stream") { // DESCRIBE STREAM name
		name = s.Column
	} else if s.Column.Parts != nil || s.Partition != nil {
		return nil, notFound
	}
	d, _ := r.FindStream(name.Parts) // its faults are those of notFound
	if d == nil {
		return nil, notFound
	}
	var rows description
	rows.addColumns(d.Columns)
	if !s.Extended {
		return rows.outcome(), nil
	}
	options := r.Settings.Redactor().Map(d.Options)
	details := map[string]string{"Location": d.Location, "Comment": d.Comment, "Options": enclosed("[", pairs("%s=%s", options), "]")}
	if w := d.Watermark; w != nil {
		details["Watermark"] = w.Column + ", with a delay of " + (time.Duration(w.Delay) * time.Microsecond).String()
	}
	maps.DeleteFunc(details, func(_, value string) bool { return value == "" })
	rows.addHeading("Detailed Stream Information")
	rows.add("Name", d.Name.String(), "")
	rows.add("Provider", d.Format, "")
	for _, key := range slices.Sorted(maps.Keys(details)) {
		rows.add(key, details[key], "")
	}
	return rows.outcome(), nil
}
