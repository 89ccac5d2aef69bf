package jsonl

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/types"
)

func TestFlatRecordsAreReadAsTheParserReadsThem(t *testing.T) {
	kinds := []*types.Type{
		types.String, types.Byte, types.Int, types.Long, types.Double, types.Decimal(5, 1), types.Boolean, types.Date,
		types.Timestamp,
		types.Binary,
		types.Variant,
		types.Array(types.Int, true),
		types.Struct(types.Field{Name: "a", Type: types.Int, Nullable: true}),
	}
	var fields []types.Field
	for i, kind := range kinds {
		fields = append(fields, types.Field{Name: string(rune('a' + i)), Type: kind, Nullable: true})
	}
	values := strings.Split(`0|-0|7|-7|007|-|300|3000000000|1.5|-0.25|1.|.5|1.2.3|1e3|+1|null|true|false|tru|`+
		`""|"7"|" x "|"a\"b"|"é,}"|"NaN"|"2025-01-02"|"2025-01-02T03:04:05Z"|[1]|{"a":1}|'q'|`, "|")
	j, r := codec.JSONOf(codec.NewOptions(nil), plan.Env{Zone: time.UTC}), rand.New(rand.NewPCG(1, 2))
	flat, read, accepted := newFlatReader(j, fields), j.Reader(types.Struct(fields...)), 0
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	for range 20_000 {
		var members []string
		for range 1 + r.IntN(3) {
			members = append(members, `"`+string(rune('a'+r.IntN(len(fields)+1)))+pick(`":`, `": `)+pick(values...))
		}
		record := "{" + strings.Join(members, pick(",", ", ")) + pick("}", "}", "}", ",}", "", "}x")
		if !flat.split(record) {
			continue
		}
		rows := &lines.Rows{Batch: *vec.NewBatch(kinds)}
		clean := flat.store(rows)
		object, _, ok := j.Syntax.Parse(record)
		want, wantClean := read(object)
		if !ok || clean != wantClean || fmt.Sprintf("%#v", rows.Row(0)) != fmt.Sprintf("%#v", want) {
			t.Fatalf("%s gave %v, %t; want %v, %t", record, rows.Row(0), clean, want, wantClean && ok)
		}
		accepted++
	}
	if accepted < 1000 {
		t.Errorf("only %d records were flat", accepted)
	}
}
