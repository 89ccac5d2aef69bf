// Package s3 is the bucket.Cloud of Amazon S3, and of the servers that speak its protocol.
package s3

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/bucket"
	"matchbook/engine/internal/storage/store/fetch"
	"matchbook/engine/sqlerr"
)

// Cloud implements bucket.Cloud.
type Cloud struct{}

func (Cloud) Schemes() []string { return []string{"s3", "s3a", "s3n"} }

func (Cloud) Name(authority string) (string, error) { return authority, nil }

func (Cloud) Connect(ctx context.Context, name string, settings store.Settings) (bucket.Bucket, error) {
	settings = forBucket(name, settings)
	config, err := Config(ctx, settings)
	if err != nil {
		return nil, err
	}
	options := s3.NewFromConfig(config).Options() // which has the endpoint of the environment or the profile
	endpoint, err := endpointIn(settings)
	if err != nil {
		return nil, err
	}
	if endpoint != "" {
		options.BaseEndpoint = &endpoint
	}

	b := &client{name: name, isPinned: settings[regionKey] != ""}
	b.region.Store(&config.Region)
	b.access.IsLookalike = !isAmazons(aws.ToString(options.BaseEndpoint))
	b.writing, err = writingIn(settings)
	if err != nil {
		return nil, err
	}
	pays, err := settings.Flag(prefix+"requester.pays.enabled", false)
	if err != nil {
		return nil, err
	}
	if pays {
		options.APIOptions = append(options.APIOptions, smithyhttp.SetHeaderValue("X-Amz-Request-Payer", "requester"))
	}
	options.UsePathStyle, err = settings.Flag(prefix+"path.style.access", b.access.IsLookalike)
	if err != nil {
		return nil, err
	}

	options.Credentials, b.access.Advice = chooseCredentials(ctx, config.Credentials, settings, b.access.IsLookalike)
	options.Retryer = aws.NopRetryer{}
	options.RetryMaxAttempts = 0
	// Many lookalikes refuse the checksums that the library would send unasked.
	options.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	options.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	b.api = s3.New(options)
	return b, nil
}

// client implements bucket.Bucket.
type client struct {
	name    string
	api     *s3.Client
	access  bucket.Access
	writing writing

	region   atomic.Pointer[string]
	isPinned bool // a setting names the region, so we do not follow the server to another
}

func (b *client) Access() bucket.Access { return b.access }

// call makes one request, in the region that the bucket was last known to be in.
func call[In, Out any](
	ctx context.Context, b *client, operation func(context.Context, In, ...func(*s3.Options)) (Out, error), in In,
) (Out, error) {
	region := *b.region.Load()
	out, err := operation(ctx, in, func(o *s3.Options) { o.Region = region })
	if err != nil {
		return out, b.translate(err, region)
	}
	return out, nil
}

// translate returns the library's error for a request in some region as bucket.Bucket has it.
func (b *client) translate(err error, region string) error {
	answered, isAnswered := errors.AsType[*smithyhttp.ResponseError](err)
	named, isNamed := errors.AsType[smithy.APIError](err)
	switch {
	case strings.Contains(err.Error(), "get identity"): // the library gives this no type
		return &fetch.Refusal{Status: http.StatusUnauthorized, Code: "CredentialsExpired"}
	case !isAnswered:
		return store.Failure{Reason: sqlerr.New("STORE_REQUEST_FAILED", "No request can be made of S3: %v.", err)}
	case !isNamed && answered.HTTPStatusCode() < http.StatusMultipleChoices:
		return fetch.Broken(answered.Err)
	}
	refusal := fetch.NewRefusal(answered.Response.Response, "")
	if isNamed {
		refusal.Code = named.ErrorCode()
	}

	actual := answered.Response.Header.Get("X-Amz-Bucket-Region")
	isMisdirected := refusal.Status == http.StatusMovedPermanently || refusal.Code == "AuthorizationHeaderMalformed"
	isElsewhere := actual != "" && actual != region && (isMisdirected || refusal.Status == http.StatusBadRequest)
	switch {
	case isElsewhere && !b.isPinned:
		b.region.Store(&actual)
		refusal.Again = true
	case isElsewhere || isMisdirected:
		return b.wrongRegion(region, actual)
	}

	switch refusal.Code {
	case "NoSuchBucket":
		return bucket.Missing("bucket", b.name)
	case "ExpiredToken", "InvalidToken", "TokenRefreshRequired":
		refusal.Status = http.StatusForbidden
	case "RequestTimeout", "ConditionalRequestConflict", "InternalError", "SlowDown": // a late failure has status 200
		refusal.Again = true
	}
	return refusal
}

func (b *client) wrongRegion(asked, actual string) error {
	const class = "STORE_WRONG_REGION"
	if actual == "" || actual == asked {
		reason := sqlerr.New(class, "The bucket %s is not in the region %s at this endpoint.", b.name, asked)
		return store.Failure{Reason: reason.WithHint("Check %s and %s.", regionKey, endpointKey)}
	}
	reason := sqlerr.New(class, "The bucket %s is in the region %s, not %s.", b.name, actual, asked)
	return store.Failure{Reason: reason.WithHint("SET %s = %s", regionKey, actual)}
}

func unquoted(tag *string) string { return strings.Trim(aws.ToString(tag), `"`) }

func (b *client) Stat(ctx context.Context, key string) (bucket.Object, error) {
	out, err := call(ctx, b, b.api.HeadObject, &s3.HeadObjectInput{Bucket: &b.name, Key: &key})
	if err != nil {
		return bucket.Object{}, err
	}
	size, modified := aws.ToInt64(out.ContentLength), aws.ToTime(out.LastModified)
	return bucket.Object{Key: key, Size: size, Modified: modified, Tag: unquoted(out.ETag)}, nil
}

func (b *client) List(ctx context.Context, query bucket.Query) (page bucket.Page, _ error) {
	out, err := call(ctx, b, b.api.ListObjectsV2, &s3.ListObjectsV2Input{
		Bucket:            &b.name,
		Prefix:            &query.Prefix,
		Delimiter:         optional(query.Delimiter()),
		MaxKeys:           new(int32(query.Most)),
		ContinuationToken: optional(query.Token),
	})
	if err != nil {
		return page, err
	}
	for _, object := range out.Contents {
		page.Objects = append(page.Objects, objectOf(object))
	}
	for _, folder := range out.CommonPrefixes {
		page.Objects = append(page.Objects, bucket.Object{Key: aws.ToString(folder.Prefix)})
	}
	switch {
	case out.IsTruncated == nil && out.Name == nil: // as when an empty body, or a web page, has come
		return page, fetch.Broken(errors.New("its answer is not a listing"))
	case aws.ToBool(out.IsTruncated) && aws.ToString(out.NextContinuationToken) == "":
		return page, sqlerr.NotImplemented("S3 servers that cannot continue a listing by a token")
	case aws.ToBool(out.IsTruncated):
		page.Next = *out.NextContinuationToken
	}
	return page, nil
}

func objectOf(o types.Object) bucket.Object {
	return bucket.Object{
		Key:      aws.ToString(o.Key),
		Size:     aws.ToInt64(o.Size),
		Modified: aws.ToTime(o.LastModified),
		Tag:      unquoted(o.ETag),
	}
}

func (b *client) Get(ctx context.Context, key, tag string, r store.Range) (*fetch.Body, error) {
	in := &s3.GetObjectInput{Bucket: &b.name, Key: &key, Range: new(fetch.RangeHeader(r))}
	if tag != "" {
		in.IfMatch = new(`"` + tag + `"`)
	}
	out, err := call(ctx, b, b.api.GetObject, in)
	if err != nil {
		return nil, err
	}
	return &fetch.Body{
		ReadCloser:      out.Body,
		Tag:             unquoted(out.ETag),
		ContentRange:    aws.ToString(out.ContentRange),
		ContentLength:   aws.ToInt64(out.ContentLength),
		ContentEncoding: aws.ToString(out.ContentEncoding),
	}, nil
}

func (b *client) Delete(ctx context.Context, key string) error {
	_, err := call(ctx, b, b.api.DeleteObject, &s3.DeleteObjectInput{Bucket: &b.name, Key: &key})
	return err
}
