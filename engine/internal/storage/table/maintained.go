package table

import (
	"context"
	"time"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/types"
)

// Maintained is a Transactional table that can report on its files, tidy them, and take those of others.
type Maintained interface {
	Transactional
	// History returns so many of the latest commits, the last first.
	History(ctx context.Context, limit int) ([]HistoryEntry, error)
	Detail(ctx context.Context) (*Detail, error)

	// Vacuum deletes the files that no retained version needs, and returns their paths.
	Vacuum(ctx context.Context, v Vacuuming) ([]string, error)
	// Optimize chooses files to write anew.
	Optimize(ctx context.Context, o Optimization) (*Rewrite, error)
	// Restore gives the table the rows and the definition of the version that some options name.
	Restore(ctx context.Context, asOf map[string]string) (Exchange, error)

	// Clone makes or replaces the table with the rows of another.
	Clone(ctx context.Context, c Cloning) (Pending, error)
	// Convert makes the table of the plain files at its location.
	Convert(ctx context.Context, plain Plain) (Pending, error)
	// LogPath returns that of a folder which holds something once Convert has been committed.
	LogPath() string

	// Loaded returns a test of whether a file has been among the Loads of a Change.
	Loaded(ctx context.Context) (func(path string) bool, error)
}

// HistoryEntry is one version of a table. Info is whatever its writer has said of it, decoded from JSON.
type HistoryEntry struct {
	Version int64
	Time    time.Time
	Info    map[string]any
}

// Detail describes the latest version of a table.
type Detail struct {
	ID                   string
	Created, Modified    *time.Time
	Files                FileTotal
	Properties           map[string]string // as they are stored
	MinReader, MinWriter int
	Features             []string
}

// FileTotal measures some files.
type FileTotal struct{ Count, Bytes, Smallest, Largest int64 }

// Add counts one more.
func (t *FileTotal) Add(size int64) {
	if t.Count == 0 || size < t.Smallest {
		t.Smallest = size
	}
	t.Largest = max(t.Largest, size)
	t.Count++
	t.Bytes += size
}

// Exchange is what a commit does to a table's files.
type Exchange struct{ Added, Removed, After FileTotal }

// Vacuuming is what VACUUM asks for.
type Vacuuming struct {
	Retention *time.Duration // nil for the table's own
	Guarded   bool           // a shorter Retention than the table's is refused
	Lite      bool           // only files that the log names are deleted
	DryRun    bool
}

// Optimization is what OPTIMIZE asks for.
type Optimization struct {
	Full     bool
	ZOrderBy [][]string
	// Files smaller than MinFileSize are joined, up to MaxFileSize, unless the table has a size of its own.
	MinFileSize, MaxFileSize int64

	// Where is a condition on partitions, as SQL. Choose returns the positions of those that meet it.
	Where  string
	Choose func(columns []types.Field, partitions [][]any) ([]int, error)
}

// Rewrite is files that are to be written anew. The Sink takes their Rows, each partition's near to one another in the
// columns of OrderBy.
type Rewrite struct {
	Rows    source.Snapshot
	Sink    source.Sink
	OrderBy [][]string

	Exchange                       // whose Added is set by the commit
	Considered                     FileTotal
	Clustered                      FileTotal // those of Considered that had been clustered before
	Cubes                          int64     // the runs that had clustered them
	Partitions                     int64
	Vectors, DeletedRows           int64 // that are purged
	IsClustering, AllowsVectors    bool
	Columns, ColumnsWithStatistics int64
}

// Plain is a table of Parquet files that has no log.
type Plain struct {
	Rows         source.Snapshot
	Metadata     *Metadata
	Name         string // empty for files that are named by their path
	NoStatistics bool
}

// Cloning is what CREATE TABLE ... CLONE asks for. Its source is Table, or else Plain.
type Cloning struct {
	Table      Maintained
	Plain      Plain
	Deep       bool // the files are copied
	Properties map[string]string
}

// Pending is a version that nobody sees until it is committed. It must be closed.
type Pending interface {
	Exchange() Exchange
	Commit() error
	Close()
}

// Pickable is plain files, of which a statement may read only some.
type Pickable interface {
	Table
	// Pick returns the rows of some files, in the columns that those have. It returns nil if there are no such files.
	Pick(ctx context.Context, p Pick) (source.FileSnapshot, error)
}

// Pick says which files are read, and how.
type Pick struct {
	Files   []string // by their names within the table's folder
	Pattern string   // likewise, as a glob
	Skips   func(path string) bool
	// TypeOf returns that of a column of CSV or JSON, or of one that folders name. It returns nil for the inferred one.
	TypeOf func(position int, name string) *types.Type
}
