package server

import (
	"regexp"
	"strings"

	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/sqlerr"
)

// A client chooses its own exception by the class that Spark's would have in Java, and those that it extends.
var (
	analysis        = []string{"org.apache.spark.sql.AnalysisException"}
	parsing         = []string{"org.apache.spark.sql.catalyst.parser.ParseException", analysis[0]}
	illegalArgument = []string{"java.lang.IllegalArgumentException"}
	numberFormat    = []string{"java.lang.NumberFormatException", illegalArgument[0]}
	arithmetic      = []string{"java.lang.ArithmeticException"}
	dateTime        = []string{"java.time.DateTimeException"}
	outOfBounds     = []string{"java.lang.ArrayIndexOutOfBoundsException"}
	unsupported     = []string{"java.lang.UnsupportedOperationException"}
	noSuchElement   = []string{"org.apache.spark.SparkNoSuchElementException"}
	upgrade         = []string{"org.apache.spark.SparkUpgradeException"}
	runtimeFailure  = []string{"org.apache.spark.SparkRuntimeException"}
	sparkFailure    = []string{"org.apache.spark.SparkException"}
	pythonFailure   = []string{"org.apache.spark.api.python.PythonException"}
	invalidPlan     = []string{"org.apache.spark.sql.connect.common.InvalidPlanInput"}
	sqlFailure      = []string{"org.apache.spark.SparkSQLException"}
)

// pythonClass is that of an exception in a user's function.
const pythonClass = "PYTHON_EXCEPTION"

// exceptions lists error classes by how they begin, and the first that fits counts.
// Any other is an AnalysisException, unless its query was running.
var exceptions = []struct {
	hierarchy []string
	prefixes  string
}{
	{analysis, "INVALID_FORMAT.ESC_ INVALID_PARAMETER_VALUE.ZERO_INDEX"},
	{parsing, "PARSE_SYNTAX_ERROR INVALID_IDENTIFIER UNSUPPORTED_DATATYPE DATATYPE_MISSING_SIZE " +
		"INCOMPLETE_TYPE_DEFINITION INVALID_INLINE_TABLE"},
	{arithmetic, "DIVIDE_BY_ZERO REMAINDER_BY_ZERO INTERVAL_DIVIDED_BY_ZERO ARITHMETIC_OVERFLOW CAST_OVERFLOW " +
		"BINARY_ARITHMETIC_OVERFLOW INTERVAL_ARITHMETIC_OVERFLOW NUMERIC_VALUE_OUT_OF_RANGE DATETIME_OVERFLOW " +
		"DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION"},
	{dateTime, "CANNOT_PARSE_TIMESTAMP DATETIME_FIELD_OUT_OF_BOUNDS INVALID_FRACTION_OF_SECOND INVALID_TIMEZONE"},
	{outOfBounds, "INVALID_ARRAY_INDEX INVALID_BITMAP_POSITION"},
	{illegalArgument, "ILLEGAL_ARGUMENT UNRECOGNIZED_STATISTIC INVALID_CONF_VALUE CONVERSION_INVALID_INPUT " +
		"INVALID_URL INVALID_UTF8_STRING INVALID_INTERVAL_FORMAT INVALID_JSON_DATA_TYPE CODEC_NOT_AVAILABLE " +
		"ILLEGAL_DAY_OF_WEEK INVALID_FORMAT.MISMATCH_INPUT INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER " +
		"INVALID_DATETIME_PATTERN.LENGTH INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE INVALID_PARAMETER_VALUE.CHARSET " +
		"INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN _LEGACY_ERROR_TEMP_2047"},
	{unsupported, "NOT_IMPLEMENTED UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN DELTA_MULTIPLE_SOURCE_ROW"},
	{noSuchElement, "SQL_CONF_NOT_FOUND"},
	{upgrade, "INCONSISTENT_BEHAVIOR_CROSS_VERSION"},
	{runtimeFailure, "USER_RAISED_EXCEPTION DUPLICATED_MAP_KEY NULL_MAP_KEY INVALID_INDEX_OF_ZERO " +
		"EXCEED_LIMIT_LENGTH INVALID_DATETIME_PATTERN INVALID_VARIANT_ NOT_NULL_ASSERT_VIOLATION " +
		"CONFLICTING_DIRECTORY_STRUCTURES CONFLICTING_PARTITION_COLUMN_NAMES NO_MERGE_ACTION_SPECIFIED"},
	{sparkFailure, "INTERNAL_ERROR UNABLE_TO_ACQUIRE_MEMORY FAILED_READ_FILE MALFORMED_RECORD_IN_PARSING " +
		"TASK_WRITE_FAILED PYTHON_WORKER SCALAR_SUBQUERY_TOO_MANY_ROWS RECURSION_ " +
		"CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE CATALOG_NOT_FOUND"},
	{pythonFailure, pythonClass},
	{invalidPlan, translate.InvalidPlanClass},
	{sqlFailure, "OPERATION_CANCELED INVALID_HANDLE INVALID_CURSOR"},
}

// castTarget finds, in the message of a failed cast, the type that decides its exception.
var castTarget = regexp.MustCompile(`\b(DATE|TIMESTAMP|BOOLEAN)\w*\W*$`)

func (f *failure) hierarchy() []string {
	class := f.cause.Class
	switch {
	case f.isMisparsed && class != sqlerr.NotImplementedClass && class != syntax.UnboundClass:
		return parsing
	case class == "CAST_INVALID_INPUT":
		return castException(f.cause.Message)
	}
	for _, e := range exceptions {
		for prefix := range strings.FieldsSeq(e.prefixes) {
			if strings.HasPrefix(class, prefix) {
				return e.hierarchy
			}
		}
	}
	if f.whileRunning {
		return runtimeFailure
	}
	return analysis
}

func castException(message string) []string {
	switch target := castTarget.FindStringSubmatch(message); {
	case target == nil:
		return numberFormat
	case target[1] == "BOOLEAN":
		return runtimeFailure
	default:
		return dateTime
	}
}
