package conf

import (
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"

	"matchbook/engine/internal/data/datetime"
	"matchbook/internal/secret"
)

const maxThreads = 1024

const timeParserPolicy = "spark.sql.legacy.timeParserPolicy"

// setting is a key that Matchbook honours.
type setting struct {
	meaning string
	initial func() string
	parse   parser
}

var known = map[string]setting{
	"matchbook.display.format": {
		meaning: "How results are shown: rich or tsv.",
		initial: is("rich"),
		parse:   either("rich", "tsv", func(o *Options) *bool { return &o.TSV }),
	},
	"matchbook.display.rows": {
		meaning: "The rows that a table shows. With auto, it shows 25 at a time and scrolls through 300.",
		initial: is("auto"),
		parse:   parseDisplayRows,
	},
	"matchbook.export.guardFormulas": {
		meaning: "Whether %export puts an apostrophe before CSV text that a spreadsheet would compute, " +
			"and FROM takes it off.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.GuardFormulas }),
	},
	"matchbook.memory.limit": {
		meaning: "The memory that operators and the cache may use.",
		initial: defaultMemoryLimit,
		parse:   size(1, func(o *Options) *int64 { return &o.MemoryLimit }),
	},
	"matchbook.spill.dir": {
		meaning: "The folder for temporary files.",
		initial: os.TempDir,
		parse:   text(func(o *Options) *string { return &o.SpillDir }),
	},
	"matchbook.threads": {
		meaning: "The workers that run a query.",
		initial: func() string { return strconv.Itoa(runtime.GOMAXPROCS(0)) },
		parse:   integer(1, maxThreads, func(o *Options) *int { return &o.Threads }),
	},

	"spark.sql.warehouse.dir": {
		meaning: "The folder for tables and their catalog.",
		initial: is("./matchbook-warehouse"),
		parse:   text(func(o *Options) *string { return &o.Warehouse }),
	},
	"spark.sql.defaultCatalog": {
		meaning: "The catalog in which names are looked up, until USE chooses another.",
		initial: is("spark_catalog"),
		parse:   text(func(o *Options) *string { return &o.DefaultCatalog }),
	},
	"spark.sql.sources.default": {
		meaning: "The format of a table that is created without USING.",
		initial: is("parquet"),
		parse:   text(func(o *Options) *string { return &o.DefaultFormat }),
	},
	"spark.sql.sources.partitionOverwriteMode": {
		meaning: "Which partitions INSERT OVERWRITE replaces: static for all that it could write, " +
			"dynamic for those that it does.",
		initial: is("STATIC"),
		parse:   either("static", "dynamic", func(o *Options) *bool { return &o.DynamicOverwrite }),
	},
	"spark.sql.sources.partitionColumnTypeInference.enabled": {
		meaning: "Whether the names of folders, such as month=01, are read as numbers and dates rather than as text.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.InferPartitionTypes }),
	},
	"spark.databricks.delta.schema.autoMerge.enabled": {
		meaning: "Whether INSERT and MERGE add columns to a Delta table, as WITH SCHEMA EVOLUTION has them do.",
		initial: is("false"),
		parse:   boolean(func(o *Options) *bool { return &o.AutoMergeSchema }),
	},
	"spark.databricks.delta.commitInfo.userMetadata": {
		meaning: "A note that goes into a Delta table's history with each commit.",
		initial: is(""),
		parse:   parseUserMetadata,
	},
	"spark.databricks.delta.retentionDurationCheck.enabled": {
		meaning: "Whether VACUUM refuses to RETAIN less than the table's own retention.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.GuardRetention }),
	},
	"spark.databricks.delta.optimize.minFileSize": {
		meaning: "The size below which OPTIMIZE joins a file with others.",
		initial: is("1073741824"),
		parse:   size(0, func(o *Options) *int64 { return &o.MinFileSize }),
	},
	"spark.databricks.delta.optimize.maxFileSize": {
		meaning: "The size of the files that OPTIMIZE writes, unless the table has delta.targetFileSize.",
		initial: is("1073741824"),
		parse:   size(1, func(o *Options) *int64 { return &o.MaxFileSize }),
	},
	"spark.sql.cli.print.header": {
		meaning: "Whether results in tsv or csv begin with the names of their columns.",
		initial: is("false"),
		parse:   boolean(func(o *Options) *bool { return &o.PrintHeader }),
	},
	"hive.cli.print.header": {
		meaning: "Hive's name for the same.",
		initial: is("false"),
		parse:   boolean(func(o *Options) *bool { return &o.HivePrintHeader }),
	},
	"spark.sql.ansi.enabled": {
		meaning: "Whether bad casts and overflow raise errors rather than give NULL or wrap.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.ANSI }),
	},
	"spark.sql.caseSensitive": {
		meaning: "Whether the case of names matters.",
		initial: is("false"),
		parse:   boolean(func(o *Options) *bool { return &o.CaseSensitive }),
	},
	"spark.sql.mapKeyDedupPolicy": {
		meaning: "What a map does with a key that it is given twice: EXCEPTION, or LAST_WIN to keep the last value.",
		initial: is("EXCEPTION"),
		parse:   either("EXCEPTION", "LAST_WIN", func(o *Options) *bool { return &o.LastKeyWins }),
	},
	"spark.sql.jsonGenerator.ignoreNullFields": {
		meaning: "Whether JSON is written without the fields that are NULL.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.IgnoreNullFields }),
	},
	timeParserPolicy: {
		meaning: "Whose datetime patterns apply: CORRECTED for those of Spark 3 and later, LEGACY for Spark 2's.",
		initial: is("CORRECTED"),
		parse:   parseTimePolicy,
	},
	"spark.sql.session.timeZone": {
		meaning: "The zone in which timestamps are read and shown.",
		initial: datetime.SystemZoneName,
		parse:   parseZone,
	},
	"spark.sql.variable.substitute": {
		meaning: "Whether ${key} in a statement becomes that setting's value.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.Substitute }),
	},
	"spark.sql.cteRecursionLevelLimit": {
		meaning: "The deepest that a recursive CTE may go; -1 for no limit.",
		initial: is("100"),
		parse:   integer(-1, math.MaxInt32, func(o *Options) *int { return &o.RecursionLevelLimit }),
	},
	"spark.sql.cteRecursionRowLimit": {
		meaning: "The most rows that a recursive CTE may return; -1 for no limit.",
		initial: is("1000000"),
		parse:   integer(-1, math.MaxInt32, func(o *Options) *int { return &o.RecursionRowLimit }),
	},
	"spark.sql.pivotMaxValues": {
		meaning: "The most columns that a DataFrame's pivot makes of the values that it finds.",
		initial: is("10000"),
		parse:   integer(0, math.MaxInt32, func(o *Options) *int { return &o.MaxPivotValues }),
	},
	"spark.sql.transposeMaxValues": {
		meaning: "The most rows that a DataFrame's transpose makes columns of.",
		initial: is("500"),
		parse:   integer(0, math.MaxInt32, func(o *Options) *int { return &o.MaxTransposeValues }),
	},
	"spark.sql.optimizer.excludedRules": {
		meaning: "The optimizer rules to leave out, separated by commas.",
		initial: is(""),
		parse:   parseRules,
	},
	"spark.sql.autoBroadcastJoinThreshold": {
		meaning: "The largest side of a join that is broadcast; -1 for none.",
		initial: is("10485760b"),
		parse:   size(math.MinInt64, func(o *Options) *int64 { return &o.BroadcastThreshold }),
	},
	"hive.auto.convert.join": {
		meaning: "Whether joins may be broadcast.",
		initial: is("true"),
		parse:   boolean(func(o *Options) *bool { return &o.ConvertJoins }),
	},

	"spark.redaction.regex": {
		meaning: "A setting or property whose key or value matches is not shown.",
		initial: is(secret.DefaultPattern),
		parse:   pattern(func(o *Options) **regexp.Regexp { return &o.SecretPattern }),
	},
	"spark.sql.redaction.options.regex": {
		meaning: "A further pattern for the same.",
		initial: is(secret.DefaultOptionsPattern),
		parse:   pattern(func(o *Options) **regexp.Regexp { return &o.SecretOptionPattern }),
	},
	"spark.sql.redaction.string.regex": {
		meaning: "Text that matches is not shown in plans.",
		initial: is(""),
		parse:   pattern(func(o *Options) **regexp.Regexp { return &o.SecretTextPattern }),
	},
}

func is(value string) func() string { return func() string { return value } }
