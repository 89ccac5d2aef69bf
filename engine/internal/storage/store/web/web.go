// Package web is the store of https:// and http:// addresses. It only reads, and has no folders.
package web

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// Store implements store.Remote.
type Store struct {
	cache     *fetch.Cache
	addresses addresses
	client    *http.Client
}

var _ store.Remote = (*Store)(nil)

// Schemes are those of its paths.
var Schemes = []string{"https", "http"}

// New returns a store that reads through a cache.
func New(cache *fetch.Cache) *Store {
	return &Store{cache: cache, client: &http.Client{Transport: fetch.Transport(), CheckRedirect: checkRedirect}}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	const mostRedirects = 10
	next.Header.Del("Referer") // which would pass a signature on
	isDowngrade := earlier[0].URL.Scheme == "https" && next.URL.Scheme != "https"
	if isDowngrade || len(earlier) >= mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// Resolve implements store.Store.
func (s *Store) Resolve(written string) (string, error) { return s.addresses.pathOf(written) }

// get makes one request. It never uses HEAD, for which a signed address is not valid.
func (s *Store) get(ctx context.Context, path string, header http.Header) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.addresses.of(path), nil)
	if err != nil {
		return nil, fetch.Broken(err)
	}
	maps.Copy(request.Header, header)
	request.Header.Set("Accept-Encoding", "identity")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, fetch.Broken(err)
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusPartialContent {
		defer response.Body.Close()
		return nil, fetch.NewRefusal(response, "")
	}
	return response, nil
}

func explain(path string, err error) error {
	return fetch.Explain(path, err, "The address may need a signature, or its signature may have expired.")
}

// Stat downloads the whole file, unless the server sends ranges and names the version that they are of.
func (s *Store) Stat(ctx context.Context, path string) (store.Entry, error) {
	entry, err := fetch.Retry(ctx, func() (store.Entry, error) { return s.probe(ctx, path) })
	if errors.Is(err, errNoRanges) || fetch.HasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
		entry, err = fetch.Retry(ctx, func() (store.Entry, error) { return s.download(ctx, path) })
	}
	entry.Path = path
	return entry, explain(path, err)
}

var errNoRanges = errors.New("the file cannot be read in ranges")

func (s *Store) probe(ctx context.Context, path string) (store.Entry, error) {
	response, err := s.get(ctx, path, http.Header{"Range": {fetch.RangeHeader(store.Range{End: 1})}})
	if err != nil {
		return store.Entry{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		return s.keep(ctx, path, response)
	}
	tag := tagOf(response)
	_, size := fetch.BodyOf(response, tag).Extent()
	if tag == "" || size < 0 {
		return store.Entry{}, errNoRanges
	}

	entry := store.Entry{Size: size, Modified: timeOf(response, "Last-Modified"), Version: tag, Native: tag}
	// Many servers make their tags of a time in whole seconds, which a second change so soon would leave as it is.
	if timeOf(response, "Date").Sub(entry.Modified).Abs() < 2*time.Second {
		entry.Version = uuid.NewString()
	}
	return entry, nil
}

// tagOf returns what names the version of a response's bytes, or "". A weak ETag does not.
func tagOf(response *http.Response) string {
	if tag := response.Header.Get("ETag"); tag != "" && !strings.HasPrefix(tag, "W/") {
		return tag
	}
	return response.Header.Get("Last-Modified")
}

func timeOf(response *http.Response, header string) time.Time {
	moment, _ := http.ParseTime(response.Header.Get(header)) // it need not be there
	return moment
}

// Open implements store.Store.
func (s *Store) Open(ctx context.Context, file store.Entry) (store.Reader, error) {
	if whole, ok := file.Native.(*downloaded); ok {
		return whole, nil
	}
	return s.cache.Open(ctx, s.file(file)), nil
}

func (s *Store) file(entry store.Entry) fetch.File {
	get := func(ctx context.Context, r store.Range) (*fetch.Body, error) {
		response, err := s.get(ctx, entry.Path, http.Header{"Range": {fetch.RangeHeader(r)}})
		if err != nil {
			return nil, err
		}
		return fetch.BodyOf(response, tagOf(response)), nil
	}
	return fetch.File{Entry: entry, Get: get, Explain: func(err error) error { return explain(entry.Path, err) }}
}

// Prefetch implements store.Remote.
func (s *Store) Prefetch(ctx context.Context, file store.Entry, ranges []store.Range) {
	if _, isWhole := file.Native.(*downloaded); !isWhole {
		s.cache.Prefetch(ctx, s.file(file), ranges)
	}
}

func (s *Store) PrefetchLimit() int64 { return s.cache.PrefetchLimit() }

func (*Store) List(context.Context, string) ([]store.Entry, error) { return nil, fs.ErrNotExist }

func (*Store) Peek(context.Context, string, string, int) ([]store.Entry, error) {
	return nil, fs.ErrNotExist
}

func (*Store) ListBelow(context.Context, string, string) (map[string][]store.Entry, error) {
	return nil, nil
}

var errReadOnly = sqlerr.NotImplemented("writing to a web address")

func (*Store) Create(context.Context, string, store.Mode) (store.Upload, error) {
	return nil, errReadOnly
}

func (*Store) Delete(context.Context, string) error { return errReadOnly }
