// Package gcs is the bucket.Cloud of Google Cloud Storage. It calls the JSON API itself, since Google's client would
// add half again to the size of the program.
package gcs

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"cloud.google.com/go/auth"
	"cloud.google.com/go/auth/credentials"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/bucket"
	"matchbook/engine/internal/storage/store/fetch"
)

// Cloud implements bucket.Cloud.
type Cloud struct{}

func (Cloud) Schemes() []string { return []string{"gs", "gcs"} }

func (Cloud) Name(authority string) (string, error) { return authority, nil }

func (Cloud) Connect(ctx context.Context, name string, settings store.Settings) (_ bucket.Bucket, err error) {
	if err := settings.RefuseAny(lacking...); err != nil {
		return nil, err
	}
	b := &client{name: name, root: rootIn(settings), payer: settings[payerKey]}
	root, err := url.Parse(b.root)
	b.access.IsLookalike = err != nil || !strings.HasSuffix(root.Hostname(), ".googleapis.com")
	b.tokens, b.access.Advice, err = chooseTokens(ctx, settings, b.access.IsLookalike, credentials.DetectDefault)
	return b, err
}

// client implements bucket.Bucket.
type client struct {
	name, root string
	payer      string // the project that is billed, if the bucket's owner is not
	tokens     auth.TokenProvider
	access     bucket.Access
}

func (b *client) Access() bucket.Access { return b.access }

// address returns that of the bucket's objects, or of one. The service is "", "/upload" or "/download".
func (b *client) address(service, key string, query url.Values) string {
	address := b.root + service + "/storage/v1/b/" + url.PathEscape(b.name) + "/o"
	if key != "" {
		address += "/" + url.PathEscape(key)
	}
	parameters := url.Values{"userProject": {b.payer}}
	maps.Copy(parameters, query)
	maps.DeleteFunc(parameters, func(_ string, values []string) bool { return values[0] == "" })
	return address + "?" + parameters.Encode()
}

// send makes one request. The caller closes the body of the response.
func (b *client) send(
	ctx context.Context, method, address string, header http.Header, content []byte,
) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return nil, fetch.Broken(err)
	}
	maps.Copy(request.Header, header)
	if b.tokens != nil {
		token, err := b.tokens.Token(ctx)
		if err != nil {
			return nil, &fetch.Refusal{Status: http.StatusUnauthorized, Code: "CredentialsExpired"}
		}
		request.Header.Set("Authorization", "Bearer "+token.Value)
	}
	response, err := fetch.Transport().RoundTrip(request) // which follows no redirect: 308 means "go on" here
	if err != nil {
		return nil, fetch.Broken(err)
	}
	if response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusPermanentRedirect {
		return response, nil
	}
	defer response.Body.Close()
	var answer struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	_ = json.NewDecoder(io.LimitReader(response.Body, 64<<10)).Decode(&answer) // the status says enough
	if reasons := answer.Error.Errors; len(reasons) > 0 {
		return nil, fetch.NewRefusal(response, reasons[0].Reason)
	}
	return nil, fetch.NewRefusal(response, "")
}

// ask makes a request whose answer is JSON.
func (b *client) ask(ctx context.Context, address string, answer any) error {
	response, err := b.send(ctx, http.MethodGet, address, nil, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(answer); err != nil {
		return fetch.Broken(err)
	}
	return nil
}

// tell makes a request whose answer is all in its status and headers.
func (b *client) tell(
	ctx context.Context, method, address string, header http.Header, content []byte,
) (status int, _ http.Header, _ error) {
	response, err := b.send(ctx, method, address, header, content)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // so that the connection serves again
	return response.StatusCode, response.Header, nil
}

// resource is an object as the API describes it.
type resource struct {
	Name       string    `json:"name"`
	Size       int64     `json:"size,string"`
	Generation string    `json:"generation"`
	Updated    time.Time `json:"updated"`
}

func (r resource) object() bucket.Object {
	return bucket.Object{Key: r.Name, Size: r.Size, Modified: r.Updated, Tag: r.Generation}
}

func (b *client) Stat(ctx context.Context, key string) (bucket.Object, error) {
	var answer resource
	err := b.ask(ctx, b.address("", key, nil), &answer)
	return answer.object(), err
}

func (b *client) List(ctx context.Context, query bucket.Query) (page bucket.Page, _ error) {
	var answer struct {
		Items         []resource `json:"items"`
		Prefixes      []string   `json:"prefixes"`
		NextPageToken string     `json:"nextPageToken"`
	}
	err := b.ask(ctx, b.address("", "", url.Values{
		"prefix":     {query.Prefix},
		"delimiter":  {query.Delimiter()},
		"maxResults": {strconv.Itoa(query.Most)},
		"pageToken":  {query.Token},
		"fields":     {"items(name,size,generation,updated),prefixes,nextPageToken"},
	}), &answer)
	if fetch.HasStatus(err, http.StatusNotFound) {
		return page, bucket.Missing("bucket", b.name)
	}
	for _, item := range answer.Items {
		page.Objects = append(page.Objects, item.object())
	}
	for _, folder := range answer.Prefixes {
		page.Objects = append(page.Objects, bucket.Object{Key: folder})
	}
	page.Next = answer.NextPageToken
	return page, err
}

func (b *client) Get(ctx context.Context, key, tag string, r store.Range) (*fetch.Body, error) {
	address := b.address("/download", key, url.Values{"alt": {"media"}, "ifGenerationMatch": {tag}})
	// Unless gzip is accepted, an object that is stored so comes unpacked, and whole.
	header := http.Header{"Range": {fetch.RangeHeader(r)}, "Accept-Encoding": {"gzip"}}
	response, err := b.send(ctx, http.MethodGet, address, header, nil)
	if err != nil {
		return nil, err
	}
	return fetch.BodyOf(response, response.Header.Get("X-Goog-Generation")), nil
}

func (b *client) Delete(ctx context.Context, key string) error {
	_, _, err := b.tell(ctx, http.MethodDelete, b.address("", key, nil), nil, nil)
	return err
}
