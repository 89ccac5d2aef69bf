package datasource

import (
	"io"
	"path/filepath"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/internal/storage/format/csv"
	"matchbook/engine/internal/storage/format/ipc"
	"matchbook/engine/internal/storage/format/jsonl"
	"matchbook/engine/internal/storage/format/xlsx"
	"matchbook/engine/sqlerr"
)

// Exporter starts one file, which FROM 'path' reads back.
type Exporter func(io.Writer) (files.Writer, error)

// Exporter returns one for s's Schema, in the format that the extension of its Path names.
// Such a file is for other programs, so CSV has a header and the usual quoting, not Spark's.
func (s *Source) Exporter() (Exporter, error) {
	extension, compression := files.Extensions(s.Path)
	if compression != nil && extensions[extension] != "csv" && extensions[extension] != "json" {
		extension = ""
	}
	s.Format = extensions[extension]
	job := files.NewJob(s.Context, s.Workers, s.Warn)
	var format files.Format
	switch extension {
	case ".xlsx": // which spells nested values as text
		return func(w io.Writer) (files.Writer, error) {
			return xlsx.New(job, codec.NewOptions(nil), s.Env, nil).NewWriter(w, s.Schema)
		}, nil
	case ".arrow":
		format = ipc.New(job)
	case ".parquet":
		format = formats[s.Format](s, job, codec.NewOptions(nil))
	case ".jsonl":
		format = jsonl.NewExport(job, s.Env)
	case ".csv":
		format = csv.NewExport(job, ",", s.Env, s.GuardFormulas)
	case ".tsv":
		format = csv.NewExport(job, "\t", s.Env, s.GuardFormulas)
	default:
		return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "The name %s does not tell a format.", filepath.Base(s.Path)).
			WithHint("End it in .csv, .tsv, .parquet, .jsonl, .arrow or .xlsx. The first two and .jsonl may be followed by .gz or .zst.")
	}
	if compression != nil {
		format = compression.Pack(format)
	}
	return func(w io.Writer) (files.Writer, error) { return format.NewWriter(w, s.Schema) }, s.checkTypes(format)
}
