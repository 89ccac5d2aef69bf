package wire

import (
	"io"
	"log/slog"
	"net"
	"slices"
	"testing"
)

func frame(flags byte, body string) []byte { return append([]byte{flags, byte(len(body))}, body...) }

// FuzzFrames sends each kind of socket a greeting and then any bytes. The connection must end with its
// client, leave no trace, and pass on no request that is not signed.
func FuzzFrames(f *testing.F) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	greeting := make([]byte, greetingSize)
	copy(greeting, "\xff\x00\x00\x00\x00\x00\x00\x00\x00\x7f\x03\x00NULL")
	ready := func(kind string) []byte {
		return frame(commandFlag,
			"\x05READY\x0bSocket-Type\x00\x00\x00"+string(rune(len(kind)))+kind+"\x08Identity\x00\x00\x00\x01i")
	}
	request := slices.Concat(frame(moreFlag, string(delimiter)),
		frame(moreFlag, "00"), frame(moreFlag, `{"msg_type": "x"}`),
		frame(moreFlag, "{}"), frame(moreFlag, "{}"), frame(0, "{}"))
	for kind := range uint8(2) {
		f.Add(kind, slices.Concat(ready("DEALER"), frame(commandFlag, "\x04PING\x00\x01"), request))
	}
	hugeFrame := []byte{longFlag, 0x7f, 0, 0, 0, 0, 0, 0, 0}
	f.Add(uint8(2), slices.Concat(ready("SUB"), frame(0, "\x01status"), frame(0, "\x00status"), hugeFrame))
	f.Add(uint8(3), slices.Concat(ready("REQ"), frame(moreFlag, ""), frame(0, "ping")))

	f.Fuzz(func(t *testing.T, kind uint8, sent []byte) {
		signed := newChannel(newCodec("hmac-sha256", "key"))
		open := newChannel(newCodec("hmac-sha256", ""))
		publisher := newPublisher(signed.codec)
		s := &server{socket: []socket{signed, open, publisher, heartbeat{}}[kind%4], peers: map[*peer]bool{}}
		ours, theirs := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, theirs) }()
		go func() {
			_, _ = theirs.Write(slices.Concat(greeting, sent[:min(len(sent), 2*maxWaiting)]))
			_ = theirs.Close()
		}()
		s.servePeer(newPeer(ours))
		left := len(s.peers) + len(signed.peers) + len(open.peers) + len(publisher.subscriptions)
		if left > 0 || len(signed.requests) > 0 {
			t.Errorf("%d peers are left, and %d requests were let in", left, len(signed.requests))
		}
	})
}
