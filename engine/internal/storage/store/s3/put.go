package s3

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/store/bucket"
	"matchbook/engine/sqlerr"
)

// writing is what the settings ask of new objects.
type writing struct {
	encryption types.ServerSideEncryption
	kmsKey     *string
	class      types.StorageClass
	acl        types.ObjectCannedACL
}

func writingIn(settings store.Settings) (writing, error) {
	w := writing{
		kmsKey: optional(settings.First(prefix+"encryption.key", prefix+"server-side-encryption.key")),
		class:  types.StorageClass(strings.ToUpper(settings[prefix+"create.storage.class"])),
	}
	algorithm := settings.First(prefix+"encryption.algorithm", prefix+"server-side-encryption-algorithm")
	switch algorithm {
	case "", "AES256":
		w.encryption, w.kmsKey = types.ServerSideEncryption(algorithm), nil
	case "SSE-KMS":
		w.encryption = types.ServerSideEncryptionAwsKms
	case "DSSE-KMS":
		w.encryption = types.ServerSideEncryptionAwsKmsDsse
	default:
		return w, sqlerr.NotImplemented("the encryption %s in S3", algorithm)
	}

	// Hadoop spells bucket-owner-full-control as BucketOwnerFullControl.
	asked := settings[prefix+"acl.default"]
	for _, acl := range w.acl.Values() {
		if strings.EqualFold(strings.ReplaceAll(string(acl), "-", ""), asked) {
			w.acl = acl
		}
	}
	w.acl = cmp.Or(w.acl, types.ObjectCannedACL(asked))
	return w, nil
}

func condition(ifAbsent bool) *string {
	if ifAbsent {
		return new("*")
	}
	return nil
}

func (b *client) Put(ctx context.Context, key string, content []byte, ifAbsent bool) error {
	_, err := call(ctx, b, b.api.PutObject, &s3.PutObjectInput{
		Bucket:               &b.name,
		Key:                  &key,
		Body:                 bytes.NewReader(content),
		IfNoneMatch:          condition(ifAbsent),
		ServerSideEncryption: b.writing.encryption,
		SSEKMSKeyId:          b.writing.kmsKey,
		StorageClass:         b.writing.class,
		ACL:                  b.writing.acl,
	})
	return err
}

func (b *client) Begin(ctx context.Context, key string, ifAbsent bool) (bucket.Multipart, error) {
	out, err := call(ctx, b, b.api.CreateMultipartUpload, &s3.CreateMultipartUploadInput{
		Bucket:               &b.name,
		Key:                  &key,
		ServerSideEncryption: b.writing.encryption,
		SSEKMSKeyId:          b.writing.kmsKey,
		StorageClass:         b.writing.class,
		ACL:                  b.writing.acl,
	})
	if err != nil {
		return nil, err
	}
	return &multipart{b: b, key: key, id: out.UploadId, ifAbsent: ifAbsent, tags: map[int32]*string{}}, nil
}

type multipart struct {
	b        *client
	key      string
	id       *string
	ifAbsent bool

	lock sync.Mutex
	tags map[int32]*string // by the number of each part
}

func (*multipart) Lanes() int { return 4 }

func (m *multipart) Put(ctx context.Context, part bucket.Part) error {
	number := int32(part.Number)
	out, err := call(ctx, m.b, m.b.api.UploadPart, &s3.UploadPartInput{
		Bucket: &m.b.name, Key: &m.key, UploadId: m.id, PartNumber: &number, Body: bytes.NewReader(part.Content),
	})
	if err != nil {
		return err
	}
	m.lock.Lock()
	defer m.lock.Unlock()
	m.tags[number] = out.ETag
	return nil
}

func (m *multipart) Complete(ctx context.Context, last bucket.Part) error {
	if err := m.Put(ctx, last); err != nil {
		return err
	}
	all := new(types.CompletedMultipartUpload)
	for _, number := range slices.Sorted(maps.Keys(m.tags)) {
		all.Parts = append(all.Parts, types.CompletedPart{PartNumber: &number, ETag: m.tags[number]})
	}
	_, err := call(ctx, m.b, m.b.api.CompleteMultipartUpload, &s3.CompleteMultipartUploadInput{
		Bucket: &m.b.name, Key: &m.key, UploadId: m.id, MultipartUpload: all, IfNoneMatch: condition(m.ifAbsent),
	})
	return err
}

func (m *multipart) Abort(ctx context.Context) error {
	in := &s3.AbortMultipartUploadInput{Bucket: &m.b.name, Key: &m.key, UploadId: m.id}
	_, err := call(ctx, m.b, m.b.api.AbortMultipartUpload, in)
	return err
}
