// Package feed holds the sources of streams: a folder, a Delta table, Kafka, a socket and a counter.
package feed

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta"
	foldertable "matchbook/engine/internal/storage/table/folder"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Definition says where a stream's rows come from, and how they are read.
type Definition struct {
	Format  string
	Path    string // of a folder, or a kafka:// address
	Options map[string]string
	Schema  []types.Field // nil to leave the columns to the source

	// FileColumns follow the Schema in each batch of a stream that has files.
	FileColumns []source.FileColumn

	table.Host
	SpoolDir string

	table    *table.Definition  // set if the stream is that of a table, or of a path that a query names
	detected *foldertable.Table // set if its files are read as their contents suggest
}

// Start is how a query begins to read.
type Start struct {
	Once     bool            // only what is there now is wanted
	Position json.RawMessage // where an earlier run left off; nil for none
	Version  int             // of the checkpoint that Position is from
	Records  []Record        // all that a Recorder had by then, in the order of their ids
	Now      func() time.Time
}

// Feed is one query's reader of a stream.
type Feed interface {
	// Next returns what has arrived since the last call. The table before it can no longer be read.
	Next(ctx context.Context) (Batch, error)
	// Position says, as a value for JSON, how far the batches so far reach.
	Position() any
	Close()
}

// Recorder is a Feed that must remember many things, such as each file. A checkpoint stores only those that change.
type Recorder interface {
	Feed
	// Changes returns the records that were made, changed or removed since the last call, each once.
	Changes() []Record
}

// Record is one thing that a Recorder remembers.
type Record struct {
	ID   int64
	Data []byte // nil if it was removed
}

// Batch is a stretch of a stream.
type Batch struct {
	Table source.Snapshot // nil if nothing has arrived
	// Malformed counts the records that did not fit the columns, once the table has been read.
	Malformed func() int64
	Moved     bool   // the position has changed, even if there are no rows
	Lag       int64  // the records or files that wait
	Skewed    bool   // some partitions have been read further than others, so the batch says little of the time
	Ended     bool   // nothing will follow
	Outage    string // why the source cannot be reached, for now
}

// opener has read and checked a definition's options.
type opener interface {
	schema() []types.Field
	// origin is what the feed's positions refer to.
	origin() string
	open(context.Context, Start) (Feed, error)
}

// fileOpener is the opener of a stream whose rows come from files.
type fileOpener interface {
	opener
	noFiles(context.Context) (source.FileSnapshot, error)
}

var fileFormats = []string{"csv", "json", "parquet", "orc", "avro", "text", "textfile"}

func (d Definition) opener(ctx context.Context) (o opener, err error) {
	options := codec.NewOptions(d.Options)
	switch {
	case d.Format == delta.FormatName:
		return newDelta(ctx, d, options)
	case d.table != nil, slices.Contains(fileFormats, d.Format) && !IsKafkaAddress(d.Path):
		return newFolder(ctx, d, options)
	case d.Format == "kafka" || slices.Contains(fileFormats, d.Format):
		o, err = newKafka(ctx, d, options)
	case d.Path != "" && (d.Format == "rate" || d.Format == "socket"):
		err = invalid("A %s stream has no path.", d.Format)
	case d.Format == "rate":
		o, err = newRate(d, options)
	case d.Format == "socket":
		o, err = newSocket(ctx, d, options)
	case d.Format == "iceberg":
		err = sqlerr.NotImplemented("streams from Iceberg tables")
	default:
		err = sqlerr.New("DATA_SOURCE_NOT_FOUND", "A stream cannot be read from `%s`.", d.Format).
			WithHint("The choice is csv, json, parquet, orc, avro, text, delta, kafka, socket and rate.")
	}
	if err != nil {
		return nil, err
	}

	options.Exclude("writing", "quoteAll", "escapeQuotes", "guardFormulas", "ignoreNullFields", "pretty")
	if unread := options.Unread(); len(unread) > 0 {
		return nil, sqlerr.NotImplemented("the option `%s` of a %s stream", unread[0], d.Format)
	}
	return o, options.Err()
}

// Folder returns the path of a stream of files, and "" for any other.
func (d Definition) Folder() string {
	if IsKafkaAddress(d.Path) || d.Format == delta.FormatName { // whose position knows its table, wherever that lies
		return ""
	}
	return d.Path
}

// Check checks the definition, without reaching for a server, and returns its columns.
func (d Definition) Check(ctx context.Context) ([]types.Field, error) {
	o, err := d.opener(ctx)
	if err != nil {
		return nil, err
	}
	return o.schema(), nil
}

// Describe is Check, and also returns a batch without rows if the stream's batches come from files.
func (d Definition) Describe(ctx context.Context) (columns []types.Field, files source.FileSnapshot, err error) {
	o, err := d.opener(ctx)
	if err != nil {
		return nil, nil, err
	}
	if ofFiles, ok := o.(fileOpener); ok {
		files, err = ofFiles.noFiles(ctx)
	}
	return o.schema(), files, err
}

// Origin is equal for definitions that can take up each other's positions.
func (d Definition) Origin(ctx context.Context) (string, error) {
	o, err := d.opener(ctx)
	if err != nil {
		return "", err
	}
	return o.origin(), nil
}

// Open starts to read. The feed lasts no longer than ctx.
func (d Definition) Open(ctx context.Context, start Start) (Feed, error) {
	o, err := d.opener(ctx)
	if err != nil {
		return nil, err
	}
	return o.open(ctx, start)
}

// resume loads the position, if there is one.
func (s Start) resume(position any) error {
	if s.Position != nil && json.Unmarshal(s.Position, position) != nil {
		return sqlerr.New("STREAM_CHECKPOINT_MISMATCH", "The checkpoint was written for another kind of source.").
			WithHint("Give the query a new name.")
	}
	return nil
}

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New("INVALID_STREAM_DEFINITION", format, args...)
}

func unreachable(format string, args ...any) *sqlerr.Error {
	return sqlerr.New("STREAM_SOURCE_UNAVAILABLE", format, args...)
}

func positiveOption(o *codec.Options, fallback int64, key string) int64 {
	written, given := o.Lookup(key)
	if !given {
		return fallback
	}
	n, err := strconv.ParseInt(written, 10, 64)
	if err != nil || n <= 0 {
		o.Refuse(key, written, "a positive whole number")
	}
	return n
}

func field(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}
