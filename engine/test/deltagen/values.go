package deltagen

import (
	"fmt"
	"regexp"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/types"
)

// keyTypes may partition a table, and columnTypes are all that it may have.
var (
	keyTypes = []string{
		"INT", "STRING", "DATE", "TIMESTAMP", "BOOLEAN", "DECIMAL(6, 2)", "SMALLINT", "TIMESTAMP_NTZ", "DOUBLE",
	}
	columnTypes = append([]string{
		"BIGINT", "FLOAT", "STRING", "DECIMAL(25, 4)", "BINARY", "VARCHAR(60)", "ARRAY<INT>", "MAP<STRING, INT>",
		"STRUCT<x: INT, y: STRING>", "ARRAY<STRUCT<x: INT, y: DATE>>", "STRUCT<x: INT, z: STRUCT<w: BIGINT>>",
		"VARIANT",
	}, keyTypes...)
)

// widenings is by the type that may become another.
var widenings = map[string]string{
	"SMALLINT": "INT", "INT": "DECIMAL(14, 2)", "FLOAT": "DOUBLE", "DATE": "TIMESTAMP_NTZ",
	"DECIMAL(6,2)": "DECIMAL(21, 5)", "BIGINT": "DECIMAL(22, 1)",
}

// awkwardTexts need escaping in a folder's name, or are cut short in statistics.
const awkwardTexts = `array('a', 'b c', 'x=1/y', '100%', 'é😀', '', 'a+b#?', repeat('z', 40), 'A:"q"')`

// valueOf returns SQL for a value of t that depends on the whole number n, which is not negative.
func valueOf(t *types.Type, n string) string {
	var value string
	switch t.Kind {
	case types.BooleanKind:
		value = "n % 2 = 0"
	case types.StringKind:
		value = awkwardTexts + "[n % 9]"
	case types.BinaryKind:
		value = "unhex(hex(n * 37))"
	case types.DateKind:
		value = "date_add(DATE '1969-12-29', int(n % 6))"
	case types.TimestampKind:
		value = "timestamp_micros(1762063200000001L + n % 6 * 1800000123L)" // around the end of summer time
	case types.TimestampNTZKind:
		value = "TIMESTAMP_NTZ '2025-03-09 01:00:00.0005' + make_dt_interval(0, int(n % 4))"
	case types.FloatKind, types.DoubleKind:
		value = "array(0.7D, -1.5D, 1e10D, double('NaN'), 3D)[n % 5]"
	case types.DecimalKind:
		value = "n % 6 * 1.25 - 2"
	case types.VariantKind:
		value = `parse_json(concat('{"k":', n, '}'))`
	case types.ArrayKind, types.MapKind, types.StructKind:
		return fmt.Sprintf("if((%s) %% 11 = 3, NULL, %s)", n, nestedValueOf(t, n))
	default:
		value = "n % 7 - 2"
	}
	value = fmt.Sprintf("CAST(if(n %% 8 = 5, NULL, %s) AS %s)", value, coerce.Unbounded(t).SQL())
	return theNumber.ReplaceAllLiteralString(value, "("+n+")")
}

var theNumber = regexp.MustCompile(`\bn\b`)

func nestedValueOf(t *types.Type, n string) string {
	switch t.Kind {
	case types.ArrayKind:
		return fmt.Sprintf("array(%s, %s)", valueOf(t.Elem, n), valueOf(t.Elem, n+" + 1"))
	case types.MapKind:
		return fmt.Sprintf("map('k', %s)", valueOf(t.Elem, n))
	}
	var fields []string
	for i, field := range t.Fields {
		fields = append(fields, fmt.Sprintf("'%s', %s", field.Name, valueOf(field.Type, fmt.Sprint(n, " + ", i))))
	}
	return "named_struct(" + strings.Join(fields, ", ") + ")"
}
