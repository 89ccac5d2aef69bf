package formats

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/parser/serde"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/plaintext"
)

// ofHive are the formats of Hive's SerDes for text.
var ofHive = map[string]constructor{
	serde.LazySimple: func(s Settings, o *codec.Options) format.Format { return plaintext.NewHive(s.Job, o, s.Env) },
	serde.OpenCSV:    func(s Settings, o *codec.Options) format.Format { return plaintext.NewOpenCSV(s.Job, o, s.Env) },
	serde.Regex:      func(s Settings, o *codec.Options) format.Format { return plaintext.NewRegex(s.Job, o, s.Env) },
	serde.JSON:       hiveJSON(false),
	serde.OpenXJSON:  hiveJSON(true),
}

func hiveJSON(isOpenX bool) constructor {
	return func(s Settings, o *codec.Options) format.Format { return plaintext.NewJSON(s.Job, o, s.Env, isOpenX) }
}

// IsHiveText reports whether a format is that of one of Hive's SerDes for text.
func IsHiveText(name string) bool { return ofHive[name] != nil }

var ownProperties = map[string][]string{
	serde.LazySimple: plaintext.HiveProperties,
	serde.OpenCSV:    plaintext.OpenCSVProperties,
	serde.Regex:      plaintext.RegexProperties,
	serde.OpenXJSON:  plaintext.OpenXProperties,
}

// HiveOptions returns the options of a Hive table's format. As in Hive, the table's properties prevail over its
// SerDe's. Most of them are notes for other programs.
func HiveOptions(name string, ofSerDe, ofTable map[string]string) map[string]string {
	options := map[string]string{}
	for key, value := range ofSerDe {
		if key != "serialization.format" || name == serde.LazySimple { // Hive gives it to every table
			options[key] = value
		}
	}
	for key, value := range ofTable {
		switch {
		case name == "parquet" && key == "parquet.compression":
			options["compression"] = value
		case takesProperty(name, key):
			options[key] = value
		}
	}
	return options
}

func takesProperty(name, key string) bool {
	return slices.Contains(ownProperties[name], key) ||
		IsHiveText(name) && slices.Contains(plaintext.TextProperties, key) ||
		name == serde.OpenXJSON && strings.HasPrefix(key, "mapping.") ||
		(name == "orc" || name == "avro") && strings.HasPrefix(key, name+".")
}
