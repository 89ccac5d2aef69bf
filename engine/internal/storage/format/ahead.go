package format

import (
	"io"

	"matchbook/engine/sqlerr"
)

const (
	aheadBlocks     = 4
	aheadBlockBytes = 256 << 10
)

// readAhead reads on a goroutine of its own. A packed file cannot be divided among workers,
// but it can be unpacked by one while another decodes its records.
type readAhead struct {
	filled  chan []byte // closed after the last block, once err is set
	emptied chan []byte
	stop    chan struct{}
	err     error

	block, unread []byte
}

// ReadAhead returns the content of a packed file of some size, which another worker unpacks if that pays.
// It must be closed before from is.
func (j Job) ReadAhead(from io.Reader, packedBytes int64) io.ReadCloser {
	if j.Workers < 2 || packedBytes < aheadBlockBytes {
		return io.NopCloser(from)
	}
	r := &readAhead{
		filled:  make(chan []byte, aheadBlocks),
		emptied: make(chan []byte, aheadBlocks),
		stop:    make(chan struct{}),
	}
	for range aheadBlocks {
		r.emptied <- make([]byte, aheadBlockBytes)
	}
	go r.fill(from)
	return r
}

func (r *readAhead) fill(from io.Reader) {
	defer close(r.filled)
	defer func() {
		if cause := recover(); cause != nil {
			r.err = sqlerr.Internal(cause)
		}
	}()
	for r.err == nil {
		select {
		case <-r.stop:
			r.err = io.ErrClosedPipe
		case block := <-r.emptied:
			var n int
			n, r.err = ReadFully(from, block)
			r.filled <- block[:n]
		}
	}
}

// ReadFully is io.ReadFull, except that it keeps the reader's own end apart from an unexpected one.
func ReadFully(from io.Reader, into []byte) (filled int, err error) {
	for filled < len(into) && err == nil {
		var n int
		n, err = from.Read(into[filled:])
		filled += n
	}
	return filled, err
}

func (r *readAhead) Read(into []byte) (int, error) {
	if len(r.unread) == 0 {
		if r.block != nil {
			r.emptied <- r.block
		}
		r.block = <-r.filled
		if r.block == nil {
			return 0, r.err
		}
		r.unread = r.block
	}
	n := copy(into, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// Close returns once nothing more is being read.
func (r *readAhead) Close() error {
	close(r.stop)
	for range r.filled { //nolint:revive // it only waits
	}
	return nil
}
