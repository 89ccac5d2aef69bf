package wire

import (
	"bufio"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	handshakeTimeout = 10 * time.Second
	maxBacklog       = 64 << 20 // bytes queued for one peer before senders wait for it
	stallTimeout     = 2 * time.Second
	writeChunk       = 64 << 10
	backlogPoll      = time.Millisecond
)

// peer is one client's connection, with its own queue so that a slow client delays no other.
type peer struct {
	conn     net.Conn
	guard    *frameGuard
	writer   *bufio.Writer
	zmtp     *zmq4.Conn
	identity string

	mu     sync.Mutex
	queue  []frames
	queued chan struct{}

	backlog  atomic.Int64 // bytes queued or being written
	progress atomic.Int64 // when the client last took bytes, in Unix nanoseconds

	closed chan struct{}
	close  func()
}

func newPeer(conn net.Conn) *peer {
	p := &peer{conn: conn, guard: newFrameGuard(conn), queued: make(chan struct{}, 1), closed: make(chan struct{})}
	p.writer = bufio.NewWriterSize(progressWriter{p}, writeChunk)
	p.close = sync.OnceFunc(func() {
		close(p.closed)
		_ = conn.Close()
	})
	return p
}

func (p *peer) handshake(kind zmq4.SocketType) (err error) {
	if err := p.conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return err
	}
	p.zmtp, err = zmq4.Open(guardedConn{p.conn, p}, null.Security(), kind, nil, true, nil)
	if err != nil {
		return err
	}
	p.guard.established = true
	p.identity = p.zmtp.Peer.Meta["Identity"]
	return p.conn.SetDeadline(time.Time{})
}

func (p *peer) read() (frames, error) {
	message, err := p.zmtp.RecvMsg()
	return message.Frames, err
}

// send queues a message. Past maxBacklog it waits while the client keeps
// reading, and drops a client that has stopped.
func (p *peer) send(message frames) {
	began := time.Now().UnixNano()
	if !p.awaitBacklog(maxBacklog, func() time.Time {
		return time.Unix(0, max(began, p.progress.Load())).Add(stallTimeout)
	}) {
		p.close()
		return
	}
	p.backlog.Add(int64(message.size()))
	p.mu.Lock()
	p.queue = append(p.queue, message)
	p.mu.Unlock()
	select {
	case p.queued <- struct{}{}:
	default:
	}
}

// awaitBacklog reports whether the backlog fell to limit before the deadline.
func (p *peer) awaitBacklog(limit int64, deadline func() time.Time) bool {
	for p.backlog.Load() > limit {
		select {
		case <-p.closed:
			return false
		case now := <-time.After(backlogPoll):
			if now.After(deadline()) {
				return false
			}
		}
	}
	return true
}

func (p *peer) writeQueued() {
	defer p.close()
	for {
		select {
		case <-p.closed:
			return
		case <-p.queued:
		}
		p.mu.Lock()
		queue := p.queue
		p.queue = nil
		p.mu.Unlock()
		for i, message := range queue {
			if p.zmtp.SendMsg(zmq4.Msg{Frames: message}) != nil || i == len(queue)-1 && p.writer.Flush() != nil {
				return
			}
			p.backlog.Add(-int64(message.size()))
			queue[i] = nil
		}
	}
}

// guardedConn is the connection as zmq4 sees it: reads are checked and, after the handshake, writes are buffered.
type guardedConn struct {
	net.Conn
	peer *peer
}

func (c guardedConn) Read(b []byte) (int, error) { return c.peer.guard.Read(b) }

func (c guardedConn) Write(b []byte) (int, error) {
	if !c.peer.guard.established {
		return c.Conn.Write(b)
	}
	return c.peer.writer.Write(b)
}

// progressWriter writes in chunks, so that a slow reader of one large message is told from a stalled one.
type progressWriter struct{ peer *peer }

func (w progressWriter) Write(b []byte) (int, error) {
	written := 0
	for chunk := range slices.Chunk(b, writeChunk) {
		n, err := w.peer.conn.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
		w.peer.progress.Store(time.Now().UnixNano())
	}
	return written, nil
}
