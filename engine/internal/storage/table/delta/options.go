package delta

import (
	"math"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// options are those of a statement.
type options struct {
	asOf point

	readsChanges bool
	start, end   point

	overwriteMode string // empty if the session's applies
	rowsPerFile   int
	userMetadata  string

	// A write is passed over if the table has one from its application with this version, or a later one.
	application        string
	applicationVersion *int64
}

// point is a place in a table's history. The zero point is the latest version.
type point struct {
	version *int64
	time    *time.Time
}

// ofTextFormats are options that programs often give to every format, and that mean nothing to Delta.
var ofTextFormats = []string{"header", "inferSchema", "sep", "delimiter", "multiLine"}

func optionsOf(written map[string]string, env plan.Env) (options, error) {
	o := codec.NewOptions(written)
	o.Lookup("format", "mergeSchema") // those who open the table act on these
	o.Lookup("optimizeWrite")         // which asks for few and large files, as they always are
	o.Lookup(ofTextFormats...)
	parsed := options{
		asOf:               pointOf(o, env, source.VersionOption, source.TimestampOption),
		readsChanges:       o.Flag(false, source.ChangesOption),
		start:              pointOf(o, env, source.StartingVersionOption, source.StartingTimestampOption),
		end:                pointOf(o, env, source.EndingVersionOption, source.EndingTimestampOption),
		overwriteMode:      o.Choice("partitionOverwriteMode", "", "STATIC", "DYNAMIC"),
		rowsPerFile:        math.MaxInt,
		userMetadata:       o.Text("", "userMetadata"),
		application:        o.Text("", "txnAppId"),
		applicationVersion: numberOf(o, "txnVersion"),
	}
	if !o.Flag(true, "dataChange") {
		return parsed, sqlerr.NotImplemented("a write with dataChange false").WithHint("OPTIMIZE rearranges files.")
	}
	if name := o.Text("snappy", "compression"); !strings.EqualFold(name, "snappy") {
		return parsed, sqlerr.NotImplemented("the compression %s for a Delta table", name)
	}
	if rows := numberOf(o, "maxRecordsPerFile"); rows != nil && *rows > 0 {
		parsed.rowsPerFile = int(*rows)
	}
	if unread := o.Unread(); len(unread) > 0 {
		return parsed, sqlerr.NotImplemented("the option %s of a Delta table", unread[0])
	}
	if err := o.Err(); err != nil {
		return parsed, err
	}
	return parsed, parsed.check()
}

func (o options) readsPast() bool { return o.asOf != point{} || o.readsChanges }

func (o options) check() error {
	switch latest := (point{}); {
	case (o.application == "") != (o.applicationVersion == nil):
		return sqlerr.New("DELTA_INVALID_IDEMPOTENT_WRITES_OPTIONS", "Give both txnAppId and txnVersion, or neither.")
	case o.readsChanges && o.start == latest:
		return sqlerr.New("DELTA_NO_START_FOR_CDC_READ", "The change feed needs a version or a time to start from.")
	case o.readsChanges && o.asOf != latest:
		return sqlerr.NotImplemented("time travel in a change feed")
	case !o.readsChanges && (o.start != latest || o.end != latest):
		return sqlerr.New("INVALID_OPTIONS.INVALID_KEY", "Only the change feed has a start and an end.").
			WithHint("Add the option %s true.", source.ChangesOption)
	default:
		return nil
	}
}

func pointOf(o *codec.Options, env plan.Env, versionKey, timeKey string) point {
	p := point{version: numberOf(o, versionKey)}
	written, isGiven := o.Lookup(timeKey)
	if !isGiven {
		return p
	}
	env.Mode = plan.Try
	value, _ := cast.Value(written, types.String, types.Timestamp, env) // which gives NULL for an error
	micros, isTime := value.(int64)
	switch {
	case !isTime:
		o.Refuse(timeKey, written, "a time such as 2024-07-04 09:30:00")
	case p.version != nil:
		o.Refuse(timeKey, written, "nothing, since "+versionKey+" is given")
	}
	p.time = new(time.UnixMicro(micros))
	return p
}

func numberOf(o *codec.Options, key string) *int64 {
	written, isGiven := o.Lookup(key)
	if !isGiven {
		return nil
	}
	number, err := strconv.ParseInt(written, 10, 64)
	if err != nil {
		o.Refuse(key, written, "a whole number")
	}
	return &number
}
