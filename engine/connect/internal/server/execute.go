package server

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"google.golang.org/grpc"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
)

func executePlan(session *clientSession, request *pb.ExecuteRequest, stream grpc.ServerStream) error {
	isReattachable := allows(request, (*pb.ExecuteRequest_Option).GetReattach)
	o, err := session.start(request, isReattachable)
	if err != nil {
		return err
	}
	if !isReattachable {
		defer session.operations.release(o)
	}
	return session.stream(o, nil, stream)
}

func allows(request *pb.ExecuteRequest, what func(*pb.ExecuteRequest_Option) *pb.ExecuteRequest_Permission) bool {
	return slices.ContainsFunc(request.Options, func(o *pb.ExecuteRequest_Option) bool { return what(o).GetAllowed() })
}

func reattachExecute(session *clientSession, request *pb.ReattachRequest, stream grpc.ServerStream) error {
	o, err := session.operations.find(request.Operation)
	if err != nil {
		return err
	}
	return session.stream(o, request.LastResponse, stream)
}

// start has a plan run in the background.
func (s *clientSession) start(request *pb.ExecuteRequest, isReattachable bool) (*operation, error) {
	ctx, cancel := context.WithCancel(s.context)
	o := newOperation(s, cmp.Or(request.Operation, uuid.NewString()), request.Tags, cancel)
	if err := s.operations.add(o); err != nil {
		cancel()
		return nil, err
	}
	ctx = backend.WithProgress(ctx, o.progress)
	send := sender(func(response *pb.ExecuteResponse) error { return o.send(ctx, response) })
	if allows(request, (*pb.ExecuteRequest_Option).GetChunks) {
		send = inChunks(send)
	}

	go func() {
		defer cancel()
		observations, err := s.execute(ctx, request.Plan, send)
		last := &pb.ExecuteResponse{Observations: observations}
		if isReattachable {
			last.Complete = &pb.Empty{}
		}
		o.end(last, s.remember(err))
	}()
	return o, nil
}

// sender adds a response to those of an operation.
type sender func(*pb.ExecuteResponse) error

func (s *clientSession) execute(ctx context.Context, p *pb.Plan, send sender) (observed []*pb.Observation, err error) {
	// PySpark sends this from its garbage collector, in any thread, so it must not wait for a statement.
	if release := p.GetCommand().GetReleaseCheckpoint(); release != nil {
		s.holdings.Release(release.Relation.GetId())
		return nil, nil
	}
	if extension := p.GetCommand().GetExtension(); extension != nil {
		return nil, s.answerMessage(ctx, extension, send)
	}
	err = s.do(ctx, func(st statement) error {
		defer func() { observed = st.Observations }()
		if p.GetCommand() != nil {
			return st.carryOut(p.Command, send)
		}
		query, err := st.Query(p.GetRoot())
		if err != nil {
			return err
		}
		rows := newResult(query, st.Settings)
		st.yield()
		return rows.stream(send)
	})
	return observed, err
}

func (st statement) carryOut(command *pb.Command, send sender) error {
	result, err := st.Command(command)
	if result == nil {
		return err
	}
	st.yield()
	return send(result)
}

// stream sends an operation's responses, from the one after the last that the client has seen.
func (s *clientSession) stream(o *operation, lastSeen *string, to grpc.ServerStream) error {
	defer s.operations.listen(o)()
	reader, err := o.attach(lastSeen)
	if err != nil {
		return err
	}
	for {
		response, err := o.next(to.Context(), reader)
		if response == nil {
			return err
		}
		if err := to.SendMsg(response); err != nil {
			return err
		}
	}
}

func (s *Server) releaseExecute(
	_ context.Context, request *pb.ReleaseExecuteRequest,
) (*pb.ReleaseExecuteResponse, error) {
	response := &pb.ReleaseExecuteResponse{Session: request.Session, Operation: request.Operation}
	session := s.sessions.find(request)
	if session == nil {
		return response, nil
	}
	defer s.sessions.leave(session)
	response.ServerSession = session.serverID

	switch o, _ := session.operations.find(request.Operation); {
	case o == nil: // releases come in any order
	case request.Until != nil:
		o.releaseUntil(request.Until.Response)
	default:
		session.operations.release(o)
	}
	return response, nil
}

func interrupt(
	_ context.Context, session *clientSession, request *pb.InterruptRequest,
) (*pb.InterruptResponse, error) {
	response := &pb.InterruptResponse{Session: request.Session, ServerSession: session.serverID}
	for _, o := range session.operations.list() {
		isMeant := request.Scope == pb.InterruptRequest_ALL ||
			request.Scope == pb.InterruptRequest_TAG && slices.Contains(o.tags, request.Tag) ||
			request.Scope == pb.InterruptRequest_OPERATION && o.id == request.Operation
		if isMeant && o.isRunning() {
			o.cancel()
			response.Operations = append(response.Operations, o.id)
		}
	}
	return response, nil
}
