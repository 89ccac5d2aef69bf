package query

import (
	"maps"
	"slices"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/table"
)

// optionDefaults are the settings of Spark's that stand in for an option of plain files.
var optionDefaults = []struct {
	setting string
	formats []string
	keys    []string // the option's, and then its other spellings
}{
	{"spark.sql.parquet.compression.codec", []string{"parquet"}, []string{"compression", "parquet.compression"}},
	{"spark.sql.orc.compression.codec", []string{"orc"}, []string{"compression", "orc.compress"}},
	{"spark.sql.avro.compression.codec", []string{"avro"}, []string{"compression", "avro.output.codec"}},
	{"spark.sql.parquet.mergeSchema", []string{"parquet"}, []string{"mergeSchema"}},
	{"spark.sql.parquet.datetimeRebaseModeInRead", []string{"parquet"}, []string{"datetimeRebaseMode"}},
	{"spark.sql.parquet.int96RebaseModeInRead", []string{"parquet"}, []string{"int96RebaseMode"}},
	{"spark.sql.avro.datetimeRebaseModeInRead", []string{"avro"}, []string{"datetimeRebaseMode"}},
	{"spark.sql.orc.mergeSchema", []string{"orc"}, []string{"mergeSchema"}},
	{"spark.sql.columnNameOfCorruptRecord", []string{"csv", "json", "xml"}, []string{"columnNameOfCorruptRecord"}},
	{"spark.sql.files.maxRecordsPerFile", plainFormats, []string{"maxRecordsPerFile"}},
	{"spark.sql.files.ignoreMissingFiles", plainFormats, []string{"ignoreMissingFiles"}},
}

var plainFormats = []string{"parquet", "orc", "avro", "csv", "json", "xml", "text"}

// withDefaults returns the options of a table, and those that the settings give in the place of absent ones.
func (s *Scope) withDefaults(d table.Definition) map[string]string {
	options := d.Options
	for _, fallback := range optionDefaults {
		value, isSet := s.Settings.Values()[fallback.setting]
		if !isSet || !slices.Contains(fallback.formats, d.Format) {
			continue
		}
		if _, isGiven := codec.NewOptions(options).Lookup(fallback.keys...); !isGiven {
			options = maps.Collect(maps.All(options))
			options[fallback.keys[0]] = value
		}
	}
	return options
}
