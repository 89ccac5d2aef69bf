// Package bucket makes a store of a cloud's buckets. Each cloud only says how to make single requests. Paging,
// retries, ranges, parts and folders are the same for all.
//
// A bucket has no folders of its own. One exists while some key begins with its name and a slash.
package bucket

import (
	"context"
	"time"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// Cloud is a service that has buckets. An authority is what stands between a path's :// and its next slash.
type Cloud interface {
	// Schemes returns those of its paths.
	Schemes() []string
	// Name returns the one name that a bucket has under all its authorities, or why there can be no such bucket.
	Name(authority string) (string, error)
	// Connect looks up the credentials for a bucket.
	Connect(ctx context.Context, authority string, settings store.Settings) (Bucket, error)
}

// Bucket makes one request for each call. That fails with a *fetch.Refusal, fetch.Broken or a store.Failure.
type Bucket interface {
	Access() Access
	Stat(ctx context.Context, key string) (Object, error)
	List(ctx context.Context, query Query) (Page, error)
	// Get asks for the version of a tag, unless that is empty.
	Get(ctx context.Context, key, tag string, r store.Range) (*fetch.Body, error)
	// Put fails with status 412 if it was only to put a new object, and there is one.
	Put(ctx context.Context, key string, content []byte, ifAbsent bool) error
	// Begin starts an object that comes in parts.
	Begin(ctx context.Context, key string, ifAbsent bool) (Multipart, error)
	Delete(ctx context.Context, key string) error
}

// Access is how a bucket is reached.
type Access struct {
	// Advice says what credentials are in use, and how to give others. It is the hint of a denial.
	Advice string
	// IsLookalike is set for another maker's server, which may ignore a put's condition.
	IsLookalike bool
}

// Object is one version of what a key holds. One that stands for a folder has only a Key, which ends in a slash.
type Object struct {
	Key      string
	Size     int64
	Modified time.Time
	Tag      string // without quotes
}

// Query asks for one page of the keys that begin with a prefix.
type Query struct {
	Prefix string
	// Delimited has all keys with a further slash stand as their part up to there.
	Delimited bool
	Most      int
	Token     string // from the page before
}

// Delimiter returns that of the query, or "" for none.
func (q Query) Delimiter() string {
	if q.Delimited {
		return "/"
	}
	return ""
}

// Page is part of a listing. Even an empty one may have a next.
type Page struct {
	Objects []Object
	Next    string // empty on the last
}

// Multipart is an object that appears only once all its parts are there.
type Multipart interface {
	// Lanes returns how many parts may be sent at once.
	Lanes() int
	Put(ctx context.Context, part Part) error
	// Complete sends the last part, after all the others, and makes the object. It fails as Bucket.Put does.
	Complete(ctx context.Context, last Part) error
	// Abort has the parts deleted.
	Abort(ctx context.Context) error
}

// Part is a piece of an object.
type Part struct {
	Number  int // from 1
	Offset  int64
	Content []byte
}

// Missing returns the error for a bucket that does not exist. Unlike an absent folder, it is never an empty table.
func Missing(kind, name string) error {
	reason := sqlerr.New("PATH_NOT_FOUND", "There is no %s %s.", kind, name).
		WithHint("Check its name, and the endpoint.")
	return store.Failure{Reason: reason}
}
