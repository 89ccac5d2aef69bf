// Package fakespark is a Spark Connect server for tests.
// It keeps sessions and operations as Spark does, and fails on demand.
package fakespark

import (
	"errors"
	"fmt"
	"io"
	"net"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/google/uuid"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"matchbook/engine/connect/internal/pb"
)

// Script is what a Server does beyond keeping its state. Any part may be nil.
type Script struct {
	// Answer returns the responses to a plan, without their ids or the one that ends them.
	Answer func(*pb.Plan) ([]*pb.ExecuteResponse, error)
	// Before is asked when a call has arrived, and BeforeResponse before each response to a plan.
	// An error ends the call, and io.EOF ends it well.
	Before         func(s *Server, method string) error
	BeforeResponse func(s *Server, stream grpc.ServerStream, position int) error
	// Details describes every error.
	Details *pb.ErrorDetailsResponse
}

// Call is a request that a Server has had.
type Call struct {
	Request proto.Message
	Headers metadata.MD
}

// Server listens on loopback until its test ends.
type Server struct {
	URL    string // sc://127.0.0.1:PORT
	script Script
	grpc   *grpc.Server

	mu          sync.Mutex
	connections []net.Conn
	calls       map[string][]Call
	session     string
	settings    map[string]string
	operations  map[string][]*pb.ExecuteResponse
}

// Start returns a server that follows a script.
func Start(t testing.TB, script Script, options ...grpc.ServerOption) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{URL: "sc://" + listener.Addr().String(), script: script, calls: map[string][]Call{}}
	s.Restart()
	s.grpc = grpc.NewServer(append(options, grpc.UnknownServiceHandler(s.handle), grpc.MaxRecvMsgSize(128<<20))...)
	go s.grpc.Serve(watchedListener{listener, s}) //nolint:errcheck // it ends when it is stopped
	t.Cleanup(s.Stop)
	return s
}

type watchedListener struct {
	net.Listener
	server *Server
}

func (l watchedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.server.locked(func() { l.server.connections = append(l.server.connections, conn) })
	}
	return conn, err
}

func (s *Server) locked(act func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	act()
}

// Stop closes the port and every connection.
func (s *Server) Stop() { s.grpc.Stop() }

// Cut closes every connection, with no word to the client.
func (s *Server) Cut() {
	s.locked(func() {
		for _, conn := range s.connections {
			conn.Close()
		}
	})
}

// Restart forgets the session.
func (s *Server) Restart() {
	s.locked(func() {
		s.session = uuid.NewString()
		s.operations = map[string][]*pb.ExecuteResponse{}
		s.settings = map[string]string{"spark.sql.session.timeZone": "UTC"}
	})
}

// Calls returns the requests to a method so far.
func (s *Server) Calls(method string) (calls []Call) {
	s.locked(func() { calls = slices.Clone(s.calls[method]) })
	return calls
}

// Setting returns the value of one of the session's settings.
func (s *Server) Setting(key string) (value string) {
	s.locked(func() { value = s.settings[key] })
	return value
}

// Failure returns an error as Spark sends one.
func Failure(class, message string) error {
	failure, _ := status.New(codes.Internal, fmt.Sprintf("[%s] %s SQLSTATE: 42000", class, message)).
		WithDetails(&errdetails.ErrorInfo{Metadata: map[string]string{"errorClass": class, "errorId": "1"}})
	return failure.Err()
}

func (s *Server) handle(_ any, stream grpc.ServerStream) error {
	fullName, _ := grpc.MethodFromServerStream(stream)
	method := path.Base(fullName)
	request := map[string]proto.Message{
		"AnalyzePlan":       &pb.AnalyzeRequest{},
		"Config":            &pb.ConfigRequest{},
		"ExecutePlan":       &pb.ExecuteRequest{},
		"ReattachExecute":   &pb.ReattachRequest{},
		"Interrupt":         &pb.InterruptRequest{},
		"ReleaseExecute":    &pb.ReleaseExecuteRequest{},
		"ReleaseSession":    &pb.ReleaseSessionRequest{},
		"FetchErrorDetails": &pb.ErrorDetailsRequest{},
		"AddArtifacts":      &pb.ArtifactRequest{},
	}[method]
	if err := stream.RecvMsg(request); err != nil {
		return err
	}

	headers, _ := metadata.FromIncomingContext(stream.Context())
	var session string
	s.locked(func() {
		s.calls[method] = append(s.calls[method], Call{request, headers})
		session = s.session
	})
	if s.script.Before != nil {
		if err := s.script.Before(s, method); err != nil {
			return err
		}
	}

	r, ok := request.(interface{ GetObservedSession() string })
	if ok && r.GetObservedSession() != "" && r.GetObservedSession() != session {
		if method == "ReattachExecute" {
			return Failure("INVALID_HANDLE.SESSION_NOT_FOUND", "No such session.")
		}
		return Failure("INVALID_HANDLE.SESSION_CHANGED", "Another session.")
	}
	return s.respond(stream, request, session)
}

func (s *Server) respond(stream grpc.ServerStream, request proto.Message, session string) error {
	switch request := request.(type) {
	case *pb.ExecuteRequest:
		return s.execute(stream, request, session)
	case *pb.ReattachRequest:
		return s.resume(stream, request.Operation, request.GetLastResponse())
	case *pb.AnalyzeRequest:
		response := &pb.AnalyzeResponse{ServerSession: session, Version: &pb.AnalyzeResponse_Text{Text: "4.1.0"}}
		if request.Schema != nil {
			answer, err := s.script.Answer(request.Schema.Plan)
			if err != nil {
				return err
			}
			response.Schema = &pb.AnalyzeResponse_Schema{Type: answer[0].Schema}
		}
		return stream.SendMsg(response)
	case *pb.ConfigRequest:
		return stream.SendMsg(&pb.ConfigResponse{ServerSession: session, Settings: s.configure(request.Operation)})
	case *pb.ArtifactRequest:
		for stream.RecvMsg(&pb.ArtifactRequest{}) == nil { //nolint:revive // the chunks are dropped
		}
		return stream.SendMsg(&pb.ArtifactResponse{
			ServerSession: session, Receipts: []*pb.ArtifactResponse_Receipt{{Intact: true}},
		})
	case *pb.ErrorDetailsRequest:
		if s.script.Details != nil {
			return stream.SendMsg(s.script.Details)
		}
	}
	return stream.SendMsg(&pb.Empty{})
}

func (s *Server) configure(operation *pb.ConfigRequest_Operation) (found []*pb.Setting) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, setting := range operation.GetSet().GetSettings() {
		s.settings[setting.Key] = setting.GetValue()
	}
	for _, key := range operation.GetUnset().GetKeys() {
		delete(s.settings, key)
	}
	for _, key := range operation.GetGet().GetKeys() {
		if value, ok := s.settings[key]; ok {
			found = append(found, &pb.Setting{Key: key, Value: &value})
		}
	}
	return found
}

func (s *Server) execute(stream grpc.ServerStream, request *pb.ExecuteRequest, session string) error {
	responses, err := s.script.Answer(request.Plan)
	if err != nil {
		return err
	}
	responses = append(responses, &pb.ExecuteResponse{Complete: &pb.Empty{}})
	for _, response := range responses {
		response.Id = uuid.NewString()
		response.ServerSession = session
	}
	s.locked(func() { s.operations[request.Operation] = responses })
	return s.resume(stream, request.Operation, "")
}

func (s *Server) resume(stream grpc.ServerStream, operation, last string) error {
	var responses []*pb.ExecuteResponse
	s.locked(func() { responses = s.operations[operation] })
	if responses == nil {
		return Failure("INVALID_HANDLE.OPERATION_NOT_FOUND", "No such operation.")
	}

	next := 1 + slices.IndexFunc(responses, func(r *pb.ExecuteResponse) bool { return r.Id == last })
	for i := next; i < len(responses); i++ {
		if s.script.BeforeResponse != nil {
			if err := s.script.BeforeResponse(s, stream, i); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
		if err := stream.SendMsg(responses[i]); err != nil {
			return err
		}
	}
	return nil
}
