// Package txlog reads and writes the transaction log of a Delta table: its commits and its checkpoints.
package txlog

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"matchbook/engine/internal/storage/table/delta/definition"
	"matchbook/engine/internal/storage/table/delta/deletion"
)

// Action is one line of a commit, or one row of a checkpoint. One of its fields is set.
type Action struct {
	Info     json.RawMessage      `json:"commitInfo,omitempty"` // which may hold anything
	Protocol *definition.Protocol `json:"protocol,omitempty"`
	Metadata *definition.Metadata `json:"metaData,omitempty"`
	Txn      *Txn                 `json:"txn,omitempty"`
	Domain   *Domain              `json:"domainMetadata,omitempty"`
	Add      *Add                 `json:"add,omitempty"`
	Remove   *Remove              `json:"remove,omitempty"`
	Change   *Change              `json:"cdc,omitempty"`

	Checkpoint *checkpointMetadata `json:"checkpointMetadata,omitempty"`
	Sidecar    *sidecar            `json:"sidecar,omitempty"`
}

// PartitionValues are by the stored names of their columns. Nil and the empty string are NULL.
type PartitionValues = map[string]*string

// Add puts a data file in the table.
type Add struct {
	Path             string               `json:"path"` // a URI
	PartitionValues  PartitionValues      `json:"partitionValues"`
	Size             int64                `json:"size"`
	ModificationTime int64                `json:"modificationTime"`
	DataChange       bool                 `json:"dataChange"`
	Stats            string               `json:"stats,omitempty"`
	Tags             map[string]*string   `json:"tags,omitempty"`
	DeletionVector   *deletion.Descriptor `json:"deletionVector,omitempty"`

	BaseRowID               *int64 `json:"baseRowId,omitempty"`
	DefaultRowCommitVersion *int64 `json:"defaultRowCommitVersion,omitempty"`
	ClusteringProvider      string `json:"clusteringProvider,omitempty"`
}

// Remove takes a data file out. It stays in the log as a tombstone, which keeps VACUUM from the file.
type Remove struct {
	Path                 string               `json:"path"`
	DeletionTimestamp    int64                `json:"deletionTimestamp"`
	DataChange           bool                 `json:"dataChange"`
	ExtendedFileMetadata bool                 `json:"extendedFileMetadata"` // the next two are set
	PartitionValues      PartitionValues      `json:"partitionValues"`
	Size                 int64                `json:"size"`
	DeletionVector       *deletion.Descriptor `json:"deletionVector,omitempty"`

	BaseRowID               *int64 `json:"baseRowId,omitempty"`
	DefaultRowCommitVersion *int64 `json:"defaultRowCommitVersion,omitempty"`
}

// Removal returns the action that takes the file out, at a time in milliseconds.
func (a *Add) Removal(now int64, dataChange bool) *Remove {
	return &Remove{
		Path:                    a.Path,
		DeletionTimestamp:       now,
		DataChange:              dataChange,
		ExtendedFileMetadata:    true,
		PartitionValues:         a.PartitionValues,
		Size:                    a.Size,
		DeletionVector:          a.DeletionVector,
		BaseRowID:               a.BaseRowID,
		DefaultRowCommitVersion: a.DefaultRowCommitVersion,
	}
}

// Change names a file of the change feed.
type Change struct {
	Path            string          `json:"path"`
	PartitionValues PartitionValues `json:"partitionValues"`
	Size            int64           `json:"size"`
	DataChange      bool            `json:"dataChange"`
}

// Txn is how far an application has come, by its own count.
type Txn struct {
	AppID       string `json:"appId"`
	Version     int64  `json:"version"`
	LastUpdated *int64 `json:"lastUpdated,omitempty"`
}

// Domain is what one feature or application keeps in the log.
type Domain struct {
	Domain        string `json:"domain"`
	Configuration string `json:"configuration"`
	Removed       bool   `json:"removed"`
}

type checkpointMetadata struct {
	Version int64 `json:"version"`
}

type sidecar struct {
	Path             string `json:"path"`
	SizeInBytes      int64  `json:"sizeInBytes"`
	ModificationTime int64  `json:"modificationTime"`
}

// Info is what Delta's writers usually say of a commit.
type Info struct {
	InCommitTimestamp *int64         `json:"inCommitTimestamp,omitempty"`
	Timestamp         int64          `json:"timestamp"`
	Operation         string         `json:"operation"`
	Parameters        map[string]any `json:"operationParameters"`
	ReadVersion       *int64         `json:"readVersion,omitempty"`
	IsolationLevel    string         `json:"isolationLevel,omitempty"`
	IsBlindAppend     *bool          `json:"isBlindAppend,omitempty"`
	Metrics           map[string]any `json:"operationMetrics"`
	UserMetadata      string         `json:"userMetadata,omitempty"`
	Engine            string         `json:"engineInfo,omitempty"`
	TxnID             string         `json:"txnId,omitempty"`
}

// FileKey identifies a data file together with its deletion vector.
type FileKey struct{ Path, Vector string }

// Key returns that of the file which is added.
func (a *Add) Key() FileKey { return FileKey{PathOf(a.Path), a.DeletionVector.ID()} }

// Key returns that of the file which is removed.
func (r *Remove) Key() FileKey { return FileKey{PathOf(r.Path), r.DeletionVector.ID()} }

var localScheme = regexp.MustCompile(`^file:(//(localhost)?)?/`)

// PathOf returns the path that a URI in the log spells. It is relative to the table's folder, or absolute.
func PathOf(uri string) string {
	if strings.HasPrefix(uri, "file:") {
		uri = localScheme.ReplaceAllLiteralString(uri, "/")
	}
	if path, err := url.PathUnescape(uri); err == nil {
		return path
	}
	return uri
}

// URIOf is the inverse of PathOf.
func URIOf(path string) string {
	escaped := (&url.URL{Path: path}).EscapedPath()
	if strings.HasPrefix(path, "/") {
		return "file:" + escaped
	}
	return escaped
}

// Subject names the application or the domain that an action is about. It is empty for any other.
func (a Action) Subject() string {
	switch {
	case a.Txn != nil:
		return "txn " + a.Txn.AppID
	case a.Domain != nil:
		return "domain " + a.Domain.Domain
	default:
		return ""
	}
}
