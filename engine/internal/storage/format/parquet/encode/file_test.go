package encode

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/decimal"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/test/valuesample"
	"matchbook/engine/types"
)

func vectorOf(t *types.Type, values ...any) *vec.Vector {
	v := vec.New(t).Reset(len(values))
	for i, value := range values {
		v.Set(i, value)
	}
	return v
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, to io.Writer, v *vec.Vector, codec compress.Compression) {
	f := must(NewFile(to, Schema{Columns: valuesample.StructOf(v.Type).Fields}, codec, "key", "value"))
	if err := f.Append(must(f.Encode(&vec.Batch{Cols: []*vec.Vector{v}, Len: v.Len()}))); err != nil {
		t.Fatal(err)
	}
	if err := f.Close(); err != nil {
		t.Fatal(err)
	}
}

// roundTrip checks that the Arrow library reads what v holds.
func roundTrip(t *testing.T, v *vec.Vector, codec compress.Compression) *file.Reader {
	t.Helper()
	var content bytes.Buffer
	write(t, &content, v, codec)
	stored := must(file.NewParquetReader(bytes.NewReader(content.Bytes())))
	library := must(pqarrow.NewFileReader(stored, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))

	got := vec.New(v.Type)
	for _, part := range must(library.ReadTable(t.Context())).Column(0).Data().Chunks() {
		got.Append(arrowvec.Import(part, v.Type), nil)
	}
	if got.Len() != v.Len() {
		t.Fatalf("%s: got %d rows, want %d", v.Type, got.Len(), v.Len())
	}
	for i := range v.Len() {
		if got, want := fmt.Sprint(got.Get(i)), fmt.Sprint(v.Get(i)); got != want {
			t.Fatalf("%s: row %d of %d is %.99s, want %.99s", v.Type, i, v.Len(), got, want)
		}
	}
	return stored
}

func TestTheLibraryReadsRandomValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, shape := range valuesample.Shapes {
		for _, rarity := range []int{1, 3, 200, valuesample.Never} {
			for _, distinct := range []uint64{1, 5, 300, 1 << 60} {
				v := valuesample.New(random, rarity, distinct).Column(shape, 1+random.IntN(2500))
				roundTrip(t, v, compress.Codecs.Snappy)

				rows := make([]int32, 1+random.IntN(200)) // a view's lists lie in any order, and under NULLs too
				for i := range rows {
					rows[i] = int32(random.IntN(v.Len()+v.Len()/4+1) - v.Len()/4 - 1)
				}
				roundTrip(t, new(vec.Vector).GatherOrNull(v, rows), compress.Codecs.Snappy)
			}
		}
	}
}

func TestTheLibraryReadsEachCodec(t *testing.T) {
	g := valuesample.New(rand.New(rand.NewPCG(3, 4)), 9, 1<<60)
	c := compress.Codecs
	for _, codec := range []compress.Compression{c.Uncompressed, c.Zstd, c.Gzip, c.Brotli, c.Lz4Raw} {
		for _, shape := range []*types.Type{types.Long, types.String} {
			roundTrip(t, vectorOf(shape, g.Values(shape, 3000)...), codec)
			roundTrip(t, vectorOf(shape, nil), codec)
		}
	}
}

func TestPagesEndAtTheirSize(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	nested := valuesample.StructOf(valuesample.ArrayOf(types.Long))
	for _, shape := range []*types.Type{types.String, valuesample.ArrayOf(types.String), nested} {
		for _, rarity := range []int{20, valuesample.Never} {
			v := valuesample.New(random, rarity, 1<<60).Column(shape, 90_000)
			pages := must(roundTrip(t, v, compress.Codecs.Uncompressed).RowGroup(0).GetColumnPageReader(0))
			count := 0
			for pages.Next() {
				count++
				if size := len(pages.Page().Data()); size > pageBytes+pageBytes/8 {
					t.Errorf("%s: a page has %d bytes", shape, size)
				}
			}
			if count < 2 {
				t.Errorf("%s: there are %d pages", shape, count)
			}
		}
	}
}

func TestADictionaryIsUsedWhereValuesRepeat(t *testing.T) {
	const rows = 1 << 17
	for name, c := range map[string]struct {
		value func(i int64) int64
		want  bool
	}{
		"all different":   {func(i int64) int64 { return i }, false},
		"a long cycle":    {func(i int64) int64 { return i % 20_000 }, true},
		"long runs":       {func(i int64) int64 { return i / 1000 }, true},
		"different later": {func(i int64) int64 { return max(i, rows/2) }, false},
	} {
		v := vec.New(types.Long).Reset(rows)
		for i := range rows {
			vec.Values[int64](v)[i] = c.value(int64(i))
		}
		chunk := must(roundTrip(t, v, compress.Codecs.Snappy).MetaData().RowGroup(0).ColumnChunk(0))
		if got := slices.Contains(chunk.Encodings(), pq.Encodings.RLEDict); got != c.want {
			t.Errorf("%s: the encodings are %v", name, chunk.Encodings())
		}
	}
}

func TestStatistics(t *testing.T) {
	const none = "none"
	minusZero := math.Copysign(0, -1)
	for _, c := range []struct {
		t      *types.Type
		values []any
		want   string
	}{
		{types.Boolean, []any{true, true}, "01 01"},
		{types.Byte, []any{int8(3), int8(-1)}, "ffffffff 03000000"},
		{types.Long, nil, none},
		{types.Float, []any{float32(0)}, "00000080 00000000"},
		{types.Double, []any{minusZero}, "0000000000000080 0000000000000000"},
		{types.Double, []any{minusZero, 0.0, 2.0}, "0000000000000080 0000000000000040"},
		{types.Double, []any{1.0, math.NaN(), 2.0}, none},
		{types.Float, []any{float32(math.NaN()), float32(1)}, none},
		{types.Decimal(4, 0), []any{decimal.FromInt64(1), decimal.FromInt64(-2)}, "feffffff 01000000"},
		{
			types.Decimal(19, 0), []any{decimal.FromInt64(1), decimal.FromInt64(-2)},
			"fffffffffffffffffe 000000000000000001",
		},
		{types.String, []any{"z", "é", ""}, " c3a9"},
		{types.String, []any{"a\x00", "a", "a\x00\x00"}, "61 610000"},
		{types.String, []any{"AAAAAAAA2", "AAAAAAAA3", "AAAAAAAA1"}, "414141414141414131 414141414141414133"},
		{types.String, []any{"a", strings.Repeat("b", maxBoundBytes+1)}, none},
	} {
		for _, copies := range []int{1, 20} { // which have a dictionary
			v := vectorOf(c.t, slices.Repeat(append(c.values, nil), copies)...)
			stats := roundTrip(t, v, compress.Codecs.Snappy).MetaData().RowGroups[0].Columns[0].MetaData.Statistics
			got := none
			if stats.IsSetMinValue() || stats.IsSetMaxValue() {
				got = fmt.Sprintf("%x %x", stats.MinValue, stats.MaxValue)
			}
			if got != c.want || stats.GetNullCount() != int64(copies) {
				t.Errorf("%s %.9v: got %q and %d NULLs, want %q", c.t, c.values, got, stats.GetNullCount(), c.want)
			}
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	for _, shape := range []*types.Type{types.Long, types.String, valuesample.ArrayOf(types.Int)} {
		for _, distinct := range []uint64{100, 1 << 60} {
			v := valuesample.New(rand.New(rand.NewPCG(1, 2)), 20, distinct).Column(shape, 1<<17)
			b.Run(fmt.Sprint(shape, "/", distinct), func(b *testing.B) {
				b.SetBytes(v.Bytes())
				for b.Loop() {
					write(b, io.Discard, v, compress.Codecs.Snappy)
				}
			})
		}
	}
}
