package folder

import (
	"fmt"
	"slices"
	"strings"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/sqlerr"
)

// fixedOptions are those of Spark's that Matchbook lacks, each with the value, if any, that says what it does anyway.
var fixedOptions = map[string]string{
	"ignorecorruptfiles":            "false",
	"unescapedquotehandling":        "STOP_AT_DELIMITER",
	"locale":                        "en-US",
	"columnpruning":                 "true",
	"enabledatetimeparsingfallback": "false",
	"chartoescapequoteescaping":     "",
	"infercolumntypes":              "true",
	"readercasesensitive":           "false",
	"singlevariantcolumn":           "",
	"explodeembeddedarray":          "",
}

// lacksForWriting reports whether an option is one that Spark acts on only when it writes, and Matchbook lacks.
func lacksForWriting(key string) bool {
	return key == "extension" || key == "writenonasciicharacterascodepoint" || strings.HasPrefix(key, "parquet.")
}

// notForReading are the options that the formats know, but that have no part in read_files.
var notForReading = []string{
	"compression", "codec", "quoteAll", "escapeQuotes", "ignoreNullFields", "pretty",
	"partitionOverwriteMode", "maxRecordsPerFile", "mapreduce.fileoutputcommitter.marksuccessfuljobs",
	"recordName", "recordNamespace", "avro.output.codec",
	"orc.compress", "orc.compress.size", "orc.create.index", "orc.row.index.stride", "orc.stripe.row.count",
}

// checkOptions reports the options that nothing has read.
// Spark passes over those that it does not know, so they only get a warning there.
func (t *Table) checkOptions(o *codec.Options) error {
	if t.detecting {
		o.Lookup("format", "schema")
	}
	if t.detecting || t.def.ReadOnly {
		o.Exclude("writing", notForReading...)
	}
	o.Lookup("samplingRatio", "inputBufferSize") // they save time in Spark, and every row is looked at here
	for _, key := range o.Unread() {
		value, _ := o.Lookup(key)
		fixed, lacking := fixedOptions[key]
		switch {
		case lacking && fixed != "" && strings.EqualFold(value, fixed):
		case lacking:
			return sqlerr.NotImplemented("the option %s", key)
		case t.detecting || t.def.ReadOnly:
			known := slices.DeleteFunc(o.Asked(), func(name string) bool { return strings.EqualFold(name, key) })
			return sqlerr.New("INVALID_OPTIONS.INVALID_KEY",
				"There is no option `%s` for reading the format %s.", key, t.def.Format).Suggesting(key, known)
		case !lacksForWriting(key):
			t.host.Warn(fmt.Sprintf("The format %s has no option `%s`, here or in Spark.", t.def.Format, key))
		}
	}
	return o.Err()
}
