package bucket_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"matchbook/engine/test/laketest"
	"matchbook/internal/cloudtest"
)

// cloud is a session whose s3://data is a fake bucket.
type cloud struct {
	laketest.Lake
	s3 *cloudtest.Fake
}

func newCloud(t *testing.T, statements ...string) cloud {
	t.Helper()
	s3 := cloudtest.StartFake(t)
	c := cloud{laketest.New(t).Set(s3.Settings), s3}
	c.Exec(statements...)
	return c
}

// another returns a second kernel, which has fetched nothing yet.
func (c cloud) another() cloud { return cloud{c.Another().Set(c.s3.Settings), c.s3} }

func (c cloud) put(key, content string) {
	c.Helper()
	c.Check(c.s3.Put(key, []byte(content)))
}

func (c cloud) export(path, query string) {
	c.Helper()
	_, err := c.Session.Export(c.Context(), query, c.Expand(path), true)
	c.Check(err)
}

// parquet returns the rows of a query as a file's content.
func (c cloud) parquet(query string) string {
	c.Helper()
	c.export("$d/file.parquet", query)
	return c.Read("file.parquet")
}

func (c cloud) expectKeys(want ...string) {
	c.Helper()
	if got := c.s3.Keys(); !slices.Equal(got, want) {
		c.Errorf("the bucket has %q, want %q", got, want)
	}
}

// requestsOf returns how many requests a query makes, which must give one row.
func (c cloud) requestsOf(query, want string) int64 {
	c.Helper()
	before := c.s3.Requests.Load()
	c.Expect(query, want)
	return c.s3.Requests.Load() - before
}

// refuse answers as S3 does when it fails.
func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>for %s</Message></Error>", code, cloudtest.SecretKey)
}

// when has a fault take the first so many requests of a method whose addresses hold some text.
func when(method, text string, times int64, fault cloudtest.Fault) cloudtest.Fault {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == method && strings.Contains(r.URL.String(), text) && seen.Add(1) <= times {
			fault(w, r, server)
		} else {
			server.ServeHTTP(w, r)
		}
	}
}

func refusing(status int, code string) cloudtest.Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { refuse(w, status, code) }
}
