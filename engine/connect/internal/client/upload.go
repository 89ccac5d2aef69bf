package client

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"slices"

	"google.golang.org/grpc"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/sqlerr"
)

// uploadChunk is the size of the messages in which data goes up.
const uploadChunk = 1 << 20

// Upload stores data, which must not be empty, in the session, and returns the hash by which a plan names it.
func (c *Client) Upload(ctx context.Context, data []byte) (hash string, err error) {
	hash = fmt.Sprintf("%x", sha256.Sum256(data))
	return hash, c.withRetries(ctx, "", func(*retrier) error { return c.sendArtifact(ctx, "cache/"+hash, data) })
}

func (c *Client) sendArtifact(ctx context.Context, name string, data []byte) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stream, err := c.conn.NewStream(c.withHeaders(ctx), &grpc.StreamDesc{ClientStreams: true}, path("AddArtifacts"))
	if err != nil {
		return err
	}

	chunks := slices.Collect(slices.Chunk(data, uploadChunk))
	for i, chunk := range chunks {
		request := &pb.ArtifactRequest{
			Session: c.session, User: c.user, Client: c.Address.userAgent, ObservedSession: c.observed,
			Chunk: &pb.ArtifactRequest_Chunk{Data: chunk, Crc: int64(crc32.ChecksumIEEE(chunk))},
		}
		if i == 0 {
			request.Begin = &pb.ArtifactRequest_Begin{
				Name: name, Bytes: int64(len(data)), Chunks: int64(len(chunks)), First: request.Chunk,
			}
			request.Chunk = nil
		}
		if stream.SendMsg(request) != nil {
			break // receiving gives the cause
		}
	}
	if err := stream.CloseSend(); err != nil {
		return err
	}

	response := &pb.ArtifactResponse{}
	if err := stream.RecvMsg(response); err != nil {
		return err
	}
	if len(response.Receipts) != 1 || !response.Receipts[0].Intact {
		return sqlerr.New(failedClass, "The rows were damaged on their way to Spark.").
			WithHint("Run the statement again.")
	}
	return c.checkSession(response)
}
