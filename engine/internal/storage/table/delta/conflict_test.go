package delta_test

import (
	"context"
	"sync"
	"testing"

	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/test/sqltest"
)

// overtaken is a disk on which something else happens once a write has settled its version.
type overtaken struct {
	local.Store
	meanwhile func()
}

func (d *overtaken) Stage(ctx context.Context, folder string) (store.Stage, error) {
	d.meanwhile()
	return d.Store.Stage(ctx, folder)
}

func (d *overtaken) Create(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	d.meanwhile()
	return d.Store.Create(ctx, path, mode)
}

// overtaking returns another session of the table, whose next write finds that l has run a statement meanwhile.
func (l lake) overtaking(sql string) lake {
	disk := &overtaken{meanwhile: sync.OnceFunc(func() { l.Exec(sql) })}
	other := l
	other.Session = sqltest.Open(l, sqltest.Condition{
		Register: func(r *storage.Registry) { r.Stores[store.LocalScheme] = disk },
	})
	return other
}

func TestWritersConflictAsInDelta(t *testing.T) {
	const (
		upsert = "MERGE INTO $t t USING (SELECT 1 AS p, 7 AS n) s ON t.n = s.n AND t.p = 1 " +
			"WHEN NOT MATCHED THEN INSERT *"
		appended = "DELTA_CONCURRENT_APPEND"
	)
	for _, c := range []struct{ own, rival, class, total string }{
		{"INSERT INTO $t VALUES (1, 100)", "INSERT INTO $t VALUES (1, 10)", "", "113"},
		{"INSERT INTO $t VALUES (1, 100)", "DELETE FROM $t", "", "100"},
		{"UPDATE $t SET n = 100 WHERE p % 2 = 1", "UPDATE $t SET n = 10 WHERE p = 2", "", "110"},
		{"INSERT OVERWRITE $t PARTITION (p = 1) VALUES (100)", "INSERT INTO $t VALUES (2, 10)", "", "112"},
		{upsert, "INSERT INTO $t VALUES (2, 7)", "", "17"},

		{upsert, upsert, appended, "10"},
		{"UPDATE $t SET n = 100 WHERE p = 1", "INSERT INTO $t VALUES (1, 10)", appended, "13"},
		{"INSERT INTO $t SELECT 1, max(n) FROM $t", "INSERT INTO $t VALUES (2, 10)", appended, "13"},
		{"INSERT OVERWRITE $t VALUES (1, 100)", "INSERT INTO $t VALUES (2, 10)", appended, "13"},
		{"INSERT OVERWRITE $t PARTITION (p = 3) VALUES (100)", "INSERT INTO $t VALUES (3, 10)", appended, "13"},
		{"DELETE FROM $t WHERE p = 1 AND n < (SELECT max(n) FROM $t)", "INSERT INTO $t VALUES (2, 10)", appended, "13"},
		{"UPDATE $t SET n = 100 WHERE p = 1", "DELETE FROM $t WHERE p = 1", "DELTA_CONCURRENT_DELETE_READ", "2"},
		{"TRUNCATE TABLE $t", "DELETE FROM $t WHERE p = 1", "DELTA_CONCURRENT_DELETE_READ", "2"},
		{"INSERT INTO $t VALUES (1, 100)", "ALTER TABLE $t ADD COLUMN x INT", "DELTA_METADATA_CHANGED", "3"},
		{upsert, "ALTER TABLE $t ADD CONSTRAINT few CHECK (n < 5)", "DELTA_PROTOCOL_CHANGED", "3"},
	} {
		t.Run(c.own+" after "+c.rival, func(t *testing.T) {
			rival := newLake(t,
				"CREATE TABLE $t USING delta PARTITIONED BY (p) AS SELECT * FROM VALUES (1, 1), (2, 2) t(p, n)")
			own := rival.overtaking(c.rival)
			if c.class == "" {
				own.Exec(c.own)
			} else {
				own.ExpectError(c.own, c.class)
			}
			rival.Expect("SELECT sum(n) FROM $t", c.total)
		})
	}
}

func TestUnderWriteSerializableOnlyABlindAppendIsNoConflict(t *testing.T) {
	rival := newLake(t,
		"CREATE TABLE $t USING delta TBLPROPERTIES ('delta.isolationLevel' = 'WriteSerializable') AS SELECT 1 AS n")
	rival.overtaking("INSERT INTO $t VALUES (2)").Exec("UPDATE $t SET n = n * 10")
	rival.Expect("SELECT * FROM $t", "10", "2")
	rival.overtaking("INSERT INTO $t SELECT max(n) FROM $t").ExpectError("DELETE FROM $t", "DELTA_CONCURRENT_APPEND")
	rival.overtaking("INSERT INTO $t VALUES (-1)").
		ExpectError("ALTER TABLE $t ADD CONSTRAINT positive CHECK (n > 0)", "DELTA_CONCURRENT_APPEND")
}

func TestARuleIsNotAddedOverRowsThatCameMeanwhile(t *testing.T) {
	for change, class := range map[string]string{
		"ADD CONSTRAINT positive CHECK (n > 0)": "DELTA_CONCURRENT_APPEND",
		"ALTER COLUMN n SET NOT NULL":           "DELTA_CONCURRENT_APPEND",
		"ADD COLUMN m INT":                      "",
	} {
		t.Run(change, func(t *testing.T) {
			rival := newLake(t, "CREATE TABLE $t USING delta AS SELECT 1 AS n")
			own := rival.overtaking("INSERT INTO $t VALUES (NULL)")
			if class == "" {
				own.Exec("ALTER TABLE $t " + change)
			} else {
				own.ExpectError("ALTER TABLE $t "+change, class)
			}
			rival.Exec("INSERT INTO $t (n) VALUES (NULL)")
			rival.Expect("SELECT count(*) FROM $t", "3")
		})
	}
}
