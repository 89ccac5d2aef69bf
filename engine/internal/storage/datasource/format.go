package datasource

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/files"
	"matchbook/engine/internal/storage/format/csv"
	"matchbook/engine/internal/storage/format/ipc"
	"matchbook/engine/internal/storage/format/jsonl"
	"matchbook/engine/internal/storage/format/parquet"
	"matchbook/engine/internal/storage/format/plaintext"
	"matchbook/engine/internal/storage/format/united"
	"matchbook/engine/internal/storage/format/xlsx"
	"matchbook/engine/sqlerr"
)

// DefaultFormat is that of a table that names none.
const DefaultFormat = "parquet"

var formats = map[string]func(*Source, files.Job, *codec.Options) files.Format{
	"parquet": func(s *Source, job files.Job, o *codec.Options) files.Format {
		return s.unite(parquet.New(job, o, s.Env.Zone), o)
	},
	"csv": func(s *Source, job files.Job, o *codec.Options) files.Format {
		if s.detecting {
			return packed(csv.NewDetecting(job, o, s.Env, s.declared, s.GuardFormulas), o)
		}
		return packed(csv.New(job, o, s.Env), o)
	},
	"json": func(s *Source, job files.Job, o *codec.Options) files.Format {
		return packed(jsonl.New(job, o, s.Env, s.detecting), o)
	},
	"text": func(s *Source, job files.Job, o *codec.Options) files.Format {
		return packed(plaintext.NewText(job, o, s.detecting), o)
	},
	"textfile": func(s *Source, job files.Job, o *codec.Options) files.Format { return plaintext.NewHive(job, o, s.Env) },
}

// detectedFormats are those that Spark lacks, and so serve FROM 'path' and read_files alone.
var detectedFormats = map[string]func(*Source, files.Job, *codec.Options) files.Format{
	"arrow": func(s *Source, job files.Job, o *codec.Options) files.Format { return s.unite(ipc.New(job), o) },
	"xlsx": func(s *Source, job files.Job, o *codec.Options) files.Format {
		return xlsx.New(job, o, s.Env, s.declared)
	},
}

// unite has FROM 'path' take the columns of all its files, unless the options say otherwise.
func (s *Source) unite(format files.Format, o *codec.Options) files.Format {
	if s.detecting && o.Flag(true, "mergeSchema") {
		return united.Format{Format: format, Env: s.Env}
	}
	return format
}

// packed has a format of text compress what it writes, if the options say so. What it reads goes by the names of the files.
func packed(format files.Format, o *codec.Options) files.Format {
	name := strings.ToLower(o.Text("none", "compression", "codec"))
	if at := slices.IndexFunc(files.Compressions, func(c *files.Compression) bool { return c.Name == name }); at >= 0 {
		return files.Compressions[at].Pack(format)
	}
	if name != "none" && name != "uncompressed" {
		o.Refuse("compression", name, "none, gzip or zstd")
	}
	return format
}

// lacking are the formats that Spark or its usual packages have, and Matchbook has not.
var lacking = []string{"orc", "avro", "xml", "jdbc", "delta", "iceberg", "hive", "binaryfile", "sequencefile", "rcfile", "kafka"}

// IsFormat reports whether name is that of a format, as in parquet.`path`.
func IsFormat(name string) bool {
	name = strings.ToLower(name)
	return formats[name] != nil || slices.Contains(lacking, name)
}

func (s *Source) format() (files.Format, error) {
	build := formats[s.Format]
	if detected := detectedFormats[s.Format]; detected != nil {
		if build = detected; !s.detecting {
			return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "A table cannot be kept as %s.", s.Format).WithHint("Read such a file with FROM 'path', and write one with %%export.")
		}
	}
	if slices.Contains(lacking, s.Format) {
		return nil, sqlerr.NotImplemented("the format %s", s.Format)
	}
	if build == nil {
		return nil, sqlerr.New("DATA_SOURCE_NOT_FOUND", "There is no format `%s`.", s.Format).Suggesting(s.Format, slices.Collect(maps.Keys(formats)))
	}
	options := codec.NewOptions(s.Options)
	s.selection(options)
	writingOf(options)
	format := build(s, files.NewJob(s.Context, s.Workers, s.Warn), options)
	return format, s.checkOptions(options)
}
