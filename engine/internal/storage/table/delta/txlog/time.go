package txlog

import (
	"sort"
	"time"

	"matchbook/engine/internal/storage/table/delta/definition"
)

// Clock says when the versions that a log still has were committed.
type Clock struct {
	log      *Log
	modified []int64 // in milliseconds, by commit, each later than the one before
	settings definition.Settings
}

// Clock takes the settings of the latest version, which say from when on commits record their own times.
func (l *Log) Clock(settings definition.Settings) Clock {
	c := Clock{log: l, modified: make([]int64, len(l.commits)), settings: settings}
	for i, commit := range l.commits {
		c.modified[i] = commit.Modified.UnixMilli()
		if i > 0 {
			c.modified[i] = max(c.modified[i], c.modified[i-1]+1)
		}
	}
	return c
}

// TimeOf returns when a version was committed.
func (c Clock) TimeOf(version int64) (time.Time, error) {
	at, found := c.log.commit(version)
	if !found {
		return time.Time{}, c.log.missing(version)
	}
	if !c.settings.InCommitTimestamps || version < c.settings.InCommitTimestampsSince {
		return time.UnixMilli(c.modified[at]), nil
	}
	commits, err := c.log.Commits(version, version)
	if err != nil {
		return time.Time{}, err
	}
	recorded := commits[0].Info().InCommitTimestamp
	if recorded == nil {
		return time.Time{}, damaged(commits[0].Path, "it lacks its inCommitTimestamp")
	}
	return time.UnixMilli(*recorded), nil
}

// TimeOfCommit is TimeOf for a commit that has been read. One that lacks its own time has that of its file.
func (c Clock) TimeOfCommit(commit Commit) time.Time {
	recordsTime := c.settings.InCommitTimestamps && commit.Version >= c.settings.InCommitTimestampsSince
	if recorded := commit.Info().InCommitTimestamp; recordsTime && recorded != nil {
		return time.UnixMilli(*recorded)
	}
	at, _ := c.log.commit(commit.Version)
	return time.UnixMilli(c.modified[at])
}

// VersionAt returns the last version that was committed by some time, or NoVersion.
func (c Clock) VersionAt(moment time.Time) (int64, error) {
	// Copying a table gives its files later times than its commits record, so each kind is searched apart.
	firstRecorded := len(c.log.commits)
	if c.settings.InCommitTimestamps {
		firstRecorded, _ = c.log.commit(c.settings.InCommitTimestampsSince)
	}
	version, err := c.lastBy(moment, c.log.commits[firstRecorded:])
	if version != NoVersion || err != nil {
		return version, err
	}
	return c.lastBy(moment, c.log.commits[:firstRecorded])
}

// lastBy is VersionAt among some commits whose times are in order.
func (c Clock) lastBy(moment time.Time, commits []versionFile) (version int64, err error) {
	later := sort.Search(len(commits), func(i int) bool {
		committed, failure := c.TimeOf(commits[i].version)
		if failure != nil {
			err = failure
		}
		return committed.After(moment)
	})
	if later == 0 {
		return NoVersion, err
	}
	return commits[later-1].version, err
}
