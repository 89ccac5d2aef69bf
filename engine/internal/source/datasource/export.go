package datasource

import (
	"io"
	"path/filepath"
	"strconv"

	"matchbook/engine/internal/source/files"
	"matchbook/engine/internal/source/ipc"
	"matchbook/engine/internal/source/xlsx"
	"matchbook/engine/sqlerr"
)

// Spark's own patterns stop at milliseconds.
const (
	exactClock   = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
	exactInstant = exactClock + "XXX"
)

// Exporter returns what starts one file with s's Schema, in the format that the extension of its Path names.
// Such a file is for other programs, so CSV has a header and the usual quoting, not Spark's.
func (s *Source) Exporter(guardFormulas bool) (func(io.Writer) (files.Writer, error), error) {
	extension, compression := files.Extensions(s.Path)
	if compression != nil && extensions[extension] != "csv" && extensions[extension] != "json" {
		extension = ""
	}
	switch extension {
	case ".arrow":
		return func(w io.Writer) (files.Writer, error) { return ipc.Format{}.NewWriter(w, s.Schema) }, nil
	case ".xlsx":
		return func(w io.Writer) (files.Writer, error) { return xlsx.NewWriter(w, s.Schema, s.Env) }, nil
	case ".parquet":
		s.Format = "parquet"
	case ".jsonl":
		s.Format, s.Options = "json", map[string]string{"ignoreNullFields": "false", "timestampFormat": exactInstant, "timestampNTZFormat": exactClock}
	case ".csv", ".tsv":
		s.Format, s.Options = "csv", map[string]string{
			"sep": map[string]string{".csv": ",", ".tsv": "\t"}[extension], "header": "true", "escape": `"`,
			"ignoreLeadingWhiteSpace": "false", "ignoreTrailingWhiteSpace": "false", "guardFormulas": strconv.FormatBool(guardFormulas),
			"timestampFormat": exactInstant, "timestampNTZFormat": exactClock,
		}
	default:
		return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "The name %s does not tell a format.", filepath.Base(s.Path)).
			WithHint("End it in .csv, .tsv, .parquet, .jsonl, .arrow or .xlsx. The first two and .jsonl may be followed by .gz or .zst.")
	}
	if compression != nil {
		s.Options["compression"] = compression.Name
	}
	format, err := s.format()
	if err != nil {
		return nil, err
	}
	return func(w io.Writer) (files.Writer, error) { return format.NewWriter(w, s.Schema) }, s.Check()
}
