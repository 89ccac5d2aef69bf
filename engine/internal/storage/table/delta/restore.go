package delta

import (
	"context"
	"fmt"
	"time"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
)

// Restore implements table.Maintained.
func (t *Table) Restore(ctx context.Context, asOf map[string]string) (none table.Exchange, _ error) {
	if err := t.checkWritable(ctx); err != nil {
		return none, err
	}
	asked, err := optionsOf(asOf, t.host.Env)
	if err != nil {
		return none, err
	}
	past, err := t.stateAsOf(t.log, asked.asOf)
	if err != nil {
		return none, restoreError(err)
	}
	c := commit{operation: "RESTORE", parameters: map[string]string{"version": fmt.Sprint(past.Version)}}
	if moment := asked.asOf.time; moment != nil {
		c.parameters = map[string]string{"timestamp": t.spell(*moment)}
	}
	c.definition, err = past.Definition.Restored(t.state.Definition)
	if err != nil {
		return none, err
	}

	exchange := t.exchange(&c, past.Files)
	c.metrics = map[string]int64{
		"tableSizeAfterRestore":  exchange.After.Bytes,
		"numOfFilesAfterRestore": exchange.After.Count,
		"numRemovedFiles":        exchange.Removed.Count,
		"removedFilesSize":       exchange.Removed.Bytes,
		"numRestoredFiles":       exchange.Added.Count,
		"restoredFilesSize":      exchange.Added.Bytes,
	}
	return exchange, t.commitFiles(ctx, &c)
}

// restoreClasses are those of RESTORE, by those of time travel.
var restoreClasses = map[string]string{
	"DELTA_VERSION_NOT_FOUND":                       "DELTA_CANNOT_RESTORE_TABLE_VERSION",
	"DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION": "DELTA_CANNOT_RESTORE_TIMESTAMP_EARLIER",
	"DELTA_TIMESTAMP_GREATER_THAN_COMMIT":           "DELTA_CANNOT_RESTORE_TIMESTAMP_GREATER",
}

func restoreError(err error) error {
	known := sqlerr.From(err)
	if class := restoreClasses[known.Class]; class != "" {
		return sqlerr.New(class, "%s", known.Message)
	}
	return err
}

// exchange adds to a commit the actions that leave the table with just some files.
func (t *Table) exchange(c *commit, files []*txlog.Add) table.Exchange {
	var current []*txlog.Add
	if t.state != nil {
		current = t.state.Files
	}
	t.reads = &readSet{whole: true}
	exchange := table.Exchange{After: totalOf(files)}
	now := time.Now().UnixMilli()
	for _, file := range without(current, files) {
		c.actions = append(c.actions, txlog.Action{Remove: file.Removal(now, true)})
		exchange.Removed.Add(file.Size)
	}
	for _, file := range without(files, current) {
		added := *file
		added.DataChange = true
		c.actions = append(c.actions, txlog.Action{Add: &added})
		exchange.Added.Add(file.Size)
	}
	return exchange
}

func without(files, others []*txlog.Add) []*txlog.Add {
	isOther := make(map[txlog.FileKey]bool, len(others))
	for _, file := range others {
		isOther[file.Key()] = true
	}
	return slice.Keep(files, func(file *txlog.Add) bool { return !isOther[file.Key()] })
}
