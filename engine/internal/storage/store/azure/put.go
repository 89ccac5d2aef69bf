package azure

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/streaming"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/blockblob"
	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store/bucket"
)

func condition(ifAbsent bool) *blob.AccessConditions {
	if ifAbsent {
		return conditions(blob.ModifiedAccessConditions{IfNoneMatch: new(azcore.ETagAny)})
	}
	return nil
}

func (b *client) Put(ctx context.Context, key string, content []byte, ifAbsent bool) error {
	options := &blockblob.UploadOptions{AccessConditions: condition(ifAbsent)}
	_, err := b.api.NewBlockBlobClient(key).Upload(ctx, streaming.NopCloser(bytes.NewReader(content)), options)
	return b.translate(err)
}

// Begin needs no request.
func (b *client) Begin(_ context.Context, key string, ifAbsent bool) (bucket.Multipart, error) {
	return blockList{b: b, blob: b.api.NewBlockBlobClient(key), id: uuid.NewString(), ifAbsent: ifAbsent}, nil
}

// blockList is a blob whose blocks count once a list names them.
type blockList struct {
	b        *client
	blob     *blockblob.Client
	id       string // keeps our blocks apart from those of another writer
	ifAbsent bool
}

func (blockList) Lanes() int { return 4 }

// blockID returns that of a part. All of one blob must be equally long.
func (l blockList) blockID(number int) string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s-%05d", l.id, number))
}

func (l blockList) Put(ctx context.Context, part bucket.Part) error {
	_, err := l.blob.StageBlock(ctx, l.blockID(part.Number), streaming.NopCloser(bytes.NewReader(part.Content)), nil)
	return l.b.translate(err)
}

func (l blockList) Complete(ctx context.Context, last bucket.Part) error {
	if err := l.Put(ctx, last); err != nil {
		return err
	}
	ids := make([]string, last.Number)
	for i := range ids {
		ids[i] = l.blockID(i + 1)
	}
	options := &blockblob.CommitBlockListOptions{AccessConditions: condition(l.ifAbsent)}
	_, err := l.blob.CommitBlockList(ctx, ids, options)
	return l.b.translate(err)
}

// Abort has nothing to ask for. Azure deletes the blocks that no list names within a week.
func (blockList) Abort(context.Context) error { return nil }
