package server

import (
	"context"

	"google.golang.org/grpc"
)

// method answers one call.
type method func(grpc.ServerStream) error

func unary[Request, Response any](answer func(context.Context, *Request) (*Response, error)) method {
	return func(stream grpc.ServerStream) error {
		request := new(Request)
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		response, err := answer(stream.Context(), request)
		if err != nil {
			return err
		}
		return stream.SendMsg(response)
	}
}

// requestOf is a pointer to a request that names a session.
type requestOf[Request any] interface {
	*Request
	sessionRequest
}

// inSession returns a method that runs in the session which its first request names.
func inSession[Request any, R requestOf[Request]](
	s *Server, answer func(*clientSession, R, grpc.ServerStream) error,
) method {
	return func(stream grpc.ServerStream) error {
		request := R(new(Request))
		if err := stream.RecvMsg(request); err != nil {
			return err
		}
		session, err := s.sessions.enter(request)
		if err != nil {
			return err
		}
		defer s.sessions.leave(session)
		return answer(session, request, stream)
	}
}

func unaryInSession[Request, Response any, R requestOf[Request]](
	s *Server, answer func(context.Context, *clientSession, R) (*Response, error),
) method {
	return inSession(s, func(session *clientSession, request R, stream grpc.ServerStream) error {
		response, err := answer(stream.Context(), session, request)
		if err != nil {
			return err
		}
		return stream.SendMsg(response)
	})
}
