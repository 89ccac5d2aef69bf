package feed

import (
	"bufio"
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/types"
)

const (
	connectTimeout = 10 * time.Second
	socketSilence  = time.Second // ends a run that is made once
)

// socket reads lines from a TCP server until that closes the connection. It reads only
// when a batch is wanted, so a server that sends faster is made to wait.
type socket struct {
	*decoder
	address string

	start      Start
	connection net.Conn
	lines      chan string
	failure    error // set before lines is closed
	stop       context.CancelFunc
}

func newSocket(ctx context.Context, d Definition, o *codec.Options) (_ opener, err error) {
	host := o.Text("", "host")
	port := positiveOption(o, 0, "port")
	if host == "" || port == 0 {
		return nil, invalid("A socket stream needs a host and a port.").
			WithHint("Add OPTIONS (host 'localhost', port 9999).")
	}

	const timestampPlace = 1
	metadata := []types.Field{field("value", types.String), field("timestamp", types.Timestamp)}
	stamped := o.Flag(false, "includeTimestamp")
	if !stamped && d.Schema == nil {
		metadata = metadata[:timestampPlace]
	}
	s := &socket{address: net.JoinHostPort(host, strconv.FormatInt(port, 10))}
	s.decoder, err = newDecoder(ctx, d, o, metadata)
	if err != nil {
		return nil, err
	}

	written, given := o.Lookup("includeTimestamp")
	if given && stamped != slices.Contains(s.sources, timestampPlace) {
		o.Refuse("includeTimestamp", written,
			"true just if the columns have the time of arrival, as timestamp or _timestamp")
	}
	return s, nil
}

func (s *socket) schema() []types.Field { return s.columns }
func (*socket) origin() string          { return "socket" }
func (*socket) Position() any           { return nil }

func (s *socket) open(ctx context.Context, start Start) (_ Feed, err error) {
	dialer := net.Dialer{Timeout: connectTimeout}
	s.connection, err = dialer.DialContext(ctx, "tcp", s.address)
	if err != nil {
		return nil, unreachable("Nothing answers at %s: %v.", s.address, err).WithHint("Start the server first.")
	}

	s.start = start
	s.lines = make(chan string, 1024)
	ctx, s.stop = context.WithCancel(ctx)
	go s.receive(ctx)
	return s, nil
}

func (s *socket) receive(ctx context.Context) {
	defer close(s.lines)
	scanner := bufio.NewScanner(s.connection)
	scanner.Buffer(nil, 1<<20)
	for scanner.Scan() {
		select {
		case s.lines <- scanner.Text():
		case <-ctx.Done():
			return
		}
	}
	s.failure = scanner.Err()
}

func (s *socket) Close() {
	s.stop()
	_ = s.connection.Close() // it was only read
}

func (s *socket) Next(ctx context.Context) (Batch, error) {
	timeout := 50 * time.Millisecond
	if s.start.Once {
		timeout = socketSilence
	}
	timer := time.NewTimer(timeout)
	defer timer.Stop()

	taken := func(ended bool) (Batch, error) {
		batch := s.take()
		batch.Lag = int64(len(s.lines))
		batch.Ended = ended
		return batch, ctx.Err()
	}
	for records, size := 0, 0; records < maxBatchRecords && size < maxBatchBytes; records++ {
		select {
		case line, open := <-s.lines:
			if !open && s.failure != nil && records == 0 {
				return Batch{}, unreachable("Reading from %s failed: %v.", s.address, s.failure)
			}
			if !open {
				return taken(s.failure == nil)
			}
			if err := s.add([]byte(line), line, s.start.Now().UnixMicro()); err != nil {
				return Batch{}, err
			}
			size += len(line)
		case <-timer.C:
			return taken(s.start.Once && records == 0)
		case <-ctx.Done():
			return Batch{}, ctx.Err()
		}
	}
	return taken(false)
}
