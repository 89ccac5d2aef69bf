package folder_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/sqlerr"
)

// Each makes a full block and then a short one, which is encoded sooner.
const (
	parquetRows = 64*vec.BatchSize + 100
	textRows    = lines.BlockRows + 100
)

// filesIn returns the paths of all the files below a folder, hidden ones too.
func filesIn(t *testing.T, folder string) (paths []string) {
	t.Helper()
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func dataFile(t *testing.T, folder string) []byte {
	t.Helper()
	paths := must(filepath.Glob(filepath.Join(folder, "[a-z]*")))
	if len(paths) != 1 {
		t.Fatalf("%s holds %v", folder, paths)
	}
	return must(os.ReadFile(paths[0]))
}

// checkRows compares a table with a query, and its order with that of the ids.
func checkRows(t *testing.T, s backend.Backend, table, query, id string) {
	t.Helper()
	digest := "SELECT count(*), sum(hash(*)), count_if(" + id + " <> position) FROM " +
		"(SELECT *, monotonically_increasing_id() AS position FROM %s)"
	run(t, s, "SET matchbook.threads = 1")
	got := run(t, s, fmt.Sprintf(digest, table))
	want := run(t, s, fmt.Sprintf(digest, "("+query+")"))
	if got != want || !strings.HasSuffix(got, "\t0") {
		t.Errorf("%s: the rows, their hash and the misplaced ones are %q, want %q", table, got, want)
	}
}

func TestWorkersWriteATableInOrder(t *testing.T) {
	const pair = "id, nullif(string(id % 5), '0') AS s"
	for _, c := range []struct {
		using, columns, id string
		rows               int
	}{
		{"parquet", "id", "id", parquetRows},
		{"csv OPTIONS (header true, compression 'gzip')", pair, "id", textRows},
		{"json", "id, array(id) AS a", "id", textRows},
		{"text", "string(id) AS value", "bigint(value)", 3 * textRows},
	} {
		s := openInFolder(t)
		query := fmt.Sprintf("SELECT %s FROM range(%d)", c.columns, c.rows)
		run(t, s,
			"CREATE TABLE one USING "+c.using+" LOCATION 'one' AS "+query,
			"SET matchbook.threads = 4",
			"CREATE TABLE created USING "+c.using+" LOCATION 'created' AS "+query,
			"CREATE TABLE inserted USING "+c.using+" LOCATION 'inserted' AS "+query+" LIMIT 0",
			"INSERT INTO inserted "+query,
		)

		checkRows(t, s, "one", query, c.id)
		for _, folder := range []string{"created", "inserted"} {
			if !bytes.Equal(dataFile(t, folder), dataFile(t, "one")) {
				t.Errorf("%s: the file that four workers %s differs from that of one", c.using, folder)
			}
		}
	}
}

func TestWorkersExportInOrder(t *testing.T) {
	// A CSV export holds back its first MiB, so these rows are wide.
	const wide = "SELECT id, repeat('x', 50) AS s FROM range(%d)"
	for name, query := range map[string]string{
		"t.csv":      fmt.Sprintf(wide, 2*textRows+2*vec.BatchSize),
		"t.jsonl.gz": fmt.Sprintf("SELECT id, id %% 2 = 0 AS even FROM range(%d)", textRows+vec.BatchSize),
		"t.parquet": fmt.Sprintf(
			"SELECT id, if(id %% 99 = 0, struct(array(id)), NULL) AS s FROM range(%d)", parquetRows),
	} {
		s := openInFolder(t)
		run(t, s, "%export one/"+name+" "+query, "SET matchbook.threads = 4", "%export four/"+name+" "+query)
		if !bytes.Equal(dataFile(t, "four"), dataFile(t, "one")) {
			t.Errorf("%s: the file that four workers export differs from that of one", name)
		}
		checkRows(t, s, "(SELECT bigint(id) AS id, * EXCEPT (id) FROM 'four/"+name+"')", query, "id")
	}
}

func TestSplicedRowGroupsMakeOneFile(t *testing.T) {
	s := openInFolder(t)
	run(t, s,
		"SET matchbook.threads = 4",
		fmt.Sprintf("%%export t.parquet SELECT id, nullif(id %% 3, 0) AS n FROM range(%d)", parquetRows),
	)
	content := must(os.ReadFile("t.parquet"))
	pages, footer := cutFooter(content)
	if len(footer.RowGroups) != 2 || footer.NumRows != parquetRows {
		t.Fatalf("%d row groups hold %d rows", len(footer.RowGroups), footer.NumRows)
	}

	offset, first := int64(len("PAR1")), int64(0)
	for g, group := range footer.RowGroups {
		if group.GetFileOffset() != offset {
			t.Errorf("row group %d starts at %d, want %d", g, group.GetFileOffset(), offset)
		}
		for c, chunk := range group.Columns {
			start := chunk.MetaData.DataPageOffset
			if chunk.MetaData.IsSetDictionaryPageOffset() {
				start = chunk.MetaData.GetDictionaryPageOffset()
			}
			if start != offset {
				t.Errorf("chunk %d of row group %d starts at %d, want %d", c, g, start, offset)
			}
			offset += chunk.MetaData.TotalCompressedSize
		}
		ids := must(must(footer.RowGroup(g).ColumnChunk(0)).Statistics()).(*metadata.Int64Statistics)
		if ids.Min() != first || ids.Max() != first+group.NumRows-1 || ids.NullCount() != 0 {
			t.Errorf("row group %d records the ids %d to %d", g, ids.Min(), ids.Max())
		}
		first += group.NumRows
	}
	if offset != int64(len(pages)) {
		t.Errorf("the pages end at %d, and the footer starts at %d", offset, len(pages))
	}

	reader := must(file.NewParquetReader(bytes.NewReader(content)))
	library := must(pqarrow.NewFileReader(reader, pqarrow.ArrowReadProperties{}, memory.DefaultAllocator))
	table := must(library.ReadTable(t.Context()))
	defer table.Release()
	var ids []int64
	for _, chunk := range table.Column(0).Data().Chunks() {
		ids = append(ids, chunk.(*array.Int64).Int64Values()...)
	}
	if len(ids) != parquetRows || !slices.IsSorted(ids) || table.Column(1).Len() != parquetRows {
		t.Errorf("arrow-go reads %d ids, sorted: %t", len(ids), slices.IsSorted(ids))
	}
}

func TestRowGroupsEndAtAShareOfTheMemoryLimit(t *testing.T) {
	const limit, rowBytes, rows = 128 << 20, 100_000, 600
	s := openInFolder(t)
	run(t, s,
		fmt.Sprintf("SET matchbook.memory.limit = %dm", limit>>20),
		fmt.Sprintf("CREATE TABLE t USING parquet PARTITIONED BY (k) LOCATION 't' "+
			"AS SELECT repeat('x', %d) || id AS s, id %% 6 AS k FROM range(%d)", rowBytes, rows),
	)
	var written int64
	for _, path := range filesIn(t, "t") {
		_, footer := cutFooter(must(os.ReadFile(path)))
		written += footer.NumRows
		for _, group := range footer.RowGroups {
			if group.TotalByteSize > limit/32+vec.BatchBytes {
				t.Errorf("%s has a row group of %d bytes", path, group.TotalByteSize)
			}
		}
	}
	if written != rows {
		t.Errorf("%d rows were written", written)
	}
}

func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}

// bytesBelow is the size of the files below a folder that may be changing.
func bytesBelow(folder string) (size int64) {
	_ = filepath.Walk(folder, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return nil
	})
	return size
}

func TestAWriteThatStopsLeavesNothing(t *testing.T) {
	for target, rows := range map[string]int{
		"INSERT OVERWRITE t": parquetRows,
		"CREATE TABLE u USING csv PARTITIONED BY (k) LOCATION 'u' AS": textRows,
		"e.jsonl": textRows,
	} {
		s := openInFolder(t)
		run(t, s, "SET matchbook.threads = 4", "CREATE TABLE t USING parquet LOCATION 't' AS SELECT 1L AS id, 2L AS k")
		files, size, goroutines := filesIn(t, "."), bytesBelow("."), runtime.NumGoroutine()
		write := func(ctx context.Context, query string) (err error) {
			if strings.Contains(target, " ") {
				_, err = s.Execute(ctx, backend.Request{SQL: target + " " + query})
			} else {
				_, err = s.Export(ctx, query, target, false)
			}
			return err
		}

		last := rows + vec.BatchSize
		failing := fmt.Sprintf("SELECT id, id %% 6 + 0 DIV (id - %d) AS k FROM range(%d)", last, last+1)
		err := write(t.Context(), failing)
		if err == nil || sqlerr.From(err).Class != "DIVIDE_BY_ZERO" {
			t.Errorf("%s: got %v", target, err)
		}

		ctx, interrupt := context.WithCancel(t.Context())
		go func() {
			defer interrupt()
			eventually(func() bool { return bytesBelow(".") > size+1000 })
		}()
		err = write(ctx, "SELECT id, 0L AS k FROM range(1000000000000)")
		if err == nil || sqlerr.From(err).Class != "QUERY_CANCELLED" {
			t.Errorf("%s: got %v", target, err)
		}

		if !eventually(func() bool { return runtime.NumGoroutine() <= goroutines }) {
			t.Errorf("%s: %d goroutines are left, of %d", target, runtime.NumGoroutine(), goroutines)
		}
		if left := filesIn(t, "."); !slices.Equal(left, files) {
			t.Errorf("%s: the files are %v, want %v", target, left, files)
		}
		if got := run(t, s, "TABLE t"); got != "1\t2" {
			t.Errorf("%s: the table has %q", target, got)
		}
	}
}
