package conf

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
)

// fixed lists, by the one value that Matchbook has, the settings under spark.sql by which a statement that runs
// either way gives other rows or types.
var fixed = map[string][]string{
	"false": {
		"ansi.doubleQuotedIdentifiers", "ansi.relationPrecedence", "charAsVarchar", "preserveCharVarcharTypeInfo",
		"function.concatBinaryAsString", "function.eltOutputAsString",
		"parquet.binaryAsString", "parquet.int96TimestampConversion",
		"parser.escapedStringLiterals", "parser.quotedRegexColumnNames",

		"legacy.castComplexTypesToString.enabled", "legacy.charVarcharAsString", "legacy.collationAwareHashFunctions",
		"legacy.consecutiveStringLiterals.enabled", "legacy.createEmptyCollectionUsingStringType",
		"legacy.decimal.retainFractionDigitsOnTruncate", "legacy.disableMapKeyNormalization",
		"legacy.exponentLiteralAsDecimal.enabled", "legacy.fromDayTimeString.enabled",
		"legacy.groupingIdWithAppendedUserGroupBy", "legacy.integerGroupingId", "legacy.interval.enabled",
		"legacy.keepCommandOutputSchema", "legacy.keepPartitionSpecAsStringLiteral",
		"legacy.lpadRpadAlwaysReturnString", "legacy.negativeIndexInArrayInsert", "legacy.noCharPaddingInPredicate",
		"legacy.nullInEmptyListBehavior", "legacy.nullValueWrittenAsQuotedEmptyStringCsv",
		"legacy.parquet.nanosAsLong", "legacy.parquet.returnNullStructIfAllFieldsMissing",
		"legacy.parseNullPartitionSpecAsStringLiteral", "legacy.parser.havingWithoutGroupByAsWhere",
		"legacy.percentileDiscCalculation", "legacy.scalarSubqueryCountBugBehavior",
		"legacy.setopsPrecedence.enabled", "legacy.statisticalAggregate", "legacy.truncateForEmptyRegexSplit",
		"legacy.typeCoercion.datetimeToString.enabled", "legacy.useCurrentConfigsForView",
	},
	"true": {
		"decimalOperations.allowPrecisionLoss", "groupByOrdinal", "orderByOrdinal", "readSideCharPadding",
		"parquet.inferTimestampNTZ.enabled",
		"legacy.followThreeValuedLogicInArrayExists", "legacy.histogramNumericPropagateInputType",
		"legacy.literal.pickMinimumPrecision", "legacy.sizeOfNull",
	},
	"TIMESTAMP_LTZ": {"timestampType"},
	"CORRECTED":     {"legacy.ctePrecedencePolicy"},
}

// fixedValue returns the one value that a setting can have, or "" if it can have any.
func fixedValue(key string) string {
	name, isSQL := strings.CutPrefix(key, "spark.sql.")
	for value, names := range fixed {
		if isSQL && slices.Contains(names, name) {
			return value
		}
	}
	return ""
}

// ChangesAnswers reports whether Spark would give other rows under a setting than Matchbook can.
func ChangesAnswers(key, value string) bool {
	only := fixedValue(key)
	return only != "" && !strings.EqualFold(strings.TrimSpace(value), only) && !onlyAddsErrors(value)
}

func onlyAddsErrors(value string) bool { return strings.EqualFold(value, "EXCEPTION") }

func checkAvailable(key, value string) error {
	if !ChangesAnswers(key, value) {
		return nil
	}
	return sqlerr.NotImplemented("%s=%s", key, value).
		WithHint("Its answers are those of %s. Leave the setting out, or set it on a cluster after %%connect.",
			fixedValue(key))
}

// merelyStored matches the other settings of Spark's semantics. They decide whether a statement is an error,
// or how a value is shown or stored, but not what it is.
var merelyStored = regexp.MustCompile(`^spark\.sql\.(legacy\.|ansi\.|storeAssignmentPolicy|timeType\.|` +
	`groupByAliases|lateralColumnAlias\.|files\.ignoreCorrupt|\w+\.\w+RebaseModeInWrite|` +
	`binaryOutputStyle|jsonGenerator\.)`)

// warningFor returns what to say of a setting that was stored, if anything.
func warningFor(key, value string) string {
	_, isHonoured := known[key]
	isExact := (isHonoured || fixedValue(key) != "") && !onlyAddsErrors(value)
	if isExact || !merelyStored.MatchString(key) {
		return ""
	}
	return fmt.Sprintf("%s=%s is stored but not acted on: Matchbook behaves as Spark does by default.", key, value)
}
