package delta

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
)

// Each file that COPY INTO has loaded is a txn action in the commit of its rows. Every engine keeps those in its
// checkpoints, and refuses a commit that races another for the same one. The action's version is the time at which
// the table was created, so a table that replaces it starts afresh.
const loadPrefix = "matchbook-copy-into-"

func (t *Table) loadID(path string) string {
	digest := sha256.Sum256([]byte(t.host.Stores.RealPath(path)))
	return fmt.Sprintf("%s%x", loadPrefix, digest[:16])
}

func generation(d *definition.Definition) int64 {
	if d.Metadata.CreatedTime == nil {
		return 0
	}
	return *d.Metadata.CreatedTime
}

func (t *Table) hasLoaded(id string) bool {
	record := t.state.Txns[id]
	return record != nil && record.Version == generation(t.state.Definition)
}

// Loaded implements table.Maintained.
func (t *Table) Loaded(ctx context.Context) (func(path string) bool, error) {
	return func(path string) bool { return t.hasLoaded(t.loadID(path)) }, t.checkWritable(ctx)
}

// recordLoads returns the actions which say that some files have been loaded.
func (t *Table) recordLoads(paths []string) []txlog.Action {
	ids := slice.Map(paths, t.loadID)
	slices.Sort(ids)
	return slice.Map(slices.Compact(ids), t.loadRecord)
}

func (t *Table) loadRecord(id string) txlog.Action {
	now := time.Now().UnixMilli()
	return txlog.Action{Txn: &txlog.Txn{AppID: id, Version: generation(t.definition()), LastUpdated: &now}}
}

// inheritedLoads returns the actions which say that the table has loaded all that another has.
func (t *Table) inheritedLoads(origin *Table) (actions []txlog.Action) {
	for _, id := range slices.Sorted(maps.Keys(origin.state.Txns)) {
		if strings.HasPrefix(id, loadPrefix) && origin.hasLoaded(id) {
			actions = append(actions, t.loadRecord(id))
		}
	}
	return actions
}

// recordApplication has the commit say which write of which application it is, if the options do.
func (tx *transaction) recordApplication() {
	if o := tx.table.options; o.application != "" {
		now := time.Now().UnixMilli()
		record := &txlog.Txn{AppID: o.application, Version: *o.applicationVersion, LastUpdated: &now}
		tx.actions = append(tx.actions, txlog.Action{Txn: record})
	}
}

// hasApplied reports whether the write that the options name has been committed before.
func (t *Table) hasApplied() bool {
	if t.state == nil || t.options.application == "" {
		return false
	}
	record := t.state.Txns[t.options.application]
	return record != nil && record.Version >= *t.options.applicationVersion
}
