package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"

	"github.com/zeebo/xxh3"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// downloaded is a whole file, kept in a temporary one for as long as its entry is in use.
type downloaded struct{ copy *spill.Scratch }

func (d *downloaded) ReadAt(into []byte, offset int64) (int, error) {
	defer runtime.KeepAlive(d)
	return d.copy.ReadAt(into, offset)
}

func (*downloaded) Close() error { return nil }

func (s *Store) download(ctx context.Context, path string) (store.Entry, error) {
	response, err := s.get(ctx, path, nil)
	if err != nil {
		return store.Entry{}, err
	}
	defer response.Body.Close()
	return s.keep(ctx, path, response)
}

// keep copies the body of a response. Its version is a digest of its bytes.
func (s *Store) keep(ctx context.Context, path string, response *http.Response) (store.Entry, error) {
	if err := fetch.BodyOf(response, "").CheckEncoding(path); err != nil {
		return store.Entry{}, store.Failure{Reason: sqlerr.From(err)}
	}
	scratch, err := s.cache.Account().NewScratch()
	if err != nil {
		return store.Entry{}, store.Failure{Reason: sqlerr.From(err)}
	}
	digest := xxh3.New()
	size, err := io.Copy(io.MultiWriter(scratch, digest), response.Body)
	store.TrafficOf(ctx).Bytes.Add(size)
	if err != nil {
		scratch.Close()
		if full, ok := errors.AsType[*sqlerr.Error](err); ok {
			return store.Entry{}, store.Failure{Reason: full}
		}
		return store.Entry{}, fetch.Broken(err)
	}

	whole := &downloaded{scratch}
	runtime.AddCleanup(whole, func(scratch *spill.Scratch) { scratch.Close() }, scratch)
	version := fmt.Sprintf("%x", digest.Sum128().Bytes())
	return store.Entry{Size: size, Modified: timeOf(response, "Last-Modified"), Version: version, Native: whole}, nil
}
