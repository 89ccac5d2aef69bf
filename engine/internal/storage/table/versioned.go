package table

import (
	"context"

	"matchbook/engine/internal/storage/store"
)

// Versioned is a table whose own log holds its definition and the versions of its rows.
// A catalog knows only where it is.
type Versioned interface {
	Table
	// Metadata returns the definition, or nil if no table has been created there.
	Metadata(ctx context.Context) (*Metadata, error)
}

// IsReadOnly reports whether a table has a log, but none that can be added to.
func IsReadOnly(t Table) bool {
	_, isVersioned := t.(Versioned)
	_, isTransactional := t.(Transactional)
	return isVersioned && !isTransactional
}

// VersionedProvider is a format whose tables are Versioned, and so can be opened before they have columns.
type VersionedProvider interface {
	Provider
	KeepsLog()
}

// Selecting is a format in which a suffix to a table's name, as in t.snapshots, selects a version or a report of it.
type Selecting interface {
	Provider
	IsSelector(suffix string) bool
}

// Handout is what a catalog gives out with a table. It may hold secrets, and so is never stored or shown.
type Handout struct {
	// Settings are for the table's stores, by the prefix of the paths that they serve. The longest counts.
	Settings map[string]store.Settings
	// Metadata is the table's definition, if the catalog sends that, and MetadataPath the file that holds the same.
	Metadata     []byte
	MetadataPath string
	// Renew, if set, asks the catalog again. Only that can give the Metadata.
	Renew func(ctx context.Context) (*Handout, error)
}

// IsServed reports whether a handout, which may be nil, comes from a server.
func (h *Handout) IsServed() bool { return h != nil && h.Renew != nil }
