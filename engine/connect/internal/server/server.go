// Package server answers Spark Connect's calls with the embedded engine. It owns sessions, operations and their
// results on the way to a client; package translate knows what the plans mean.
package server

import (
	"context"
	"crypto/subtle"
	"crypto/tls"
	"net"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/session"
	"matchbook/engine/sqlerr"
)

// MaxMessageBytes bounds one request. It is Spark's limit, and PySpark's.
const MaxMessageBytes = 128 << 20

// Options are how a server behaves.
type Options struct {
	// Token is what every call must bear. It may not be empty.
	Token string
	// TLS is nil for plain text.
	TLS *tls.Config
	// IdleTimeout is how long a session lasts without a call. With 0, it lasts until it is released.
	IdleTimeout time.Duration
	// Warn, if set, is given what a cell would show as a warning, for which the protocol has no place.
	Warn func(message string)
	// NewGuest, if set, makes the front end that runs a session's cells, for IPython's %%sql.
	NewGuest func(backend.Backend) backend.Guest
}

// Server is one engine behind one port.
type Server struct {
	options  Options
	sessions *sessions
	grpc     *grpc.Server
	methods  map[string]method
}

// New returns a server that is not listening yet.
func New(engine *session.Engine, options Options) *Server {
	s := &Server{options: options, sessions: newSessions(engine, options)}
	s.methods = map[string]method{
		"ExecutePlan":       inSession(s, executePlan),
		"ReattachExecute":   inSession(s, reattachExecute),
		"AddArtifacts":      inSession(s, addArtifacts),
		"ReleaseExecute":    unary(s.releaseExecute),
		"Interrupt":         unaryInSession(s, interrupt),
		"AnalyzePlan":       unaryInSession(s, analyzePlan),
		"Config":            unaryInSession(s, config),
		"ArtifactStatus":    unaryInSession(s, artifactStatus),
		"FetchErrorDetails": unary(s.fetchErrorDetails),
		"ReleaseSession":    unary(s.releaseSession),
	}

	security := insecure.NewCredentials()
	if options.TLS != nil {
		security = credentials.NewTLS(options.TLS)
	}
	s.grpc = grpc.NewServer(
		grpc.Creds(security),
		grpc.UnknownServiceHandler(s.answer),
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.WriteBufferSize(1<<20),
		grpc.WaitForHandlers(true),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
	)
	return s
}

// Serve answers calls until ctx ends. Then it stops what is running, and closes every session.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	defer s.sessions.closeAll()
	defer s.grpc.Stop()
	defer context.AfterFunc(ctx, s.grpc.Stop)()
	if err := s.grpc.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

// answer reads nothing of a call that lacks the token.
func (s *Server) answer(_ any, stream grpc.ServerStream) (err error) {
	if !s.isAuthorized(stream.Context()) {
		return status.Error(codes.Unauthenticated, "The token is missing or wrong.")
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = statusOf(sqlerr.Internal(cause))
		}
	}()

	path, _ := grpc.MethodFromServerStream(stream)
	name, isOurs := strings.CutPrefix(path, "/"+pb.Service+"/")
	if !isOurs {
		return status.Error(codes.Unimplemented, "This server speaks only Spark Connect.")
	}
	method := s.methods[name]
	if method == nil {
		return statusOf(sqlerr.NotImplemented("the call %s", name))
	}
	return statusOf(method(stream))
}

func (s *Server) isAuthorized(ctx context.Context) bool {
	expected := []byte("Bearer " + s.options.Token)
	return slices.ContainsFunc(metadata.ValueFromIncomingContext(ctx, "authorization"), func(given string) bool {
		return subtle.ConstantTimeCompare([]byte(given), expected) == 1
	})
}
