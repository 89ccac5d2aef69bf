package datum_test

import (
	"strings"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// These are not among the SQL scripts, since Spark has the functions only with a package that is not part of it.
func TestFunctions(t *testing.T) {
	const record = `'{"type": "record", "name": "r", "fields": [{"name": "a", "type": "int"}]}'`
	const members = `'["null", "int", {"type": "enum", "name": "e", "symbols": ["A", "B"]}]'`
	const money = `'{"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 2}'`
	const unwritable = "UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE"
	s := sqltest.Open(t, sqltest.Default)
	for expression, want := range map[string]string{
		"hex(to_avro(1))":            "02",
		"hex(to_avro(nullif(1, 2)))": "0002",
		"to_avro(int(NULL))":         "NULL",
		"hex(to_avro(1.5))":          "0F",
		"hex(to_avro(named_struct('a', 1, 'b', nullif('x', 'y'))))":                         "02000278",
		"hex(to_avro(array(1, NULL)))":                                                      "0400020200",
		`hex(to_avro('a', '["null", "string"]'))`:                                           "020261",
		"hex(to_avro(named_struct('member0', int(NULL), 'member1', 'B'), " + members + "))": "0402",
		"hex(to_avro(CAST(-1.28 AS DECIMAL(38, 2)), " + money + "))":                        "0280",
		"hex(to_avro(CAST(1.28 AS DECIMAL(38, 2)), " + money + "))":                         "040080",

		"to_avro(named_struct('member0', int(NULL), 'member1', 'C'), " + members + ")": unwritable,
		"to_avro(named_struct('a', int(NULL)), " + record + ")":                        "AVRO_CANNOT_WRITE_NULL_FIELD",
		`to_avro(1, '"long"')`: unwritable,

		"from_avro(to_avro(CAST(-1e35BD AS DECIMAL(38, 2)), " + money + "), " + money + ") = -1e35BD": "true",

		`from_avro(X'0202', '"int"', NULL)`:                              "1",
		`from_avro(NULL, '"int"')`:                                       "NULL",
		`typeof(from_avro(X'02', '"int"', map('avroSchema', '"long"')))`: "bigint",
		"from_avro(X'0402', " + members + ")":                            `{"member0":null,"member1":"B"}`,
		`from_avro(X'', '"int"', map('mode', 'PERMISSIVE'))`:             "NULL",
		"from_avro(X'', " + record + ", map('mode', 'PERMISSIVE'))":      `{"a":null}`,
		`from_avro(X'', '"int"')`:                                        "MALFORMED_AVRO_MESSAGE",
		`from_avro(X'02', '"int"', map('mode', 'DROPMALFORMED'))`:        "PARSE_MODE_UNSUPPORTED",
		`from_avro(X'02', '"whole"')`:                                    "INVALID_SCHEMA.PARSE_ERROR",

		"from_avro(X'02', 1)": "DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT",

		"schema_of_avro(" + record + ", map())": "STRUCT<a: INT NOT NULL>",
	} {
		result, err := s.Execute(t.Context(), backend.Request{SQL: "SELECT " + expression})
		var got string
		if err != nil {
			got = sqlerr.From(err).Class
		} else {
			got = strings.TrimSpace(result.TSV())
		}
		if got != want {
			t.Errorf("%s gives %s, not %s (%v)", expression, got, want, err)
		}
	}
}
