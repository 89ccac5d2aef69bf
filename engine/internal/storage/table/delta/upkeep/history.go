// Package upkeep is the part of a Delta table's maintenance that needs only its log: its history, and the choice of
// files for VACUUM and OPTIMIZE.
package upkeep

import (
	"bytes"
	"encoding/json"
	"slices"

	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
)

// History returns so many of the latest commits of a log, the last first.
func History(log *txlog.Log, settings definition.Settings, limit int) ([]table.HistoryEntry, error) {
	var entries []table.HistoryEntry
	clock := log.Clock(settings)
	for _, version := range slices.Backward(log.Versions()) {
		if len(entries) >= limit {
			break
		}
		commits, err := log.Commits(version, version)
		if err != nil {
			return nil, err
		}
		entry := table.HistoryEntry{Version: version, Time: clock.TimeOfCommit(commits[0])}
		decoder := json.NewDecoder(bytes.NewReader(commits[0].RawInfo()))
		decoder.UseNumber()
		_ = decoder.Decode(&entry.Info) // what is not an object says nothing
		entries = append(entries, entry)
	}
	return entries, nil
}
