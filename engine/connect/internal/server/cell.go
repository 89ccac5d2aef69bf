package server

import (
	"context"
	"encoding/json"
	"sync"

	"matchbook/engine/backend"
	"matchbook/engine/connect/internal/pb"
	"matchbook/engine/connect/internal/translate"
	"matchbook/engine/internal/storage/catalog"
	"matchbook/engine/sqlerr"
)

// messageURL marks an extension of a command or a response that holds one of Jupyter's messages, as JSON.
// By these, IPython's %%sql has the kernel's front end run cells in the client's session.
const messageURL = "matchbook/Message"

// message is a request for the front end, or the offer of a variable.
type message struct {
	backend.HostRequest
	offer
	// Released are the ids of earlier results that the client no longer reads.
	Released []string `json:"released"`
}

// cells is what a session needs to run them.
type cells struct {
	guest backend.Guest // nil if the server has none
	// running is held for a whole request, whereas the session's turn is given up to wait for a variable.
	running sync.Mutex
	offers  chan offer
}

func newCells(b backend.Backend, options Options) *cells {
	c := &cells{offers: make(chan offer, 1)}
	if options.NewGuest != nil {
		c.guest = options.NewGuest(b)
	}
	return c
}

// answerMessage returns once the reply has been sent, and the outputs of the cell have stopped changing.
func (s *clientSession) answerMessage(ctx context.Context, extension *pb.Extension, send sender) error {
	if extension.TypeUrl != messageURL || s.cells.guest == nil {
		return sqlerr.NotImplemented("extensions of the protocol")
	}
	var request message
	if err := json.Unmarshal(extension.Value, &request); err != nil {
		return sqlerr.New(translate.InvalidPlanClass, "The message cannot be read: %v.", err)
	}
	if request.Type == "variable_reply" {
		s.cells.put(request.offer)
		return nil
	}

	out := &publisher{send: send}
	defer out.close()
	reply, settled, err := s.askGuest(ctx, request, out.publish)
	if err != nil {
		return err
	}
	out.publish("reply", reply)
	select {
	case <-settled:
	case <-s.context.Done():
	}
	return nil
}

func (s *clientSession) askGuest(
	ctx context.Context, request message, publish backend.Publish,
) (reply map[string]any, settled <-chan struct{}, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = sqlerr.Internal(cause)
		}
	}()
	s.cells.running.Lock()
	defer s.cells.running.Unlock()
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	defer s.endTurn()

	s.holdings.Release(request.Released...)
	if request.Type == "execute_request" {
		stop := s.lendVariables(ctx, publish)
		defer stop()
	}
	results := &s.engine.Catalog.Results
	earlier := results.Get(request.ResultName)
	reply, settled = s.cells.guest.Answer(ctx, request.HostRequest, publish)
	if result := results.Get(request.ResultName); result != nil && result != earlier && result.Latest == nil {
		reply["relation_id"] = s.holdings.Keep(s.bound(ctx, result, request.ResultName))
	}
	return reply, settled, nil
}

// bound has a result that is kept as its query hold on to the temporary views that it reads, as a DataFrame does.
func (s *clientSession) bound(ctx context.Context, result *catalog.Table, name string) *catalog.Table {
	if result.View == nil {
		return result
	}
	frame, err := s.engine.ResultAsFrame(ctx, name)
	if err != nil { // which a use of it will report
		return result
	}
	return frame
}

// publisher sends messages as responses until it is closed. A streaming query's output may outlast its operation.
type publisher struct {
	mutex sync.Mutex
	send  sender
}

func (p *publisher) publish(msgType string, content map[string]any) {
	value, err := json.Marshal(map[string]any{"msg_type": msgType, "content": content})
	if err != nil {
		panic(err) // which the front end reports as its own fault
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.send != nil {
		// After an interrupt, this reports the cancellation but still sends, so the cell ends in its own way.
		_ = p.send(&pb.ExecuteResponse{Extension: &pb.Extension{TypeUrl: messageURL, Value: value}})
	}
}

func (p *publisher) close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.send = nil
}
