package sqlgen

// A form is SQL with holes:
//
//	{int}    an expression of that kind
//	{T}      one of the kind that is being made
//	{U}      one of any kind, the same throughout the form
//	{N}      any number
//	{int!}   a literal
//	{int@x}  an expression that may use the lambda variable x, or several of lambdaVariables, as in {int@x,xs}
//	{1}      the first expression again
//	{a|b}    one of these texts
//
// A double is added to 0D before it becomes text, which hides the sign of a zero.
// A long IN list has no NULL if it may meet NaN, for which Spark's interpreter and its generated code disagree.
// A wide decimal is shortened before it is negated, because Spark would round it to 34 digits.

// anyKindForms make a value of any kind.
var anyKindForms = []string{
	"coalesce({T}, {T})", "coalesce({T}, {T}, {T!})", "nvl({T}, {T!})", "nvl2({U}, {T}, {T})",
	"if({bool}, {T}, {T})", "if({bool}, {T}, NULL)", "if({bool}, {T!}, {T!})",
	"CASE WHEN {bool} THEN {T} END", "CASE WHEN {bool} THEN {T} WHEN {bool} THEN {T} ELSE {T} END",
	"CASE {U} WHEN {U!} THEN {T} WHEN {U} THEN {T!} ELSE {T!} END",
	"CASE WHEN {bool} THEN {T} WHEN {1} THEN {T} ELSE {2} END", "get(array({T}, {T}), {int})",
	"named_struct('a', {T}, 'b', {U}).a", "try_element_at(map(1, {T}, 2, {T}), {int})",
}

// orderedKindForms make a value of any kind that can be compared.
var orderedKindForms = append([]string{
	"nullif({T}, {T})", "{least|greatest}({T}, {T})", "{array_min|array_max}(array({T}, {T}))",
}, anyKindForms...)

// lambdaVariables has the kind of each.
var lambdaVariables = map[string]*kind{"x": integer, "xs": text, "xp": pair, "xa": integers, "xm": lookup}

const (
	comparison = " {=|=|<>|<|<=|>|>=|<=>} "
	additive   = " {+|-|*} "
	tryAdd     = "{try_add|try_subtract|try_multiply}"
)

var forms = map[*kind][]string{
	boolean: {
		"({U}" + comparison + "{U})", "({U}" + comparison + "{U})", "({U}" + comparison + "{U!})",
		"({U}" + comparison + "{U!})", "({U!}" + comparison + "{U})", "({N}" + comparison + "{N})",
		"({N}" + comparison + "{N!})", "({N}" + comparison + "{N!})", "({U}" + comparison + "{1})",
		"({date}" + comparison + "{time})", "({date}" + comparison + "{time!})", "({time}" + comparison + "{date!})",
		"(date({time})" + comparison + "{date!})", "({N}" + comparison + "{'1'|'2'|' 0'})",
		"({date}" + comparison + "'2024-02-29')", "({bool} AND {bool})", "({bool} AND {bool})", "({bool} OR {bool})",
		"({bool} OR {bool})", "(NOT {bool})", "(NOT {bool})", "(({bool} AND {bool}) OR ({1} AND {bool}))",
		"(({bool} OR {bool}) AND ({1} OR {bool}))", "({bool} {AND|OR} ({|NOT }{1} {AND|OR} {bool}))",
		"({bool} {AND|OR} NOT {1})", "({U} = {U!} AND {1}" + comparison + "{U})",
		"({U} = {U} OR ({1} IS NULL AND {2} IS NULL))", "({U} IS {|NOT }NULL)", "({U} IS {|NOT }NULL)",
		"({bool} IS {|NOT }{TRUE|FALSE|UNKNOWN})", "({U} IS {|NOT }DISTINCT FROM {U})", "({U} {|NOT }IN ({U!}))",
		"({U} {|NOT }IN ({U!}, {U!}, {U!}))", "({U} {|NOT }IN ({U}, {U}, NULL))", "({N} {|NOT }IN ({N!}, {N!}))",
		"({N} {|NOT }IN (-1, 0, 2, 4, 5, 6, 7, 8, 9, 128, {1|3L|4294967297L}))",
		"({int} {|NOT }IN (-1, 0, 2, 4, 5, 6, 7, 8, 9, 128, {int!}, {long!}))",
		"({string} {|NOT }IN ('c', 'd', 'e', 'f', 'g', 'h', 'i', 'j', 'é', {string!}, {string!}))",
		"({U} {|NOT }BETWEEN {U} AND {U})", "({N} {|NOT }BETWEEN {N!} AND {N!})",
		"(({int}, {string}) {|NOT }IN ((1, 'a'), (2, '')))",
		"({string} {|NOT }{LIKE|ILIKE} {'a%'|'%b'|'%a%'|'a%b'|'a%a'|'_'|'%'|''|'a'|'_%_'|'%é'|'a\\\\%'})",
		`({string} LIKE replace({string}, '\\'))`, "({string} {|NOT }LIKE {ANY|ALL} ('a%', {'%b'|NULL|'_'}))",
		"({string} RLIKE {'^a'|'[0-9]+$'|'b?'})", "{startswith|endswith|contains}({string}, {string})",
		"(collate({string}, 'UTF8_LCASE')" + comparison + "{string})", "isnan({double})", "boolean({N})",
		"try_cast({string} AS BOOLEAN)", "array_contains({ints}, {int})", "array_contains({strings}, {string})",
		"arrays_overlap({ints}, {ints})", "{exists|forall}({ints}, x -> {bool@x})",
		"({walltime}" + comparison + "{time})", "({walltime}" + comparison + "{date})",
		"({months}" + comparison + "{months})", "map_contains_key({map}, {int})", "array_contains({pairs}, {pair})",
		"({pairs}" + comparison + "{pairs})", "(array({double}, {N})" + comparison + "array({double}))",
		"(({long}, {string})" + comparison + "({long}, {string}))",
		"(collate({string}, 'UTF8_LCASE') {|NOT }IN ('A', {string}))",
		"(collate({string}, 'UTF8_BINARY_RTRIM') = {string})", "equal_null({U}, {U})",
	},
	tiny: {
		"({byte}" + additive + "{byte})", tryAdd + "({byte}, {byte})", "try_cast({N} AS TINYINT)", "tinyint({int})",
		"(-({byte}))", "({byte} & {byte})",
	},
	integer: {
		"({int}" + additive + "{int})", "({int}" + additive + "{int!})", "(({int} + {int!}) + {int!})",
		"({int} * {byte})", tryAdd + "({int}, {int})", "({int} % {2|3|-2})", "{try_mod|try_mod|pmod|mod}({int}, {int})",
		"{abs|negative}({int})", "({int} {&|^} {int})", "{shiftleft|shiftright}({int}, {int})", "int({N})",
		"int({byte})", "int({bool})", "try_cast({N} AS INT)", "try_cast({string} AS INT)", "{round|bround}({int}, -1)",
		"hash({U})", "{length|ascii|octet_length}({string})", "instr({string}, {string})",
		"{year|month|day|dayofweek|weekofyear|quarter}({date})", "{hour|minute|day}({time})",
		"datediff({date}, {date})", "{size|array_size|array_max|array_min}({ints})", "size({strings})",
		"get({ints}, {int})", "try_element_at({ints}, {1|-1|2})", "{pair}.n",
		"aggregate({ints}, 0, (total, x) -> total ^ {int@x})", "{length|bit_length}({binary})",
		"locate({string}, {string}, {int})", "{find_in_set|levenshtein}({string}, {string})", "bit_count({long})",
		"(~({int}))", "int(extract({DAY|HOUR|MINUTE} FROM {span}))",
		"extract({YEAROFWEEK|DOY|DOW_ISO|HOUR} FROM {walltime})", "size({map})",
		"regexp_count({string}, {'a'|'.'|'[a-z]+'})", "get({pairs}, {int}).n", "int({months})", "unix_date({date})",
		"shiftrightunsigned({int}, {int})", "decode({U}, {U}, {int}, {U!}, {int}, {int})",
	},
	long: {
		"({long}" + additive + "{long})", "({long}" + additive + "{int})", tryAdd + "({long}, {long})",
		"try_mod({long}, {int})", "({long} div {2|-3})", "({int} div {int})", "({decimal} div {decimal!})",
		"bigint({int})", "bigint({N})", "try_cast({N} AS BIGINT)", "{floor|ceil}({double})", "coalesce({int}, {long})",
		"{unix_seconds|unix_micros|bigint}({time})", "timestampdiff({DAY|HOUR|MONTH}, {time}, {time})",
		"array_position({ints}, {int})", "xxhash64({U})", "try_cast({string} AS BIGINT)", "bigint({span})",
		"crc32({binary})", "width_bucket({double}, {N!}, {N!}, {int})", "{shiftleft|shiftright}({long}, {int})",
		"{round|bround}({long}, {-1|-3})", "({span} div {span!})", "factorial({int})",
		"timestampdiff({WEEK|SECOND|QUARTER}, {walltime}, {walltime})",
	},
	float: {
		"({float}" + additive + "{float})", "float({N})", "{abs|negative}({float})", "nanvl({float}, {float})",
		"round({float}, {0|1})", "try_mod({float}, {float})", "try_cast({string} AS FLOAT)",
	},
	double: {
		"({double}" + additive + "{double})", "({double}" + additive + "{N})", "try_divide({double}, {N})",
		"({int} / {int})", "({long} / {2|4|-3})", "try_mod({double}, {double})", "double({N})",
		"try_cast({string} AS DOUBLE)", "{abs|negative|sqrt|rint|signum}({double})",
		"{round|bround}({double}, {0|1|-1})", "nanvl({double}, {double})", "coalesce({N}, {double})",
		"months_between({time}, {date})", "{nest}.x", "double({time})", "pmod({double}, {2|-1.5D})",
		"double({least|greatest}({N}, {N}, {float}))", "array_max(array({N}, {double}))",
	},
	decimal: {
		"({decimal}" + additive + "{decimal})", "({decimal}" + additive + "{int})", "({decimal} * (1 - {decimal}))",
		"({decimal} / {decimal!})", "{try_divide|try_mod}({decimal}, {decimal})", "try_divide({long}, {decimal})",
		"pmod({decimal}, {2|0.3})", "{abs|negative|floor|ceil}({decimal})",
		"{round|bround|floor|ceil}({decimal}, {0|1|-1|3})",
		"{try_cast|try_cast|CAST}({N} AS DECIMAL({7,2|3,0|18,4|19,1|5,5}))", "try_cast({string} AS DECIMAL(7,2))",
		"coalesce({int}, {decimal})", "if({bool}, {decimal}, {long})", "extract(SECOND FROM {time})",
		"try_cast({span} AS DECIMAL(12,3))", "try_cast({time} AS DECIMAL(18,4))",
		"try_to_number({string}, {'S9D9'|'99'})", "({byte} * {decimal!})",
	},
	wide: {
		"({wide}" + additive + "{wide})", "({wide}" + additive + "{decimal})", tryAdd + "({wide}, {long})",
		"{try_divide|try_mod}({wide}, {wide})", "try_divide({decimal}, {wide})", "{floor|ceil}({wide})",
		"{abs|negative}({wide} % 100000000000000)", "{round|bround}({wide}, {0|2|-2})",
		"try_cast({N} AS DECIMAL({38,10|38,0|38,20|25,5}))",
	},
	text: {
		"({string} || {string})", "concat({string}, {string!}, {string})", "concat_ws({string}, {string}, {strings})",
		"{upper|lower|trim|ltrim|rtrim|reverse|initcap|hex|md5}({string})", "{upper|lower}({upper|lower}({string}))",
		"substring({string}, {int}, {int})", "substring({string}, {1|2|-1}, {1|2|9})", "{left|right}({string}, {int})",
		"{lpad|rpad}({string}, {int} % 9, {string})", "repeat({string}, {int} % 3)",
		"replace({string}, {string}, {string})", "translate({string}, 'ab', 'é')",
		"split_part({string}, {string}, {1|2|-1})", "substring_index({string}, {string}, {int})",
		"regexp_replace({string}, '[a1]', {'x'|'$0$0'})", "regexp_extract({string}, '(.)(.)', {0|2})", "string({int})",
		"string({decimal})", "string({wide})", "string({double} % 1000 + 0D)", "string({bool})", "string({date})",
		"string({time})", "string({pair})", "string({ints})", "to_json({pair})",
		"date_format({time}, {'yyyy-MM'|'E HH:mm'})", "typeof({U})", "array_join({strings}, {string})",
		"get({strings}, {int})", "{pair}.t", "{hex|base64|string|sha1}({binary})", "string({span})", "string({months})",
		"string({walltime})", "string({map})", "string({pairs})", "string({long})", "string({float} % 1000 + 0F)",
		"try_element_at({map}, {int})", "{map}[{int}]",
		"to_json(named_struct('a', {decimal}, 'b', {date}, 'c', {map}, 'd', {strings}))",
		"overlay({string}, {string}, {int} % 5)", "btrim({string}, {string})", "format_number({decimal}, {0|1|3})",
		"format_string('%s:%5d', {string}, {int})", "conv({string}, 16, {2|-10})", "{bin|hex}({long})",
		"elt(pmod({int}, 2) + 1, {string}, {string})", "({string} || {int})",
		"{soundex|mask|url_encode|quote}({string})", "get_json_object(to_json({pair}), {'$.n'|'$.t'})",
		"to_char(try_cast({decimal} AS DECIMAL(5,2)), {'S990.00'|'999D99MI'})", "{dayname|monthname}({date})",
	},
	date: {
		"{date_add|date_sub|add_months}({date}, {int} % 100)", "({date} {+|-} {1|30})",
		"({date} {+|-} INTERVAL {1|13} {MONTH|DAY})", "last_day({date})", "trunc({date}, {'MM'|'YEAR'|'WEEK'})",
		"next_day({date}, 'MO')", "date({time})", "date({walltime})", "({date} + {months})",
		"try_cast(string({date}) AS DATE)", "make_date(2024, {2|12}, pmod({int}, 28) + 1)",
	},
	timestamp: {
		"({time} {+|-} INTERVAL {1|25} {MONTH|DAY|HOUR|SECOND})", "timestamp({date})",
		"date_trunc({'DAY'|'HOUR'|'MONTH'}, {time})", "coalesce({date}, {time})", "({time} + ({time} - {time}) / 64)",
		"timestamp_seconds({int} % 1000000)", "timestamp(CAST({time} AS TIMESTAMP_NTZ))",
		"{from|to}_utc_timestamp({time}, 'Europe/Paris')", "({time} {+|-} {span})", "({time} {+|-} {months})",
		"({date} + {span})", "timestamp({walltime})", "timestampadd({MONTH|DAY|MINUTE}, {int} % 50, {time})",
		"date_trunc({'WEEK'|'QUARTER'|'SECOND'}, {time})", "to_timestamp(string({time}))",
		"({time} + make_interval(0, {int} % 3, 0, {int} % 3, 1))",
	},
	wallTime: {
		"CAST({time} AS TIMESTAMP_NTZ)", "CAST({date} AS TIMESTAMP_NTZ)", "({walltime} {+|-} {span})",
		"({walltime} {+|-} {months})", "convert_timezone('UTC', 'America/New_York', {walltime})",
	},
	span: {
		"({time} - {time})", "({walltime} - {walltime})", "({span} {+|-} {span})", "({span} * ({int} % 9))",
		"({span} * {0.5|-1.25D})", "({span} / {3|0.7|-2.0D})", "{abs|negative}({span})",
		"make_dt_interval({int} % 9, {int} % 99)", "({span} + ({date} - {date}))",
	},
	binary: {
		"binary({string})", "concat({binary}, {binary})", "binary(hex(substring({binary}, {int} % 3, {1|2})))",
		"unhex(hex({string}))",
	},
	months: {
		"make_ym_interval(0, {int} % 30)", "({months} {+|-} {months})", "({months} {*|/} {2|-1.5})",
		"negative({months})",
	},
	integers: {
		"array({int})", "array({int}, {int}, {int})",
		"{concat|array_union|array_except|array_intersect}({ints}, {ints})",
		"{sort_array|array_sort|array_distinct|array_compact|reverse}({ints})",
		"{array_append|array_prepend|array_remove}({ints}, {int})", "slice({ints}, {1|2|-1}, {0|1|2})",
		"array_repeat({int}, {int} % 3)", "sequence({int} % 3, {int} % 4)", "flatten(array({ints}, {ints}))",
		"transform({ints}, x -> {int@x})", "filter({ints}, x -> {bool@x})",
		"transform({strings}, (e, x) -> length(e) + x)", "zip_with({ints}, {ints}, (x, e) -> coalesce(e, {int@x}))",
		"array({pair}, {pair}).n", "{nest}.v", "{pairs}.n", "map_keys({map})",
		"array_insert({ints}, {1|3|-1|-4}, {int})", "try_cast({strings} AS ARRAY<INT>)",
		"from_json(to_json({ints}), 'ARRAY<INT>')",
	},
	texts: {
		"array({string}, {string})", "split({string}, {','|' '|'b'})",
		"{concat|array_union|array_except|array_intersect}({strings}, {strings})",
		"{sort_array|array_distinct|reverse}({strings})", "transform({ints}, x -> {string@x})",
		"CAST({ints} AS ARRAY<STRING>)", "map_values({map})", "{pairs}.t",
	},
	pair: {
		"named_struct('n', {int}, 't', {string})", "CAST(struct({byte}, {int}) AS STRUCT<n: INT, t: STRING>)",
		"try_element_at({pairs}, {1|-1})", "from_json(to_json({pair}), 'n INT, t STRING')",
	},
	nest: {"named_struct('x', {double}, 'v', {ints})"},
}

// In an aggregate's form, {#} is where DISTINCT may stand, and {~} where FILTER or OVER may. None depends on the order
// of its rows: what is summed as a DOUBLE is whole and small, and what is collected is sorted.

var anyKindAggregates = []string{"{min|max}({#}{T}){~}", "{min|max}({T}){~}", "{min_by|max_by}({T}, {1}){~}"}

var aggregates = map[*kind][]string{
	boolean: {"{bool_and|bool_or}({bool}){~}", "(count(*){~}" + comparison + "{0|1|2})"},
	integer: {
		"int(count(*){~})", "int(count({#}{U}){~})", "int(sum({#}{int} % 100){~})",
		"{bit_and|bit_or|bit_xor}({#}{int}){~}", "size(collect_set({string}){~})",
	},
	long: {
		"count(*){~}", "count({#}{U}){~}", "count({#}{U}){~}", "count({#}{U}, {int}){~}", "count_if({bool}){~}",
		"count({1|NULL}){~}", "{sum|try_sum}({#}{int}){~}", "sum({#}{byte}){~}", "sum({#}{long} % 5000000000){~}",
		"sum({int!}){~}", "count({#}collate({string}, 'UTF8_LCASE')){~}", "regr_count({int}, {double}){~}",
	},
	double: {
		"avg({#}{int}){~}", "{sum|avg}({#}rint({double} % 1000)){~}", "median({int}){~}",
		"percentile({int} % 1000, {0.25|0.5|1}){~}", "round({stddev_samp|stddev_pop}({int} % 10){~}, 5)",
		"percentile_{cont|disc}({0.25|0.5}) WITHIN GROUP (ORDER BY {int}{| DESC}){~}",
	},
	span:    {"{sum|avg}({#}{span}){~}"},
	decimal: {"{sum|avg|try_sum|try_avg}({#}{decimal}){~}", "sum({decimal}){~}"},
	wide:    {"{sum|avg|try_sum}({#}{wide}){~}"},
	text: {
		"array_join(sort_array(collect_list({#}{string}){~}), '/')",
		"listagg({#}{string}, '/') WITHIN GROUP (ORDER BY {1}{| DESC}){~}",
	},
	integers: {"sort_array({collect_list|collect_set}({#}{int}){~})"},
	texts:    {"sort_array({collect_list|collect_set}({#}{string}){~})"},
	pairs:    {"sort_array({collect_list|collect_set}({#}{pair}){~})"},
	grid:     {"sort_array({collect_list|collect_set}({#}{ints}){~})"},
}

// These need the rows in a total order. At {~} stands a window with a frame, and at {^} one without.

var anyKindWindows = []string{
	"{lag|lead}({T}){| IGNORE NULLS}{^}", "{lag|lead}({T}, {0|1|2|-1}, {T!}){| IGNORE NULLS}{^}",
	"{first_value|last_value}({T}){| IGNORE NULLS}{~}", "nth_value({T}, {1|2|3}){| IGNORE NULLS}{~}",
}

var windows = map[*kind][]string{
	integer:  {"row_number(){^}", "row_number(){^}", "ntile({1|2|3}){^}"},
	integers: {"collect_list({int}){~}"},
}

// rankings need only an order.
var rankings = map[*kind][]string{
	integer: {"{rank|dense_rank}(){^}"},
	double:  {"{percent_rank|cume_dist}(){^}"},
}
