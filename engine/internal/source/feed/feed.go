// Package feed holds the sources of streams: a folder, Kafka, a socket and a counter.
package feed

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/plan"
	"matchbook/engine/internal/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Definition says where a stream's rows come from, and how they are read.
type Definition struct {
	Format  string
	Path    string // of a folder, or a kafka:// address
	Options map[string]string
	Schema  []types.Field // nil until it is completed

	Context  context.Context
	Env      plan.Env
	Warn     func(message string)
	Workers  int
	SpoolDir string
}

// Start is how a query begins to read.
type Start struct {
	Once     bool            // only what is there now is wanted
	Position json.RawMessage // where an earlier run left off; nil for none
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

// Batch is a stretch of a stream.
type Batch struct {
	Table source.Table // nil if nothing has arrived
	// Malformed counts the records that did not fit the columns, once the table has been read.
	Malformed func() int64
	Lag       int64  // the records or files that wait
	Uneven    bool   // some partitions have been read further than others, so the batch says little of the time
	Ended     bool   // nothing will follow
	Trouble   string // why the source cannot be reached, for now
}

// opener has read and checked a definition's options.
type opener interface {
	schema() []types.Field
	// origin is what the feed's positions refer to.
	origin() string
	open(Start) (Feed, error)
}

var fileFormats = []string{"csv", "json", "parquet", "text", "textfile"}

func (d Definition) opener() (o opener, err error) {
	options := codec.NewOptions(d.Options)
	switch {
	case slices.Contains(fileFormats, d.Format) && !IsKafkaAddress(d.Path):
		return newFolder(d, options)
	case d.Format == "kafka" || IsKafkaAddress(d.Path):
		o, err = newKafka(d, options)
	case d.Path != "" && (d.Format == "rate" || d.Format == "socket"):
		err = invalid("A %s stream has no path.", d.Format)
	case d.Format == "rate":
		o, err = newRate(d, options)
	case d.Format == "socket":
		o, err = newSocket(d, options)
	default:
		err = sqlerr.New("DATA_SOURCE_NOT_FOUND", "A stream cannot be read from `%s`.", d.Format).
			WithHint("The choice is csv, json, parquet, text, kafka, socket and rate.")
	}
	if err != nil {
		return nil, err
	}
	if unread := options.Unread(); len(unread) > 0 {
		return nil, sqlerr.NotImplemented("the option `%s` of a %s stream", unread[0], d.Format)
	}
	return o, options.Err()
}

// Folder returns the path of a stream of files, and "" for any other.
func (d Definition) Folder() string {
	if IsKafkaAddress(d.Path) {
		return ""
	}
	return d.Path
}

// Complete checks the definition, without reaching for a server, and returns its columns.
func (d Definition) Complete() ([]types.Field, error) {
	o, err := d.opener()
	if err != nil {
		return nil, err
	}
	return o.schema(), nil
}

// Open starts to read. The origin is equal for definitions that can take up each other's positions.
func (d Definition) Open(start Start) (f Feed, origin string, err error) {
	o, err := d.opener()
	if err != nil {
		return nil, "", err
	}
	f, err = o.open(start)
	return f, o.origin(), err
}

// resume loads the position, if there is one.
func (s Start) resume(position any) error {
	if s.Position != nil && json.Unmarshal(s.Position, position) != nil {
		return sqlerr.New("STREAM_CHECKPOINT_MISMATCH", "The checkpoint was written for another kind of source.").WithHint("Give the query a new name.")
	}
	return nil
}

// Overlaid returns options with others in their place or beside them, letter case aside.
func Overlaid(options, others map[string]string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, options)
	for key, value := range others {
		maps.DeleteFunc(all, func(old, _ string) bool { return strings.EqualFold(old, key) })
		all[key] = value
	}
	return all
}

var secretKey = regexp.MustCompile(`(?i)password|secret|token|jaas|credential`)

// Redacted returns options as they may be shown.
func Redacted(options map[string]string) map[string]string {
	shown := maps.Clone(options)
	for key := range shown {
		if secretKey.MatchString(key) {
			shown[key] = "*********(redacted)"
		}
	}
	return shown
}

func invalid(format string, args ...any) *sqlerr.Error {
	return sqlerr.New("INVALID_STREAM_DEFINITION", format, args...)
}

func unreachable(format string, args ...any) *sqlerr.Error {
	return sqlerr.New("STREAM_SOURCE_UNAVAILABLE", format, args...)
}

func positive(o *codec.Options, fallback int64, key string) int64 {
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
