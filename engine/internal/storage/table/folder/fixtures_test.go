package folder_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/backend"
	"matchbook/engine/test/sqltest"
)

// openInFolder returns a session that runs in a new working folder.
func openInFolder(t *testing.T) backend.Backend {
	t.Chdir(t.TempDir())
	return sqltest.Open(t, sqltest.Default)
}

// execute runs a statement, or "%export path query".
func execute(t *testing.T, s backend.Backend, sql string) (*backend.Result, error) {
	if export, ok := strings.CutPrefix(sql, "%export "); ok {
		path, query, _ := strings.Cut(export, " ")
		return s.Export(t.Context(), query, path, false)
	}
	return s.Execute(t.Context(), backend.Request{SQL: sql})
}

// run executes statements that must succeed, and returns the rows of the last.
func run(t *testing.T, s backend.Backend, statements ...string) (rows string) {
	t.Helper()
	for _, sql := range statements {
		result, err := execute(t, s, sql)
		if err != nil {
			t.Fatalf("%.300s: %v", sql, err)
		}
		rows = result.TSV()
	}
	return rows
}

// regroup returns a Parquet file as arrow-go writes it, with so many rows in each row group.
func regroup(t testing.TB, path string, rows int64, options ...pq.WriterProperty) []byte {
	t.Helper()
	source := bytes.NewReader(must(os.ReadFile(path)))
	table := must(pqarrow.ReadTable(t.Context(), source, nil, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	defer table.Release()

	var written bytes.Buffer
	err := pqarrow.WriteTable(table, &written, rows, pq.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	if err != nil {
		t.Fatal(err)
	}
	return written.Bytes()
}

// cutFooter returns what comes before the footer of a Parquet file, and the footer.
func cutFooter(content []byte) ([]byte, *metadata.FileMetaData) {
	end := len(content) - 8
	start := end - int(binary.LittleEndian.Uint32(content[end:]))
	return content[:start], must(metadata.NewFileMetaData(content[start:end], nil))
}

func withFooter(pages []byte, footer *metadata.FileMetaData) []byte {
	var encoded bytes.Buffer
	must(footer.WriteTo(&encoded, nil))
	length := binary.LittleEndian.AppendUint32(nil, uint32(encoded.Len()))
	return slices.Concat(pages, encoded.Bytes(), length, []byte("PAR1"))
}

func save(t *testing.T, path string, content []byte) {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}
