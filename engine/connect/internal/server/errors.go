package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// failure is an error on its way to a client.
type failure struct {
	cause        *sqlerr.Error
	isMisparsed  bool
	whileRunning bool   // its query had been planned
	id           string // under which its details can be fetched, if it has more than a status holds
}

func (f *failure) Error() string { return f.cause.Error() }

var errCanceled = sqlerr.New("OPERATION_CANCELED", "The operation was interrupted.")

func failureOf(err error) *failure {
	f, ok := errors.AsType[*failure](err)
	if !ok {
		f = &failure{cause: sqlerr.From(err)}
	}
	if f.cause.Class == sqlerr.CancelledClass {
		return &failure{cause: errCanceled}
	}
	return f
}

// maxStatusMessage is the bytes of a message that fit in the trailers of a call, where it stands twice.
const maxStatusMessage = 1024

// keptErrors is how many of a session's errors can have their details fetched.
const keptErrors = 20

// remember returns an error, or nil, after keeping its details if they are worth another call.
func (s *clientSession) remember(err error) error {
	if err == nil {
		return nil
	}
	f := failureOf(err)
	if !f.cause.Span.IsZero() || len(f.message()) > maxStatusMessage {
		f.id = uuid.NewString()
		s.errors.Add(f.id, f)
	}
	return f
}

// statusOf returns an error, or nil, as Spark reports it.
func statusOf(err error) error {
	if _, isStatus := status.FromError(err); isStatus {
		return err
	}
	f := failureOf(err)
	hierarchy := f.hierarchy()
	classes, _ := json.Marshal(hierarchy) // which cannot fail
	info := &errdetails.ErrorInfo{
		Reason: hierarchy[0], Domain: "org.apache.spark",
		Metadata: map[string]string{"classes": string(classes), "errorClass": f.cause.Class},
	}
	if state := f.cause.State(); state != "" {
		info.Metadata["sqlState"] = state
	}
	if f.id != "" {
		info.Metadata["errorId"] = f.id
	}

	message := f.message()
	message = strings.ToValidUTF8(message[:min(len(message), maxStatusMessage)], "")
	detailed, err := status.New(codes.Internal, message).WithDetails(info)
	if err != nil {
		return err
	}
	return detailed.Err()
}

// message has Spark's layout, by which clients find the class, the state and the place.
func (f *failure) message() string {
	e := f.cause
	if e.Class == pythonClass {
		return cast.ValidUTF8(e.Message)
	}
	message := strings.TrimSpace("[" + e.Class + "] " + e.Message + " " + e.Hint)
	if state := e.State(); state != "" {
		message += " SQLSTATE: " + state
	}
	if !e.Span.IsZero() {
		message += "\n" + excerpt(e.Span)
	}
	return cast.ValidUTF8(message)
}

// excerpt shows the line of SQL in which a span starts, with marks below the span.
func excerpt(at sqlerr.Span) string {
	const margin = 100 // characters on either side
	text := secret.Masked(at.Text)
	lineStart := strings.LastIndexByte(text[:at.Start], '\n') + 1
	before := []rune(text[lineStart:at.Start])
	rest, _, _ := strings.Cut(text[at.Start:], "\n")
	after := []rune(rest)
	heading := fmt.Sprintf("== SQL (line %d, position %d) ==", strings.Count(text[:lineStart], "\n")+1, len(before)+1)

	before, after = before[max(0, len(before)-margin):], after[:min(len(after), margin)]
	marks := max(1, min(len(after), utf8.RuneCountInString(at.Fragment())))
	return heading + "\n" + string(before) + string(after) + "\n" +
		strings.Repeat(" ", len(before)) + strings.Repeat("^", marks)
}

func (s *Server) fetchErrorDetails(
	_ context.Context, request *pb.ErrorDetailsRequest,
) (*pb.ErrorDetailsResponse, error) {
	response := &pb.ErrorDetailsResponse{Session: request.Session}
	session := s.sessions.find(request)
	if session == nil {
		return response, nil
	}
	defer s.sessions.leave(session)
	response.ServerSession = session.serverID
	f, ok := session.errors.Get(request.Error)
	if !ok {
		return response, nil
	}

	thrown := &pb.ErrorDetailsResponse_Throwable{Class: f.cause.Class}
	if at := f.cause.Span; !at.IsZero() {
		start := int32(utf8.RuneCountInString(at.Text[:at.Start]))
		last := start + int32(utf8.RuneCountInString(at.Fragment())) - 1
		thrown.Places = append(thrown.Places,
			&pb.ErrorDetailsResponse_Place{Start: start, Last: last, Fragment: secret.InSQL(at.Fragment())})
	}
	response.Outermost = new(int32(0))
	response.Exceptions = append(response.Exceptions,
		&pb.ErrorDetailsResponse_Exception{Hierarchy: f.hierarchy(), Message: f.message(), Spark: thrown})
	return response, nil
}
