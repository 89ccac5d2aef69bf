package store

import (
	"context"
	"sync/atomic"
)

// Remote is a Store whose every call is a request that may take tens of milliseconds.
// Its users make few calls, and make them side by side.
type Remote interface {
	Store
	// Peek returns up to so many of the first entries in a folder whose names begin with a prefix.
	Peek(ctx context.Context, folder, prefix string, most int) ([]Entry, error)
	// ListBelow returns what List would for each folder, at any depth, whose name within a folder begins with a prefix.
	// It costs a request for each thousand files.
	ListBelow(ctx context.Context, folder, prefix string) (map[string][]Entry, error)
	// Prefetch begins to fetch parts of a file that will soon be read, and does not wait for them.
	Prefetch(ctx context.Context, file Entry, ranges []Range)
	// PrefetchLimit returns how many bytes may be on their way before the first of them are read.
	PrefetchLimit() int64
}

// RemoteCalls is how many calls to make to a Remote at once.
const RemoteCalls = 32

// IsRemote reports whether the store of a path is a Remote.
func (r Router) IsRemote(path string) bool {
	s, _ := r.Of(path) // a path that has no store is not
	_, isRemote := s.(Remote)
	return isRemote
}

// HasFolder reports whether there is certainly a folder at a path.
func HasFolder(ctx context.Context, s Store, path string) bool {
	if remote, ok := s.(Remote); ok {
		_, err := remote.Peek(ctx, path, "", 1)
		return err == nil
	}
	entry, err := s.Stat(ctx, path)
	return err == nil && entry.IsFolder
}

// Locate returns a file that a log describes by its Path and Size, and that is never written again.
// A Remote is not asked about it, so that is found to be gone only when it is read.
func Locate(ctx context.Context, s Store, described Entry) (Entry, error) {
	if _, isRemote := s.(Remote); isRemote && described.Size > 0 {
		return described, nil
	}
	return s.Stat(ctx, described.Path)
}

// Traffic counts the requests that are made under a context, and the bytes of files that they bring.
type Traffic struct{ Requests, Bytes atomic.Int64 }

type trafficKey struct{}

// CountTraffic returns a context that has Traffic of its own.
func CountTraffic(ctx context.Context) context.Context {
	return context.WithValue(ctx, trafficKey{}, new(Traffic))
}

// TrafficOf returns that of a context. Nothing reads it unless the context came from CountTraffic.
func TrafficOf(ctx context.Context) *Traffic {
	if traffic, ok := ctx.Value(trafficKey{}).(*Traffic); ok {
		return traffic
	}
	return new(Traffic)
}
