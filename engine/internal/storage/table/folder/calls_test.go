package folder_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/memory"
	"matchbook/engine/test/sqltest"
)

// countingStore counts, by path, the calls that an object store would charge for.
type countingStore struct {
	*memory.Store
	mu           sync.Mutex
	lists, opens map[string]int
}

func (c *countingStore) List(ctx context.Context, folder string) ([]store.Entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lists[folder]++
	return c.Store.List(ctx, folder)
}

func (c *countingStore) Open(ctx context.Context, file store.Entry) (store.Reader, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.opens[file.Path]++
	return c.Store.Open(ctx, file)
}

const countedFolder = "memory://data/t"

// openCounted returns a session with a table t of the partitions k=0 to k=5 and NULL, and its store's counts at zero.
func openCounted(t *testing.T, format string) (backend.Backend, *countingStore) {
	counts := &countingStore{Store: memory.New(), lists: map[string]int{}, opens: map[string]int{}}
	register := func(r *storage.Registry) { r.Stores[memory.Scheme] = counts }
	s := sqltest.Open(t, sqltest.Condition{Register: register})
	run(t, s, "CREATE TABLE t USING "+format+" PARTITIONED BY (k) LOCATION '"+countedFolder+"' "+
		"AS SELECT id, nullif(id % 7, 6) AS k FROM range(14)")

	clear(counts.lists)
	clear(counts.opens)
	return s, counts
}

func TestAQueryListsEachFolderOnce(t *testing.T) {
	for _, table := range []string{"t", "'" + countedFolder + "'", "parquet.`" + countedFolder + "`"} {
		for _, sql := range []string{
			"SELECT count(*) FROM ?",
			"SELECT count(*) FROM ? AS a JOIN ? AS b USING (id)",
			"SELECT count(*) FROM ? WHERE id IN (SELECT id FROM ?)",
		} {
			s, counts := openCounted(t, "parquet")
			sql = strings.ReplaceAll(sql, "?", table)
			if got := run(t, s, sql); got != "14" || len(counts.lists) != 8 {
				t.Errorf("%s: got %s from %v", sql, got, counts.lists)
			}
			for folder, times := range counts.lists {
				if times > 1 {
					t.Errorf("%s: %s was listed %d times", sql, folder, times)
				}
			}
		}
	}
}

func TestAQueryOpensNoFileOfAPrunedPartition(t *testing.T) {
	for _, format := range []string{"parquet", "csv"} {
		for _, c := range []struct{ sql, want, partitions string }{
			{"SELECT sum(id) FROM t WHERE k = 1", "9", "k=1"},
			{"SELECT sum(id) FROM t WHERE k IN (1, 3) AND id > 1", "21", "k=1 k=3"},
			{"SELECT sum(id) FROM t WHERE k IS NULL OR k >= 5", "36", "k=5 k=__HIVE_DEFAULT_PARTITION__"},
			{"SELECT sum(id) FROM t WHERE k > 4", "17", "k=5"},
			{"SELECT sum(id) FROM t WHERE k = 1 GROUP BY k", "9", "k=1"},
			{"SELECT sum(id) FROM t WHERE k = 9", "NULL", ""},
		} {
			s, counts := openCounted(t, format)
			if got := run(t, s, c.sql); got != c.want {
				t.Errorf("%s: got %s, want %s", c.sql, got, c.want)
			}
			for path := range counts.opens {
				if !strings.Contains(c.partitions, store.Base(store.Dir(path))) {
					t.Errorf("%s: %s was opened", c.sql, path)
				}
			}
		}
	}
}
