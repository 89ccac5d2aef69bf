package icebergtest

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/avro/ocf"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// fuzzFile puts other bytes in the place of a table's file, and reads the table in some ways.
// If mend is set, it repairs whatever would keep most of those bytes from being looked at.
func fuzzFile(f *testing.F, table, pattern string, mend func([]byte)) {
	files, err := fs.Sub(archive(f), "shop/"+table)
	check(f, err)
	folder := f.TempDir()
	check(f, os.CopyFS(folder, files))
	names, err := fs.Glob(files, pattern)
	check(f, err)
	originals := make([][]byte, len(names))
	for i, name := range names {
		originals[i], err = fs.ReadFile(files, name)
		check(f, err)
		f.Add(uint8(i), uncompressed(f, name, originals[i]))
	}
	s := sqltest.Open(f, sqltest.Default)

	f.Fuzz(func(t *testing.T, which uint8, content []byte) {
		i := int(which) % len(names)
		path := filepath.Join(folder, names[i])
		if mend != nil {
			content = bytes.Clone(content)
			mend(content)
		}
		check(t, os.WriteFile(path, content, 0o600))
		defer func() { check(t, os.WriteFile(path, originals[i], 0o600)) }()
		for _, query := range []string{
			"SELECT * FROM ? WHERE id > 1", "DESCRIBE EXTENDED ?", "SELECT * FROM ?.history",
			"SELECT * FROM ?.files", "SELECT * FROM ?.partitions", "SELECT * FROM ?.manifests",
		} {
			query = strings.Replace(query, "?", "iceberg.`"+folder+"`", 1)
			if got := sqltest.Answer(t, s, query); len(got) > 0 && strings.Contains(got[0], sqlerr.InternalClass) {
				t.Errorf("%s: %s", query, got)
			}
		}
	})
}

// uncompressed returns an Avro file with its records laid bare.
func uncompressed(t testing.TB, name string, content []byte) []byte {
	if !strings.HasSuffix(name, ".avro") {
		return content
	}
	reader, err := ocf.NewReader(bytes.NewReader(content))
	check(t, err)
	var plain bytes.Buffer
	writer, err := ocf.NewWriter(&plain, reader.Schema(), ocf.WithSchema(string(reader.Metadata()["avro.schema"])))
	check(t, err)
	for {
		var record any
		if reader.Decode(&record) != nil {
			check(t, writer.Close())
			return plain.Bytes()
		}
		check(t, writer.Encode(record))
	}
}

func FuzzMetadata(f *testing.F) {
	fuzzFile(f, "defaults", strings.TrimPrefix(metadataOf(f, archive(f), "shop/defaults"), "shop/defaults/"), nil)
}

func FuzzManifests(f *testing.F) { fuzzFile(f, "upserts", "metadata/*.avro", nil) }

func FuzzPuffin(f *testing.F) {
	fuzzFile(f, "positions", "data/*.puffin", func(file []byte) {
		const magicBytes, sizeBytes, checksumBytes = 4, 4, 4
		for rest := file[min(len(file), magicBytes):]; len(rest) > sizeBytes; {
			end := sizeBytes + int(binary.BigEndian.Uint32(rest))
			if end+checksumBytes > len(rest) {
				return
			}
			binary.BigEndian.PutUint32(rest[end:], crc32.ChecksumIEEE(rest[sizeBytes:end]))
			rest = rest[end+checksumBytes:]
		}
	})
}

// FuzzDecoders tries many more inputs in the same time, since it runs no query.
func FuzzDecoders(f *testing.F) {
	files := archive(f)
	names, err := fs.Glob(files, "shop/[de]*/metadata/*")
	check(f, err)
	for _, name := range names {
		content, err := fs.ReadFile(files, name)
		check(f, err)
		f.Add(uncompressed(f, name, content))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		if manifests, err := manifest.ReadList(content); err == nil && slices.Contains(manifests, nil) {
			t.Error("a manifest is nil")
		}
		entries, err := new(manifest.Manifest).Read(content)
		if err == nil && slices.ContainsFunc(entries, func(e manifest.Entry) bool { return e.Path == "" }) {
			t.Error("a file has no path")
		}
		table, err := metadata.Parse(content)
		if err != nil {
			return
		}
		for _, column := range table.Schema().Fields {
			if column.CheckReadable() == nil {
				initial, _ := column.Initial()
				vec.New(column.Type.SQL).AppendValue(initial) // which panics at a value of another type
			}
		}
	})
}
