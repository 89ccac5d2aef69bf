package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"matchbook/engine/backend"
)

// accounts gives a row of six columns for each id, with values that depend on a round.
const accounts = `
SELECT id, 'customer ' || abs(xxhash64(id, %[1]d)) %% 1000000 AS name,
  array('north', 'south', 'east', 'west')[id %% 4] AS region,
  CAST(abs(xxhash64(id, %[1]d, 1)) %% 10000000 / 100 AS DECIMAL(12, 2)) AS balance, int(id %% 1000) AS branch,
  timestamp_seconds(1700000000 + id + %[1]d) AS changed
FROM (%[2]s)`

const theirMerge = `
source = pyarrow.parquet.read_table(%q)
merge = deltalake.DeltaTable(%q).merge(source, "t.id = s.id", source_alias="s", target_alias="t")
counts = merge.when_matched_update_all().when_not_matched_insert_all().execute()
answer = f"{counts['num_target_rows_updated']} {counts['num_target_rows_inserted']}"`

// merge upserts 1% into ten million rows, within 512m. Nine in ten are updates, spread evenly, so that every file
// changes. Neither side has deletion vectors.
func (b deltaBench) merge() error {
	rows := int(b.scale * 10_000_000)
	original, changes := filepath.Join(b.folder, "original"), filepath.Join(b.folder, "changes")
	s, err := b.session("SET matchbook.memory.limit = 512m",
		fmt.Sprintf("CREATE TABLE delta.`%s` USING delta AS ", original)+
			fmt.Sprintf(accounts, 0, fmt.Sprintf("SELECT id FROM range(%d)", rows)),
		fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING parquet ", changes)+
			fmt.Sprintf(accounts, 1, fmt.Sprintf("SELECT id * 111 AS id FROM range(%d)", rows/100)))
	if err != nil {
		return err
	}

	target := filepath.Join(b.folder, "target")
	onCopy := func(run trial) trial {
		return func() (time.Duration, string, error) {
			defer os.RemoveAll(target)
			if err := os.CopyFS(target, os.DirFS(original)); err != nil {
				return 0, "", err
			}
			return run()
		}
	}
	ourMerge := fmt.Sprintf("MERGE INTO delta.`%s` t USING parquet.`%s` s ON t.id = s.id "+
		"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *", target, changes)
	counts := func(r *backend.Result) string {
		var affected, updated, deleted, inserted int
		_, _ = fmt.Sscan(r.TSV(), &affected, &updated, &deleted, &inserted) // or the answers differ
		return fmt.Sprint(updated, inserted)
	}
	theirs := b.python(fmt.Sprintf(theirMerge, changes, target))
	best, err := b.bestOf(onCopy(b.timed(s, ourMerge, counts)), onCopy(theirs))
	report("1% of the rows", best)
	return err
}
