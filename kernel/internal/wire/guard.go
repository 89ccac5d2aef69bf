package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// ZMTP's framing, from https://rfc.zeromq.org/spec/23/.
const (
	greetingSize = 64
	moreFlag     = 1
	longFlag     = 2
	commandFlag  = 4
)

const (
	maxHandshakeBytes = 4 << 10
	maxMessageBytes   = 64 << 20
	maxMessageFrames  = 1024
)

var errTooLarge = errors.New("the message is too large")

// frameGuard reads each frame's header before zmq4 does, because zmq4
// allocates whatever size a header announces.
type frameGuard struct {
	in          *bufio.Reader
	established bool // the handshake is over

	checked int // bytes that may pass before the next header
	bytes   int // of the current message so far
	frames  int
}

func newFrameGuard(in io.Reader) *frameGuard {
	return &frameGuard{in: bufio.NewReader(in), checked: greetingSize}
}

func (g *frameGuard) Read(b []byte) (int, error) {
	for g.checked == 0 {
		if err := g.checkFrame(); err != nil {
			return 0, err
		}
	}
	n, err := g.in.Read(b[:min(len(b), g.checked)])
	g.checked -= n
	return n, err
}

func (g *frameGuard) checkFrame() error {
	header, err := g.in.Peek(2)
	if err != nil {
		return err
	}
	flags := header[0]
	size := uint64(header[1])
	if flags&longFlag != 0 {
		header, err = g.in.Peek(9)
		if err != nil {
			return err
		}
		size = binary.BigEndian.Uint64(header[1:])
	}

	limit := maxHandshakeBytes
	if g.established {
		limit = maxMessageBytes
	}
	if size > uint64(limit-g.bytes) || g.frames == maxMessageFrames {
		return errTooLarge
	}

	if g.established && flags&commandFlag != 0 {
		// zmq4 would answer a PING from this goroutine, in the middle of another's write.
		_, err = g.in.Discard(len(header) + int(size))
		return err
	}

	g.checked = len(header) + int(size)
	g.bytes += int(size)
	g.frames++
	if flags&moreFlag == 0 {
		g.bytes = 0
		g.frames = 0
	}
	return nil
}
