package client

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/sqlerr"
)

// ErrEnough is what a receiver returns to end an operation early, with no error.
var ErrEnough = errors.New("no more responses are wanted")

// operation is one run of a plan. The server keeps it while the client is away, and goes on from any response.
type operation struct {
	*Client
	id      string
	plan    *pb.Plan
	receive func(*pb.ExecuteResponse) error

	sent         bool
	lastResponse *string
	rows         int64
}

// Execute runs a plan, and passes each response to receive exactly once, in order.
func (c *Client) Execute(ctx context.Context, plan *pb.Plan, receive func(*pb.ExecuteResponse) error) error {
	o := &operation{Client: c, id: uuid.NewString(), plan: plan, receive: receive}
	isCutShort := true // as it is if receive panics
	defer func() { o.release(isCutShort) }()
	err := c.withRetries(ctx, sqlOf(plan), func(r *retrier) error { return o.follow(ctx, r) })
	hadEnough := errors.Is(err, ErrEnough)
	isCutShort = hadEnough || ctx.Err() != nil
	if hadEnough {
		return nil
	}
	return err
}

// release lets the server forget the operation.
// One that is cut short is first stopped, so that the next has the cluster.
func (o *operation) release(isCutShort bool) {
	if !o.sent {
		return
	}
	if isCutShort {
		o.tell("Interrupt", &pb.InterruptRequest{
			Session: o.session, User: o.user, Client: o.Address.userAgent,
			Scope: pb.InterruptRequest_OPERATION, Operation: o.id,
		}, &pb.Empty{})
	}
	o.releasing.Go(func() {
		o.tell("ReleaseExecute", &pb.ReleaseExecuteRequest{
			Session: o.session, User: o.user, Client: o.Address.userAgent, Operation: o.id, All: &pb.Empty{},
		}, &pb.Empty{})
	})
}

// follow reads one stream of responses. It returns nil only at the end of the result.
func (o *operation) follow(ctx context.Context, r *retrier) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	isReattached := o.sent
	began := time.Now()
	stream, err := o.attach(ctx)
	if err == nil {
		r.limit = o.retryLimits.underWay
		err = o.receiveAll(stream, r)
	}

	switch class := classOf(err); {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		if time.Since(began) >= longestPause { // a query can be silent for longer than a stream lasts
			r.advance()
		}
		return errDetached
	case isReattached && o.lastResponse == nil && isUnknownHandle(class):
		// The plan never arrived. If it still does, the server refuses the second of one id, so nothing runs twice.
		o.sent = false
		return status.Error(codes.Unavailable, "the statement did not reach the server")
	default:
		return err
	}
}

// receiveAll accepts responses until the one that completes the result.
func (o *operation) receiveAll(stream grpc.ClientStream, r *retrier) error {
	for {
		response := &pb.ExecuteResponse{}
		if err := stream.RecvMsg(response); err != nil {
			return err
		}
		r.advance()

		if err := o.accept(response); err != nil {
			return err
		}
		if response.Complete != nil {
			return nil
		}
	}
}

func isUnknownHandle(class string) bool {
	return class == "INVALID_HANDLE.OPERATION_NOT_FOUND" || class == "INVALID_HANDLE.SESSION_NOT_FOUND"
}

func (o *operation) attach(ctx context.Context) (grpc.ClientStream, error) {
	method := "ExecutePlan"
	request := any(&pb.ExecuteRequest{
		Session: o.session, User: o.user, Client: o.Address.userAgent, ObservedSession: o.observed, Operation: o.id,
		Plan: o.plan, Options: []*pb.ExecuteRequest_Option{{Reattach: &pb.ExecuteRequest_Permission{Allowed: true}}},
	})
	if o.sent {
		method = "ReattachExecute"
		request = &pb.ReattachRequest{
			Session: o.session, User: o.user, Client: o.Address.userAgent, ObservedSession: o.observed, Operation: o.id,
			LastResponse: o.lastResponse,
		}
	}

	stream, err := o.conn.NewStream(o.withHeaders(ctx), &grpc.StreamDesc{ServerStreams: true}, path(method))
	if err != nil {
		return nil, err
	}
	o.sent = true
	if err := stream.SendMsg(request); err != nil && !errors.Is(err, io.EOF) { // after EOF, receiving gives the cause
		return nil, err
	}
	return stream, stream.CloseSend()
}

func (o *operation) accept(response *pb.ExecuteResponse) error {
	if err := o.checkSession(response); err != nil {
		return err
	}
	if batch := response.Batch; batch != nil {
		if batch.FirstRow != nil && *batch.FirstRow != o.rows {
			return sqlerr.New("INVALID_CURSOR.POSITION_NOT_AVAILABLE",
				"Spark sent row %d where row %d was due.", *batch.FirstRow+1, o.rows+1).
				WithHint("Run the statement again.")
		}
		o.rows += batch.Rows
	}
	o.lastResponse = &response.Id
	return o.receive(response)
}

// sqlOf returns the text of the statement that a plan runs, if it has one.
func sqlOf(plan *pb.Plan) string {
	relation := cmp.Or(plan.GetCommand().GetCreateView().GetInput(), plan.GetRoot())
	relation = cmp.Or(relation.GetLimit().GetInput(), relation)
	return cmp.Or(relation.GetWith().GetRoot(), relation).GetSql().GetQuery()
}
