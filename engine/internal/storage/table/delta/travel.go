package delta

import (
	"context"
	"maps"
	"regexp"
	"time"

	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table"
	"matchbook/engine/internal/storage/table/delta/txlog"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// stateAsOf returns the table at a point of a log that is not empty.
func (t *Table) stateAsOf(log *txlog.Log, p point) (*txlog.State, error) {
	switch {
	case p.time != nil:
		version, err := t.versionAt(log, *p.time)
		if err != nil {
			return nil, err
		}
		return log.State(version)
	case p.version == nil:
		return log.State(log.Latest())
	case *p.version < log.Earliest() || *p.version > log.Latest():
		return nil, t.noVersion(log, *p.version)
	default:
		return log.State(*p.version)
	}
}

func (t *Table) noVersion(log *txlog.Log, version int64) error {
	return sqlerr.New("DELTA_VERSION_NOT_FOUND", "%s has no version %d. It has those from %d to %d.",
		t.name(), version, log.Earliest(), log.Latest())
}

// versionAt refuses a time after the last commit, as Delta does, since a later commit could change what it means.
func (t *Table) versionAt(log *txlog.Log, moment time.Time) (int64, error) {
	latest, err := log.State(log.Latest())
	if err != nil {
		return 0, err
	}
	clock := log.Clock(latest.Definition.Settings)
	version, err := clock.VersionAt(moment)
	if err != nil {
		return 0, err
	}
	committed, err := clock.TimeOf(max(version, log.Earliest()))
	switch {
	case err != nil:
		return 0, err
	case version < log.Earliest():
		return 0, sqlerr.New("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION",
			"%s has no version as old as %s. Its first is of %s.", t.name(), t.spell(moment), t.spell(committed))
	case version == latest.Version && moment.After(committed):
		return 0, sqlerr.New("DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
			"%s was last changed at %s, which is before %s.", t.name(), t.spell(committed), t.spell(moment)).
			WithHint("Leave out AS OF to read the latest version.")
	default:
		return version, nil
	}
}

func (t *Table) spell(moment time.Time) string {
	return cast.Text(moment.UnixMicro(), types.Timestamp, t.host.Env)
}

var pathSuffix = regexp.MustCompile(`^(.+)@(?:[vV](\d+)|(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(\d{3}))$`)

// withSuffixAsOption takes path@v3 or path@yyyyMMddHHmmssSSS for time travel, unless that is a folder's own name.
func withSuffixAsOption(ctx context.Context, host table.Host, d table.Definition) table.Definition {
	parts := pathSuffix.FindStringSubmatch(d.Location)
	s, err := host.Stores.Of(d.Location)
	if parts == nil || err != nil || source.TravelsInTime(d.Options) || !store.IsAbsent(ctx, s, d.Location) {
		return d
	}
	options := map[string]string{source.VersionOption: parts[2]}
	if parts[2] == "" {
		moment := pathSuffix.ReplaceAllString(d.Location, "$3-$4-$5 $6:$7:$8.$9")
		options = map[string]string{source.TimestampOption: moment}
	}
	maps.Copy(options, d.Options)
	d.Location, d.Options = parts[1], options
	return d
}
