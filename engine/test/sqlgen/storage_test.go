package sqlgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"matchbook/engine/backend"
	"matchbook/engine/internal/session"
	"matchbook/engine/test/deltagen"
	"matchbook/engine/test/sqltest"
)

// storage is where a session has a world's tables.
type storage string

const (
	inMemory  storage = "memory"
	asValues  storage = "VALUES"
	inParquet storage = "Parquet"
	inDelta   storage = "Delta"
)

func open(t *testing.T, w *World, where storage) *session.Session {
	s := sqltest.Open(t, sqltest.Condition{Settings: w.Settings()})
	for n, table := range w.Tables {
		// Small files have narrow ranges, by which a scan skips them.
		files := slices.Collect(slices.Chunk(table.Rows, max(1, len(table.Rows)/(1+n%3))))
		switch {
		case where == inMemory, where == asValues && len(table.Rows) > 5: // a view is analyzed at each use
			execute(t, s, backend.Request{SQL: table.Select(table.Rows), ResultName: table.Name})
		case where == asValues:
			run(t, s, "%s", table.CreateView())
		case where == inDelta:
			storeInDelta(t, s, table, files, rand.New(rand.NewPCG(w.seed, uint64(n))))
		default:
			run(t, s, "CREATE TABLE %s USING parquet AS %s", table.Name, table.Select(nil))
			for _, rows := range files {
				run(t, s, "INSERT INTO %s %s", table.Name, table.Select(rows))
			}
		}
	}
	return s
}

// storeInDelta gives a table a history: each row has a twin that is deleted, some rows are moved, and the version
// that is read may not be the last. A view hides that, and restores the intervals, which Delta cannot hold.
func storeInDelta(t *testing.T, s *session.Session, table Table, files [][]string, random *rand.Rand) {
	name := table.Name + "_history"
	withTwins := func(rows []string) string {
		return fmt.Sprintf("SELECT * EXCEPT (iv), CAST(iv AS DECIMAL(18,6)) AS iv FROM (%s), range(2) r(twin)",
			table.Select(rows))
	}
	layout := pick(random, "", " PARTITIONED BY (b)", " PARTITIONED BY (i)", " PARTITIONED BY (dt)")
	run(t, s, "CREATE TABLE %s USING delta%s%s AS %s", name, layout, deltagen.Properties(random), withTwins(nil))
	for _, rows := range files {
		run(t, s, "INSERT INTO %s BY NAME %s", name, withTwins(rows))
	}
	run(t, s, "UPDATE %s SET twin = twin + 2 WHERE p.n = 2", name)
	run(t, s, "DELETE FROM %s WHERE twin %% 2 = 1", name)

	version := ""
	if random.IntN(3) == 0 {
		version = " VERSION AS OF " + run(t, s, "SELECT max(version) FROM (DESCRIBE HISTORY %s)", name).TSV()
		run(t, s, "DELETE FROM %s WHERE j > 0", name)
	}
	run(t, s, "CREATE TEMP VIEW %s AS SELECT * EXCEPT (iv, twin), CAST(iv AS %s) AS iv FROM %s%s",
		table.Name, span.sql, name, version)
}

func run(t *testing.T, b backend.Backend, format string, arguments ...any) *backend.Result {
	return execute(t, b, backend.Request{SQL: fmt.Sprintf(format, arguments...)})
}
