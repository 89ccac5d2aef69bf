package server

import (
	"context"
	"errors"
	"io"
	"iter"
	"math"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/storage"
	"matchbook/engine/sqlerr"
)

// peer is a client that sends messages as they are given.
type peer struct {
	*testing.T
	server  *Server
	memory  *mem.Pool
	conn    *grpc.ClientConn
	session string
}

func start(t *testing.T, options Options, settings map[string]string) peer {
	t.Helper()
	engine, err := session.NewEngine(settings, storage.Builtin())
	check(t, err)
	probe, err := engine.NewSession(nil)
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	options.Token = "secret"
	p := peer{T: t, server: New(engine, options), memory: probe.Memory, session: uuid.NewString()}

	ended := make(chan error)
	go func() { ended <- p.server.Serve(t.Context(), listener) }()
	p.conn, err = grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessageBytes)))
	check(t, err)
	t.Cleanup(func() {
		p.conn.Close()
		check(t, <-ended)
		if used := p.memory.Used(); used != 0 {
			t.Errorf("%d bytes are still held", used)
		}
	})
	return p
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// call returns the responses to a request, which is cut off when the loop over them ends.
func (p peer) call(method string, request any) iter.Seq2[*pb.ExecuteResponse, error] {
	return func(yield func(*pb.ExecuteResponse, error) bool) {
		ctx, hangUp := context.WithCancel(p.Context())
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer secret")
		defer hangUp()
		stream, err := p.conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+pb.Service+"/"+method)
		check(p.T, err)
		_ = stream.SendMsg(request) // receiving gives the cause
		for err == nil {
			response := new(pb.ExecuteResponse)
			err = stream.RecvMsg(response)
			if errors.Is(err, io.EOF) || !yield(response, err) {
				return
			}
		}
	}
}

func (p peer) execute(id string, r *pb.Relation) iter.Seq2[*pb.ExecuteResponse, error] {
	return p.call("ExecutePlan", &pb.ExecuteRequest{
		Session: p.session, Operation: id, Plan: &pb.Plan{Root: r},
		Options: []*pb.ExecuteRequest_Option{{Reattach: &pb.ExecuteRequest_Permission{Allowed: true}}},
	})
}

func (p peer) reattach(id string, last *string) iter.Seq2[*pb.ExecuteResponse, error] {
	return p.call("ReattachExecute", &pb.ReattachRequest{Session: p.session, Operation: id, LastResponse: last})
}

// failureIn returns the message of the error that ends some responses, or "".
func failureIn(responses iter.Seq2[*pb.ExecuteResponse, error]) string {
	for _, err := range responses {
		if err != nil {
			return status.Convert(err).Message()
		}
	}
	return ""
}

func (p peer) wantFailure(responses iter.Seq2[*pb.ExecuteResponse, error], class string) {
	p.Helper()
	if message := failureIn(responses); !strings.Contains(message, class) {
		p.Errorf("got %q, want %s", message, class)
	}
}

func numbers(count int64) *pb.Relation { return &pb.Relation{Range: &pb.Range{End: count, Step: 1}} }

func TestAResultGoesOnWhereItWasCutOff(t *testing.T) {
	const count = 3_000_000
	p := start(t, Options{}, nil)
	responses := p.execute("a", numbers(count))
	var next int64
	for isComplete := false; !isComplete; {
		for response, err := range responses {
			check(t, err)
			if batch := response.Batch; batch != nil && batch.GetFirstRow() != next {
				t.Fatalf("row %d came where %d was due", batch.GetFirstRow(), next)
			}
			next += response.GetBatch().GetRows()
			isComplete = response.Complete != nil
			responses = p.reattach("a", &response.Id)
			break
		}
	}
	if next != count {
		t.Errorf("%d rows came", next)
	}
}

func TestNoOperationRunsTwice(t *testing.T) {
	p := start(t, Options{}, nil)
	p.wantFailure(p.reattach("never sent", nil), "OPERATION_NOT_FOUND")
	if message := failureIn(p.execute("a", numbers(1))); message != "" {
		t.Fatal(message)
	}
	p.wantFailure(p.execute("a", numbers(1)), "OPERATION_ALREADY_EXISTS")
	p.wantFailure(p.reattach("a", new("7")), "POSITION_NOT_AVAILABLE")

	_, err := p.server.releaseExecute(t.Context(), &pb.ReleaseExecuteRequest{Session: p.session, Operation: "a"})
	check(t, err)
	p.wantFailure(p.reattach("a", nil), "OPERATION_ABANDONED")
	p.wantFailure(p.execute("a", numbers(1)), "OPERATION_ALREADY_EXISTS")
}

func TestAResultLargerThanMemoryStreamsWithinIt(t *testing.T) {
	const limit, count = 16 << 20, 8_000_000
	p := start(t, Options{}, map[string]string{"matchbook.memory.limit": strconv.Itoa(limit)})
	var rows, peak int64
	for response, err := range p.execute("a", numbers(count)) {
		check(t, err)
		rows += response.GetBatch().GetRows()
		peak = max(peak, p.memory.Used())
	}
	if rows != count || peak == 0 || peak > limit {
		t.Errorf("%d rows came, with up to %d bytes held", rows, peak)
	}
	p.wantFailure(p.reattach("a", nil), "POSITION_NOT_AVAILABLE")
}

func TestAnIdleSessionIsReleasedWithAllThatItHolds(t *testing.T) {
	p := start(t, Options{IdleTimeout: time.Millisecond}, nil)
	for range p.execute("endless", numbers(math.MaxInt64)) {
		break
	}
	for isEnded := false; !isEnded || p.memory.Used() > 0; time.Sleep(time.Millisecond) {
		isEnded = p.server.sessions.ended.Len() > 0
	}
	p.wantFailure(p.execute("late", numbers(1)), "SESSION_CLOSED")
}

func TestAnotherServersSessionIsNotTakenForANewOne(t *testing.T) {
	p := start(t, Options{}, nil)
	request := &pb.ExecuteRequest{Session: p.session, ObservedSession: new("earlier"), Plan: &pb.Plan{Root: numbers(1)}}
	p.wantFailure(p.call("ExecutePlan", request), "SESSION_CHANGED")
}

func TestPlansPastTheLimitsAreRefused(t *testing.T) {
	p := start(t, Options{}, nil)
	nested := func(depth int) *pb.Relation {
		r := numbers(1)
		for range depth {
			r = &pb.Relation{Limit: &pb.Limit{Input: r, Rows: 1}}
		}
		return r
	}
	p.wantFailure(p.execute("deep", nested(translate.MaxDepth)), "FAILED_TO_PARSE_TOO_COMPLEX")
	p.wantFailure(p.execute("deeper", nested(6000)), "recursion depth")
	p.wantFailure(p.execute("large", pb.SQLRelation(strings.Repeat(" ", MaxMessageBytes))), "larger than max")

	// Each reference uses the one before it twice.
	doubling := &pb.WithRelations{Root: numbers(1)}
	for id := range int64(60) {
		doubling.Root.Common = &pb.Relation_Common{Id: &id}
		doubling.References = append(doubling.References, doubling.Root)
		use := &pb.Expression{Subquery: &pb.Expression_Subquery{Relation: id, Kind: pb.Expression_Subquery_EXISTS}}
		doubling.Root = &pb.Relation{Project: &pb.Project{Columns: []*pb.Expression{use, use}}}
	}
	p.wantFailure(p.execute("doubling", &pb.Relation{With: doubling}), "FAILED_TO_PARSE_TOO_COMPLEX")
}

// TestAMessageWithPartsMissingIsNoFaultOfOurs sets each field of a relation and of an expression alone.
func TestAMessageWithPartsMissingIsNoFaultOfOurs(t *testing.T) {
	p := start(t, Options{}, map[string]string{"spark.sql.warehouse.dir": t.TempDir()})
	try := func(name any, plan *pb.Plan) {
		message := failureIn(p.call("ExecutePlan", &pb.ExecuteRequest{Session: p.session, Plan: plan}))
		if strings.Contains(message, sqlerr.InternalClass) {
			t.Errorf("%s: %s", name, message)
		}
	}
	for name, r := range eachFieldAlone(new(pb.Relation)) {
		try(name, &pb.Plan{Root: r})
	}
	for name, c := range eachFieldAlone(new(pb.Command)) {
		try(name, &pb.Plan{Command: c})
	}
	for name, e := range eachFieldAlone(new(pb.Expression)) {
		try(name, &pb.Plan{Root: &pb.Relation{Project: &pb.Project{Columns: []*pb.Expression{e}}}})
	}
}

// eachFieldAlone yields messages with one empty member, and then with a relation for each input of that member.
func eachFieldAlone[M proto.Message](empty M) iter.Seq2[protoreflect.Name, M] {
	return func(yield func(protoreflect.Name, M) bool) {
		fields := empty.ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			m := proto.CloneOf(empty)
			member := m.ProtoReflect().Mutable(fields.Get(i)).Message()
			yield(fields.Get(i).Name(), m)
			for k := range member.Descriptor().Fields().Len() {
				f := member.Descriptor().Fields().Get(k)
				if !f.IsList() && f.Message() == numbers(1).ProtoReflect().Descriptor() {
					member.Set(f, protoreflect.ValueOfMessage(numbers(1).ProtoReflect()))
				}
			}
			yield(fields.Get(i).Name(), m)
		}
	}
}
