package wire

import (
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/go-zeromq/zmq4"
)

// The first byte of a subscriber's message.
const (
	unsubscribe = 0
	subscribe   = 1
)

// Publisher is the XPUB socket on which every client sees every output.
type Publisher struct {
	codec *codec

	mu            sync.Mutex
	subscriptions map[*peer][]string
}

func newPublisher(codec *codec) *Publisher {
	return &Publisher{codec: codec, subscriptions: map[*peer][]string{}}
}

// Publish sends a message, caused by parent, to the subscribers. Its type is its topic.
func (pub *Publisher) Publish(parent *Request, msgType string, content any) {
	message, err := pub.codec.encode(frames{[]byte(msgType)}, parent, msgType, content)
	if err != nil {
		slog.Error("could not encode an output", "type", msgType, "cause", err)
		return
	}
	for _, p := range pub.subscribers(msgType) {
		p.send(message)
	}
}

func (pub *Publisher) subscribers(topic string) []*peer {
	pub.mu.Lock()
	defer pub.mu.Unlock()
	var peers []*peer
	for p, prefixes := range pub.subscriptions {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(topic, prefix) }) {
			peers = append(peers, p)
		}
	}
	return peers
}

func (*Publisher) kind() zmq4.SocketType { return zmq4.XPub }

func (*Publisher) join(*peer) {}

func (pub *Publisher) leave(p *peer) {
	pub.mu.Lock()
	defer pub.mu.Unlock()
	delete(pub.subscriptions, p)
}

// receive records a subscription and welcomes it under one lock, so that a client that has its welcome misses nothing.
func (pub *Publisher) receive(p *peer, message frames) {
	if len(message) != 1 || len(message[0]) == 0 {
		return
	}
	verb := message[0][0]
	prefix := string(message[0][1:])

	pub.mu.Lock()
	defer pub.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(pub.subscriptions[p]), func(held string) bool { return held == prefix })
	switch verb {
	case unsubscribe:
		pub.subscriptions[p] = others
	case subscribe:
		pub.subscriptions[p] = append(others, prefix)
		content := map[string]string{"subscription": prefix}
		welcome, err := pub.codec.encode(frames{[]byte(prefix)}, nil, "iopub_welcome", content)
		if err == nil {
			p.send(welcome)
		}
	}
}
