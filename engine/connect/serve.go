package connect

import (
	"context"
	"errors"
	"fmt"
	"net"

	"matchbook/engine/connect/internal/server"
	"matchbook/engine/internal/session"
	"matchbook/engine/internal/storage"
)

// ServerOptions are how a Server behaves.
type ServerOptions = server.Options

// Server answers Spark Connect's clients, such as PySpark, with the embedded engine.
type Server struct {
	inner    *server.Server
	listener net.Listener
}

// Listen opens a host and port for an engine with the given settings. Whoever has the token can read files and run
// code as this process does. So there must be a token, and beyond loopback it may only travel under TLS.
func Listen(address string, settings map[string]string, options ServerOptions) (*Server, error) {
	if options.Token == "" {
		return nil, errors.New("a server needs a token")
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if options.TLS == nil && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s is not on loopback, so a server there needs TLS", address)
	}
	sessions, err := session.NewEngine(settings, storage.Builtin())
	if err != nil {
		return nil, err
	}
	listener, err := listen(resolved)
	if err != nil {
		return nil, err
	}
	return &Server{server.New(sessions, options), listener}, nil
}

// Port returns the one that it listens on.
func (s *Server) Port() int { return s.listener.Addr().(*net.TCPAddr).Port }

// Serve answers calls until ctx ends. Then it stops what is running, and closes every session.
func (s *Server) Serve(ctx context.Context) error { return s.inner.Serve(ctx, s.listener) }
