package folder_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"

	"matchbook/engine/test/formattest"
	"matchbook/engine/test/sqltest"
)

// layouts are the ways of other writers: small pages of either version, and each encoding.
var layouts = [][]pq.WriterProperty{
	{},
	{pq.WithCompression(compress.Codecs.Snappy)},
	{pq.WithDictionaryDefault(false), pq.WithCompression(compress.Codecs.Snappy)},
	{pq.WithDictionaryDefault(false), pq.WithCompression(compress.Codecs.Zstd), pq.WithDataPageVersion(pq.DataPageV2)},
	{
		pq.WithDictionaryDefault(false),
		pq.WithDataPageVersion(pq.DataPageV2),
		pq.WithEncodingFor("n", pq.Encodings.DeltaBinaryPacked),
		pq.WithEncodingFor("few", pq.Encodings.ByteStreamSplit),
		pq.WithEncodingFor("flag", pq.Encodings.RLE),
		pq.WithEncodingFor("s", pq.Encodings.DeltaByteArray),
		pq.WithEncodingFor("nest.key_value.key", pq.Encodings.DeltaLengthByteArray),
	},
}

var damagedReadings = append(slices.Clone(columnarReadings),
	"SELECT count(*), max(to_json(struct(*))) FROM 'PATH'",
	"SELECT * FROM 'PATH' ORDER BY n DESC LIMIT 3",
	"SELECT max(size(list)), max(nest.k.id) FROM 'PATH' a JOIN (SELECT few AS n FROM 'PATH') b USING (n)",
)

// FuzzDamagedParquet changes a few bytes of a sound file, which reaches deeper than changing its length does.
func FuzzDamagedParquet(f *testing.F) {
	for seed := range uint64(100) {
		f.Add(seed)
	}
	s, folder := sqltest.Open(f, sqltest.Frugal), f.TempDir()
	sound := filepath.Join(folder, "sound.parquet")
	rows := "SELECT * EXCEPT (v) FROM (" + strings.Replace(manyTypes, "range(9)", "range(300)", 1) + ")"
	if _, err := s.Export(f.Context(), rows, sound, false); err != nil {
		f.Fatal(err)
	}
	var files [][]byte
	for _, layout := range layouts {
		files = append(files, regroup(f, sound, 200, append(layout, pq.WithBatchSize(70), pq.WithDataPageSize(200))...))
	}

	f.Fuzz(func(t *testing.T, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 0))
		content := formattest.Damaged(files[random.IntN(len(files))], random)
		path := filepath.Join(folder, fmt.Sprint(seed, ".parquet"))
		save(t, path, content)
		defer os.Remove(path)
		sqltest.Survive(t, s, strings.ReplaceAll(damagedReadings[random.IntN(len(damagedReadings))], "PATH", path))
	})
}
