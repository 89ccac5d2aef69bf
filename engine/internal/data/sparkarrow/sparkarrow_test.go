package sparkarrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/datetime"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

func field(name string, t *types.Type) types.Field {
	return types.Field{Name: name, Type: t, Nullable: true}
}

func decodeRows(stream []byte, columns ...types.Field) (rows [][]any, err error) {
	err = Decode(stream, columns, func(b *vec.Batch) error {
		for i := range b.Len {
			rows = append(rows, b.Row(i))
		}
		return nil
	})
	return rows, err
}

func encode(t testing.TB, columns []types.Field, b *vec.Batch) []byte {
	t.Helper()
	stream, err := NewEncoder(columns, time.UTC).Encode(b)
	if err != nil {
		t.Fatal(err)
	}
	return stream
}

// everyType returns n rows, in which each column is NULL now and then.
func everyType(t testing.TB, n int) ([]types.Field, *vec.Batch) {
	t.Helper()
	checked, err := variant.OpenChecked("\x01\x00\x00", "\x0c\x07")
	if err != nil {
		t.Fatal(err)
	}
	var builder variant.Builder
	_, data := checked.Parts()
	seven := builder.Finish(variant.Data(data))

	twins := types.Struct(field("x", types.Int), field("x", types.String), field("v", types.Variant))
	samples := []struct {
		t     *types.Type
		value func(i int) any
	}{
		{types.Null, func(int) any { return nil }},
		{types.Boolean, func(i int) any { return i%3 == 0 }},
		{types.Byte, func(i int) any { return int8(i) }},
		{types.Short, func(i int) any { return int16(-i) }},
		{types.Date, func(i int) any { return int32(i) }},
		{types.Timestamp, func(i int) any { return int64(i) << 33 }},
		{types.Float, func(i int) any { return float32(i) / 2 }},
		{types.Double, func(i int) any { return float64(i) / -4 }},
		{types.Decimal(10, 2), func(i int) any { return decimal.FromInt64(int64(-i)) }},
		{types.Decimal(38, 0), func(i int) any { return decimal.Int128{Hi: int64(i), Lo: 1} }},
		{types.String, func(i int) any { return strings.Repeat("é\xff", i%9) }},
		{types.Binary, func(i int) any { return fmt.Sprint(i) }},
		{types.YearMonth, func(i int) any { return int32(i) }},
		{types.DayTime, func(i int) any { return int64(i) }},
		{types.CalendarInterval, func(i int) any { return datetime.Interval{Months: 1, Days: 2, Micros: int64(i)} }},
		{types.Variant, func(int) any { return seven }},
		{twins, func(i int) any { return []any{int32(i), nil, seven} }},
		{types.Array(twins, true), func(i int) any { return []any{nil, []any{nil, "a", seven}}[:i%3] }},
		{types.Map(types.String, types.Long, true), func(i int) any {
			return vec.Map{Keys: []any{"k", fmt.Sprint(i)}, Values: []any{nil, int64(i)}}
		}},
	}
	var columns []types.Field
	rows := make([][]any, n)
	for c, sample := range samples {
		columns = append(columns, field("c", sample.t))
		for i := range rows {
			rows[i] = append(rows[i], sample.value(i))
			if (i+c)%5 == 0 {
				rows[i][c] = nil
			}
		}
	}
	return columns, vec.BatchOf(types.Struct(columns...).Children(), rows)
}

func TestEveryTypeAndFormComesBack(t *testing.T) {
	columns, flat := everyType(t, 2*vec.BatchSize+5)
	constant := &vec.Batch{Len: 9}
	for _, column := range flat.Cols {
		constant.Cols = append(constant.Cols, new(vec.Vector).Repeat(column, 2, 9))
	}
	coded := flat.Clone()
	dictionary := vec.BatchOf([]*types.Type{types.String}, [][]any{{"a"}, {"bc"}}).Cols[0]
	codes := coded.Cols[10].ResetDict(dictionary, flat.Len)
	for i := range codes {
		codes[i] = int32(i % 2)
	}
	coded.Cols[10].SetNull(3)

	for name, b := range map[string]*vec.Batch{
		"flat":     flat,
		"empty":    flat.Empty(),
		"one row":  new(vec.Batch).Slice(flat, 1, 2),
		"slice":    new(vec.Batch).Slice(flat, 11, 40),
		"gathered": new(vec.Batch).Gather(flat, []int32{70, 2, 2, 8, 4000, 1, 0, 17, 5}),
		"constant": constant,
		"coded":    coded,
	} {
		rows, err := decodeRows(encode(t, columns, b), columns...)
		if err != nil || len(rows) != b.Len {
			t.Fatalf("%s: %d rows of %d, %v", name, len(rows), b.Len, err)
		}
		exported := arrowvec.Export(arrowvec.Schema(columns), b)
		imported := &vec.Batch{Len: b.Len}
		for c, column := range columns {
			imported.Cols = append(imported.Cols, arrowvec.Import(exported.Column(c), column.Type))
		}
		for i, row := range rows {
			if want := b.Row(i); !reflect.DeepEqual(row, want) || !reflect.DeepEqual(imported.Row(i), want) {
				t.Fatalf("%s: row %d is %v and %v, want %v", name, i, row, imported.Row(i), want)
			}
		}
	}
}

func TestAStreamHasOneBatchEvenWithoutRowsOrColumns(t *testing.T) {
	columns, empty := everyType(t, 0)
	for want, stream := range map[int64][]byte{0: encode(t, columns, empty), 3: encode(t, nil, &vec.Batch{Len: 3})} {
		reader, err := ipc.NewReader(bytes.NewReader(stream))
		if err != nil || !reader.Next() || reader.RecordBatch().NumRows() != want || reader.Next() {
			t.Errorf("no single batch of %d rows: %v", want, err)
		}
	}
	if rows, err := decodeRows(encode(t, nil, &vec.Batch{Len: 3})); err != nil || len(rows) != 3 {
		t.Errorf("got %v, %v", rows, err)
	}
}

func TestExportSharesNothingAndHidesWhatNullRowsHeld(t *testing.T) {
	columns := []types.Field{field("n", types.Long), field("s", types.String), field("m", types.Long)}
	b := vec.BatchOf(types.Struct(columns...).Children(), [][]any{{int64(1), "ab", int64(7)}})
	b.Cols[2].SetNull(0)
	exported := arrowvec.Export(arrowvec.Schema(columns), b)
	b.Cols[0].Set(0, int64(2))
	b.Cols[1].Heap[0] = 'x'
	got := fmt.Sprint(exported.Column(0), exported.Column(1), exported.Column(2).(*array.Int64).Int64Values())
	if got != `[1] ["ab"] [0]` {
		t.Error(got)
	}
}

func TestTheSchemaIsSparks(t *testing.T) {
	zone, _ := datetime.LoadZone("+1:00")
	required := func(name string) types.Field { return types.Field{Name: name, Type: types.Int} }
	columns := []types.Field{
		required("a"), required("a"), {Name: "n", Type: types.Null},
		field("t", types.Timestamp), field("l", types.TimestampNTZ), field("i", types.CalendarInterval),
		field("r", types.Array(types.Int, false)), field("m", types.Map(types.Int, types.Int, false)),
		field("s", types.Struct(required("x"), field("y", types.Int), required("x"))), field("v", types.Variant),
	}
	var got []string
	for _, f := range NewEncoder(columns, zone).schema.Fields() {
		got = append(got, fmt.Sprint(f.Name, " ", f.Type, " ", f.Nullable))
	}
	want := []string{
		"a int32 false", "a int32 false", "n null true",
		"t timestamp[us, tz=+01:00] true", "l timestamp[us] true", "i month_day_nano_interval true",
		"r list<element: int32> true", "m map<int32, int32, items_non_nullable> true",
		"s struct<x_0: int32, y: int32 nullable, x_1: int32> true", "v struct<value: binary, metadata: binary> true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}

	columns[2].Nullable = true
	columns = slices.Delete(columns, 8, 9)
	found, err := Columns(encode(t, columns, vec.NewBatch(types.Struct(columns...).Children())))
	if err != nil || !reflect.DeepEqual(found, columns) {
		t.Errorf("got %v, %v", found, err)
	}
}

func streamOf(t *testing.T, column arrow.Array, options ...ipc.Option) []byte {
	t.Helper()
	schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: column.DataType(), Nullable: true}}, nil)
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, append(options, ipc.WithSchema(schema))...)
	batch := array.NewRecordBatch(schema, []arrow.Array{column}, int64(column.Len()))
	if err := errors.Join(writer.Write(batch), writer.Close()); err != nil {
		t.Fatal(err)
	}
	return stream.Bytes()
}

func streamOfJSON(t *testing.T, stored arrow.DataType, values string, options ...ipc.Option) []byte {
	t.Helper()
	column, _, err := array.FromJSON(memory.DefaultAllocator, stored, strings.NewReader(values))
	if err != nil {
		t.Fatal(err)
	}
	return streamOf(t, column, options...)
}

var (
	int32Type = arrow.PrimitiveTypes.Int32
	codedText = &arrow.DictionaryType{IndexType: int32Type, ValueType: arrow.BinaryTypes.String}
)

func TestOtherLayoutsOfTheSameValuesAreRead(t *testing.T) {
	renamed := arrow.StructOf(arrow.Field{Name: "b", Type: int32Type}, arrow.Field{Name: "a", Type: int32Type})
	for _, c := range []struct {
		stored arrow.DataType
		values string
		t      *types.Type
		want   string
	}{
		{arrow.BinaryTypes.LargeString, `["a", null]`, types.String, "[[a] [<nil>]]"},
		{arrow.BinaryTypes.StringView, `["a"]`, types.String, "[[a]]"},
		{codedText, `["a", null, "a"]`, types.String, "[[a] [<nil>] [a]]"},
		{arrow.FixedWidthTypes.Timestamp_ns, `[-1, 2500]`, types.Timestamp, "[[-1] [2]]"},
		{arrow.FixedWidthTypes.Duration_s, `[2]`, types.DayTime, "[[2000000]]"},
		{arrow.PrimitiveTypes.Uint8, `[255]`, types.Long, "[[255]]"},
		{arrow.Null, `[null]`, types.Array(types.Int, true), "[[<nil>]]"},
		{arrow.LargeListOf(int32Type), `[[1], []]`, types.Array(types.Long, false), "[[[1]] [[]]]"},
		{renamed, `[{"b": 1, "a": 2}]`, types.Struct(field("a", types.Int), field("b", types.Int)), "[[[1 2]]]"},
	} {
		rows, err := decodeRows(streamOfJSON(t, c.stored, c.values, ipc.WithZstd()), field("c", c.t))
		if err != nil || fmt.Sprint(rows) != c.want {
			t.Errorf("%s: got %v, %v", c.stored, rows, err)
		}
	}
}

func TestWhatDoesNotFitIsRefused(t *testing.T) {
	for _, c := range []struct {
		stored arrow.DataType
		values string
		t      *types.Type
		want   string
	}{
		{arrow.PrimitiveTypes.Int64, `[1]`, types.Int, "is bigint, and not int"},
		{arrow.PrimitiveTypes.Float64, `[1]`, types.Long, "is double, and not bigint"},
		{&arrow.TimestampType{}, `[1]`, types.Timestamp, "is timestamp_ntz"},
		{arrow.FixedWidthTypes.Timestamp_s, `[1000000000000000]`, types.Timestamp, "out of the range"},
		{arrow.FixedWidthTypes.Time32s, `[1]`, types.Int, "does not support"},
		{&arrow.Decimal128Type{Precision: 5, Scale: 1}, `["1.5"]`, types.Decimal(5, 2), "is decimal(5,1)"},
		{&arrow.Decimal128Type{Precision: 5}, `["1000"]`, types.Decimal(3, 0), "too large"},
		{arrow.ListOf(int32Type), `[[null]]`, types.Array(types.Int, false), "a NULL where"},
		{arrow.ListOf(int32Type), `[[1]]`, types.Array(types.String, true), "is array<int>"},
		{variantType, `[{"value": "", "metadata": ""}]`, types.Variant, "MALFORMED_VARIANT"},
	} {
		_, err := decodeRows(streamOfJSON(t, c.stored, c.values), field("c", c.t))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s as %s: got %v", c.stored, c.t, err)
		}
	}
	if _, err := decodeRows(streamOfJSON(t, int32Type, `[1]`)); err == nil {
		t.Error("a column too many was read")
	}
}

func TestPositionsOutOfRangeAreRefused(t *testing.T) {
	words := func(values ...int32) []byte { return arrow.GetBytes(values) }
	for _, c := range []struct {
		stored       arrow.DataType
		values       string
		t            *types.Type
		sound, wrong []byte
	}{
		{arrow.BinaryTypes.String, `["a", "bc"]`, types.String, words(0, 1, 3), words(0, 99, 3)},
		{arrow.ListOf(int32Type), `[[7], [7, 7]]`, types.Array(types.Int, true), words(0, 1, 3), words(0, 99, 3)},
		{codedText, `["a", "b", "b", "a"]`, types.String, words(0, 1, 1, 0), words(0, 1, 2, 0)},
	} {
		stream := streamOfJSON(t, c.stored, c.values)
		copy(stream[bytes.LastIndex(stream, c.sound):], c.wrong)
		if _, err := decodeRows(stream, field("c", c.t)); !errors.Is(err, &sqlerr.Error{Class: UnreadableClass}) {
			t.Errorf("%s: got %v", c.stored, err)
		}
	}
}

func TestACompressionBombIsRefused(t *testing.T) {
	const rows = 1234
	stream := streamOfJSON(t, int32Type, "["+strings.Repeat("0,", rows-1)+"0]", ipc.WithZstd())
	claimed := stream[bytes.LastIndex(stream, binary.LittleEndian.AppendUint64(nil, 4*rows)):]
	binary.LittleEndian.PutUint64(claimed, 1<<30)
	if _, err := decodeRows(stream, field("c", types.Int)); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Error(err)
	}
}

func TestAnIntervalThatArrowCannotHoldIsAnError(t *testing.T) {
	b := vec.BatchOf([]*types.Type{types.CalendarInterval}, [][]any{{datetime.Interval{Micros: math.MaxInt64}}})
	_, err := NewEncoder([]types.Field{field("i", types.CalendarInterval)}, time.UTC).Encode(b)
	if !errors.Is(err, &sqlerr.Error{Class: "INTERVAL_ARITHMETIC_OVERFLOW"}) {
		t.Error(err)
	}
}

// Whatever is accepted must be safe to read, which decodeRows does outside of any recovery.
func TestDamageNeverPanics(t *testing.T) {
	columns, b := everyType(t, 6)
	stream := encode(t, columns, b)
	refused := 0
	for at := range stream {
		damaged := slices.Clone(stream)
		damaged[at] ^= 0x84
		_, err := decodeRows(damaged, columns...)
		refused += vec.Bit(err != nil)
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
	for _, size := range []int{0, 3, 100, len(stream) - 20} {
		if _, err := decodeRows(stream[:size], columns...); err == nil {
			t.Errorf("the first %d bytes were read", size)
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	columns := []types.Field{
		field("id", types.Long), field("x", types.Double), field("name", types.String),
		field("price", types.Decimal(12, 2)), field("sparse", types.Int),
	}
	rows := make([][]any, 1<<16)
	for i := range rows {
		rows[i] = []any{int64(i), float64(i), fmt.Sprint("name ", i), decimal.FromInt64(int64(i)), nil}
		if i%3 == 0 {
			rows[i][4] = int32(i)
		}
	}
	batch := vec.BatchOf(types.Struct(columns...).Children(), rows)
	for b.Loop() {
		b.SetBytes(int64(len(encode(b, columns, batch))))
	}
}
