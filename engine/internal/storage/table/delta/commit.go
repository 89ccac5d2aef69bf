package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// commit is the next version of a table, on its way into the log.
type commit struct {
	// These are for the table's history.
	operation  string
	parameters map[string]string
	metrics    map[string]int64

	definition *definition.Definition // nil if it stays
	actions    []txlog.Action         // on all but the definition
	// rearranges is set if the rows stay the same, so that no other writer's can bear on it.
	rearranges bool
}

// checkWritable loads a table, and reports an error unless we may write all that it asks for.
func (t *Table) checkWritable(ctx context.Context) error {
	if err := t.def.CheckChangeable(); err != nil {
		return err
	}
	if t.pending == nil {
		if err := t.loadExisting(ctx); err != nil {
			return err
		}
	}
	if t.options.readsPast() {
		return sqlerr.New("UNSUPPORTED_FEATURE.TIME_TRAVEL", "Only the latest version of a table can be changed.")
	}
	if t.state != nil {
		return t.state.Definition.CheckWritable()
	}
	return nil
}

// commit adds a version after those of any rivals that do not conflict with it.
// The table has been loaded. If the statement has read any of it, t.reads says what.
func (t *Table) commit(ctx context.Context, c *commit) error {
	if err := t.checkAppendOnly(c); err != nil {
		return err
	}
	version := t.log.Latest()
	for {
		log, err := t.catchUp(ctx, c, version)
		if err != nil {
			return err
		}
		version = log.Latest()
		actions, err := t.actionsOf(c, log)
		if err != nil {
			return err
		}
		err = log.Write(version+1, actions)
		if err == nil {
			t.committed(ctx, c)
			t.tidyLog(log, version+1, cmp.Or(c.definition, t.definition()))
			return nil
		}
		if !errors.Is(err, fs.ErrExist) {
			return store.Unwritable(t.def.Location, err)
		}
	}
}

func (t *Table) checkAppendOnly(c *commit) error {
	removesRows := func(a txlog.Action) bool { return a.Remove != nil && a.Remove.DataChange }
	// A replacement is held to the rule of the table that it replaces.
	if t.state != nil && t.state.Definition.Settings.AppendOnly && slices.ContainsFunc(c.actions, removesRows) {
		return t.appendOnly()
	}
	return nil
}

func (t *Table) appendOnly() error {
	return sqlerr.New("DELTA_CANNOT_MODIFY_APPEND_ONLY", "Rows can only be added to %s.", t.name()).
		WithHint("To allow more, set its property delta.appendOnly to false.")
}

// catchUp returns the log as it is now, unless a commit after the version that was last checked conflicts with c.
func (t *Table) catchUp(ctx context.Context, c *commit, checked int64) (*txlog.Log, error) {
	log, err := t.log.Extended()
	if err != nil {
		return nil, err
	}
	if !log.Continues(t.log) {
		return nil, t.conflict("DELTA_METADATA_CHANGED", "dropped it")
	}
	rivals, err := log.Commits(checked+1, log.Latest())
	if err != nil {
		return nil, err
	}
	for _, rival := range rivals {
		if err := t.checkConflicts(ctx, c, rival); err != nil {
			return nil, err
		}
	}
	return log, ctx.Err()
}

// actionsOf returns all the lines of c, as the next version of a log.
func (t *Table) actionsOf(c *commit, log *txlog.Log) ([]txlog.Action, error) {
	info := t.infoOf(c)
	d := cmp.Or(c.definition, t.definition())
	if d.Settings.InCommitTimestamps {
		stamp, err := t.nextTimestamp(log, info.Timestamp)
		if err != nil {
			return nil, err
		}
		info.InCommitTimestamp = &stamp
		if t.state != nil && !t.state.Definition.Settings.InCommitTimestamps {
			d = d.WithProperties(map[string]string{
				"delta.inCommitTimestampEnablementVersion":   fmt.Sprint(log.Latest() + 1),
				"delta.inCommitTimestampEnablementTimestamp": fmt.Sprint(stamp),
			})
		}
	}
	encoded, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	return slices.Concat([]txlog.Action{{Info: encoded}}, t.redefinition(d), c.actions), nil
}

// nextTimestamp returns a time in milliseconds that is later than the last commit's, whatever the clock says.
func (t *Table) nextTimestamp(log *txlog.Log, now int64) (int64, error) {
	if t.state == nil {
		return now, nil
	}
	previous, err := log.Clock(t.state.Definition.Settings).TimeOf(log.Latest())
	return max(now, previous.UnixMilli()+1), err
}

// redefinition returns the actions that give the table a definition.
func (t *Table) redefinition(d *definition.Definition) (actions []txlog.Action) {
	old := new(definition.Definition)
	if t.state != nil {
		old = t.state.Definition
	}
	if d == old {
		return nil
	}
	actions = append(actions, txlog.Action{Metadata: &d.Metadata})
	if !reflect.DeepEqual(d.Protocol, old.Protocol) {
		actions = append(actions, txlog.Action{Protocol: &d.Protocol})
	}
	if d.Clustering != old.Clustering {
		domain := txlog.Domain{Domain: definition.ClusteringDomain, Removed: d.Clustering == ""}
		domain.Configuration = cmp.Or(d.Clustering, old.Clustering)
		actions = append(actions, txlog.Action{Domain: &domain})
	}
	return actions
}

func (t *Table) infoOf(c *commit) txlog.Info {
	removes := func(a txlog.Action) bool { return a.Remove != nil }
	info := txlog.Info{
		Timestamp:      time.Now().UnixMilli(),
		Operation:      c.operation,
		Parameters:     map[string]any{},
		IsolationLevel: "Serializable",
		IsBlindAppend:  new(t.reads.isEmpty() && !slices.ContainsFunc(c.actions, removes)),
		Metrics:        map[string]any{},
		UserMetadata:   cmp.Or(t.options.userMetadata, t.host.UserMetadata),
		Engine:         "Matchbook",
		TxnID:          uuid.NewString(),
	}
	if t.state != nil {
		info.ReadVersion = &t.state.Version
	}
	if c.rearranges {
		info.IsolationLevel = "SnapshotIsolation"
	} else if t.isWriteSerializable(c) {
		info.IsolationLevel = "WriteSerializable"
	}
	for key, value := range c.parameters {
		info.Parameters[key] = secret.InAddresses(value)
	}
	for key, value := range c.metrics {
		info.Metrics[key] = strconv.FormatInt(value, 10)
	}
	return info
}

// tidyLog writes a checkpoint if one is due. The version is committed whatever becomes of that.
func (t *Table) tidyLog(log *txlog.Log, version int64, d *definition.Definition) {
	// Our checkpoints have statistics only as JSON. A table that asks for another form may do without any.
	fitsTable := d.Settings.StatsAsJSON && !d.Settings.StatsAsStruct
	if !fitsTable || version == 0 || version%t.checkpointInterval(d) != 0 {
		return
	}
	t.streaming.log = nil // which would lack the checkpoint
	err := checkpoint(log, version)
	if err != nil && !errors.Is(err, fs.ErrExist) && !sqlerr.IsCancellation(err) {
		t.host.Warn(fmt.Sprintf("Version %d of %s is committed, but has no checkpoint: %v.", version, t.name(), err))
	}
}

func checkpoint(log *txlog.Log, version int64) error {
	log, err := log.Again()
	if err != nil {
		return err
	}
	state, err := log.State(version)
	if err != nil {
		return err
	}
	if err := log.WriteCheckpoint(state); err != nil {
		return err
	}
	if settings := state.Definition.Settings; settings.CleansLog {
		const day = 24 * time.Hour
		return log.Expire(time.Now().Add(-settings.LogRetention).Truncate(day))
	}
	return nil
}
