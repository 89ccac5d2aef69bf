package sqlgen

import (
	"math/rand/v2"
	"strings"
)

var (
	document = (&kind{name: "json", sql: "STRING", draw: drawDocument}).withExamples()
	// After a mistake deep in a document, Spark's from_json may read on at the wrong level. So it gets none of these.
	broken  = (&kind{name: "broken", sql: "STRING", draw: drawBroken}).withExamples()
	variant = (&kind{name: "variant", sql: "VARIANT", draw: drawVariant}).withExamples()
)

var jsonScalars = []string{
	"1", "2", "0", "1", "-1", "null", "null", "true", "false", `"a"`, `"b"`, `""`, `"1"`, "1.5", "2.50", "1e2", "-0",
	"300", "2147483648", "12345678901234567890", "1.0E-3", `"2024-02-29"`, `"true"`, `" 2 "`, `"NaN"`, `"é日"`,
	`"\u00e9\/"`, `"a\"b\\"`, `"\ud83d\ude00"`, `"[1]"`,
}

// jsonValue returns well-formed JSON. The key v mostly holds an array and p an object, as the forms expect.
func jsonValue(random *rand.Rand, key string, depth int) string {
	if random.IntN(5) == 0 {
		key = pick(random, "n", "v", "p")
	}
	var parts []string
	switch {
	case depth > 0 && key == "v":
		element := pick(random, "n", "n", "p", "v")
		for range random.IntN(4) {
			parts = append(parts, jsonValue(random, element, depth-1))
		}
		return "[" + strings.Join(parts, pick(random, ",", ", ")) + "]"
	case depth > 0 && key == "p":
		for _, key := range some(random, []string{"n", "t", "v", "p", pick(random, "N", "a b")}, random.IntN(6)) {
			parts = append(parts, `"`+key+`"`+pick(random, ":", " : ")+jsonValue(random, key, depth-1))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case key == "n" && random.IntN(2) == 0:
		return pick(random, integer.common...)
	default:
		return pick(random, jsonScalars...)
	}
}

// damages are each a text, and what takes its place once.
var damages = [][2]string{
	{`"t"`, `t`}, {"}", ",}"}, {"]", ",]"}, {"]", "}"}, {":", ""}, {",", " "},
	{"1", "01"}, {"1", "+1"}, {"2", "2."}, {"1", "NaN"}, {"null", "NULL"}, {`"a"`, `"\x"`}, {"{", "{/**/"},
}

// drawDocument returns a literal, which may be cut short, or have a mistake at its end.
func drawDocument(random *rand.Rand) string {
	json := jsonValue(random, pick(random, "p", "p", "p", "p", "v"), 3)
	switch random.IntN(16) {
	case 0:
		characters := []rune(json)
		json = string(characters[:random.IntN(len(characters))])
	case 1:
		json = " " + json + pick(random, " ", " x", "}", `{"n":7}`)
	case 2:
		json = json[:len(json)-1] + pick(random, ",}", ",]", " 1}")
	case 3:
		json = strings.Replace(json, `"n"`, `'n'`, 1)
	case 4, 5:
		json = strings.Replace(json, `"t"`, `"n"`, 1)
	}
	return quoted(json)
}

// drawBroken returns a literal that mostly has a mistake, at any depth.
func drawBroken(random *rand.Rand) string {
	damage := pick(random, damages...)
	return quoted(strings.Replace(jsonValue(random, pick(random, "p", "p", "v"), 2), damage[0], damage[1], 1))
}

func drawVariant(random *rand.Rand) string {
	return "parse_json(" + quoted(jsonValue(random, pick(random, "p", "p", "v", "n"), 2)) + ")"
}

var escaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func quoted(text string) string { return "'" + escaper.Replace(text) + "'" }

const (
	plainPaths = `'$'|'$.n'|'$.n'|'$.t'|'$.v'|'$.p'|'$.p.n'|'$.v[0]'|'$.v[1].n'|'$[0]'|'$[1][0]'|'$.p.v'|"$['a b']"`
	plainPath  = "{" + plainPaths + "}"
	anyPath    = "{" + plainPaths + "|'$.v[*]'|'$.v[*].n'|'$[*].t'|'$.v[*][*]'|'$[*].v[*]'|'$.*'|'$.N'|'n'}"
	record     = "'n INT, t STRING, v ARRAY<INT>, p STRUCT<n: INT, t: STRING>'"
)

// variantGet returns the form that reads a value of an SQL type.
func variantGet(sqlType string) string {
	return "try_variant_get({variant}, " + plainPath + ", '" + sqlType + "')"
}

// fromJSON returns the form that reads one field of a document as an SQL type.
func fromJSON(name, sqlType string) string {
	return "from_json({json}, '" + name + " " + sqlType + "')." + name
}

// jsonForms read and write JSON and VARIANT.
var jsonForms = map[*kind][]string{
	boolean: {
		"is_variant_null({variant})", "(try_parse_json({broken}) IS {|NOT }NULL)", variantGet("BOOLEAN"),
		fromJSON("t", "BOOLEAN"), "(from_json({json}, " + record + "){|.p} IS NULL)",
	},
	tiny: {variantGet("TINYINT"), fromJSON("n", "TINYINT")},
	integer: {
		"json_array_length({broken})", "from_json({json}, " + record + "){.n|.p.n}", variantGet("INT"),
		"try_cast({variant} AS INT)", "variant_get({variant}, '$.n', 'INT')",
	},
	long:    {variantGet("BIGINT"), fromJSON("n", "BIGINT")},
	double:  {variantGet("DOUBLE"), fromJSON("t", "DOUBLE")},
	decimal: {variantGet("DECIMAL(7,2)"), fromJSON("n", "DECIMAL(7,2)")},
	text: {
		"get_json_object({json}, " + anyPath + ")", "get_json_object({broken}, " + anyPath + ")", variantGet("STRING"),
		"from_json({json}, " + record + "){.t|.p.t}", fromJSON("p", "STRING"), "to_json({variant})",
		"schema_of_variant({variant})", "string({variant})", "string(from_json({json}, " + record + "))",
		"string(from_json({json}, '{MAP<STRING, STRING>|ARRAY<STRING>|MAP<STRING, ARRAY<INT>>}'))",
		"from_json({json}, 'n INT, bad STRING', map('columnNameOfCorruptRecord', 'bad')).bad",
	},
	integers: {
		"from_json({json}, 'ARRAY<INT>')", "from_json({json}, " + record + ").v", variantGet("ARRAY<INT>"),
	},
	texts: {"json_object_keys({broken})", fromJSON("v", texts.sql), variantGet(texts.sql)},
	pair:  {"from_json({json}, 'n INT, t STRING')", "from_json({json}, " + record + ").p", variantGet(pair.sql)},
	pairs: {"from_json({json}, '" + pairs.sql + "')", fromJSON("v", pairs.sql), variantGet(pairs.sql)},
	grid:  {fromJSON("v", grid.sql), "from_json(to_json({grid}), '" + grid.sql + "')"},
	index: {"from_json(to_json({index}), '" + index.sql + "')", variantGet(index.sql)},
	document: {
		"get_json_object({json}, " + anyPath + ")", "to_json({variant})", "to_json({index})", "to_json({bundle})",
		"to_json({forest})", "to_json({pairs}, map('ignoreNullFields', 'false'))", "left({json}, {5|12|30})",
		"to_json(named_struct('n', {int}, 't', {string}, 'v', {ints}, 'p', {pair}))",
		"to_json(from_json({json}, " + record + "))",
	},
	broken: {"string({json})", "('[' || {json} || ',' || {broken} || ']')", "left({broken}, {5|12|30})"},
	variant: {
		"try_parse_json({json})", "try_parse_json({broken})", "parse_json(to_json({pairs}))",
		"variant_get({variant}, " + plainPath + ")", "to_variant_object({index})", "to_variant_object({forest})",
		"CAST({int} AS VARIANT)", "CAST({string} AS VARIANT)", "CAST({decimal} AS VARIANT)", "CAST({grid} AS VARIANT)",
	},
}
