package listing

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"strings"

	"matchbook/engine/internal/storage/store"
)

// remoteExplorer is what an explorer needs where each call is a request.
type remoteExplorer struct {
	store.Remote
	known map[string]statOutcome // by path
	// failure is the first of the store's. Much of a walk takes a folder that it cannot list for one without a log.
	failure error
}

type statOutcome struct {
	entry store.Entry
	err   error
}

func newRemoteExplorer(s store.Store) *remoteExplorer {
	if remote, ok := s.(store.Remote); ok {
		return &remoteExplorer{Remote: remote, known: map[string]statOutcome{}}
	}
	return nil
}

// note returns the error of a call, and keeps it if it says that the store is out of order.
func (r *remoteExplorer) note(err error) error {
	if r != nil && r.failure == nil && store.IsFailure(err) && !errors.Is(err, store.ErrDenied) {
		r.failure = err
	}
	return err
}

// outage returns what note has kept.
func (r *remoteExplorer) outage() error {
	if r == nil {
		return nil
	}
	return r.failure
}

func (e explorer) statRemote(p string) (store.Entry, error) {
	outcome, isKnown := e.remote.known[p]
	if !isKnown {
		outcome.entry, outcome.err = e.findRemote(p)
		e.remote.known[p] = outcome
	}
	return outcome.entry, e.remote.note(outcome.err)
}

// findRemote takes a name without an extension for a folder's, which one request both finds and lists.
func (e explorer) findRemote(p string) (store.Entry, error) {
	if path.Ext(p) == "" && !e.sparesListing {
		_, err := e.list(p)
		if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, store.ErrDenied) {
			return store.Entry{Path: p, IsFolder: err == nil}, err
		}
	}
	return e.store.Stat(e.ctx, p)
}

// listAhead lists at once, if the store is remote, all that lies below those of a folder's entries that a walk follows.
func (e explorer) listAhead(folder string, entries []store.Entry, isFollowed func(name string) bool) error {
	if e.remote == nil {
		return nil
	}
	var names []string
	for _, entry := range entries {
		if _, isListed := e.listed[entry.Path]; entry.IsFolder && !isListed && isFollowed(entry.Name()) {
			names = append(names, strings.TrimPrefix(entry.Path, folder+"/"))
		}
	}
	if len(names) < 2 {
		return nil
	}
	common := names[0]
	for _, name := range names {
		for !strings.HasPrefix(name, common) {
			common = common[:len(common)-1]
		}
	}
	return e.listBelow(folder, strings.ToValidUTF8(common, ""))
}

// listBelow is store.Remote.ListBelow, for the explorer's later use. It does nothing in another store.
func (e explorer) listBelow(folder, prefix string) error {
	if e.remote == nil {
		return nil
	}
	listed, err := e.remote.ListBelow(e.ctx, folder, prefix)
	maps.Copy(e.listed, listed)
	return err
}

// glance returns some entries of a folder, if it can, by which to suggest a name.
func (e explorer) glance(folder string) []store.Entry {
	if _, isListed := e.listed[folder]; isListed || e.remote == nil {
		entries, _ := e.list(folder)
		return entries
	}
	const onePage = 1000
	entries, _ := e.remote.Peek(e.ctx, folder, "", onePage)
	return entries
}
