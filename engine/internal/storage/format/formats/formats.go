// Package formats lists the formats of files, by their names and their extensions.
package formats

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/avro"
	"matchbook/engine/internal/storage/format/csv"
	"matchbook/engine/internal/storage/format/ipc"
	"matchbook/engine/internal/storage/format/jsonl"
	"matchbook/engine/internal/storage/format/orc"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/internal/storage/format/plaintext"
	"matchbook/engine/internal/storage/format/united"
	"matchbook/engine/internal/storage/format/xlsx"
	"matchbook/engine/internal/storage/format/xml"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

const (
	// Default is the format of a table that names none.
	Default = "parquet"
	// HiveText is that of a Hive table which Spark writes through Hive's own code.
	HiveText = serde.LazySimple
)

// Settings are what a format is made with, apart from its options.
type Settings struct {
	Job format.Job
	Env plan.Env
	// Detecting is set for FROM 'path' and read_files, which read files as their contents suggest.
	Detecting bool
	Declared  []types.Field // the columns, if an option of read_files lists them
	Rescued   string        // the column, if any, for the values in CSV or JSON that fit no other
	// GuardFormulas is whether %export guards text in CSV, and so whether FROM 'path' undoes that.
	GuardFormulas bool
	Hive          bool // the table was defined in Hive's words
	// Load returns the content of a file that an option names.
	Load func(path string) ([]byte, error)
}

type constructor func(Settings, *codec.Options) format.Format

// ofSpark are the formats that a table may have.
var ofSpark = map[string]constructor{
	"parquet": func(s Settings, o *codec.Options) format.Format {
		return s.unite(parquet.New(s.Job, o, s.Env.Zone), o)
	},
	"orc": func(s Settings, o *codec.Options) format.Format {
		return s.unite(orc.New(s.Job, o, datetime.SystemZone()), o)
	},
	"avro": func(s Settings, o *codec.Options) format.Format {
		f := avro.New(s.Job, o, s.Env.Zone).Loading(o, s.Load)
		if s.Hive {
			f = f.OfHive()
		}
		return s.unite(f, o)
	},
	"csv": func(s Settings, o *codec.Options) format.Format {
		if s.Detecting {
			f := csv.NewDetecting(s.Job, o, s.Env, s.Declared, s.GuardFormulas)
			f.Rescued = s.Rescued
			return packed(f, o)
		}
		return packed(csv.New(s.Job, o, s.Env), o)
	},
	"json": func(s Settings, o *codec.Options) format.Format {
		f := jsonl.New(s.Job, o, s.Env, s.Detecting)
		f.Rescued = s.Rescued
		return packed(f, o)
	},
	"xml": func(s Settings, o *codec.Options) format.Format { return packed(xml.New(s.Job, o, s.Env), o) },
	"text": func(s Settings, o *codec.Options) format.Format {
		return packed(plaintext.NewText(s.Job, o, s.Detecting), o)
	},
}

// beyondSpark serve FROM 'path' and read_files alone.
var beyondSpark = map[string]constructor{
	"arrow": func(s Settings, o *codec.Options) format.Format { return s.unite(ipc.New(s.Job, o), o) },
	"xlsx":  func(s Settings, o *codec.Options) format.Format { return xlsx.New(s.Job, o, s.Env, s.Declared) },
}

// lacking are the formats that Spark or its usual packages have, and Matchbook has not.
var lacking = []string{"jdbc", "hive", "binaryfile", "sequencefile", "rcfile", "kafka"}

// byExtension gives the format of FROM 'path'.
var byExtension = map[string]string{
	".parquet": "parquet", ".pq": "parquet",
	".csv": "csv", ".tsv": "csv", ".tab": "csv", ".psv": "csv", ".txt": "csv",
	".json": "json", ".jsonl": "json", ".ndjson": "json",
	".xlsx": "xlsx", ".xlsm": "xlsx",
	".arrow": "arrow", ".arrows": "arrow", ".feather": "arrow", ".ipc": "arrow",
	".orc": "orc", ".avro": "avro", ".xml": "xml",
}

// New returns the format of that name. It reads the options that it knows.
func New(name string, s Settings, o *codec.Options) (format.Format, error) {
	switch {
	case name == "xml" && s.Detecting: // whose types, inferred as in Spark, could change a value such as 007
		return nil, sqlerr.NotImplemented("the format xml here").
			WithHint("Write CREATE TEMPORARY VIEW name USING xml OPTIONS (path '...', rowTag '...').")
	case ofSpark[name] != nil:
		return ofSpark[name](s, o), nil
	case ofHive[name] != nil:
		return ofHive[name](s, o), nil
	case beyondSpark[name] != nil && s.Detecting:
		return beyondSpark[name](s, o), nil
	case beyondSpark[name] != nil:
		return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "A table cannot be kept as %s.", name).
			WithHint("Read such a file with FROM 'path', and write one with %%export.")
	case slices.Contains(lacking, name):
		return nil, sqlerr.NotImplemented("the format %s", name)
	default:
		return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "There is no format `%s`.", name).
			Suggesting(name, slices.Collect(maps.Keys(ofSpark)))
	}
}

// IsSparks reports whether Spark takes a name for that of a format, as in parquet.`path`.
func IsSparks(name string) bool {
	return ofSpark[name] != nil || IsHiveText(name) || slices.Contains(lacking, name)
}

// Of returns the format that a file's name tells, or else its content, or else "".
func Of(ctx context.Context, f format.File) string {
	extension, _ := format.Extensions(f.Path)
	switch {
	case strings.HasPrefix(f.Name(), "~$"): // the note that Excel keeps beside an open workbook
		return ""
	case byExtension[extension] == "": // Hive and Athena name their files without an extension
		return byContent(ctx, f)
	default:
		return byExtension[extension]
	}
}

func byContent(ctx context.Context, f format.File) string {
	content, err := f.Open(ctx)
	if err != nil {
		return ""
	}
	defer content.Close()
	head := make([]byte, 64)
	n, _ := content.ReadAt(head, 0) // there may be fewer
	head = head[:n]
	switch {
	case bytes.HasPrefix(head, []byte(parquet.Magic)):
		return "parquet"
	case bytes.HasPrefix(head, []byte(avro.Magic)):
		return "avro"
	case orc.Begins(head):
		return "orc"
	default:
		return ""
	}
}

// unite has FROM 'path' take the columns of all its files, unless the options say otherwise.
func (s Settings) unite(f format.Format, o *codec.Options) format.Format {
	if s.Detecting && o.Flag(true, "mergeSchema") {
		return united.Format{Format: f, Job: s.Job, Env: s.Env}
	}
	return f
}

// packed has a format of text compress what it writes, if the options say so.
// What it reads goes by the names of the files.
func packed(f format.Format, o *codec.Options) format.Format {
	name := strings.ToLower(o.Text("none", "compression", "codec"))
	for _, compression := range format.Compressions {
		if compression.Name == name {
			return compression.Pack(f)
		}
	}
	if name != "none" && name != "uncompressed" {
		o.Refuse("compression", name, "none, gzip or zstd")
	}
	return f
}

// ByName returns the format that a path's extension tells, or "".
func ByName(path string) string {
	extension, _ := format.Extensions(path)
	return byExtension[extension]
}

// DeclaresColumns reports whether each file of a format says what its columns are, apart from its rows.
func DeclaresColumns(name string) bool {
	return slices.Contains([]string{"parquet", "orc", "avro", "arrow"}, name)
}
