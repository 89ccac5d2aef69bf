// Package azure is the bucket.Cloud of Azure's Blob Storage and Data Lake Storage. A container is its bucket.
package azure

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/bloberror"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/bucket"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// Cloud implements bucket.Cloud.
type Cloud struct{}

func (Cloud) Schemes() []string { return []string{"abfss", "abfs", "az", "wasbs", "wasb"} }

func (Cloud) Name(authority string) (string, error) {
	a, err := parseAddress(authority)
	return a.container + "@" + a.host("dfs"), err
}

func (Cloud) Connect(ctx context.Context, authority string, settings store.Settings) (bucket.Bucket, error) {
	if err := settings.RefuseAny(lacking...); err != nil {
		return nil, err
	}
	a, err := parseAddress(authority)
	if err != nil {
		return nil, err
	}
	chosen, err := a.chooseCredential(ctx, settings, defaultChain)
	if err != nil {
		return nil, err
	}
	containerURL, isLookalike := a.containerURL(settings)
	api, err := chosen.open(a, containerURL)
	if err != nil { // whose text may quote them
		return nil, sqlerr.New(store.ErrDenied.Class, "The credentials from %s are malformed.", chosen.source)
	}
	access := bucket.Access{Advice: chosen.advice(), IsLookalike: isLookalike}
	return &client{name: a.container, api: api, access: access}, nil
}

// client implements bucket.Bucket.
type client struct {
	name   string
	api    *container.Client
	access bucket.Access
}

func (b *client) Access() bucket.Access { return b.access }

// translate returns the library's error as bucket.Bucket has it.
func (b *client) translate(err error) error {
	answered, isAnswered := errors.AsType[*azcore.ResponseError](err)
	_, isUnknown := errors.AsType[*azidentity.AuthenticationFailedError](err)
	switch {
	case err == nil:
		return nil
	case isUnknown:
		return &fetch.Refusal{Status: http.StatusUnauthorized, Code: "AuthenticationFailed"}
	case !isAnswered:
		return fetch.Broken(err)
	}

	refusal := fetch.NewRefusal(answered.RawResponse, answered.ErrorCode)
	switch bloberror.Code(refusal.Code) {
	case bloberror.ContainerNotFound:
		return bucket.Missing("container", b.name)
	case bloberror.BlobAlreadyExists:
		refusal.Status = http.StatusPreconditionFailed
	case bloberror.ResourceNotFound, "PublicAccessNotPermitted": // how a private container answers a stranger
		refusal.Status = http.StatusForbidden
	}
	return refusal
}

func valueOf[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

func unquoted(tag *azcore.ETag) string { return strings.Trim(string(valueOf(tag)), `"`) }

// isFolder reports whether a blob's metadata marks it as one, as in a hierarchical namespace.
func isFolder(metadata map[string]*string) bool {
	for key, value := range metadata {
		if strings.EqualFold(key, "hdi_isfolder") {
			return valueOf(value) == "true"
		}
	}
	return false
}

func (b *client) Stat(ctx context.Context, key string) (bucket.Object, error) {
	p, err := b.api.NewBlobClient(key).GetProperties(ctx, nil)
	switch {
	case err != nil:
		return bucket.Object{}, b.translate(err)
	case isFolder(p.Metadata):
		return bucket.Object{Key: key + "/"}, nil
	}
	size, modified := valueOf(p.ContentLength), valueOf(p.LastModified)
	return bucket.Object{Key: key, Size: size, Modified: modified, Tag: unquoted(p.ETag)}, nil
}

func (b *client) List(ctx context.Context, query bucket.Query) (bucket.Page, error) {
	options := container.ListBlobsFlatOptions{Prefix: &query.Prefix, MaxResults: new(int32(query.Most))}
	options.Include.Metadata = true
	if query.Token != "" {
		options.Marker = &query.Token
	}
	if query.Delimited {
		return b.listDelimited(ctx, options)
	}
	answer, err := b.api.NewListBlobsFlatPager(&options).NextPage(ctx)
	if err != nil || answer.Segment == nil {
		return bucket.Page{}, b.unlisted(err)
	}
	return pageOf(answer.Segment.BlobItems, answer.NextMarker), nil
}

func (b *client) listDelimited(ctx context.Context, flat container.ListBlobsFlatOptions) (bucket.Page, error) {
	options := &container.ListBlobsHierarchyOptions{
		Prefix: flat.Prefix, MaxResults: flat.MaxResults, Marker: flat.Marker, Include: flat.Include,
	}
	answer, err := b.api.NewListBlobsHierarchyPager("/", options).NextPage(ctx)
	if err != nil || answer.Segment == nil {
		return bucket.Page{}, b.unlisted(err)
	}
	page := pageOf(answer.Segment.BlobItems, answer.NextMarker)
	for _, folder := range answer.Segment.BlobPrefixes {
		page.Objects = append(page.Objects, bucket.Object{Key: valueOf(folder.Name)})
	}
	return page, nil
}

func (b *client) unlisted(err error) error {
	if err == nil {
		return fetch.Broken(errors.New("its answer is not a listing"))
	}
	return b.translate(err)
}

func pageOf(items []*container.BlobItem, next *string) bucket.Page {
	page := bucket.Page{Next: valueOf(next)}
	for _, item := range items {
		p := valueOf(item.Properties)
		object := bucket.Object{
			Key:      valueOf(item.Name),
			Size:     valueOf(p.ContentLength),
			Modified: valueOf(p.LastModified),
			Tag:      unquoted(p.ETag),
		}
		if isFolder(item.Metadata) {
			object = bucket.Object{Key: object.Key + "/"}
		}
		page.Objects = append(page.Objects, object)
	}
	return page
}

func (b *client) Get(ctx context.Context, key, tag string, r store.Range) (*fetch.Body, error) {
	options := &blob.DownloadStreamOptions{Range: blob.HTTPRange{Offset: r.Start, Count: r.End - r.Start}}
	if tag != "" {
		options.AccessConditions = conditions(blob.ModifiedAccessConditions{IfMatch: new(azcore.ETag(`"` + tag + `"`))})
	}
	answer, err := b.api.NewBlobClient(key).DownloadStream(ctx, options)
	if err != nil {
		return nil, b.translate(err)
	}
	return &fetch.Body{
		ReadCloser:      answer.Body,
		Tag:             unquoted(answer.ETag),
		ContentRange:    valueOf(answer.ContentRange),
		ContentLength:   valueOf(answer.ContentLength),
		ContentEncoding: valueOf(answer.ContentEncoding),
	}, nil
}

func conditions(c blob.ModifiedAccessConditions) *blob.AccessConditions {
	return &blob.AccessConditions{ModifiedAccessConditions: &c}
}

// Delete takes the slash off a folder's key, since the blob that marks one has none.
func (b *client) Delete(ctx context.Context, key string) error {
	_, err := b.api.NewBlobClient(strings.TrimSuffix(key, "/")).Delete(ctx, nil)
	return b.translate(err)
}
