package formats

import (
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/avro"
	"matchbook/engine/internal/storage/format/csv"
	"matchbook/engine/internal/storage/format/ipc"
	"matchbook/engine/internal/storage/format/jsonl"
	"matchbook/engine/internal/storage/format/orc"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/internal/storage/format/xlsx"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// ForExport returns the format that the extension of a path names, with its name, if it can hold some columns.
// FROM 'path' reads such a file back. It is for other programs, so CSV has a header and the usual quoting, not Spark's.
func ForExport(path string, columns []types.Field, s Settings) (f format.Format, name string, err error) {
	extension, compression := format.Extensions(path)
	name = byExtension[extension]
	if compression != nil && name != "csv" && name != "json" {
		extension = ""
	}
	switch extension {
	case ".xlsx": // which spells nested values as text
		return xlsx.New(s.Job, codec.NewOptions(nil), s.Env, nil), name, nil
	case ".arrow":
		f = ipc.New(s.Job, codec.NewOptions(nil))
	case ".parquet":
		f = parquet.New(s.Job, codec.NewOptions(nil), s.Env.Zone)
	case ".orc":
		f = orc.New(s.Job, codec.NewOptions(nil), datetime.SystemZone())
	case ".avro":
		f = avro.New(s.Job, codec.NewOptions(nil), s.Env.Zone)
	case ".jsonl", ".ndjson", ".json": // one object a line, which is what Spark means by JSON
		f = jsonl.NewExport(s.Job, s.Env)
	case ".csv":
		f = csv.NewExport(s.Job, ",", s.Env, s.GuardFormulas)
	case ".tsv":
		f = csv.NewExport(s.Job, "\t", s.Env, s.GuardFormulas)
	default:
		return nil, "", sqlerr.New("DATA_SOURCE_NOT_FOUND", "The name %s does not tell a format.", store.Base(path)).
			WithHint("End it in .csv, .tsv, .json, .jsonl, .parquet, .orc, .avro, .arrow or .xlsx. " +
				"The first four may be followed by .gz or .zst.")
	}
	if compression != nil {
		f = compression.Pack(f)
	}
	return f, name, format.CheckHolds(name, f, columns)
}
