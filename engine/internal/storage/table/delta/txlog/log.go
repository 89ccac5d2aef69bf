package txlog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// FolderName is that of the log within its table's folder.
const FolderName = "_delta_log"

// Log is the files of a log, as they were listed at one moment.
type Log struct {
	Root  string // the table's folder
	store store.Store
	job   format.Job

	commits     []versionFile // in order
	checkpoints []checkpoint  // likewise; only those that have all their parts
	others      []versionFile // checksums and the like
}

type versionFile struct {
	version int64
	store.Entry
}

type checkpoint struct {
	version int64
	parts   []store.Entry
}

// versioned matches the name of a file that belongs to a version, and gives what follows the number.
var (
	versioned       = regexp.MustCompile(`^(\d{20})\.(.+)$`)
	wholeCheckpoint = regexp.MustCompile(`^checkpoint(\.parquet|\.[0-9a-fA-F-]{36}\.(parquet|json))$`)
	checkpointPart  = regexp.MustCompile(`^checkpoint\.\d{10}\.(\d{10})\.parquet$`)
)

// List returns the log of the table in a folder. It is empty if there is none.
func List(job format.Job, s store.Store, root string) (*Log, error) {
	l := &Log{Root: root, store: s, job: job}
	entries, err := s.List(job.Context, l.folder())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, store.Unreadable(l.folder(), err)
	}

	type partSet struct{ version, size int64 }
	parts := map[partSet][]store.Entry{}
	for _, entry := range entries {
		match := versioned.FindStringSubmatch(entry.Name())
		if match == nil || errors.Is(entry.Err, fs.ErrNotExist) { // as when it has just expired
			continue
		}
		version, _ := strconv.ParseInt(match[1], 10, 64)
		if match[2] == "json" {
			l.commits = append(l.commits, versionFile{version, entry})
			continue
		}
		l.others = append(l.others, versionFile{version, entry})
		if count := partCount(match[2]); count > 0 && entry.Size > 0 {
			set := partSet{version, count}
			parts[set] = append(parts[set], entry)
			if int64(len(parts[set])) == count {
				l.checkpoints = append(l.checkpoints, checkpoint{version, parts[set]})
			}
		}
	}
	return l, nil
}

// partCount returns how many parts the checkpoint of a file has, or zero if its name is not a checkpoint's.
func partCount(kind string) (count int64) {
	if wholeCheckpoint.MatchString(kind) {
		return 1
	}
	if match := checkpointPart.FindStringSubmatch(kind); match != nil {
		count, _ = strconv.ParseInt(match[1], 10, 64)
	}
	return count
}

// Again returns the log as it is now.
func (l *Log) Again() (*Log, error) { return List(l.job, l.store, l.Root) }

// Extended is Again for those who need only the new commits. If the log is long, it asks for them by name, so that a
// streaming query does not list all of it for each batch. It may then lack the checkpoints that came with them.
func (l *Log) Extended() (*Log, error) {
	const fewestWorthAsking, mostAskedFor = 200, 20
	if len(l.commits) < fewestWorthAsking {
		return l.Again()
	}
	last := l.commits[len(l.commits)-1]
	if now, err := l.store.Stat(l.job.Context, last.Path); err != nil || now.Version != last.Version {
		return l.Again()
	}

	extended := *l
	extended.commits = slices.Clip(l.commits)
	for version := last.version + 1; version <= last.version+mostAskedFor; version++ {
		entry, err := l.store.Stat(l.job.Context, l.pathOf(version, "json"))
		if errors.Is(err, fs.ErrNotExist) {
			return &extended, nil
		}
		if err != nil {
			return nil, store.Unreadable(l.folder(), err)
		}
		extended.commits = append(extended.commits, versionFile{version, entry})
	}
	return l.Again()
}

func (l *Log) folder() string { return store.Join(l.Root, FolderName) }

func (l *Log) pathOf(version int64, kind string) string {
	return store.Join(l.folder(), fmt.Sprintf("%020d.%s", version, kind))
}

// NoVersion is the latest of an empty log.
const NoVersion = -1

// Latest returns the last version.
func (l *Log) Latest() int64 {
	latest := int64(NoVersion)
	if n := len(l.commits); n > 0 {
		latest = l.commits[n-1].version
	}
	if n := len(l.checkpoints); n > 0 {
		latest = max(latest, l.checkpoints[n-1].version)
	}
	return latest
}

// Earliest returns the first version that can still be read.
func (l *Log) Earliest() int64 {
	if _, hasFirst := l.commit(0); hasFirst || len(l.checkpoints) == 0 {
		return 0
	}
	return l.checkpoints[0].version
}

// Versions returns those whose commits the log still has, in order.
func (l *Log) Versions() []int64 {
	versions := make([]int64, len(l.commits))
	for i, c := range l.commits {
		versions[i] = c.version
	}
	return versions
}

// Has reports whether the log has the commits of all versions from first to last.
func (l *Log) Has(first, last int64) bool {
	from, _ := l.commit(first)
	to, _ := l.commit(last + 1)
	return int64(to-from) >= last+1-first
}

func (l *Log) commit(version int64) (at int, found bool) {
	return slices.BinarySearchFunc(l.commits, version, func(c versionFile, v int64) int {
		return cmp.Compare(c.version, v)
	})
}

// commitsIn returns the files of the versions from first to last.
func (l *Log) commitsIn(first, last int64) ([]store.Entry, error) {
	var files []store.Entry
	for version := first; version <= last; version++ {
		at, found := l.commit(version)
		if !found {
			return nil, l.missing(version)
		}
		files = append(files, l.commits[at].Entry)
	}
	return files, nil
}

func (l *Log) missing(version int64) error {
	class := "DELTA_VERSIONS_NOT_CONTIGUOUS"
	if len(l.commits) == 0 || version < l.commits[0].version {
		class = "DELTA_TRUNCATED_TRANSACTION_LOG"
	}
	return sqlerr.New(class, "The file %s is missing from the table's log.", l.pathOf(version, "json")).
		WithHint("Put it back from a copy. Without it, nothing says which data files count.")
}

// Continues reports whether l is an earlier listing with more added, rather than the log of another table.
func (l *Log) Continues(earlier *Log) bool {
	version := earlier.Latest()
	then, hadCommit := earlier.commit(version)
	now, hasCommit := l.commit(version)
	if !hadCommit || !hasCommit {
		return l.Latest() >= version
	}
	a, b := earlier.commits[then], l.commits[now]
	return a.Size == b.Size && a.Modified.Equal(b.Modified)
}

var absolute = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:/`)

// Resolve returns the path of a file that the log names by a URI.
func Resolve(folder, uri string) string {
	path := PathOf(uri)
	if strings.HasPrefix(path, "/") || strings.Contains(uri, ":/") && absolute.MatchString(uri) {
		return path
	}
	return store.Join(folder, path)
}

// damaged reports a file of the log that cannot be right.
func damaged(path string, cause any) error {
	if err, _ := cause.(error); sqlerr.IsCancellation(err) {
		return err
	}
	if known, ok := cause.(*sqlerr.Error); ok && known.Class == sqlerr.NotImplementedClass {
		return known
	}
	return sqlerr.New("DELTA_STATE_RECOVER_ERROR", "The file %s of the table's log is damaged: %s.",
		path, strings.TrimSuffix(fmt.Sprint(cause), "."))
}
