package delta

import (
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/source"
	"matchbook/engine/sqlerr"
)

// streamOptions are those of a Stream.
type streamOptions struct {
	readsChanges bool
	start        point // zero for the snapshot
	startsAtEnd  bool

	skipsChangeCommits, ignoresChanges, ignoresDeletes bool
}

// streamOptionsOf also returns the options that it leaves to the table.
func streamOptionsOf(written map[string]string, env plan.Env) (streamOptions, map[string]string, error) {
	o := codec.NewOptions(written)
	version, hasVersion := o.Lookup(source.StartingVersionOption)
	if _, hasTime := o.Lookup(source.StartingTimestampOption); hasVersion && hasTime {
		return streamOptions{}, nil, sqlerr.New("DELTA_STARTING_VERSION_AND_TIMESTAMP_BOTH_SET",
			"Give startingVersion or startingTimestamp, not both.")
	}
	parsed := streamOptions{
		readsChanges:       o.Flag(false, source.ChangesOption),
		startsAtEnd:        strings.EqualFold(version, "latest"),
		skipsChangeCommits: o.Flag(false, "skipChangeCommits"),
		ignoresChanges:     o.Flag(false, "ignoreChanges"),
		ignoresDeletes:     o.Flag(false, "ignoreDeletes"),
	}
	if !parsed.startsAtEnd {
		parsed.start = pointOf(o, env, source.StartingVersionOption, source.StartingTimestampOption)
	}
	o.Flag(false, "withEventTimeOrder") // which asks that no row of the snapshot be late, as none ever is
	if !o.Flag(true, "failOnDataLoss") {
		o.Fail(sqlerr.NotImplemented("failOnDataLoss false for a Delta table").WithHint(startAnew))
	}
	for _, key := range []string{
		source.VersionOption, source.TimestampOption, source.EndingVersionOption, source.EndingTimestampOption,
	} {
		if _, isGiven := o.Lookup(key); isGiven {
			o.Fail(sqlerr.NotImplemented("the option %s of a stream", key))
		}
	}

	unread := o.Unread()
	rest := maps.Clone(written)
	maps.DeleteFunc(rest, func(key, _ string) bool { return !slices.Contains(unread, strings.ToLower(key)) })
	return parsed, rest, o.Err()
}

// Beginning returns where the options have a stream start.
func (s *Stream) Beginning() (Position, error) {
	t := s.table
	at := Position{Table: t.definition().Metadata.ID, Version: t.state.Version}
	switch start := s.options.start; {
	case s.options.startsAtEnd:
		at.IsDone = true
	case start == point{}:
		at.IsSnapshot = true
	case start.time != nil:
		t.options.start = start
		version, err := t.feedStart(s.log.Clock(t.definition().Settings))
		at.Version = version
		return at, err
	case *start.version < s.log.Earliest() || *start.version > at.Version:
		return at, t.noVersion(s.log, *start.version)
	default:
		at.Version = *start.version
	}
	return at, nil
}
