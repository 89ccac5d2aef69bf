package server

import (
	"context"
	"errors"
	"hash/crc32"
	"io"
	"strings"

	"google.golang.org/grpc"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/sqlerr"
)

// uploadPrefix begins the name of rows that createDataFrame sends ahead. The rest is their hash.
const uploadPrefix = "cache/"

// maxArtifactBytes bounds one piece of such rows. Clients cut them at 16 MiB, between two batches.
const maxArtifactBytes = 256 << 20

// upload is one call's artifacts, as they arrive.
type upload struct {
	session  *clientSession
	response *pb.ArtifactResponse

	name     string
	content  *translate.Upload
	size     int
	isIntact bool
	awaited  int64 // chunks
}

func addArtifacts(session *clientSession, request *pb.ArtifactRequest, stream grpc.ServerStream) error {
	response := &pb.ArtifactResponse{Session: request.Session, ServerSession: session.serverID}
	u := &upload{session: session, response: response}

	var err error
	for err == nil {
		if err := u.receive(request); err != nil {
			return err
		}
		err = stream.RecvMsg(request)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case u.awaited > 0:
		return errOutOfOrder
	default:
		return stream.SendMsg(response)
	}
}

var errOutOfOrder = sqlerr.New(translate.InvalidPlanClass, "An artifact has more or fewer chunks than it announced.")

func (u *upload) receive(request *pb.ArtifactRequest) error {
	for _, whole := range request.GetBatch().GetArtifacts() {
		if err := u.begin(whole.Name, 1, whole.Data); err != nil {
			return err
		}
	}
	switch {
	case request.Begin != nil:
		return u.begin(request.Begin.Name, request.Begin.Chunks, request.Begin.First)
	case request.Chunk != nil:
		return u.add(request.Chunk)
	default:
		return nil
	}
}

func (u *upload) begin(name string, chunks int64, first *pb.ArtifactRequest_Chunk) error {
	if !strings.HasPrefix(name, uploadPrefix) {
		return sqlerr.NotImplemented("artifacts such as jars, archives and Python files").
			WithHint("Install what a function imports in the server's Python.")
	}
	if u.awaited > 0 {
		return errOutOfOrder
	}
	u.name = name
	u.content = u.session.holdings.Uploads.Begin()
	u.size = 0
	u.isIntact = true
	u.awaited = chunks
	return u.add(first)
}

func (u *upload) add(chunk *pb.ArtifactRequest_Chunk) error {
	data := chunk.GetData()
	switch {
	case u.awaited <= 0:
		return errOutOfOrder
	case u.size+len(data) > maxArtifactBytes:
		return sqlerr.New("EXCEED_LIMIT_LENGTH", "A piece of the rows is larger than %d MiB.", maxArtifactBytes>>20)
	}
	if err := u.content.Add(data); err != nil {
		return err
	}
	u.size += len(data)
	u.isIntact = u.isIntact && int64(crc32.ChecksumIEEE(data)) == chunk.GetCrc()
	u.awaited--
	if u.awaited > 0 {
		return nil
	}

	u.response.Receipts = append(u.response.Receipts, &pb.ArtifactResponse_Receipt{Name: u.name, Intact: u.isIntact})
	if !u.isIntact {
		return nil
	}
	return u.content.Finish(strings.TrimPrefix(u.name, uploadPrefix))
}

func artifactStatus(
	_ context.Context, session *clientSession, request *pb.ArtifactStatusRequest,
) (*pb.ArtifactStatusResponse, error) {
	statuses := map[string]*pb.ArtifactStatusResponse_Status{}
	for _, name := range request.Names {
		hash, isUpload := strings.CutPrefix(name, uploadPrefix)
		statuses[name] = &pb.ArtifactStatusResponse_Status{Exists: isUpload && session.holdings.Uploads.Has(hash)}
	}
	return &pb.ArtifactStatusResponse{
		Session: request.Session, ServerSession: session.serverID, Statuses: statuses,
	}, nil
}
