package diagnose

const (
	extension = `\.(?:csv|tsv|psv|txt|parquet|pq|orc|avro|json|jsonl|ndjson|xlsx|xlsm|xls|arrow|feather)` +
		`(?:\.(?:gz|zst|bz2))?`
	pathPart  = `[^\s'"(),;\\\x60]+`
	path      = pathPart + extension + `|(?:\.{0,2}/|~/|\w+://)` + pathPart
	tableLead = `(?:^|\b(?:FROM|JOIN|DESCRIBE|DESC|TABLE) )`
	// operandLead is what an operand follows. A bracket after anything else is a subscript.
	operandLead = `(?:[,(=<>+*/-] ?|\b(?:SELECT|DISTINCT|FROM|JOIN|WHERE|ON|BY|AS|AND|OR|WHEN|THEN|ELSE|TABLE|INTO) )`
	unit        = `(?:year|quarter|month|week|day|hour|minute|second)`
	// arguments has at most one level of parentheses inside.
	arguments = `(?:[^()]|\([^()]*\))*?`
)

const writeAsOf = "Write VERSION AS OF 3, or TIMESTAMP AS OF '2025-01-31'."

// The habits that may fail in several ways.
var (
	barePath = habit{tableLead + "(`?(" + path + ")`?)(?:[\\s),;]|$)", "A path needs single quotes.", "Write '$2'."}
	top      = habit{`\b(TOP(?: | ?\( ?)(\d+)(?: ?\))?)`,
		"Spark SQL has no TOP.", "End the query with LIMIT $2."}
	distinctOn = habit{`\b(DISTINCT ON) ?\( ?([^()]*?) ?\)`, "Spark SQL has no DISTINCT ON.",
		"Keep one row of each with QUALIFY row_number() OVER (PARTITION BY $2 ORDER BY ...) = 1."}
	castWithComma = habit{`\b(?:TRY_)?CAST ?\(` + arguments + `(,) ?(\w+(?:\([\d,\s]+\))?) ?\)`,
		"A cast has AS before its type.", "Write CAST(value AS $2)."}
	atVariable         = habit{`(@+(\w+))`, "A variable's name has no @.", "Write DECLARE $2 = ..., and then use $2."}
	bareDate           = habit{`(\b\d{4}-\d\d-\d\d\b)`, "", "Without quotes, $1 is a subtraction. Write DATE '$1'."}
	optionWithoutArrow = habit{`\bread_files ?\(` + arguments + `, ?((\w+)(?: ?(?:->|:=|[=:]))?) ?(?:['"]|\b\w)`,
		"An option needs => before its value.", "Write $2 => ..."}
	none = habit{`\b(None|nil)\b`, "", "A missing value is NULL. Test for it with IS NULL."}
)

// syntaxHabits are those that the grammar refuses.
var syntaxHabits = habits(
	// Text from a word processor or a web page.
	habit{`([‘’‚“”„´])`, "$1 is a typographic quote.", "Put a string between straight quotes, as in 'text'."},
	habit{`([–—−])`, "$1 is a typographic dash.", "Write - to subtract, and -- to begin a comment."},
	habit{`(≥)`, "$1 is not an operator.", "Write >=."},
	habit{`(≤)`, "$1 is not an operator.", "Write <=."},
	habit{`(≠)`, "$1 is not an operator.", "Write <>."},
	habit{`([，；（）＝＊])`, "$1 is a full-width character.", "Type the plain one in its place."},
	habit{`([\x{200B}-\x{200F}\x{2060}\x{FEFF}\x{AD}])`, "There is an invisible character here.", "Delete it."},

	// What is not SQL at all.
	habit{"^ ?(```)", "These backticks are Markdown's, not SQL's.", "Remove them, and those at the end."},
	habit{`^ ?(import \w+|from [\w.]+ import\b|def \w+ ?\(|print ?\(|\w+(?:\.\w+)+ ?\(|\w+ ?= ?[\w.]+ ?\()`,
		"This looks like Python, and a cell holds SQL.", "%help shows what a cell can do."},
	habit{`^ ?(\w+) ?=[^=]`, "No statement begins with `$1`.", "To keep a value, write DECLARE OR REPLACE $1 = ..."},
	habit{`^ ?(!)\w`, "A cell cannot run a shell command.", ""},
	habit{`^ ?(\\d\w*|\.tables|\.schema)\b`, "$1 is a command of another database's shell.",
		"%tables lists the tables, and DESCRIBE NAME shows the columns of one."},
	habit{`^ ?(SUMMARIZE)\b`, "Spark SQL has no SUMMARIZE.", "Write %summary."},
	habit{`^ ?(COPY)\b ?(?:\(|[\w.]+ (?:TO|FROM)\b)`, "The only COPY here is COPY INTO.",
		"Write a file with %export PATH SQL, and read one with FROM 'path'."},
	habit{`^ ?(plot|summary|help|tables|uncache)(?: \w|$)`, "No statement begins with `$1`.", "Did you mean %$1?"},
	habit{`^ ?((?:WHERE|GROUP BY|HAVING|ORDER BY|LIMIT|UNION|AND|OR|(?:(?:LEFT|RIGHT|INNER|FULL) )?JOIN)\b)`,
		"No statement begins with $1.", "If this continues the statement before it, remove the semicolon there."},
	habit{`\bRETAIN ([\d.]+ (?:DAY|WEEK|MINUTE)S?)\b`,
		"The time to retain is given in hours.", "A week is RETAIN 168 HOURS."},
	habit{`\b(AS OF (?:VERSION|TIMESTAMP|SYSTEM TIME))\b`, "AS OF comes after VERSION or TIMESTAMP.", writeAsOf},
	habit{`\b(AT ?\( ?(?:VERSION|TIMESTAMP|OFFSET) ?=>)`,
		"An earlier version is chosen with AS OF.", writeAsOf},
	habit{`\b(?:TO|FROM [\w.]+) (VERSION \d+)`, "An earlier version is chosen with AS OF.", writeAsOf},
	barePath,
	habit{`\b(?:FROM|JOIN|INTO|TABLE) (#+(\w+))`, "A name cannot begin with #.",
		"For a temporary table, write CREATE TEMP VIEW $2 AS ..."},
	habit{`(?:^|\s)(#|//) ?\pL`, "$1 does not begin a comment.", "Write -- in its place."},
	atVariable,
	habit{`(\{\{|\{%)`,
		"Templates are not expanded here.", "$${key} stands for a setting, and DECLARE makes a variable."},
	habit{`([$€£] ?\d\d[\d,.]*|[€£] ?\d)`, "A number has no currency sign.", ""},
	habit{`[<>=] ?(\d{1,3}(?:,\d{3})+)\b`, "A number has no commas.", "Write its digits alone."},
	habit{`(\$\d+|\{\w+\}|%\(\w+\)s)`, "$1 is a placeholder of another program.",
		"Make a variable with DECLARE, and write its name here."},

	// Clauses.
	top,
	distinctOn,
	habit{`\b(OFFSET (\d+) ROWS?) FETCH (?:FIRST|NEXT) (\d+)`, "Spark SQL has no FETCH.", "Write LIMIT $3 OFFSET $2."},
	habit{`\b(FETCH (?:FIRST|NEXT) (\d+))`, "Spark SQL has no FETCH.", "Write LIMIT $2."},
	habit{`\b(LIMIT (\d+) ?, ?(\d+))`, "LIMIT takes one number.", "Write LIMIT $3 OFFSET $2."},
	habit{`\* ?(EXCLUDE)\b ?(?:\(|\w+)`, "Spark SQL has no EXCLUDE.", "Write * EXCEPT (column, ...)."},
	habit{`\* ?(REPLACE|RENAME) ?\(`, "* takes no $1.", "Write * EXCEPT (column), and then the new column."},
	habit{`\* ?EXCEPT (\w+)`, "The columns after EXCEPT need parentheses.", "Write * EXCEPT ($1)."},
	habit{`\bSELECT\b[^;]*?\b(INTO ([\w.]+)) FROM\b`, "SELECT takes no INTO.", "Write CREATE TABLE $2 AS SELECT ..."},
	habit{`, ?(DISTINCT)\b`, "DISTINCT applies to whole rows, not to one column.", "Put it right after SELECT."},
	habit{`\b((?:CROSS|OUTER) APPLY)\b`, "Spark SQL has no APPLY.", "Write JOIN LATERAL, or LEFT JOIN LATERAL."},
	habit{`\b(OUTER) JOIN\b`, "An outer join needs its side.", "Write LEFT JOIN, RIGHT JOIN or FULL JOIN."},
	habit{`\b(UNION (?:ALL )?BY NAME)\b`, "UNION matches columns only by position.", "List them in the same order."},
	habit{`\bJOIN\b[^;]*?\bUSING (\w+)`, "The columns after USING need parentheses.", "Write USING ($1)."},
	habit{`\b(USING SAMPLE)\b`, "Spark SQL has no USING SAMPLE.", "Write TABLESAMPLE (10 PERCENT) or (10 ROWS)."},
	habit{`\bCREATE (OR ALTER)\b`, "Spark SQL has no CREATE OR ALTER.", "Write CREATE OR REPLACE."},
	habit{`\bORDER BY (ASC|DESC) (\w+)`, "$1 comes after what it sorts by.", "Write ORDER BY $2 $1."},
	habit{`\b(DESCENDING)\b`, "`$1` does not fit here.", "Did you mean DESC?"},
	habit{`\b(ASCENDING)\b`, "`$1` does not fit here.", "Did you mean ASC?"},
	habit{`\b(ON CONFLICT|ON DUPLICATE KEY|RETURNING)\b`, "Spark SQL has no $1.", ""},
	habit{`\b(AUTO_INCREMENT|AUTOINCREMENT)\b`,
		"Spark SQL has no $1.", "Number the rows with row_number() as you insert."},

	// Parentheses that Spark needs.
	habit{`(?:[=<>+/-] ?|\w ?, ?|\b(?:FROM|JOIN|IN|EXISTS) |\bWITH \w+ AS |, ?\w+ AS )(SELECT) (?:\*|\w+ ?\(?)`,
		"A subquery needs parentheses.", "Write (SELECT ...)."},
	habit{`\bIN ?(\( ?\))`, "The list after IN is empty.", ""},
	habit{`\bIN ?(\[|\{|\d+|'_*')`, "The list after IN needs parentheses.", "Write IN (a, b, ...)."},
	habit{`\bOVER ((?:PARTITION|ORDER) BY)\b ?\w*`, "A window needs parentheses.", "Write OVER ($1 ...)."},
	habit{`\) ?(\( ?(?:PARTITION|ORDER) BY)\b`,
		"A window follows the word OVER.", "Write OVER before the parenthesis."},
	habit{`\b(count) DISTINCT (\w+)`, "A function needs parentheses.", "Write $1(DISTINCT $2)."},
	habit{`\b(row_number|rank|dense_rank) OVER\b ?\(?`,
		"A function needs parentheses, even empty ones.", "Write $1()."},

	// Values.
	habit{`\b(?:DATE|TIMESTAMP) (\d{4}-\d\d-\d\d)`, "A date needs single quotes.", "Write '$1'."},
	habit{`\bI?LIKE (%[\w%]*|\w+%[\w%]*)(?:\s|$)`, "A pattern needs single quotes.", "Write '$1'."},
	habit{`\b(ARRAY ?\[)[^\]]*\]`, "An array is written with parentheses.", "Write array(a, b, ...)."},
	habit{`(?:` + operandLead + `|\.)(\[(\pL[\pL\d_\s]*)\])`, "Square brackets do not quote a name.", "Write `$2`."},
	habit{operandLead + `(\[)`, "Square brackets do not make an array.", "Write array(a, b, ...)."},
	habit{`(\{) ?['"\w]+ ?:`, "Braces do not make a value.", "Write named_struct('a', 1) or map('a', 1)."},
	habit{`\w(\[ ?-?\d* ?: ?-?\d* ?\])`, "Brackets take one index.",
		"Take a part with slice(array, start, length) or substr(text, start, length)."},
	habit{`\b((\w+)\[ ?\])`, "An array's type is not written with brackets.", "Write ARRAY<$2>."},
	habit{`\b(DOUBLE PRECISION)\b`, "$1 is not a data type.", "Write DOUBLE."},
	habit{`\b(CHARACTER VARYING|N?VARCHAR ?\( ?MAX ?\))`, "$1 is not a data type.", "Write STRING."},
	habit{`\b(TIMESTAMP WITH TIME ZONE)\b`, "$1 is not a data type.", "Write TIMESTAMP, which is an instant."},
	habit{`\b(INTERVAL (\pL[\w.]*) (` + unit + `))s?\b`,
		"INTERVAL takes only a constant.", "Write $2 * INTERVAL 1 $3."},
	habit{`[+-] ?((\d+) (` + unit + `s?))\b`, "A length of time needs INTERVAL.", "Write INTERVAL $2 $3."},

	// Operators.
	habit{`(&&)`, "&& is not an operator.", "Write AND."},
	habit{`(===)`, "=== is not an operator.", "Write =."},
	habit{`(!==|=!|=/=)`, "$1 is not an operator.", "Write <> or !=."},
	habit{`\b(NOT ?=)`, "NOT = is not an operator.", "Write <> or !=."},
	habit{`(=<)`, "=< is not an operator.", "Write <=."},
	habit{`(([<>!]) (=)|(<) (>))`, "An operator has no space inside it.", "Write $2$3$4$5."},
	habit{`\b(?:WHERE|HAVING|WHEN|AND|OR|ON) [^,]*?(=>)`, "=> names an argument, and compares nothing.", "Write >=."},
	optionWithoutArrow,
	habit{`\b(?:AND|OR) ([<>]=?|<>|!?=)`, "$1 has nothing on its left.", "Name the column again in each condition."},
	habit{`[(,] ?\w+ ?(:=)`, ":= does not name an argument.", "Write =>."},
	habit{`[\w)] ?(\*\*) ?[\w(]`, "** is not an operator.", "Write power(a, b)."},
	habit{`[\w)] ?(//) ?[\w(]`, "// is not an operator.", "Write a DIV b to divide whole numbers."},
	habit{`[\w)] (MOD) \d+`, "MOD is not an operator.", "Write a % b."},
	habit{`(->>?) ?'`, "$1 does not read JSON.", "Write get_json_object(text, '$$.key'), or value:key for a VARIANT."},
	habit{`[\w)] ?(!?~\*?) ?'`, "$1 does not match a pattern.", "Write RLIKE, or NOT RLIKE."},
	habit{`\b(SIMILAR TO|GLOB) '`, "Spark SQL has no $1.", "Write LIKE, or RLIKE for a regular expression."},
	habit{`[\w)] (CONTAINS|STARTS ?WITH|ENDS ?WITH) '`, "$1 is not an operator.",
		"Write LIKE with %, or call contains, startswith or endswith."},
	habit{`(= ?(?:ANY|SOME)) ?\( ?SELECT\b ?\S*`, "Spark SQL cannot compare with ANY.", "Write IN (SELECT ...)."},
	habit{`([<>=!]+ ?(ALL|ANY|SOME)) ?\( ?SELECT\b ?\S*`, "Spark SQL cannot compare with $2.",
		"Compare with the subquery's max or min, or write NOT IN or EXISTS."},
	habit{`\b(IS (NOT )?(IN|LIKE|BETWEEN))\b`, "$3 takes no IS.", "Write $2$3."},
	habit{`\bIS (?:NOT )?(None|nil)\b`, "`$1` does not fit here.", "Write NULL."},
	habit{`\b(AT TIME ZONE)\b`, "Spark SQL has no AT TIME ZONE.", "Write from_utc_timestamp(time, 'zone')."},
	habit{`[\w')] (\?) [^:]*:`, "Spark SQL has no ? : operator.", "Write if(condition, a, b)."},

	// CASE and calls.
	habit{`\bTHEN\b[^;]*?\b(ELSE ?IF|ELIF|ELSIF) [^\s(]+ ?\S*`, "A CASE has no $1.", "Write WHEN."},
	habit{`\bWHEN\b[^;]*?\bEND (CASE)\b ?\w*`, "A CASE expression ends with END alone.", "Remove this word."},
	habit{`(?:, ?|\bSELECT )(IF) [^;(]*?\bTHEN\b`, "IF ... THEN is not an expression.",
		"Write CASE WHEN ... THEN ... ELSE ... END, or if(condition, a, b)."},
	habit{`\b(SAFE_CAST) ?\(` + arguments + `\bAS\b`, "Spark SQL has no SAFE_CAST.", "Write TRY_CAST."},
	habit{`\b(GROUP_CONCAT) ?\(` + arguments + `\b(?:SEPARATOR|ORDER)\b`, "Spark SQL has no GROUP_CONCAT.",
		"Write string_agg(value, ',') WITHIN GROUP (ORDER BY ...)."},
	habit{`\b(?:string_agg|listagg) ?\(` + arguments + `\b(ORDER BY)\b`, "ORDER BY cannot stand among the arguments.",
		"Write WITHIN GROUP (ORDER BY ...) after them."},
	habit{`\b(?:array_agg|collect_list) ?\(` + arguments + `\b(ORDER BY)\b`,
		"ORDER BY cannot stand among the arguments.",
		"Sort the result with array_sort."},
	habit{`\b(?:sum|count|avg|min|max) ?\( ?[\w.*]+ (WHERE)\b[^()]*\)`, "WHERE cannot stand among the arguments.",
		"Write FILTER (WHERE ...) after them."},
	habit{`\b(?:sum|count|avg|min|max|round) ?\([^()]*?\b(AS \w+) ?\) ?(?:,|FROM\b)`,
		"An alias cannot stand among the arguments.", "Put it after the closing parenthesis."},
	habit{`\b(?:FROM|JOIN) ("\w+")`, "Expected a table, but found this string.",
		"Double quotes make a string. Write the name bare, or in backticks."},
)

// habitsByClass are those that parse, by the error that comes of them.
var habitsByClass = map[string]func() []compiledHabit{
	noTable: habits(barePath,
		habit{`\b(information_schema|pg_catalog|sqlite_master|sys)\b`,
			"", "%tables lists the tables and their columns."},
		habit{`^ ?DESC(?:RIBE)? (VOLUME|SHARE|RECIPIENT|PROVIDER|CONNECTION|CREDENTIAL) \w`,
			"", "Matchbook does not support Databricks' DESCRIBE $1."},
		habit{`\b(?:FROM|JOIN) (LIVE)\.`, "", "Matchbook does not support Databricks' LIVE tables."},
		habit{`\bFROM (dual)\b`, "", "A SELECT needs no FROM: leave it out."},
	),
	badName:                        habits(barePath),
	"INVALID_LAMBDA_FUNCTION_CALL": habits(optionWithoutArrow),
	"UNCLOSED_BRACKETED_COMMENT":   habits(barePath),
	"INVALID_SET_SYNTAX":           habits(atVariable),
	"REQUIRES_SINGLE_PART_NAMESPACE": habits(
		habit{`\b(information_schema)\b`, "", "%tables lists the tables and their columns."},
	),
	"INVALID_STATEMENT_OR_CLAUSE": habits(
		habit{`^ ?(GRANT|REVOKE)\b`, "", "There are no privileges here: whoever can read a table's files can use it."},
		habit{`^ ?CREATE (?:OR REPLACE )?(TEMP(?:ORARY)? TABLE)\b`, "",
			"Write CREATE TEMP VIEW, or keep the rows with %cache NAME SQL."},
	),
	badLiteral: habits(habit{`\b([NE])'`, "", "Leave out the $1: any string takes Unicode and escapes."}),
	badCast: habits(
		habit{`(([\w.]+) ?= ?('_*') OR ('_*'))`, "", "Each side of OR is a whole condition. Write $2 IN ($3, $4)."},
	),
	noColumn: habits(none, castWithComma,
		optionWithoutArrow,
		habit{`\b(count ?\*) ?(?:,|AS\b|FROM\b)`, "A function needs parentheses.", "Write count(*)."},
		habit{`\bread_files ?\([^()]*=> ?(\pL\w*[.-][\w.-]+)`, "", "If it is text, put it in single quotes: '$1'."},
		habit{`\bread_files ?\( ?([\w./-]+` + extension + `)`, "A path needs single quotes.", "Write '$1'."},
		habit{`\bextract ?\( ?((` + unit + `) ?,)`, "", "Write extract($2 FROM ...)."},
		habit{`\b(?:date_trunc|date_part|datepart) ?\( ?(` + unit + `) ?,`, "", "Put the unit in quotes: '$1'."},
		habit{`\bdate_trunc ?\([\w.]+ ?, ?(` + unit + `) ?\)`,
			"", "The unit comes first, in quotes: date_trunc('$1', ...)."},
		habit{`\b(?:date_?add|date_?diff|timestamp(?:add|diff)) ?\( ?(` + unit + `s|dd?|mm?|yy|yyyy|wk|hh|mi|ss) ?,`,
			"", "The unit is one of YEAR, QUARTER, MONTH, WEEK, DAY, HOUR, MINUTE and SECOND."},
		habit{`\b(sum|count|avg|min|max)(?: ?\[| \w+(?: ?,| FROM\b))`, "", "A function needs parentheses: $1(...)."},
		habit{`\b(ROWNUM)\b`,
			"", "Keep the first rows with LIMIT, or number them with row_number() OVER (ORDER BY ...)."},
		habit{`\b(SYSDATE|SYSTIMESTAMP|now)\b`, "", "The time is now(), and the date is current_date."},
		habit{`, ?(ASC|DESC)\b`, "", "Remove the comma before $1."},
	),
	noFunction: habits(top, distinctOn,
		habit{`\b((\w+)\.(?:str\.|dt\.)?(upper|lower|sum|mean|max|min|count|abs)) ?\( ?\)`, "",
			"A function is not a method. Write $3($2)."},
	),
	noTableFunction: habits(
		habit{`\b(cloud_files) ?\(`, "", "Write FROM STREAM read_files(path, option => value)."},
		habit{`\b((?:\w+\.)?read_\w+|parquet_scan|openrowset) ?\( ?('_*'|"_*")`, "",
			"Write FROM $2, or read_files($2, option => value)."},
	),
	badArguments: habits(
		habit{`\b(isnull) ?\(` + arguments + `,`, "", "To replace NULL by another value, write coalesce or ifnull."},
		habit{`\b(count ?\( ?\))`, "", "To count rows, write count(*)."},
	),
	badTypes: habits(bareDate,
		habit{`(\b\d\d?/\d\d?/\d{4}\b)`, "", "Without quotes, $1 is a division. A date is written DATE '2025-01-31'."},
		habit{`([\w.']+ ?<=? ?([\w.]+)) ?(<=? ?[\w.']+)`, "", "Comparisons do not chain. Write $1 AND $2 $3."},
		habit{`[<>=] ?[\w.']+ ?(\|\|) ?[\w.]+ ?[<>=!]`, "", "|| joins strings. Between conditions, write OR."},
		habit{`[<>=] ?[\w.']+ ?(\|) ?[\w.]+ ?[<>=!]`, "", "| works on bits. Between conditions, write OR."},
		habit{`[<>=] ?[\w.']+ ?(&) ?[\w.]+ ?[<>=!]`, "", "& works on bits. Between conditions, write AND."},
		habit{`\b(date_add|dateadd) ?\([^(),]+, ?(INTERVAL [^(),]+)\)`, "", "Add an interval with +, as in day + $2."},
		habit{`\b(date_sub) ?\([^(),]+, ?(INTERVAL [^(),]+)\)`, "", "Subtract an interval with -, as in day - $2."},
	),
	"_LEGACY_ERROR_TEMP_0035": habits(
		habit{`\b(WITH ?\( ?NOLOCK ?\))`, "Spark SQL has no NOLOCK.", "Leave it out: reading takes no lock."},
	),
}
