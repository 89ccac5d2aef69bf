package gcs

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"matchbook/engine/internal/storage/store/bucket"
	"matchbook/engine/internal/storage/store/fetch"
)

// uploadAddress returns where an object is sent, whole as "media" or in parts as "resumable".
func (b *client) uploadAddress(kind, key string, ifAbsent bool) string {
	query := url.Values{"uploadType": {kind}, "name": {key}}
	if ifAbsent {
		query.Set("ifGenerationMatch", "0")
	}
	return b.address("/upload", "", query)
}

func (b *client) Put(ctx context.Context, key string, content []byte, ifAbsent bool) error {
	header := http.Header{"Content-Type": {"application/octet-stream"}}
	_, _, err := b.tell(ctx, http.MethodPost, b.uploadAddress("media", key, ifAbsent), header, content)
	if fetch.HasStatus(err, http.StatusNotFound) {
		return bucket.Missing("bucket", b.name)
	}
	return err
}

func (b *client) Begin(ctx context.Context, key string, ifAbsent bool) (bucket.Multipart, error) {
	header := http.Header{"Content-Type": {"application/json"}}
	_, answer, err := b.tell(ctx, http.MethodPost, b.uploadAddress("resumable", key, ifAbsent), header, []byte("{}"))
	if err != nil {
		return nil, err
	}
	return session{b, answer.Get("Location")}, nil
}

// session is a resumable upload. The server ignores bytes that it has already, so a part can be sent again.
type session struct {
	b       *client
	address string // a secret: whoever has it can write the object
}

// Lanes is one, since the parts must come in order.
func (session) Lanes() int { return 1 }

var errPartlyKept = errors.New("it kept only some of a part")

func (s session) Put(ctx context.Context, part bucket.Part) error {
	_, answer, err := s.send(ctx, part, "*")
	if err == nil && answer.Get("Range") != fmt.Sprintf("bytes=0-%d", endOf(part)-1) {
		return fetch.Broken(errPartlyKept)
	}
	return err
}

func (s session) Complete(ctx context.Context, last bucket.Part) error {
	status, _, err := s.send(ctx, last, fmt.Sprint(endOf(last)))
	if status == http.StatusPermanentRedirect {
		return fetch.Broken(errPartlyKept)
	}
	return err
}

func endOf(part bucket.Part) int64 { return part.Offset + int64(len(part.Content)) }

func (s session) send(ctx context.Context, part bucket.Part, total string) (int, http.Header, error) {
	header := http.Header{"Content-Range": {fmt.Sprintf("bytes %d-%d/%s", part.Offset, endOf(part)-1, total)}}
	return s.b.tell(ctx, http.MethodPut, s.address, header, part.Content)
}

func (s session) Abort(ctx context.Context) error {
	const cancelled = 499
	_, _, err := s.b.tell(ctx, http.MethodDelete, s.address, nil, nil)
	if fetch.HasStatus(err, cancelled) {
		return nil
	}
	return err
}
