package function_test

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/test/sqltest"
)

// fuzzCalls fuzzes a small language through the expressions that take it, in which $1 and $2 stand for two strings.
func fuzzCalls(f *testing.F, expressions []string, seeds ...[2]string) {
	s := sqltest.Open(f, sqltest.Frugal)
	for i := range expressions {
		for _, seed := range seeds {
			f.Add(uint8(i), seed[0], seed[1])
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, first, second string) {
		literal := func(text string) string { return fmt.Sprintf("string(X'%x')", text) }
		literals := strings.NewReplacer("$1", literal(first), "$2", literal(second))
		sqltest.Survive(t, s, "SELECT "+literals.Replace(expressions[int(which)%len(expressions)]))
		if t.Failed() {
			t.Logf("with %q and %q", first, second)
		}
	})
}

func FuzzDatetimePattern(f *testing.F) {
	fuzzCalls(f, []string{
		"to_timestamp($2, $1)", "to_timestamp_ntz($2, $1)", "to_date($2, $1)", "date_format($2, $1)",
		"date_format(timestamp_micros(-9223372036854775808), $1)",
		"to_timestamp(date_format(TIMESTAMP '2024-02-29 13:04:05.678', $1), $1)",
	},
		[2]string{"yyyy-MM-dd'T'HH:mm:ss[.SSSSSS][XXX]", "2024-02-29T13:04:05.678+01:00"},
		[2]string{"G y QQQ MMMM LL d D F E a h K k z VV O x Z ''", "1999-12-31"},
		[2]string{"d MMM yy h:mm a z", "5 Jan 24 1:02 PM PST"})
}

func FuzzCastFromText(f *testing.F) {
	var expressions []string
	const names = "TINYINT; BIGINT; DOUBLE; DECIMAL(38, 10); DECIMAL(3, 1); DATE; TIMESTAMP; TIMESTAMP_NTZ; " +
		"INTERVAL; INTERVAL YEAR TO MONTH; INTERVAL DAY TO SECOND; INTERVAL HOUR TO MINUTE; INTERVAL SECOND"
	for t := range strings.SplitSeq(names, "; ") {
		expressions = append(expressions, "CAST($1 AS "+t+")")
	}
	expressions = append(expressions,
		"from_utc_timestamp($1, $2)", "conv($1, -36, 2)", "unbase64($1), unhex($1)", "decode(binary($1), $2)")
	fuzzCalls(f, expressions,
		[2]string{" -12.5e3 ", "UTF-16"}, [2]string{"+2024-02-29T13:04:05.678 UTC+1:30", "Europe/Berlin"},
		[2]string{"INTERVAL -'1 02:03:04.5' DAY TO SECOND", "+01:00"},
		[2]string{"1-2", ""}, [2]string{"1 year -2.5 seconds", ""})
}

func FuzzNumberFormat(f *testing.F) {
	fuzzCalls(f, []string{
		"to_number($2, $1)", "to_char(try_cast($2 AS DECIMAL(38, 9)), $1)", "format_number(try_cast($2 AS DOUBLE), $1)",
		"format_string($1, $2, -1, 2.5D, 3.50, NULL, DATE '2024-01-01')",
	},
		[2]string{"S$999,099.99", "-$12,345.67"}, [2]string{"0G0D9PR", "<1,2.3>"},
		[2]string{"#,##0.0#E0'x'%;(#)", "-1234.5"},
		[2]string{"%1$-10.2s %2$,05d %<x %3$+.3e %4$g %5$b %6$tY %%%n", "é"})
}

func FuzzRegularExpression(f *testing.F) {
	fuzzCalls(f, []string{
		"$2 RLIKE $1", "regexp_replace($2, $1, $2)",
		"regexp_extract_all($2, $1, 1)", "split($2, $1)", "regexp_instr($2, $1)",
		"$2 LIKE $1", "$2 ILIKE $1 ESCAPE '!'", "$2 COLLATE UTF8_LCASE RLIKE $1", "str_to_map($2, $1, $1)",
	},
		[2]string{`(?i)^(?<n>[a-c&&[^b]]{1,3}?)\p{Alpha}*+\Q.\E\x{41}\u00e9\07\cA$`, "ab$1${n}"},
		[2]string{`(?x) (a|b)+ (?<=a)(?!c)(?>d)\1\k<n>\b\R\h # why`, "aab\n"}, [2]string{`%a\_!%_é%`, "xa_é"})
}

func FuzzJSONText(f *testing.F) {
	const schema = "'a ARRAY<INT>, b STRUCT<c: DECIMAL(5, 2), d: TIMESTAMP>, m MAP<STRING, BINARY>, v VARIANT'"
	fuzzCalls(f, []string{
		"get_json_object($1, $2)", "json_tuple($1, $2, 'a')",
		"json_object_keys($1), json_array_length($1)", "schema_of_json($1)",
		"from_json($1, " + schema + ")", "from_json($1, $2)", "from_json($1, schema_of_json($1))",
		"from_json($1, " + schema +
			", map('allowComments', 'true', 'allowUnquotedFieldNames', 'true', 'allowNumericLeadingZeros', 'true'))",
		"to_json(parse_json($1)), schema_of_variant(parse_json($1))",
		"variant_get(parse_json($1), $2, 'array<string>')",
	},
		[2]string{
			`{"a": [1, -2.5e3, null], "b": {"c": "1.5", "d": "2024-01-01"}, "m": {"\ud83d\ude00": "QQ=="}, "v": true}`,
			"$.a[*]",
		},
		[2]string{`[{'a': NaN}, [] /* c */]`, "$[0]['a']"}, [2]string{`{"a": 1}`, "a INT NOT NULL COMMENT 'x'"})
}

func FuzzXML(f *testing.F) {
	fuzzCalls(f, []string{
		"xpath($1, $2)", "xpath_string($1, $2), xpath_int($1, $2), xpath_boolean($1, $2)", "schema_of_xml($1)",
		"from_xml($1, '_id INT, b ARRAY<STRING>, c STRUCT<_VALUE: DOUBLE, _u: DATE>, m MAP<STRING, INT>')",
		"to_xml(from_xml($1, schema_of_xml($1)))", "to_xml(named_struct($2, $1))",
	},
		[2]string{
			`<?xml version="1.0"?><a id="1"><b>x&amp;</b><b><![CDATA[y]]></b><c u="2024-01-01">1.5</c><!-- n --></a>`,
			"a/b[position() < 3]/text()",
		},
		[2]string{`<a xmlns:p="u"><p:b/>t<m><k>1</k></m></a>`, "sum(//@id | a/*) + string-length(substring(., 2, 1))"})
}

func FuzzCSVAndURLText(f *testing.F) {
	fuzzCalls(f, []string{
		"from_csv($1, 'a INT, b STRING, c DATE')", "from_csv($1, 'a STRING, b DOUBLE', map('sep', $2))",
		"from_csv($1, 'a STRING', map('quote', $2, 'escape', $2))",
		"schema_of_csv($1)", "to_csv(struct($1, $2), map('sep', $2))",
		"parse_url($1, $2)", "parse_url($1, 'QUERY', $2)", "url_decode($1)",
	},
		[2]string{`1,"a\"b"" ,c",2024-01-01`, ";"}, [2]string{"https://u:p@[::1]:80/a%20b?k=v&l#f", "HOST"})
}
