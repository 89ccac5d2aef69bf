package avro_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/run/codec/datum"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/avro"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/test/formattest"
	"matchbook/engine/test/sqltest"
)

// Spark 4.1.2 wrote the fixtures, hive.avro through Hive's code.
func contentOf(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// with returns the format for some keys and values.
func with(t testing.TB, options ...string) avro.Format {
	written := map[string]string{}
	for pair := range slices.Chunk(options, 2) {
		written[pair[0]] = pair[1]
	}
	o := codec.NewOptions(written)
	f := avro.New(formattest.Job(t), o, time.UTC)
	if o.Err() != nil {
		t.Fatal(o.Err())
	}
	return f
}

// written returns the file that Matchbook makes of a query.
func written(t testing.TB, compression, query string) []byte {
	folder := t.TempDir()
	const insert = "INSERT OVERWRITE DIRECTORY '%s' USING avro OPTIONS (compression '%s') %s"
	sqltest.Answer(t, sqltest.Open(t, sqltest.Default), fmt.Sprintf(insert, folder, compression, query))
	paths, _ := filepath.Glob(folder + "/*.avro")
	return contentOf(t, paths[0])
}

// record spells one in JSON, from names and types in turn. A type may be followed by other properties of its field.
func record(name string, fields ...string) string {
	var spelled []string
	for pair := range slices.Chunk(fields, 2) {
		spelled = append(spelled, fmt.Sprintf(`{"name": %q, "type": %s}`, pair[0], pair[1]))
	}
	return fmt.Sprintf(`{"type": "record", "name": %q, "fields": [%s]}`, name, strings.Join(spelled, ", "))
}

// container returns a file with a block for each row.
func container(schema string, rows ...string) []byte {
	const sync = "0123456789abcdef"
	content := datum.AppendText(datum.AppendText([]byte(avro.Magic+"\x02"), "avro.schema"), schema)
	content = append(content, "\x00"+sync...)
	for _, row := range rows {
		content = append(datum.AppendText(append(content, 2), row), sync...)
	}
	return content
}

func long(n int64) string { return string(binary.AppendVarint(nil, n)) }

func check(t *testing.T, got, want string) {
	t.Helper()
	if got != want && (!strings.HasPrefix(want, "error: ") || !strings.Contains(got, want[len("error: "):])) {
		t.Errorf("got\n%.1000s\nwant\n%.1000s", got, want)
	}
}

const manyTypes = `SELECT id, id % 2 = 0 flag, nullif(int(id % 3), 1) few, float(id / 4) f, -id / 8 d, id * -1.5 p,
  id * 1e20BD wide, 'é' || id s, binary('b') bytes, date_from_unix_date(int(-id * 9999)) day, NULL nothing,
  timestamp_micros(id * id) at, make_dt_interval(id) span, array(id, NULL) list, map('k', struct(id)) nest
  FROM range(40)`

func TestEveryCodec(t *testing.T) {
	want := formattest.Text(with(t), written(t, "uncompressed", manyTypes), nil)
	check(t, want, "error: \n1|false|NULL|0.25|-0.125|-1.5|100000000000000000000|é1|b|1942-08-17|NULL|")
	for _, compression := range []string{"snappy", "deflate", "xz", "zstandard"} {
		check(t, formattest.Text(with(t), written(t, compression, manyTypes), nil), want)
	}
	check(t, formattest.Text(with(t), contentOf(t, "testdata/bzip2.avro"), nil),
		"1|12.50|[a, null]|INTERVAL '3' DAY|2024-02-29 01:02:03")
}

func TestEachBlockBelongsToOneMorsel(t *testing.T) {
	const count = 150_000
	ids := formattest.Columns(t, "id BIGINT")
	ordinary := written(t, "uncompressed", fmt.Sprintf("SELECT id, md5(string(id)) s FROM range(%d)", count))
	huge := written(t, "uncompressed", "SELECT id, repeat('x', if(id = 1, 5000000, 70000)) s FROM range(4)")
	mapped := with(t).Mapped(ids, format.Mapping{{Name: "id"}})
	for _, c := range []struct {
		format  avro.Format
		content []byte
		count   int
	}{{with(t), ordinary, count}, {with(t), huge, 4}, {mapped, ordinary, count}} {
		rows, err := formattest.Read(c.format, formattest.File(c.content), ids, source.Always)
		if err != nil || len(rows) != c.count {
			t.Fatalf("%d rows, %v", len(rows), err)
		}
		for i, row := range rows {
			if row.Text != strconv.Itoa(i) {
				t.Fatalf("row %d is %s", i, row.Text)
			}
		}
	}
	rows, _ := formattest.Read(mapped, formattest.File(ordinary), ids, source.Always)
	if last := rows[count-1].Position; last != count-1 {
		t.Errorf("the last row is numbered %d", last)
	}
}

func TestTypes(t *testing.T) {
	logical := func(kind, name string) string { return fmt.Sprintf(`{"type": %q, "logicalType": %s}`, kind, name) }
	for _, c := range []struct{ schema, value, want string }{
		{`["int", "long"]`, "\x00\x03", "-2"},
		{`["null", "float", "double"]`, "\x02\x00\x00\xc0\x3f", "1.5"},
		{`["null", "int", "string"]`, "\x04\x02a", "{null, a}"},
		{`{"type": "enum", "name": "e", "symbols": ["A", "B"]}`, "\x02", "B"},
		{`{"type": "fixed", "name": "f", "size": 2}`, "ab", "ab"},
		{`{"type": "array", "items": "int"}`, "\x03\x04\x02\x04\x02\x06\x00", "[1, 2, 3]"}, // a block with its size
		{`{"type": "map", "values": "null"}`, "\x02\x02k\x00", "{k -> null}"},
		{logical("bytes", `"decimal", "precision": 4, "scale": 2`), "\x04\xff\x6a", "-1.50"},
		{logical("bytes", `"decimal", "precision": 1, "scale": 2`), "\x02a", "a"},
		{logical("bytes", `"decimal", "precision": 1`), "\x02a", "error: out of the range"},
		{logical("long", `"local-timestamp-millis"`), long(-1), "1969-12-31 23:59:59.999"},
		{logical("long", `"timestamp-nanos"`), long(7), "7"},
		{logical("string", `"uuid"`), "\x02u", "u"},
		{`["null", "string"], "default": "no default of its"`, "\x00", "NULL"},
		{`["null", "r"]`, "\x00", "error: is recursive"},
		{`"int"`, "\x02\x02", "error: a block is damaged"},
		{`"string"`, long(1 << 40), "error: cut short"},
		{`{"type": "array", "items": "null"}`, long(1<<40) + "\x00", "error: malformed"},
	} {
		check(t, formattest.Text(with(t), container(record("r", "v", c.schema), c.value), nil), c.want)
	}
}

func TestOptions(t *testing.T) {
	chain := container(record("r", "n", `"int"`, "next", `["null", "r"]`), "\x02\x02\x04\x02\x06\x00")
	check(t, formattest.Text(with(t, "recursiveFieldMaxDepth", "2"), chain, nil), "1|{2}")

	union := container(record("r", "u", `["int", `+record("Pair", "a", `"int"`)+`]`), "\x02\x02")
	columns, _ := with(t, "enableStableIdentifiersForUnionType", "true").Infer([]format.File{formattest.File(union)})
	check(t, columns[0].Type.String(), "struct<member_int:int,member_Pair:struct<a:int>>")

	pair := container(record("r", "a", `"int"`, "b", `"int"`), "\x02\x04")
	swapped := formattest.Columns(t, "B BIGINT, a TINYINT")
	check(t, formattest.Text(with(t), pair, swapped), "2|1")
	check(t, formattest.Text(with(t, "positionalFieldMatching", "true"), pair, swapped), "1|2")
	check(t, formattest.Text(with(t, "ignoreExtension", "false"), pair, swapped), "")
	check(t, formattest.Text(with(t), pair, formattest.Columns(t, "a STRING")), "error: int cannot be read as STRING")

	hive, day := contentOf(t, "testdata/hive.avro"), formattest.Columns(t, "d DATE")
	check(t, formattest.Text(with(t), hive, day), "1500-01-11")
	check(t, formattest.Text(with(t).OfHive(), hive, day), "1500-01-02")
	check(t, formattest.Text(with(t, "datetimeRebaseMode", "LEGACY"), hive, day), "1500-01-02")
	check(t, formattest.Text(with(t, "datetimeRebaseMode", "EXCEPTION"), hive, day), "error: READ_ANCIENT_DATETIME")
}

func TestAnEvolvedSchema(t *testing.T) {
	const enum = `{"type": "enum", "name": "e", "symbols": `
	content := container(record("r", "n", `"int"`, "gone", `"string"`, "e", enum+`["A", "B"]}`, "u", `["null", "int"]`),
		"\x02\x02x\x02\x02\x06")
	for _, c := range [][]string{
		{"1.0|3", "n", `"double"`, "u", `"long"`},
		{"1", "renamed", `["null", "long"], "aliases": ["n"]`},
		{"Z", "e", enum + `["Z", "A"], "default": "Z"}`},
		{"error: lacks the symbol B", "e", enum + `["A"]}`},
		{"NULL|[1.5]|{k -> {é}}", "a", `["null", "int"], "default": null`,
			"b", `{"type": "array", "items": "float"}, "default": [1.5]`,
			"c", `{"type": "map", "values": ` + record("s", "s", `"string"`) + `}, "default": {"k": {"s": "é"}}`},
		{"error: no default", "added", `"int"`},
		{"error: int cannot be read as string", "n", `"string"`},
	} {
		check(t, formattest.Text(with(t, "avroSchema", record("r", c[1:]...)), content, nil), c[0])
	}
}

func TestMappedColumnsAreFoundByTheirIDs(t *testing.T) {
	pairs := record("pair", "key", `"int", "field-id": 3`,
		"value", `["null", `+record("s", "x", `"int", "field-id": 5`, "y", `"int", "field-id": 6`)+`], "field-id": 4`)
	content := container(record("r",
		"a", `"int", "field-id": 1`,
		"b", `{"type": "array", "logicalType": "map", "items": `+pairs+`}, "field-id": 2`,
	), "\x02"+"\x02\x04\x02\x06\x08\x00")
	id := func(id int32, parts ...format.StoredField) format.StoredField {
		return format.StoredField{ID: id, ByID: true, Parts: parts}
	}
	columns := formattest.Columns(t, "a MAP<INT, STRUCT<x: BIGINT, y: INT>>, b BIGINT, c INT")
	mapped := with(t).Mapped(columns, format.Mapping{id(2, id(3), id(4, id(6), id(98))), id(1), id(99)})
	check(t, formattest.Text(mapped, content, columns), "{2 -> {4, null}}|1")
	stored, ids, _ := with(t).Stored(formattest.File(content))
	check(t, fmt.Sprint(stored[1].Type, ids[1].Part(1).Part(0)), "map<int,struct<x:int,y:int>> {x 5 true []}")
	check(t, formattest.Text(mapped, contentOf(t, "testdata/hive.avro"), columns), "error: by their ids")
}

func TestSchemasAndValuesWithoutEnd(t *testing.T) {
	doubling := record("r0", "a", `"int"`)
	for i := range 60 {
		doubling = record(fmt.Sprint("r", i+1), "a", doubling, "b", fmt.Sprintf(`"r%d"`, i))
	}
	check(t, formattest.Text(with(t), container(doubling), nil), "error: too large")

	deep := container(record("r", "next", `["null", "r"]`, "n", `"int"`), strings.Repeat("\x02", 1<<20))
	check(t, formattest.Text(with(t), deep, formattest.Columns(t, "n INT")), "error: nested too deeply")
}

func FuzzDamagedAvro(f *testing.F) {
	formattest.FuzzDamage(f, with(f),
		written(f, "uncompressed", manyTypes),
		written(f, "snappy", manyTypes),
		written(f, "zstandard", manyTypes),
		contentOf(f, "testdata/hive.avro"),
	)
}
