// Package encode writes ORC files of version 0.12 straight from vectors.
package encode

import (
	"io"
	"math"

	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/types"
)

// Software is how a footer names Matchbook.
const Software = "Matchbook"

const (
	unregisteredWriter = math.MaxInt32
	// writerVersion is where every writer but Java's begins.
	writerVersion = 6
)

// Settings are those of a whole file.
type Settings struct {
	Kind        meta.Compression
	Compression stream.Compression
	Stride      int // the rows in a row group; zero for no index
	Zone        datetime.LegacyZone
}

// File is one that is being written. Its stripes are encoded side by side, and appended one at a time.
type File struct {
	Settings
	to  io.Writer
	row *types.Type

	footer     meta.Footer
	statistics meta.Metadata
	totals     []tally // by column
}

// NewFile begins a file.
func NewFile(to io.Writer, columns []types.Field, s Settings) (*File, error) {
	f := &File{Settings: s, to: to, row: types.Struct(columns...)}
	f.footer = meta.Footer{
		ContentLength:  int64(len(meta.Magic)),
		RowIndexStride: int64(s.Stride),
		Writer:         unregisteredWriter,
		Software:       Software,
		IsProleptic:    true,
	}
	f.describe(f.row)
	f.totals = make([]tally, len(f.footer.Types))
	_, err := io.WriteString(to, meta.Magic)
	return f, err
}

var kinds = map[types.Kind]meta.Kind{
	types.BooleanKind: meta.Boolean, types.ByteKind: meta.Byte, types.ShortKind: meta.Short, types.IntKind: meta.Int,
	types.LongKind: meta.Long, types.FloatKind: meta.Float, types.DoubleKind: meta.Double,
	types.DecimalKind: meta.Decimal, types.StringKind: meta.String, types.BinaryKind: meta.Binary,
	types.DateKind: meta.Date, types.TimestampKind: meta.Timestamp,
	types.ArrayKind: meta.List, types.MapKind: meta.Map, types.StructKind: meta.Struct,
}

// describe adds a type and its parts to the footer, and returns its number.
func (f *File) describe(t *types.Type) int64 {
	number := codec.NumberFor(t)
	stored := meta.Type{Kind: kinds[number.Kind], Precision: int64(t.Precision), Scale: int64(t.Scale)}
	if number != t {
		stored.Attributes = map[string]string{codec.SparkTypeKey: t.String()}
	}
	for _, field := range t.Fields {
		stored.FieldNames = append(stored.FieldNames, field.Name)
	}
	id := len(f.footer.Types)
	f.footer.Types = append(f.footer.Types, stored)
	for _, part := range t.Children() {
		stored.Subtypes = append(stored.Subtypes, f.describe(part))
	}
	f.footer.Types[id] = stored
	return int64(id)
}

// Append adds a stripe to the end of the file.
func (f *File) Append(s *Stripe) error {
	if s.place.Rows == 0 {
		return nil
	}
	s.place.Offset = f.footer.ContentLength
	f.footer.ContentLength = s.place.End()
	f.footer.Stripes = append(f.footer.Stripes, s.place)
	f.footer.Rows += s.place.Rows
	f.statistics = append(f.statistics, f.statisticsOf(s.tallies))
	for id, t := range s.tallies {
		f.totals[id].add(t)
	}
	return f.write(s.pieces...)
}

func (f *File) statisticsOf(columns []tally) []meta.Statistics {
	statistics := make([]meta.Statistics, len(columns))
	for id, t := range columns {
		statistics[id] = t.encode(f.footer.Types[id])
	}
	return statistics
}

// Close writes the tail.
func (f *File) Close() error {
	f.footer.Statistics = f.statisticsOf(f.totals)
	metadata, _, err := f.Compression.Pack(f.statistics.Encode(), stream.OfBytes)
	if err != nil {
		return err
	}
	footer, _, err := f.Compression.Pack(f.footer.Encode(), stream.OfBytes)
	if err != nil {
		return err
	}
	script := meta.PostScript{
		FooterLength:   int64(len(footer)),
		MetadataLength: int64(len(metadata)),
		Compression:    f.Kind,
		BlockSize:      int64(f.Compression.BlockSize),
		Version:        []int64{0, 12},
		WriterVersion:  writerVersion,
		Magic:          meta.Magic,
	}.Encode()
	return f.write(metadata, footer, append(script, byte(len(script))))
}

func (f *File) write(pieces ...[]byte) error {
	for _, piece := range pieces {
		if _, err := f.to.Write(piece); err != nil {
			return err
		}
	}
	return nil
}
