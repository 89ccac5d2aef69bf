package wire

import (
	"log/slog"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/google/uuid"
)

// maxWaiting is how many requests a channel holds before it stops reading from its clients.
const maxWaiting = 4096

// Channel is a ROUTER socket that takes requests and returns each reply to its sender.
type Channel struct {
	codec    *codec
	requests chan *Request

	mu          sync.Mutex
	peers       map[string]*peer
	lastArrival time.Time
}

func newChannel(codec *codec) *Channel {
	return &Channel{codec: codec, requests: make(chan *Request, maxWaiting), peers: map[string]*peer{}}
}

// Requests returns the queue of verified requests.
func (c *Channel) Requests() <-chan *Request { return c.requests }

// LastArrival returns when the latest request came in.
func (c *Channel) LastArrival() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastArrival
}

// Reply answers a request. A reply to a client that has gone is dropped.
func (c *Channel) Reply(to *Request, msgType string, content any) {
	message, err := c.codec.encode(to.route, to, msgType, content)
	if err != nil {
		slog.Error("could not encode a reply", "type", msgType, "cause", err)
		return
	}
	c.mu.Lock()
	p := c.peers[to.identity]
	c.mu.Unlock()
	if p != nil {
		p.send(message)
	}
}

func (*Channel) kind() zmq4.SocketType { return zmq4.Router }

// join lets the newest connection take an identity over, so that a client that reconnects during a cell gets its reply.
func (c *Channel) join(p *peer) {
	if p.identity == "" {
		p.identity = uuid.NewString()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.peers[p.identity] = p
}

func (c *Channel) leave(p *peer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.peers[p.identity] == p {
		delete(c.peers, p.identity)
	}
}

func (c *Channel) receive(p *peer, message frames) {
	request, err := c.codec.decode(message)
	if err != nil {
		slog.Warn("ignored a message", "cause", err)
		return
	}
	request.identity = p.identity
	request.Arrived = time.Now()
	c.mu.Lock()
	c.lastArrival = request.Arrived
	c.mu.Unlock()
	select {
	case c.requests <- request:
	case <-p.closed:
	}
}

// unused is a socket that clients connect to and that we have no use for: no cell asks for input.
type unused struct{}

func (unused) kind() zmq4.SocketType { return zmq4.Router }
func (unused) join(*peer)            {}
func (unused) receive(*peer, frames) {}
func (unused) leave(*peer)           {}

// heartbeat echoes whatever it is sent.
type heartbeat struct{ unused }

func (heartbeat) receive(p *peer, message frames) { p.send(message) }
