//go:build integration && linux

package test

import (
	"fmt"
	"strings"
	"testing"
)

// capped runs a cell with 3 GB of address space for data, and 20 seconds of processor time.
func (in installation) capped(cell string) string {
	cmd := in.command("sh", "-c", `ulimit -d 3000000 && ulimit -t 20 && exec "$0" sql`, in.binary)
	cmd.Stdin = strings.NewReader(cell)
	printed, _ := cmd.CombinedOutput()
	return string(printed)
}

func nest(levels int, before, core, after string) string {
	return strings.Repeat(before, levels) + core + strings.Repeat(after, levels)
}

// series writes format for each i below n.
func series(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("{i}", fmt.Sprint(i), "{i+1}", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(parts, separator)
}

func TestLimits(t *testing.T) {
	const tooComplex, tooLong = "[FAILED_TO_PARSE_TOO_COMPLEX]", "[EXCEED_LIMIT_LENGTH]"
	const tooMany, noMemory = "[COLLECTION_SIZE_LIMIT_EXCEEDED", "[UNABLE_TO_ACQUIRE_MEMORY]"
	in := install(t)
	for name, c := range map[string]struct{ cell, prints string }{
		"statement size": {"SELECT '" + strings.Repeat("x", 17<<20) + "'", tooLong},
		"tokens":         {"SELECT 1" + strings.Repeat(",1", 1_100_000), tooComplex},
		"parentheses":    {"SELECT " + nest(1_000_000, "(", "1", ")"), tooComplex},
		"nested types":   {"SELECT NULL::" + nest(100_000, "STRUCT<a:", "INT", ">"), tooComplex},
		"nested steps":   {"BEGIN " + nest(100_000, "IF true THEN ", "SELECT 1;", " END IF;") + " END", tooComplex},
		"chain":          {"SELECT 1" + strings.Repeat("+1", 30_000), tooComplex},
		"joins":          {"SELECT 1 FROM t" + strings.Repeat(", t", 1000), tooComplex},
		"doubling CASE":  {"SELECT " + nest(60, "CASE ", "1", " WHEN 1 THEN 2 WHEN 2 THEN 1 END"), tooComplex},
		"doubling views": {
			"CREATE TEMP VIEW v0 AS SELECT 1;" +
				series(40, "CREATE TEMP VIEW v{i+1} AS TABLE v{i} UNION ALL TABLE v{i}", ";"),
			tooComplex,
		},
		"nested views": {
			"CREATE TEMP VIEW v0 AS SELECT 1;" + series(101, "CREATE TEMP VIEW v{i+1} AS TABLE v{i}", ";"),
			"[VIEW_EXCEED_MAX_NESTED_DEPTH]",
		},
		"doubling type": {
			"SELECT 1 FROM " + nest(50, "(SELECT struct(a AS x, a AS y) AS a FROM ", "VALUES 1 t(a)", ")"), tooComplex,
		},
		"recursion": {
			"WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
			"[RECURSION_LEVEL_LIMIT_EXCEEDED]",
		},
		"array":           {"SELECT sequence(1, 2000000000)", tooMany},
		"stack":           {"SELECT stack(2000000000, 1)", tooMany},
		"string":          {"SELECT repeat(repeat('x', 100000), 100000)", tooLong},
		"batch of values": {"SELECT length(repeat('x', 100000000) || id || rand(1)) FROM range(3000)", noMemory},
		"backtracking": {
			"SELECT repeat('a', 50) || id RLIKE '^(a|aa)+(?=b)' FROM range(9999)", "[INVALID_PARAMETER_VALUE.PATTERN]",
		},
		"collect_list": {"SELECT size(collect_list(id)) FROM range(20000000000)", noMemory},

		"long values":  {"SELECT max(octet_length(repeat('x', 100000000) || id)) FROM range(40)", "100000002\n"},
		"3,000 ORs":    {"SELECT count(*) FROM range(9000) WHERE " + series(3000, "id = {i} * 2", " OR "), "3000\n"},
		"3,000 terms":  {"SELECT " + series(3000, "id", " + ") + " FROM range(2, 3)", "6000\n"},
		"1,000 UNIONs": {"SELECT count(*) FROM (" + series(1000, "SELECT {i} DIV 2", " UNION ") + ")", "500\n"},
		"100 CTEs": {
			"WITH t0 AS (SELECT id FROM range(1)), " +
				series(100, "t{i+1} AS (SELECT id + id - id + 1 AS id FROM t{i})", ",") + " TABLE t100",
			"100\n",
		},
		"50 tables": {
			"SELECT count(*) FROM range(70) t0 " + series(49, "JOIN range(99) t{i+1} ON t{i+1}.id = t{i}.id", " "),
			"70\n",
		},
		"2,000 columns": {
			"SELECT max(c1999) FROM (SELECT DISTINCT " + series(2000, "id + {i} AS c{i}", ",") + " FROM range(2))",
			"2000\n",
		},
		"50,000 rows": {
			"SELECT count(b), max(a) FROM VALUES " + series(50_000, "({i}, 'row {i}')", ",") + " t(a, b)",
			"50000\t49999\n",
		},
	} {
		if printed := in.capped(c.cell); !strings.HasPrefix(printed, c.prints) {
			t.Errorf("%s: printed %.200q, want %q", name, printed, c.prints)
		}
	}
}
