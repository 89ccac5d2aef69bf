package conf

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"matchbook/engine/internal/data/datetime"
	"matchbook/internal/secret"
)

const maxThreads = 1024

// setting is a key that Matchbook honours.
type setting struct {
	meaning string
	initial func() string
	parse   parser
}

type parser func(value string, into *Options) *problem

// problem is why a value was refused: the subclass of the error, and what is wanted instead.
type problem struct{ class, wanted string }

var known = map[string]setting{
	"matchbook.display.format": {"How results are shown: rich or tsv.", is("rich"),
		either("rich", "tsv", func(o *Options) *bool { return &o.TSV })},
	"matchbook.display.rows": {"The rows that a table shows.", is("25"),
		integer(0, math.MaxInt32, func(o *Options) *int { return &o.DisplayRows })},
	"matchbook.export.guardFormulas": {"Whether %export puts an apostrophe before CSV text that a spreadsheet would compute, and FROM takes it off.", is("true"),
		boolean(func(o *Options) *bool { return &o.GuardFormulas })},
	"matchbook.memory.limit": {"The memory that operators and the cache may use.", defaultMemoryLimit,
		size(1, func(o *Options) *int64 { return &o.MemoryLimit })},
	"matchbook.spill.dir": {"The folder for temporary files.", os.TempDir,
		text(func(o *Options) *string { return &o.SpillDir })},
	"matchbook.threads": {"The workers that run a query.", func() string { return strconv.Itoa(runtime.GOMAXPROCS(0)) },
		integer(1, maxThreads, func(o *Options) *int { return &o.Threads })},

	"spark.sql.warehouse.dir": {"The folder for tables and their catalog.", is("./matchbook-warehouse"),
		text(func(o *Options) *string { return &o.Warehouse })},
	"spark.sql.sources.partitionOverwriteMode": {"Which partitions INSERT OVERWRITE replaces: static for all that it could write, " +
		"dynamic for those that it does.", is("STATIC"), either("static", "dynamic", func(o *Options) *bool { return &o.DynamicOverwrite })},
	"spark.sql.ansi.enabled": {"Whether bad casts and overflow raise errors rather than give NULL or wrap.", is("true"),
		boolean(func(o *Options) *bool { return &o.ANSI })},
	"spark.sql.caseSensitive": {"Whether the case of names matters.", is("false"),
		boolean(func(o *Options) *bool { return &o.CaseSensitive })},
	"spark.sql.session.timeZone": {"The zone in which timestamps are read and shown.", systemZone, parseZone},
	"spark.sql.variable.substitute": {"Whether ${key} in a statement becomes that setting's value.", is("true"),
		boolean(func(o *Options) *bool { return &o.Substitute })},
	"spark.sql.cteRecursionLevelLimit": {"The deepest that a recursive CTE may go; -1 for no limit.", is("100"),
		integer(-1, math.MaxInt32, func(o *Options) *int { return &o.RecursionLevelLimit })},
	"spark.sql.cteRecursionRowLimit": {"The most rows that a recursive CTE may return; -1 for no limit.", is("1000000"),
		integer(-1, math.MaxInt32, func(o *Options) *int { return &o.RecursionRowLimit })},
	"spark.sql.optimizer.excludedRules": {"The optimizer rules to leave out, separated by commas.", is(""), parseRules},
	"spark.sql.autoBroadcastJoinThreshold": {"The largest side of a join that is broadcast; -1 for none.", is("10485760b"),
		size(math.MinInt64, func(o *Options) *int64 { return &o.BroadcastThreshold })},
	"hive.auto.convert.join": {"Whether joins may be broadcast.", is("true"),
		boolean(func(o *Options) *bool { return &o.ConvertJoins })},

	"spark.redaction.regex": {"A setting or property whose key or value matches is not shown.", is(secret.DefaultPattern),
		pattern(func(o *Options) **regexp.Regexp { return &o.SecretPattern })},
	"spark.sql.redaction.options.regex": {"A further pattern for the same.", is(secret.DefaultOptionsPattern),
		pattern(func(o *Options) **regexp.Regexp { return &o.SecretOptionPattern })},
	"spark.sql.redaction.string.regex": {"Text that matches is not shown in plans.", is(""),
		pattern(func(o *Options) **regexp.Regexp { return &o.SecretTextPattern })},
}

func is(value string) func() string { return func() string { return value } }

func text(field func(*Options) *string) parser {
	return func(value string, o *Options) *problem {
		if *field(o) = value; value == "" {
			return &problem{"REQUIREMENT", "a path"}
		}
		return nil
	}
}

func boolean(field func(*Options) *bool) parser {
	return func(value string, o *Options) *problem {
		if *field(o) = strings.EqualFold(value, "true"); !*field(o) && !strings.EqualFold(value, "false") {
			return &problem{"TYPE_MISMATCH", "true or false"}
		}
		return nil
	}
}

func integer(least, most int, field func(*Options) *int) parser {
	return func(value string, o *Options) *problem {
		n, err := strconv.Atoi(value)
		if err != nil || n < least || n > most {
			return &problem{"TYPE_MISMATCH", fmt.Sprintf("a whole number from %d to %d", least, most)}
		}
		*field(o) = n
		return nil
	}
}

// pattern parses a regular expression. An empty one leaves the field nil.
func pattern(field func(*Options) **regexp.Regexp) parser {
	return func(value string, o *Options) *problem {
		if value == "" {
			return nil
		}
		compiled, err := regexp.Compile(value)
		if err != nil {
			return &problem{"TYPE_MISMATCH", "a regular expression that does not look ahead or back"}
		}
		*field(o) = compiled
		return nil
	}
}

// byteSize is Spark's spelling of a size, in which every unit is a power of 1024.
var byteSize = regexp.MustCompile(`^(-?\d+) ?([kmgtp]?)b?$`)

func size(least int64, field func(*Options) *int64) parser {
	return func(value string, o *Options) *problem {
		if parts := byteSize.FindStringSubmatch(strings.ToLower(value)); parts != nil {
			n, err := strconv.ParseInt(parts[1], 10, 64)
			shift := 10 * strings.Index(" kmgtp", parts[2])
			if err == nil && n >= least && n<<shift>>shift == n {
				*field(o) = n << shift
				return nil
			}
		}
		return &problem{"TYPE_MISMATCH", "a size such as 512m or 2g"}
	}
}

// either parses a choice of two words, and sets the field for the second.
func either(first, second string, field func(*Options) *bool) parser {
	return func(value string, o *Options) *problem {
		if *field(o) = strings.EqualFold(value, second); !*field(o) && !strings.EqualFold(value, first) {
			return &problem{"OUT_OF_RANGE_OF_OPTIONS", first + " or " + second}
		}
		return nil
	}
}

func parseZone(value string, o *Options) *problem {
	zone, err := datetime.LoadZone(value)
	if err != nil {
		return &problem{"TIME_ZONE", "a zone such as UTC, Europe/Paris or +02:00"}
	}
	o.Zone = zone
	return nil
}

func parseRules(value string, o *Options) *problem {
	for name := range strings.SplitSeq(value, ",") {
		if name = strings.TrimSpace(name[strings.LastIndexByte(name, '.')+1:]); name != "" {
			o.ExcludedRules = append(o.ExcludedRules, name)
		}
	}
	return nil
}

// changesAnswers matches the settings of Spark that can change a query's result, and that Matchbook only stores.
var changesAnswers = regexp.MustCompile(`^spark\.sql\.(legacy\.|ansi\.|parser\.|function\.|decimalOperations\.|` +
	`storeAssignmentPolicy|timestampType|timeType\.|mapKeyDedupPolicy|groupBy(Ordinal|Aliases)|orderByOrdinal|` +
	`sources\.(default|partitionColumnTypeInference)|files\.ignore|` +
	`parquet\.(binaryAsString|int96|mergeSchema|datetimeRebase|inferTimestampNTZ)|` +
	`lateralColumnAlias\.|charAsVarchar|preserveCharVarcharTypeInfo|readSideCharPadding|binaryOutputStyle|jsonGenerator\.)`)

func unhonoured(key, value string) string {
	if _, honoured := known[key]; honoured || !changesAnswers.MatchString(key) {
		return ""
	}
	return fmt.Sprintf("%s=%s is stored but not acted on: Matchbook behaves as Spark does by default.", key, value)
}
