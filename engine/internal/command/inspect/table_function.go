package inspect

import "matchbook/engine/backend"

// TableFunctions describes those that the analyzer resolves itself, and that so have no fn.Def.
var TableFunctions = []backend.Function{{
	Name:      "range",
	Signature: "range([start], end, [step])",
	Doc:       "Gives a column id of the whole numbers from start, or 0, up to but not including end.",
	IsTable:   true,
	Examples:  map[string]string{"SELECT sum(id) FROM range(1, 4)": "6"},
}, {
	Name:      "read_files",
	Signature: "read_files(path, [option => value, ...])",
	Doc: "Reads a file, a folder or a glob as FROM 'path' does, with options that overrule its guesses, " +
		"as in SELECT * FROM read_files('orders.dat', format => 'csv', sep => ';'). " +
		"After FROM STREAM, it goes on to read the files that arrive.",
	IsTable: true,
	Options: readFilesOptions,
}, {
	Name:      "read_kafka",
	Signature: "read_kafka([option => value, ...])",
	Doc: "Reads the records of Kafka's topics, " +
		"as in SELECT string(value) FROM read_kafka(bootstrapServers => 'localhost:9092', subscribe => 'clicks').",
	IsTable: true,
	Options: readKafkaOptions,
}, {
	Name:      "table_changes",
	Signature: "table_changes(table, start, [end])",
	Doc: "Gives the rows that were inserted, updated and deleted in a Delta table between two versions or times, " +
		"as in SELECT * FROM table_changes('orders', 2). After FROM STREAM, it goes on to give later changes.",
	IsTable: true,
}, {
	Name:      "table_changes_by_path",
	Signature: "table_changes_by_path(path, start, [end])",
	Doc:       "Is table_changes for the Delta table in a folder.",
	IsTable:   true,
}, {
	Name:      "table_history",
	Signature: "table_history(table)",
	Doc:       "Gives the rows of DESCRIBE HISTORY, as in SELECT max(version) FROM table_history('orders').",
	IsTable:   true,
}, {
	Name:      "table_detail",
	Signature: "table_detail(table)",
	Doc:       "Gives the row of DESCRIBE DETAIL, as in SELECT numFiles FROM table_detail('orders').",
	IsTable:   true,
}}

var readKafkaOptions = []backend.Option{
	{Name: "bootstrapServers", Example: "'localhost:9092'", Meaning: "Some of the brokers."},
	{Name: "subscribe", Example: "'clicks,views'", Meaning: "The topics."},
	{Name: "subscribePattern", Example: "'clicks-.*'", Meaning: "The topics whose names match."},
	{Name: "assign", Example: `'{"clicks": [0, 1]}'`, Meaning: "Some partitions."},
	{Name: "startingOffsets", Example: `'{"clicks": {"0": 42}}'`, Meaning: "The first offset of each partition."},
	{Name: "endingOffsets", Example: `'{"clicks": {"0": 99}}'`, Meaning: "The first offset that is left out."},
	{Name: "startingTimestamp", Example: "1735689600000", Meaning: "The time to start at, in milliseconds."},
	{Name: "endingTimestamp", Example: "1735776000000", Meaning: "The time to end before, in milliseconds."},
	{Name: "includeHeaders", Example: "true", Meaning: "Whether there is a column headers."},
	{Name: "failOnDataLoss", Example: "false", Meaning: "false passes over offsets that were deleted."},
}

var readFilesOptions = []backend.Option{
	{Name: "format", Example: "'csv'", Meaning: "csv, json, parquet, orc, avro, xlsx, arrow or text, for any name."},
	{Name: "schema", Example: "'id INT, shop STRING'", Meaning: "The columns and their types."},
	{Name: "schemaHints", Example: "'id STRING'", Meaning: "The types of some columns; the others are inferred."},
	{Name: "rescuedDataColumn", Example: "'_rescued_data'", Meaning: "A column for the values that fit no other."},
	{Name: "header", Example: "true", Meaning: "CSV, xlsx: whether the first row names the columns."},
	{Name: "skipRows", Example: "1", Meaning: "CSV, xlsx: how many lines stand above the table."},
	{Name: "sheet", Example: "'Orders'", Meaning: "xlsx: the sheet to read."},
	{Name: "sep", Example: "';'", Meaning: "CSV: what separates the values."},
	{Name: "quote", Example: `'"'`, Meaning: "CSV: the character around a value that holds a separator."},
	{Name: "escape", Example: `'\\'`, Meaning: "CSV: what precedes a quote in a value, if quotes are not doubled."},
	{Name: "comment", Example: "'#'", Meaning: "CSV: the first character of the lines to leave out."},
	{Name: "multiLine", Example: "false", Meaning: "CSV, JSON: whether a record may span lines."},
	{Name: "encoding", Example: "'windows-1252'", Meaning: "CSV, JSON: the encoding, if it is not UTF-8."},
	{Name: "decimal", Example: "','", Meaning: "CSV: the mark before a number's fraction."},
	{Name: "dayFirst", Example: "true", Meaning: "CSV: whether 01/02/2024 is the first of February."},
	{Name: "dateFormat", Example: "'dd.MM.yy'", Meaning: "CSV, JSON: the pattern of dates."},
	{Name: "timestampFormat", Example: "'dd.MM.yy HH:mm'", Meaning: "CSV, JSON: the pattern of timestamps."},
	{Name: "timestampNTZFormat", Example: "'dd.MM.yy HH:mm'", Meaning: "CSV, JSON: that of timestamps without a zone."},
	{Name: "timeZone", Example: "'UTC'", Meaning: "CSV, JSON, xlsx: the zone of the times that name none."},
	{Name: "nullValue", Example: "'?'", Meaning: "CSV, xlsx: another mark for NULL."},
	{Name: "inferSchema", Example: "false", Meaning: "CSV, xlsx: false reads every column as text."},
	{Name: "ignoreLeadingWhiteSpace", Example: "false", Meaning: "CSV: false keeps the blanks before a value."},
	{Name: "ignoreTrailingWhiteSpace", Example: "false", Meaning: "CSV: false keeps the blanks after a value."},
	{Name: "guardFormulas", Example: "false", Meaning: "CSV: false keeps the apostrophe of '=1+1."},
	{Name: "mergeSchema", Example: "false", Meaning: "Parquet, ORC, Avro, Arrow: false takes one file's columns."},
	{Name: "pathGlobFilter", Example: "'*.csv'", Meaning: "The names of the files to read in a folder."},
	{Name: "recursiveFileLookup", Example: "true", Meaning: "Whether to read the files of all folders below."},
	{Name: "modifiedAfter", Example: "'2025-01-01T00:00:00'", Meaning: "Reads only the files changed after a time."},
	{Name: "modifiedBefore", Example: "'2099-01-01T00:00:00'", Meaning: "Reads only the files changed before a time."},
	{Name: "ignoreMissingFiles", Example: "true", Meaning: "Whether to pass over a file that is removed meanwhile."},
	{Name: "basePath", Example: "'.'", Meaning: "The folder below which names such as year=2025 become columns."},
}
