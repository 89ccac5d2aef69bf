package sqlgen

import (
	"math/rand/v2"
	"slices"
)

// kind is a type, or for decimals a family of them.
type kind struct {
	name            string // in forms
	sql             string
	common, extreme []string
	overflows       bool                    // its extreme values make ordinary arithmetic fail
	fields          []column                // of a struct
	draw            func(*rand.Rand) string // makes up a value, if the kind has too many to list
}

// ordinary returns a value that is not NULL, and makes no arithmetic fail.
func (k *kind) ordinary(random *rand.Rand) string {
	if k.draw != nil && random.IntN(4) > 0 {
		return k.draw(random)
	}
	return pick(random, k.common...)
}

var (
	boolean = &kind{name: "bool", sql: "BOOLEAN", common: []string{"true", "false"}, extreme: []string{"true"}}
	tiny    = &kind{
		name: "byte", sql: "TINYINT", overflows: true,
		common:  []string{"1Y", "0Y", "2Y", "-1Y", "3Y"},
		extreme: []string{"127Y", "-128Y", "100Y"},
	}
	integer = &kind{
		name: "int", sql: "INT", overflows: true, common: []string{"1", "0", "2", "3", "1", "2", "1", "2", "-1", "5"},
		extreme: []string{"2147483647", "-2147483648", "128", "-129", "65536", "16777217", "1000"},
	}
	long = &kind{
		name: "long", sql: "BIGINT", overflows: true, common: []string{"1L", "0L", "2L", "3L", "-2L", "10L"},
		extreme: []string{
			"9223372036854775807L", "-9223372036854775808L", "2147483648L", "4294967297L", "9007199254740993L",
		},
	}
	float = &kind{
		name: "float", sql: "FLOAT", common: []string{"1.0F", "0.0F", "2.5F", "-1.0F", "0.1F"},
		extreme: []string{"float('NaN')", "float('-0.0')", "float('Infinity')", "16777216F", "3.4E38F"},
	}
	double = &kind{
		name: "double", sql: "DOUBLE",
		common: []string{"1.0D", "0.0D", "2.0D", "2.5D", "-1.5D", "0.1D", "double('-0.0')", "double('NaN')"},
		extreme: []string{
			"double('Infinity')", "double('-Infinity')", "1.0E308D", "1.0E-300D", "9007199254740992D", "2147483647.5D",
		},
	}
	decimal = &kind{
		name: "decimal", sql: "DECIMAL(7,2)", overflows: true,
		common:  []string{"1.0", "0.00", "2.50", "2BD", "-1.25", "0.05", "3.00"},
		extreme: []string{"99999.99", "-99999.99", "0.005", "12345.678", "-0.01"},
	}
	wide = &kind{
		name: "wide", sql: "DECIMAL(38,10)", overflows: true,
		common: []string{"1.0000000000", "0BD", "2.5", "-1.25", "0.3333333333", "3BD"},
		extreme: []string{
			"922337203.6854775807", "-922337203.6854775809", "12345678901234567890123456.0123456789",
			"-99999999999999999999BD", "0.0000000001",
		},
	}
	text = &kind{
		name: "string", sql: "STRING", common: []string{"'a'", "''", "'b'", "'ab'", "'A'", "'1'", "'2'", "'a b'"},
		extreme: []string{
			"' a '", "'é'", "'日本語'", "'a%'", "'_'", "'null'", "'-1.5'", "' 3 '", "'true'", "'2024-02-29'", "'a,b,,c'",
			"'1e2'", "'abcdefgh'", "'abcdefghi'", "'abcdefghijklmnopqrstuvwxyz'", "'abcdefghijklmnopqrstuvwxyZ'",
		},
	}
	date = &kind{
		name: "date", sql: "DATE",
		common: []string{
			"DATE'2024-02-29'", "DATE'2024-03-01'", "DATE'2024-03-10'", "DATE'2023-12-31'", "DATE'2024-01-31'",
		},
		extreme: []string{"DATE'1970-01-01'", "DATE'1969-12-31'", "DATE'2021-01-03'", "DATE'2036-11-02'"},
	}
	timestamp = &kind{
		name: "time", sql: "TIMESTAMP",
		common: []string{
			"TIMESTAMP'2024-02-29 00:00:00'", "TIMESTAMP'2024-02-29 12:30:45.5'", "TIMESTAMP'2024-03-01 00:00:00'",
			"TIMESTAMP'2023-12-31 23:59:59.999999'",
		},
		extreme: []string{
			"TIMESTAMP'1969-12-31 23:59:59.5Z'", "TIMESTAMP'2024-03-10 10:00:00Z'", "TIMESTAMP'2024-11-03 08:30:00Z'",
			"TIMESTAMP'2024-11-03 09:30:00Z'",
		},
	}
	wallTime = &kind{
		name: "walltime", sql: "TIMESTAMP_NTZ",
		common: []string{
			"TIMESTAMP_NTZ'2024-02-29 00:00:00'", "TIMESTAMP_NTZ'2024-02-29 12:30:45.5'",
			"TIMESTAMP_NTZ'2024-01-31 23:00:00'",
		},
		extreme: []string{
			"TIMESTAMP_NTZ'2024-03-10 02:30:00'", "TIMESTAMP_NTZ'2024-11-03 01:30:00'",
			"TIMESTAMP_NTZ'1969-12-31 23:59:59.999999'",
		},
	}
	span = &kind{
		name: "span", sql: "INTERVAL DAY TO SECOND",
		common: []string{
			"INTERVAL '1 00:00:00' DAY TO SECOND", "INTERVAL '0 00:00:00' DAY TO SECOND",
			"INTERVAL '0 01:30:00.5' DAY TO SECOND",
		},
		extreme: []string{
			"INTERVAL '-1 23:59:59.999999' DAY TO SECOND", "INTERVAL '400 00:00:00.000001' DAY TO SECOND",
		},
	}
	binary = &kind{
		name: "binary", sql: "BINARY",
		common:  []string{"X'61'", "X''", "X'6162'", "X'31'"},
		extreme: []string{"X'6100'", "X'C3A9'", "X'00'", "X'616263646566676869'"},
	}
	integers = &kind{
		name: "ints", sql: "ARRAY<INT>",
		common:  []string{"array(1)", "array(1, 2)", "array(2, 1, 2)", "array(0, NULL)", "CAST(array() AS ARRAY<INT>)"},
		extreme: []string{"array(int(NULL))", "array(3, NULL, 1, NULL, 3)", "array(-1, 1000)"},
	}
	texts = &kind{
		name: "strings", sql: "ARRAY<STRING>",
		common: []string{
			"array('a')", "array('a', 'b')", "array('ab')", "array('', NULL)", "CAST(array() AS ARRAY<STRING>)",
		},
		extreme: []string{"array('')", "array('é', 'a', 'é')", "array('abcdefghijklmnopqrstuvwxyz', '1')"},
	}
	pair = &kind{
		name: "pair", sql: "STRUCT<n: INT, t: STRING>",
		fields: []column{field("n", integer), field("t", text)},
		common: []string{
			"named_struct('n', 1, 't', 'a')", "named_struct('n', 1, 't', 'b')", "named_struct('n', 2, 't', '')",
			"named_struct('n', int(NULL), 't', 'a')",
		},
		extreme: []string{"named_struct('n', int(NULL), 't', string(NULL))", "named_struct('n', 0, 't', string(NULL))"},
	}
	nest = &kind{
		name: "nest", sql: "STRUCT<x: DOUBLE, v: ARRAY<INT>>",
		fields: []column{field("x", double), field("v", integers)},
		common: []string{
			"named_struct('x', 1D, 'v', array(1))", "named_struct('x', 0D, 'v', array(1, NULL))",
			"named_struct('x', double('-0.0'), 'v', array(1, NULL))",
		},
		extreme: []string{
			"named_struct('x', double('NaN'), 'v', array(2))",
			"named_struct('x', double(NULL), 'v', CAST(NULL AS ARRAY<INT>))",
		},
	}
)

// months stands only inside expressions.
var months = &kind{
	name: "months", sql: "INTERVAL YEAR TO MONTH",
	common:  []string{"INTERVAL 1 MONTH", "INTERVAL '1-1' YEAR TO MONTH"},
	extreme: []string{"INTERVAL -2 YEARS"},
}

var numbers = []*kind{tiny, integer, integer, long, float, double, decimal, wide}

// column is a name that has the same kind in every table and derived table, so that one can stand in for another.
type column struct {
	name     string
	kind     *kind
	storedAs string
}

// schema is the columns that any query can give, since they can be sorted and compared.
var schema = []column{
	{"i", integer, integer.sql}, {"j", integer, integer.sql}, {"b", boolean, boolean.sql}, {"y", tiny, tiny.sql},
	{"l", long, long.sql}, {"f", float, float.sql}, {"d", double, double.sql}, {"m", decimal, decimal.sql},
	{"n", decimal, "DECIMAL(18,4)"}, {"w", wide, wide.sql}, {"s", text, text.sql}, {"u", text, text.sql},
	{"dt", date, date.sql}, {"ts", timestamp, timestamp.sql}, {"nt", wallTime, wallTime.sql}, {"iv", span, span.sql},
	{"bi", binary, binary.sql}, {"ai", integers, integers.sql}, {"au", texts, texts.sql}, {"p", pair, pair.sql},
	{"q", nest, nest.sql}, field("ap", pairs), field("aa", grid), field("o", tree), field("ao", forest),
	field("js", document), field("jb", broken),
}

// unordered is the columns that hold a map or a VARIANT.
var unordered = []column{
	field("mi", lookup), field("mp", index), field("am", lookups), field("ml", lists), field("z", bundle),
	field("vr", variant),
}

// stored is the columns of every table.
var stored = slices.Concat(schema, unordered)

func (k *kind) isIn(columns []column) bool {
	return slices.ContainsFunc(columns, func(c column) bool { return c.kind == k })
}

func isUnordered(c column) bool { return c.kind.isIn(unordered) }

// withOrder returns the columns of a shape that can be sorted.
func withOrder(shape []column) []column { return slices.DeleteFunc(slices.Clone(shape), isUnordered) }

func distinct(shape []column) (kept []column) {
	for _, c := range shape {
		if !slices.Contains(kept, c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func kindNamed(name string) *kind {
	if name == months.name {
		return months
	}
	for _, c := range stored {
		if c.kind.name == name {
			return c.kind
		}
	}
	panic("a form names the unknown kind " + name)
}
