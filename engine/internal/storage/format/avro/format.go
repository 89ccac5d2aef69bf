// Package avro reads and writes Avro's container files: a header with a schema, and then compressed blocks of rows.
// The package datum decodes and encodes the rows.
package avro

import (
	"fmt"
	"strings"
	"time"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Format is Avro.
type Format struct {
	job     format.Job
	options datum.Options
	given   *givenSchema // nil if files are read with their own, and written with that of their columns
	merges  bool         // the columns are those of every file, not of the first
	anyName bool         // a file need not end in .avro

	compression string
	style       datum.Style

	mapping format.Mapping // parallel to mapped
	mapped  []types.Field
}

// givenSchema is one that an option holds or names.
type givenSchema struct {
	*datum.Schema
	text string
}

// New returns the format that Spark's options describe. The zone is that of the legacy calendar, if a file names none.
func New(job format.Job, o *codec.Options, zone *time.Location) Format {
	a := Format{
		job:         job,
		options:     datum.OptionsOf(o, zone),
		merges:      o.Flag(false, "mergeSchema"),
		anyName:     o.Flag(true, "ignoreExtension"),
		compression: compressionOf(o),
		style: datum.Style{
			Name:        o.Text(datum.DefaultName, "recordName"),
			Namespace:   o.Text("", "recordNamespace"),
			AllNullable: true,
		},
	}
	if text, isGiven := o.Lookup("avroSchema", "avro.schema.literal"); isGiven {
		a.given = parseGiven(o, text)
	}
	return a
}

func parseGiven(o *codec.Options, text string) *givenSchema {
	schema, err := datum.ParseGiven(text)
	if err == nil && schema.Kind != datum.Record {
		err = sqlerr.New("INVALID_SCHEMA.NON_STRUCT_TYPE", "The Avro schema must be a record, not %s.", schema)
	}
	if err != nil {
		o.Fail(err)
		return nil
	}
	return &givenSchema{schema, text}
}

// Loading returns the format with the schema in the file that an option names, unless an option holds one.
func (a Format) Loading(o *codec.Options, load func(path string) ([]byte, error)) Format {
	path, isNamed := o.Lookup("avroSchemaUrl", "avro.schema.url")
	if !isNamed || a.given != nil {
		return a
	}
	text, err := load(path)
	if err != nil {
		o.Fail(err)
		return a
	}
	a.given = parseGiven(o, string(text))
	return a
}

// OfHive returns the format of a table that Spark reads and writes through Hive's code, which has the legacy calendar.
func (a Format) OfHive() Format {
	a.style.OfHive = true
	a.options.Calendar = datum.Legacy
	a.options.Zone = datetime.LegacyZoneOf(datetime.SystemZone())
	return a
}

// Declared implements format.Declaring.
func (a Format) Declared() ([]types.Field, error) {
	if a.given == nil {
		return nil, nil
	}
	columns, err := a.columnsOf(a.given.Schema)
	if a.style.OfHive {
		docs := a.options.Match(a.given.Schema, columns)
		for i := range columns {
			columns[i].Name = strings.ToLower(columns[i].Name)
			columns[i].Comment = a.given.Fields[docs[i]].Doc
		}
	}
	return columns, err
}

func (a Format) columnsOf(record *datum.Schema) ([]types.Field, error) {
	row, err := a.options.Type(record)
	if err != nil {
		return nil, err
	}
	return fn.Nullable(row).Fields, nil // as Spark takes the columns of any files
}

func (a Format) passesOver(f format.File) bool {
	return !a.anyName && !strings.HasSuffix(f.Path, ".avro")
}

// Infer returns the columns of the given schema, or else of the first file's, or with mergeSchema of all.
func (a Format) Infer(all []format.File) ([]types.Field, error) {
	if a.given != nil {
		return a.Declared()
	}
	return format.InferColumns(a.job, all, a.merges, func(f format.File) ([]types.Field, error) {
		if a.passesOver(f) {
			return nil, nil
		}
		h, err := a.headerOf(f)
		if err != nil {
			return nil, err
		}
		return a.columnsOf(h.schema)
	})
}

func (a Format) headerOf(f format.File) (*header, error) {
	h, err := readHeader(a.job.Context, f)
	if err == nil && h.schema.Kind != datum.Record {
		return nil, f.Unreadable(fmt.Sprintf("its rows are of Avro's %s, not records", h.schema))
	}
	return h, err
}

// Open finds the wanted columns in f.
func (a Format) Open(f format.File, wanted []types.Field) (format.Part, error) {
	if a.passesOver(f) {
		return &part{header: new(header), file: f}, nil
	}
	h, err := a.headerOf(f)
	if err != nil {
		return nil, err
	}
	p := &part{header: h, file: f, ctx: a.job.Context, written: h.schema, read: h.schema}
	p.options, err = a.optionsFor(h)
	switch {
	case err != nil:
	case a.mapping != nil:
		p.written, err = a.renamed(f, h.schema)
		p.read = p.written
		p.isNumbered = true
	case a.given != nil:
		p.read = a.given.Schema
	}
	if err != nil {
		return nil, err
	}
	for i, field := range p.options.Match(p.read, wanted) {
		if field >= 0 {
			p.schema = append(p.schema, wanted[i])
			p.fields = append(p.fields, field)
		}
	}
	return p, nil
}

// optionsFor returns the options with the calendar that Spark or Hive has recorded in a header, if either has.
func (a Format) optionsFor(h *header) (datum.Options, error) {
	o := a.options
	version, isSparks := h.properties[sparkVersionKey]
	_, isLegacy := h.properties[sparkLegacyKey]
	switch {
	case isSparks && (isLegacy || version < "3.0.0"):
		o.Calendar = datum.Legacy
	case isSparks || a.style.OfHive && h.properties[hiveCalendarKey] == "true":
		o.Calendar = datum.Corrected
	}
	if name, isNamed := h.properties[sparkZoneKey]; isNamed && o.Calendar == datum.Legacy {
		zone, err := datetime.LoadZone(name)
		if err != nil {
			return o, err
		}
		o.Zone = datetime.LegacyZoneOf(zone)
	}
	return o, nil
}

// Holds reports whether Avro can store t. Hive knows fewer types.
func (a Format) Holds(t *types.Type) bool {
	isNew := func(t *types.Type) bool { return codec.NumberFor(t) != t }
	return datum.Holds(t) && (!a.style.OfHive || !t.Contains(isNew))
}
