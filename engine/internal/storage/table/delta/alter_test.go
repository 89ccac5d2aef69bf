package delta_test

import (
	"context"
	"testing"

	"matchbook/engine/internal/storage"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/local"
	"matchbook/engine/test/sqltest"
)

// preempted is a disk on which something else happens just before a commit is written.
type preempted struct {
	local.Store
	meanwhile func()
}

func (d *preempted) Create(ctx context.Context, path string, mode store.Mode) (store.Upload, error) {
	if meanwhile := d.meanwhile; meanwhile != nil {
		d.meanwhile = nil
		meanwhile()
	}
	return d.Store.Create(ctx, path, mode)
}

func TestARuleIsNotAddedOverRowsThatCameMeanwhile(t *testing.T) {
	for change, class := range map[string]string{
		"ADD CONSTRAINT positive CHECK (n > 0)": "DELTA_CONCURRENT_APPEND",
		"ALTER COLUMN n SET NOT NULL":           "DELTA_CONCURRENT_APPEND",
		"ADD COLUMN m INT":                      "",
	} {
		t.Run(change, func(t *testing.T) {
			rival := newLake(t, "CREATE TABLE $t USING delta AS SELECT 1 AS n")
			disk := &preempted{meanwhile: func() { rival.run("INSERT INTO $t VALUES (NULL)") }}
			own := rival
			own.session = sqltest.Open(t, sqltest.Condition{
				Register: func(r *storage.Registry) { r.Stores[store.LocalScheme] = disk },
			})
			if class == "" {
				own.run("ALTER TABLE $t " + change)
			} else {
				own.expectError("ALTER TABLE $t "+change, class)
			}
			rival.run("INSERT INTO $t (n) VALUES (NULL)")
			rival.expect("SELECT count(*) FROM $t", "3")
		})
	}
}
