package server

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/session"
	"matchbook/engine/sqlerr"
)

// sessionKey is how a client names its session.
type sessionKey struct{ user, id string }

// sessionRequest is any request.
type sessionRequest interface {
	GetSession() string
	GetUser() *pb.User
}

func keyOf(request sessionRequest) sessionKey {
	return sessionKey{request.GetUser().GetId(), request.GetSession()}
}

// sessions are those of a server. One begins with the first call that names it.
type sessions struct {
	engine  *session.Engine
	options Options
	closing sync.WaitGroup

	mutex sync.Mutex
	open  map[sessionKey]*clientSession
	// ended keeps a late call from starting an empty session under an old name.
	ended *lru.Cache[sessionKey, struct{}]
}

const endedSessions = 1000

func newSessions(engine *session.Engine, options Options) *sessions {
	ended, _ := lru.New[sessionKey, struct{}](endedSessions) // which fails only for no room at all
	return &sessions{engine: engine, options: options, open: map[sessionKey]*clientSession{}, ended: ended}
}

// enter returns the session of a request, which is not idle until it is given to leave.
func (all *sessions) enter(request sessionRequest) (*clientSession, error) {
	key := keyOf(request)
	if uuid.Validate(key.id) != nil {
		return nil, sqlerr.New("INVALID_HANDLE.FORMAT", "A session's id must be a UUID.")
	}
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if all.ended.Contains(key) {
		return nil, sqlerr.New("INVALID_HANDLE.SESSION_CLOSED", "The session was stopped, or was idle for too long.")
	}

	s := all.open[key]
	if seen, ok := request.(interface{ GetObservedSession() string }); ok && seen.GetObservedSession() != "" {
		if s == nil || s.serverID != seen.GetObservedSession() {
			return nil, sqlerr.New("INVALID_HANDLE.SESSION_CHANGED", "The server no longer has this session.")
		}
	}
	if s == nil {
		begun, err := newSession(key, all.engine, all.options)
		if err != nil {
			return nil, err
		}
		s = begun
		all.open[key] = s
	}
	all.use(s)
	return s, nil
}

// find is enter for a request that begins no session. It returns nil if there is none.
func (all *sessions) find(request sessionRequest) *clientSession {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	s := all.open[keyOf(request)]
	if s != nil {
		all.use(s)
	}
	return s
}

func (all *sessions) use(s *clientSession) {
	s.calls++
	s.entries++
	if s.idle != nil {
		s.idle.Stop()
	}
}

func (all *sessions) leave(s *clientSession) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	s.calls--
	if s.calls > 0 || all.options.IdleTimeout == 0 || all.open[s.key] != s {
		return
	}
	entries := s.entries
	s.idle = time.AfterFunc(all.options.IdleTimeout, func() {
		all.mutex.Lock()
		defer all.mutex.Unlock()
		if s.entries == entries {
			all.end(s)
			all.ended.Add(s.key, struct{}{})
		}
	})
}

// end closes a session in the background, since its operations may take a moment to stop.
func (all *sessions) end(s *clientSession) {
	if all.open[s.key] == s {
		delete(all.open, s.key)
		all.closing.Go(s.close)
	}
}

func (all *sessions) closeAll() {
	all.mutex.Lock()
	for _, s := range all.open {
		all.end(s)
	}
	all.mutex.Unlock()
	all.closing.Wait()
}

func (s *Server) releaseSession(
	_ context.Context, request *pb.ReleaseSessionRequest,
) (*pb.ReleaseSessionResponse, error) {
	response := &pb.ReleaseSessionResponse{Session: request.Session}
	all := s.sessions
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if released := all.open[keyOf(request)]; released != nil {
		response.ServerSession = released.serverID
		all.end(released)
		if !request.AllowReconnect {
			all.ended.Add(released.key, struct{}{})
		}
	}
	return response, nil
}
