package column

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/internal/data/arrowvec"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/test/valuesample"
	"matchbook/engine/types"
)

// stored is a column as the Arrow library writes it.
type stored struct {
	*file.Reader
	content []byte
	account *mem.Account
}

func store(t *testing.T, values *vec.Vector, options ...pq.WriterProperty) stored {
	schema := arrowvec.Schema(valuesample.StructOf(values.Type).Fields)
	var content bytes.Buffer
	w, err := pqarrow.NewFileWriter(schema, &content, pq.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err != nil {
		t.Fatal(err)
	}
	if err := w.Write(arrowvec.Export(schema, &vec.Batch{Cols: []*vec.Vector{values}, Len: values.Len()})); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	r, err := file.NewParquetReader(bytes.NewReader(content.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	return stored{Reader: r, content: content.Bytes()}
}

// open returns a reader, and the paths of the leaves that it reads.
func (s stored) open(t *testing.T, as, pruned *types.Type) (*Reader, []string) {
	node, err := NewSchema("test", s.MetaData().Schema).Column(0)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	r := NewReader(node, as, pruned, s.account)
	t.Cleanup(r.Close)
	err = r.Open(func(leaf *Node) (page.Chunk, error) {
		paths = append(paths, leaf.Leaf.Path())
		recorded := s.MetaData().RowGroups[0].Columns[leaf.Index].MetaData
		start := recorded.DataPageOffset
		if recorded.IsSetDictionaryPageOffset() {
			start = recorded.GetDictionaryPageOffset()
		}
		return page.Chunk{
			File:        bytes.NewReader(s.content),
			Start:       start,
			End:         start + recorded.TotalCompressedSize,
			Values:      recorded.NumValues,
			Size:        recorded.TotalUncompressedSize,
			Compression: compress.Compression(recorded.Codec),
		}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return r, paths
}

// compare reads runs of any length, skips some, and takes only some rows of others.
func compare(t *testing.T, random *rand.Rand, r *Reader, want *vec.Vector) {
	t.Helper()
	for start, n := 0, 0; start < want.Len(); start += n {
		n = min(1+random.IntN(1<<random.IntN(10)), want.Len()-start)
		if random.IntN(4) == 0 {
			continue
		}
		var rows []int32
		for row := random.IntN(2 * n); row < n; row += 1 + random.IntN(9) {
			rows = append(rows, int32(row))
		}

		got, err := r.Read(start, n, rows)
		if err != nil {
			t.Fatal(err)
		}
		if rows == nil {
			rows = vec.Identity(n)
		}
		if got.Len() != len(rows) {
			t.Fatalf("got %d rows, want %d", got.Len(), len(rows))
		}
		for i, row := range rows {
			if at := start + int(row); !reflect.DeepEqual(got.Get(i), want.Get(at)) {
				t.Fatalf("row %d is %v, want %v", at, got.Get(i), want.Get(at))
			}
		}
	}
}

func randomColumn(random *rand.Rand, t *types.Type, rarity int) *vec.Vector {
	return valuesample.New(random, rarity, 1000).Column(t, 3000)
}

func TestEveryShapeInEveryLayout(t *testing.T) {
	small := []pq.WriterProperty{pq.WithDataPageSize(200), pq.WithBatchSize(37)}
	layouts := map[string][]pq.WriterProperty{
		"one page":         {pq.WithCompression(compress.Codecs.Snappy)},
		"small pages":      small,
		"plain":            append(small, pq.WithDictionaryDefault(false)),
		"dictionary fills": append(small, pq.WithDictionaryPageSizeLimit(2000)),
		"version 2": append(small, pq.WithDataPageVersion(pq.DataPageV2),
			pq.WithCompression(compress.Codecs.Gzip)),
	}
	for name, options := range layouts {
		for _, shape := range valuesample.Shapes {
			t.Run(name+"/"+shape.String(), func(t *testing.T) {
				random := rand.New(rand.NewPCG(1, 2))
				for _, rarity := range []int{1, 4, 500} {
					want := randomColumn(random, shape, rarity)
					r, _ := store(t, want, options...).open(t, shape, nil)
					compare(t, random, r, want)
				}
			})
		}
	}
}

func TestEveryEncoding(t *testing.T) {
	for encoding, leaves := range map[pq.Encoding][]*types.Type{
		pq.Encodings.DeltaBinaryPacked:    {types.Int, types.Long},
		pq.Encodings.DeltaLengthByteArray: {types.String},
		pq.Encodings.DeltaByteArray:       {types.String},
		pq.Encodings.ByteStreamSplit:      {types.Int, types.Double},
		pq.Encodings.RLE:                  {types.Boolean},
	} {
		for _, leaf := range leaves {
			t.Run(encoding.String()+"/"+leaf.String(), func(t *testing.T) {
				random := rand.New(rand.NewPCG(3, 4))
				want := randomColumn(random, valuesample.ArrayOf(leaf), 10)
				file := store(t, want, pq.WithDictionaryDefault(false), pq.WithEncoding(encoding),
					pq.WithDataPageSize(4000))
				r, _ := file.open(t, want.Type, nil)
				compare(t, random, r, want)
			})
		}
	}
}

func TestAPageLargerThanMemoryIsReadFromDisk(t *testing.T) {
	want := vec.New(valuesample.ArrayOf(types.String))
	for i := range 40 {
		want.AppendValue([]any{strings.Repeat("long ", largePage/150) + fmt.Sprint(i), nil, "short"})
	}
	pool := mem.NewPool(largePage)
	pool.Configure(largePage, t.TempDir(), false)
	whole := []pq.WriterProperty{pq.WithDataPageSize(1 << 30), pq.WithDictionaryPageSizeLimit(1 << 30)}
	for name, options := range map[string][]pq.WriterProperty{
		"dictionary": append(whole, pq.WithCompression(compress.Codecs.Snappy)),
		"plain":      append(whole, pq.WithDictionaryDefault(false), pq.WithCompression(compress.Codecs.Zstd)),
		"version 2": append(whole, pq.WithDictionaryDefault(false), pq.WithCompression(compress.Codecs.Snappy),
			pq.WithDataPageVersion(pq.DataPageV2)),
	} {
		file := store(t, want, options...)
		file.account = pool.Open()
		r, _ := file.open(t, want.Type, nil)
		compare(t, rand.New(rand.NewPCG(5, 6)), r, want)
		if l := r.leaves[0].(*repeatedLeaf); l.spooled.file == nil && l.dictionary.spooled.file == nil {
			t.Errorf("%s: no page went to disk", name)
		}
	}
}

func TestOnlyWantedLeavesAreRead(t *testing.T) {
	whole := valuesample.ArrayOf(valuesample.StructOf(types.Long, types.String))
	onlyB := valuesample.ArrayOf(types.Struct(whole.Elem.Fields[1]))
	onlyNew := valuesample.ArrayOf(types.Struct(types.Field{Name: "new", Type: types.Int}))
	values := vec.New(whole)
	values.AppendValue([]any{[]any{int64(1), "x"}, nil})
	file := store(t, values)

	for _, c := range []struct {
		as, pruned *types.Type
		leaves     string
		want       string
	}{
		{whole, onlyB, "[a.list.element.b]", "[[<nil> x] <nil>]"},
		{onlyB, nil, "[a.list.element.b]", "[[x] <nil>]"},
		{onlyNew, nil, "[a.list.element.a]", "[[<nil>] <nil>]"},
	} {
		r, leaves := file.open(t, c.as, c.pruned)
		got, err := r.Read(0, 1, nil)
		if err != nil {
			t.Fatal(err)
		}
		if fmt.Sprint(leaves) != c.leaves || fmt.Sprint(got.Get(0)) != c.want {
			t.Errorf("as %s: read %v from %v, want %s from %s", c.as, got.Get(0), leaves, c.want, c.leaves)
		}
	}
}
