package diagnose

import (
	"slices"
	"strings"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

// foreignFunctions gives, for the functions of other dialects, a call that does the same here.
var foreignFunctions = byName(map[string]string{
	"getdate sysdatetime sysdate clock_timestamp": "now()",
	"today":                                  "current_date()",
	"strftime format_date format_timestamp":  "date_format(time, 'yyyy-MM-dd')",
	"strptime parse_timestamp to_datetime":   "to_timestamp(text, 'yyyy-MM-dd HH:mm')",
	"str_to_date parse_date":                 "to_date(text, 'yyyy-MM-dd')",
	"datetrunc timestamp_trunc":              "date_trunc('month', time)",
	"timestamp_diff":                         "timestampdiff(HOUR, time, time)",
	"eomonth":                                "last_day(time)",
	"datefromparts":                          "make_date(2025, 1, 31)",
	"epoch":                                  "unix_timestamp(time)",
	"group_concat":                           "string_agg(text, ',')",
	"list":                                   "collect_list(value)",
	"average":                                "avg(value)",
	"stdev":                                  "stddev(value)",
	"nunique count_distinct countdistinct":   "count(DISTINCT value)",
	"countif":                                "count_if(value > 0)",
	"quantile quantile_cont":                 "percentile(value, 0.5)",
	"arg_max argmax":                         "max_by(text, value)",
	"arg_min argmin":                         "min_by(text, value)",
	"iif":                                    "if(value > 0, 'yes', 'no')",
	"fillna":                                 "coalesce(value, 0)",
	"convert astype":                         "CAST(value AS STRING)",
	"try_convert":                            "TRY_CAST(text AS INT)",
	"safe_divide div0":                       "try_divide(value, 2)",
	"charindex":                              "locate('a', text)",
	"strpos":                                 "instr(text, 'a')",
	"strlen":                                 "length(text)",
	"strip":                                  "trim(text)",
	"string_split str_split string_to_array": "split(text, ',')",
	"regexp_matches regexp_contains":         "regexp_like(text, 'a+')",
	"json_extract json_value json_extract_scalar json_extract_string": "get_json_object(text, '$.key')",
	"unnest":                              "explode(items)",
	"array_length":                        "size(items)",
	"list_contains":                       "array_contains(items, 'a')",
	"array_to_string":                     "array_join(items, ',')",
	"generate_series generate_array":      "sequence(1, 10)",
	"newid gen_random_uuid generate_uuid": "uuid()",
})

// foreignTableFunctions is the same for those in FROM.
var foreignTableFunctions = byName(map[string]string{
	"generate_series numbers":                     "range(1, 11)",
	"unnest flatten":                              "explode(array(1, 2))",
	"string_split split_to_table string_to_table": "explode(split('a,b', ','))",
})

// foreignTypes gives, for the types of other dialects, the nearest here.
var foreignTypes = byName(map[string]string{
	"text str nvarchar nchar ntext varchar2 nvarchar2 clob longtext mediumtext uuid uniqueidentifier": "STRING",
	"int4 int32 mediumint serial":          "INT",
	"int8 int64 bigserial signed unsigned": "BIGINT",
	"int2 int16":                           "SMALLINT",
	"float8 float64":                       "DOUBLE",
	"float4 float32":                       "FLOAT",
	"number money bignumeric hugeint":      "DECIMAL(38, 9)",
	"bool bit":                             "BOOLEAN",
	"datetime datetime2 datetime64":        "TIMESTAMP",
	"timestamptz datetimeoffset":           "TIMESTAMP",
	"blob bytea bytes varbinary":           "BINARY",
	"json jsonb":                           "VARIANT",
})

var ownTypes = strings.Fields("BOOLEAN TINYINT SMALLINT INT INTEGER BIGINT FLOAT DOUBLE DECIMAL NUMERIC " +
	"STRING VARCHAR BINARY DATE TIMESTAMP TIMESTAMP_NTZ VARIANT")

// byName gives each of the names in a key an entry of its own.
func byName(grouped map[string]string) map[string]string {
	entries := map[string]string{}
	for names, value := range grouped {
		for name := range strings.FieldsSeq(names) {
			entries[name] = value
		}
	}
	return entries
}

// foreignName explains a function or a type that has another name here.
func (s *statement) foreignName(e *sqlerr.Error) *cause {
	i := s.indexAt(e.Span)
	name := strings.ToLower(s.at(i).Fragment())
	hint := ""
	switch {
	case s.at(i + 1).is(g.SqlLexerDOT):
	case isOf(e, noFunction) && foreignFunctions[name] != "":
		hint = "In Spark SQL that is " + foreignFunctions[name] + "."
	case isOf(e, noFunction) && (name == "range" || strings.HasPrefix(name, "read_")):
		hint = "A function that gives a table goes after FROM, as in SELECT * FROM read_files('orders.csv')."
	case isOf(e, noTableFunction) && foreignTableFunctions[name] != "":
		hint = "In Spark SQL that is " + foreignTableFunctions[name] + "."
	case isOf(e, noType):
		hint = typeHint(name)
	case isOf(e, badOperands) && strings.Contains(e.Message, "STRING") && s.holds(e.Span, g.SqlLexerPLUS):
		hint = "To join strings, write || or concat."
	}
	if hint == "" {
		return nil
	}
	return &cause{span: e.Span, hint: hint}
}

func typeHint(name string) string {
	if own := foreignTypes[name]; own != "" {
		return "Write " + own + "."
	}
	if slices.Contains(ownTypes, strings.ToUpper(name)) {
		return "Write " + strings.ToUpper(name) + " without a size."
	}
	if nearest := sqlerr.Nearest(name, ownTypes); nearest != "" {
		return "Did you mean " + nearest + "?"
	}
	return "The common types are STRING, INT, BIGINT, DOUBLE, DECIMAL, BOOLEAN, DATE and TIMESTAMP."
}
