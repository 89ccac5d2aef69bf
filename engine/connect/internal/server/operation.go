package server

import (
	"context"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/internal/data/mem"
	"matchbook/engine/sqlerr"
)

// operation is one run of a plan. It goes on while its client is away, and keeps its responses so that the client
// can go on from any of the latest.
type operation struct {
	session  *clientSession
	id       string
	tags     []string
	cancel   context.CancelFunc
	progress *backend.Progress
	ended    chan struct{}

	mutex     sync.Mutex
	changed   chan struct{} // is closed and replaced at each change of what follows
	responses []keptResponse
	first     int // the number of responses[0]
	sent      int // the number of the next response to send
	bytes     int64
	account   *mem.Account
	room      int64 // the bytes that may wait to be sent, and as many again that have been sent
	failure   error // follows the responses, once the operation has ended
	isOver    bool
	reader    int // counts the streams that have attached. Only the last one is served
}

type keptResponse struct {
	*pb.ExecuteResponse
	bytes int64
}

// maxRoom is the room of an operation under a memory limit that is large enough.
const maxRoom = 32 << 20

func newOperation(s *clientSession, id string, tags []string, cancel context.CancelFunc) *operation {
	memory := s.engine.Memory
	return &operation{
		session: s, id: id, tags: tags, cancel: cancel, progress: new(backend.Progress),
		ended: make(chan struct{}), changed: make(chan struct{}),
		account: memory.Open(), room: min(maxRoom, memory.Limit()/16),
	}
}

// await returns, with the mutex held as before, once something has changed, the timeout has come or ctx has ended.
func (o *operation) await(ctx context.Context, timeout <-chan time.Time) (isLate bool, err error) {
	changed := o.changed
	o.mutex.Unlock()
	defer o.mutex.Lock()
	select {
	case <-changed:
		return false, nil
	case <-timeout:
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (o *operation) announce() {
	close(o.changed)
	o.changed = make(chan struct{})
}

// send adds a response, once the client has left room for it.
func (o *operation) send(ctx context.Context, response *pb.ExecuteResponse) error {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for o.unsentBytes() > o.room/2 {
		if _, err := o.await(ctx, nil); err != nil {
			return err
		}
	}
	o.add(response)
	return ctx.Err()
}

func (o *operation) add(response *pb.ExecuteResponse) {
	response.Session, response.ServerSession = o.session.key.id, o.session.serverID
	response.Operation = o.id
	response.Id = strconv.Itoa(o.first + len(o.responses))
	kept := keptResponse{response, int64(proto.Size(response))}
	o.responses = append(o.responses, kept)
	o.bytes += kept.bytes
	o.account.Charge(kept.bytes)
	o.announce()
}

func (o *operation) unsentBytes() (bytes int64) {
	for _, response := range o.responses[o.sent-o.first:] {
		bytes += response.bytes
	}
	return bytes
}

func (o *operation) dropFirst() {
	o.bytes -= o.responses[0].bytes
	o.account.Charge(-o.responses[0].bytes)
	o.responses[0] = keptResponse{}
	o.responses = o.responses[1:]
	o.first++
}

// end follows the responses with the last one or, if there is one, with a failure.
func (o *operation) end(last *pb.ExecuteResponse, failure error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if failure == nil {
		o.add(last)
	}
	o.failure = failure
	o.isOver = true
	o.announce()
	close(o.ended)
}

// attach makes a stream the one that is served, from the response after the last that its client has seen.
func (o *operation) attach(lastSeen *string) (reader int, err error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	next := 0
	if lastSeen != nil {
		number, err := strconv.Atoi(*lastSeen)
		if err != nil || number >= o.first+len(o.responses) {
			return 0, errNoPosition
		}
		next = number + 1
	}
	if next < o.first {
		return 0, errNoPosition
	}
	o.sent = next
	o.reader++
	o.announce()
	return o.reader, nil
}

var (
	errNoPosition = sqlerr.New("INVALID_CURSOR.POSITION_NOT_AVAILABLE", "The result cannot be resumed from there.").
			WithHint("Run the query again.")
	errDisconnected = sqlerr.New("INVALID_CURSOR.DISCONNECTED", "Another call has taken over the result.")
)

// progressInterval is how long a client hears nothing of an operation that is running.
const progressInterval = 2 * time.Second

// next waits for the reader's next response. It returns nil after the last, with the operation's failure, if any.
func (o *operation) next(ctx context.Context, reader int) (*pb.ExecuteResponse, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for o.reader == reader && o.sent == o.first+len(o.responses) {
		if o.isOver {
			return nil, o.failure
		}
		isLate, err := o.await(ctx, time.After(progressInterval))
		if err != nil {
			return nil, err
		}
		if isLate && !o.isOver {
			o.add(o.report())
		}
	}
	if o.reader != reader {
		return nil, errDisconnected
	}

	response := o.responses[o.sent-o.first]
	for o.first < o.sent && o.bytes-o.unsentBytes() > o.room {
		o.dropFirst()
	}
	o.sent++
	o.announce()
	return response.ExecuteResponse, nil
}

func (o *operation) report() *pb.ExecuteResponse {
	step, _ := o.progress.Step()
	done, all := o.progress.StepTasks()
	stage := &pb.Progress_Stage{Id: step, Tasks: all, FinishedTasks: min(done, all)}
	return &pb.ExecuteResponse{Progress: &pb.Progress{Stages: []*pb.Progress_Stage{stage}}}
}

// releaseUntil drops the responses that the client says it has.
func (o *operation) releaseUntil(id string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	number, err := strconv.Atoi(id)
	for err == nil && o.first <= number && o.first < o.sent {
		o.dropFirst()
	}
}

// isRunning reports whether an interrupt would stop anything.
func (o *operation) isRunning() bool {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return !o.isOver
}

// close stops the operation, and frees its responses. A stream that is still attached gets no more.
func (o *operation) close() {
	o.cancel()
	<-o.ended
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.sent < o.first+len(o.responses) {
		o.failure = errCanceled
	}
	for len(o.responses) > 0 {
		o.dropFirst()
	}
	o.sent = o.first
	o.announce()
}
