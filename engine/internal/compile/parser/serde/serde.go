// Package serde knows which of our formats Hive's classes stand for. A SerDe says how a record divides into columns,
// and an input format how a file divides into records.
package serde

import (
	"cmp"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
)

// The formats of text that only Hive's classes name.
const (
	LazySimple = "textfile"
	OpenCSV    = "hive_csv"
	JSON       = "hive_json"
	OpenXJSON  = "hive_openx_json"
	Regex      = "hive_regex"
)

// Classes are those of a table. Any may be empty.
type Classes struct{ SerDe, Input, Output string }

// family is the classes that a format may have. The first of each kind is the usual one.
type family struct{ serDes, inputs, outputs []string }

const (
	serde2  = "org.apache.hadoop.hive.serde2."
	hiveIO  = "org.apache.hadoop.hive.ql.io."
	parquet = hiveIO + "parquet."
)

var (
	textInputs  = []string{"org.apache.hadoop.mapred.TextInputFormat"}
	textOutputs = []string{hiveIO + "HiveIgnoreKeyTextOutputFormat", hiveIO + "IgnoreKeyTextOutputFormat",
		"org.apache.hadoop.mapred.TextOutputFormat"}
)

func text(serDes ...string) family { return family{serDes, textInputs, textOutputs} }

var families = map[string]family{
	"parquet": {
		[]string{parquet + "serde.ParquetHiveSerDe", "parquet.hive.serde.ParquetHiveSerDe"},
		[]string{parquet + "MapredParquetInputFormat", "parquet.hive.DeprecatedParquetInputFormat"},
		[]string{parquet + "MapredParquetOutputFormat", "parquet.hive.DeprecatedParquetOutputFormat"},
	},
	"orc": {
		[]string{hiveIO + "orc.OrcSerde"},
		[]string{hiveIO + "orc.OrcInputFormat"},
		[]string{hiveIO + "orc.OrcOutputFormat"},
	},
	"avro": {
		[]string{serde2 + "avro.AvroSerDe"},
		[]string{hiveIO + "avro.AvroContainerInputFormat"},
		[]string{hiveIO + "avro.AvroContainerOutputFormat"},
	},
	LazySimple: text(serde2 + "lazy.LazySimpleSerDe"),
	OpenCSV:    text(serde2 + "OpenCSVSerde"),
	JSON:       text("org.apache.hive.hcatalog.data.JsonSerDe", serde2+"JsonSerDe"),
	OpenXJSON:  text("org.openx.data.jsonserde.JsonSerDe"),
	Regex:      text(serde2+"RegexSerDe", "org.apache.hadoop.hive.contrib.serde2.RegexSerDe"),
}

// Format returns the one that some classes stand for. As in Spark, the SerDe of Parquet, ORC or Avro settles it even
// beside the classes for text, which Hive fills in for a definition that names none.
func (c Classes) Format() (string, error) {
	name := LazySimple
	for candidate, f := range families {
		byInput := c.SerDe == "" && !slices.Contains(textInputs, c.Input) && slices.Contains(f.inputs, c.Input)
		if byInput || slices.Contains(f.serDes, c.SerDe) {
			name = candidate
		}
	}
	f := families[name]
	serDe := cmp.Or(c.SerDe, f.serDes[0])
	switch {
	case c.SerDe != "" && !slices.Contains(f.serDes, c.SerDe):
		return "", sqlerr.NotImplemented("the SerDe %s", c.SerDe).
			WithHint("It has those of Parquet, ORC and Avro, LazySimpleSerDe, OpenCSVSerde, JsonSerDe and RegexSerDe.")
	case c.Input != "" && !slices.Contains(slices.Concat(f.inputs, textInputs), c.Input):
		return "", sqlerr.NotImplemented("the input format %s with the SerDe %s", c.Input, serDe)
	case c.Output != "" && !slices.Contains(slices.Concat(f.outputs, textOutputs), c.Output):
		return "", sqlerr.NotImplemented("the output format %s with the SerDe %s", c.Output, serDe)
	default:
		return name, nil
	}
}

// Of returns the usual classes of a format, if Hive has it.
func Of(format string) (Classes, bool) {
	f, ok := families[format]
	if !ok {
		return Classes{}, false
	}
	return Classes{f.serDes[0], f.inputs[0], f.outputs[0]}, true
}

// HasOnlyClasses reports whether a format has no name in Spark, even after STORED AS.
func HasOnlyClasses(format string) bool {
	return slices.Contains([]string{OpenCSV, JSON, OpenXJSON, Regex}, format)
}

var logsByHandler = map[string]string{
	"org.apache.iceberg.mr.hive.HiveIcebergStorageHandler": "iceberg",
	"io.delta.hive.DeltaStorageHandler":                    "delta",
}

// Log returns the table format, delta or iceberg, that a storage handler or a table's properties name, or else "".
// The classes and columns of such a table are only a stand-in for what its log says.
func Log(handler string, properties map[string]string) string {
	for _, key := range []string{"table_type", "spark.sql.sources.provider"} {
		if named := strings.ToLower(properties[key]); named == "delta" || named == "iceberg" {
			return named
		}
	}
	return logsByHandler[handler]
}

// CheckProperties refuses a table of plain files whose properties say that its folders do not hold just its rows.
func CheckProperties(properties map[string]string) error {
	isSet := func(key string) bool { return strings.EqualFold(properties[key], "true") }
	template := properties["storage.location.template"]
	switch {
	case isSet("transactional"):
		return sqlerr.NotImplemented("transactional Hive tables")
	case isSet("projection.enabled") && strings.Count(template, "${") != strings.Count(template, "=${"):
		return sqlerr.NotImplemented("Athena's partition projection onto folders that are not named column=value").
			WithHint("Read them by a glob, and take the values from _metadata.file_path.")
	default:
		return nil
	}
}
