package folder_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

// countingDisk counts the entries that it is asked about.
type countingDisk struct {
	local.Store
	entries *atomic.Int64
}

func (c countingDisk) List(ctx context.Context, folder string) ([]store.Entry, error) {
	entries, err := c.Store.List(ctx, folder)
	c.entries.Add(int64(len(entries)))
	return entries, err
}

func (c countingDisk) Stat(ctx context.Context, path string) (store.Entry, error) {
	c.entries.Add(1)
	return c.Store.Stat(ctx, path)
}

func TestAnInsertDoesNotLookAtEarlierFiles(t *testing.T) {
	for _, partitioning := range []string{"", "PARTITIONED BY (k)"} {
		disk := countingDisk{entries: new(atomic.Int64)}
		s := sqltest.Open(t, sqltest.Condition{Register: func(r *storage.Registry) { r.Stores["file"] = disk }})
		run(t, s, "CREATE TABLE t (id INT, k INT) USING parquet "+partitioning+" LOCATION '"+t.TempDir()+"'")

		var costs []int64
		for i := range 30 {
			disk.entries.Store(0)
			run(t, s, fmt.Sprintf("INSERT INTO t VALUES (1, %d)", i))
			costs = append(costs, disk.entries.Load())
		}
		if costs[1] == 0 || costs[len(costs)-1] > costs[1] {
			t.Errorf("%q: the inserts looked at %v entries", partitioning, costs)
		}
	}
}

func TestAnInsertSeesALogThatCameAfterEarlierOnes(t *testing.T) {
	for _, made := range []string{
		"_delta_log/0.json", ".hoodie_partition_metadata.parquet", "_orc_acid_version", "delta_0000001_0000001/x",
		"metadata/v1.metadata.json", "_spark_metadata/0",
	} {
		s := openInFolder(t)
		run(t, s, "CREATE TABLE t USING parquet LOCATION 't' AS SELECT 1 AS id", "INSERT INTO t VALUES (2)")
		path := filepath.Join("t", made)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o666); err != nil {
			t.Fatal(err)
		}

		_, err := s.Execute(t.Context(), backend.Request{SQL: "INSERT INTO t VALUES (3)"})
		if err == nil || sqlerr.From(err).Class != "NOT_IMPLEMENTED" {
			t.Errorf("%s: got %v", made, err)
		}
	}
}
