package wire

import (
	"errors"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

const (
	maxPeers    = 512 // on one port, since the limits on memory hold for each connection
	acceptPause = 20 * time.Millisecond
)

// socket is the behaviour of one ZeroMQ socket towards its peers.
type socket interface {
	kind() zmq4.SocketType
	join(p *peer)
	receive(p *peer, message frames)
	leave(p *peer)
}

// server gives each connection to a port its own goroutine.
type server struct {
	listener net.Listener
	socket   socket

	mu    sync.Mutex
	peers map[*peer]bool
}

func serve(listener net.Listener, socket socket) *server {
	s := &server{listener: listener, socket: socket, peers: map[*peer]bool{}}
	go s.accept()
	return s
}

func (s *server) accept() {
	for {
		conn, err := s.listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			time.Sleep(acceptPause)
		default:
			go s.servePeer(newPeer(conn))
		}
	}
}

func (s *server) servePeer(p *peer) {
	defer p.close()
	defer func() {
		if cause := recover(); cause != nil { // zmq4 panics on some malformed handshakes
			slog.Warn("dropped a connection", "cause", cause)
		}
	}()

	if !s.admit(p) {
		return
	}
	defer s.forget(p)
	if p.handshake(s.socket.kind()) != nil {
		return
	}

	go p.writeQueued()
	s.socket.join(p)
	defer s.socket.leave(p)
	for {
		message, err := p.read()
		if err != nil {
			return
		}
		s.socket.receive(p, message)
	}
}

func (s *server) admit(p *peer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.peers) >= maxPeers {
		return false
	}
	s.peers[p] = true
	return true
}

func (s *server) forget(p *peer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.peers, p)
}

func (s *server) close(flushBy time.Time) {
	_ = s.listener.Close()
	s.mu.Lock()
	peers := slices.Collect(maps.Keys(s.peers))
	s.mu.Unlock()
	for _, p := range peers {
		p.awaitBacklog(0, func() time.Time { return flushBy })
		p.close()
	}
}
