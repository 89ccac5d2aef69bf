package delta

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/clones"
	"matchbook/engine/internal/storage/table/delta/upkeep"
	"matchbook/engine/sqlerr"
)

// Vacuum implements table.Maintained.
func (t *Table) Vacuum(ctx context.Context, asked table.Vacuuming) ([]string, error) {
	if err := t.checkWritable(ctx); err != nil {
		return nil, err
	}
	v := upkeep.Vacuum{Store: t.store, Root: t.def.Location, Now: time.Now(), Lite: asked.Lite}
	v.Partitioning = t.partitioningOf(t.definition()).Stored
	retention, err := t.retention(asked)
	if err != nil {
		return nil, err
	}
	v.Retention = retention
	garbage, folders, err := v.Candidates(ctx)
	if err != nil {
		return nil, err
	}
	garbage, err = t.sweep(ctx, v, garbage, asked.DryRun)
	if err != nil {
		return nil, err
	}
	paths := slice.Map(garbage, func(entry store.Entry) string { return entry.Path })
	slices.Sort(paths)
	if asked.DryRun {
		return paths, nil
	}
	return paths, t.recordVacuum(ctx, asked, garbage, folders)
}

func (t *Table) retention(asked table.Vacuuming) (time.Duration, error) {
	own := t.definition().Settings.DeletedFileRetention
	switch {
	case asked.Retention == nil:
		return own, nil
	case *asked.Retention < 0:
		return 0, sqlerr.New("DELTA_VACUUM_RETENTION_PERIOD_NEGATIVE", "VACUUM cannot retain less than 0 hours.")
	case asked.Guarded && *asked.Retention < own:
		return 0, sqlerr.New("DELTA_VACUUM_RETENTION_PERIOD_TOO_SHORT",
			"%s keeps its files for %g hours, and readers and writers may count on that.", t.name(), own.Hours()).
			WithHint("If none is at work, SET spark.databricks.delta.retentionDurationCheck.enabled = false.")
	default:
		return *asked.Retention, nil
	}
}

// sweep deletes the candidates that are garbage, and returns them. It reads the log anew, with the folder locked
// where it can be, so that no commit can name a file between the choice and the deletion.
func (t *Table) sweep(
	ctx context.Context, v upkeep.Vacuum, candidates []store.Entry, isDry bool,
) ([]store.Entry, error) {
	if system, ok := t.store.(store.FileSystem); ok {
		release, err := system.Lock(ctx, t.def.Location)
		if err != nil {
			return nil, store.Unwritable(t.def.Location, err)
		}
		defer release()
	}
	if err := t.reload(ctx); err != nil {
		return nil, err
	}
	dependents, err := clones.Of(ctx, t.host, t.def.Location)
	if err != nil {
		return nil, err
	}
	for _, clone := range dependents {
		v.Lent = append(v.Lent, clone.Files...)
	}
	garbage, err := v.Garbage(t.log, t.state, candidates)
	if isDry || err != nil {
		return garbage, err
	}

	deletions, ctx := errgroup.WithContext(ctx)
	deletions.SetLimit(store.RemoteCalls)
	for _, entry := range garbage {
		deletions.Go(func() error { return t.deleteGarbage(ctx, entry) })
	}
	return garbage, deletions.Wait()
}

func (t *Table) deleteGarbage(ctx context.Context, entry store.Entry) error {
	if !entry.IsFolder {
		return store.Unwritable(entry.Path, t.store.Delete(ctx, entry.Path))
	}
	_ = t.store.(store.FileSystem).DeleteIfEmpty(ctx, entry.Path) // a writer may have come to use it
	return nil
}

// reload is checkWritable for the table as it is by now.
func (t *Table) reload(ctx context.Context) error {
	t.log, t.state = nil, nil
	return t.checkWritable(ctx)
}

// recordVacuum adds Delta's two entries to the history. They follow the deletion, so that it can free a full disk.
func (t *Table) recordVacuum(ctx context.Context, asked table.Vacuuming, deleted []store.Entry, folders int64) error {
	var total table.FileTotal
	for _, entry := range deleted {
		if entry.IsFolder {
			entry.Size = 0
		}
		total.Add(entry.Size)
	}
	start := commit{operation: "VACUUM START", rearranges: true}
	start.parameters = map[string]string{
		"retentionCheckEnabled":  fmt.Sprint(asked.Guarded),
		"defaultRetentionMillis": fmt.Sprint(t.definition().Settings.DeletedFileRetention.Milliseconds()),
	}
	if asked.Retention != nil {
		start.parameters["specifiedRetentionMillis"] = fmt.Sprint(asked.Retention.Milliseconds())
	}
	start.metrics = map[string]int64{"numFilesToDelete": total.Count, "sizeOfDataToDelete": total.Bytes}
	end := commit{operation: "VACUUM END", rearranges: true, parameters: map[string]string{"status": "COMPLETED"}}
	end.metrics = map[string]int64{"numDeletedFiles": total.Count, "numVacuumedDirectories": folders}

	for _, c := range []*commit{&start, &end} {
		if err := t.commitNote(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// commitNote commits an entry of the history alone, on which no rival's change to the definition can bear.
func (t *Table) commitNote(ctx context.Context, c *commit) error {
	for {
		if err := t.reload(ctx); err != nil {
			return err
		}
		err := t.commit(ctx, c)
		if !errors.Is(err, &sqlerr.Error{Class: "DELTA_METADATA_CHANGED"}) {
			return err
		}
	}
}
