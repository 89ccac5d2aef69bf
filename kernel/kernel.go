// Package kernel runs cells of SQL on a back end, for Jupyter or for a shell.
package kernel

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"

	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
	"matchbook/kernel/internal/wire"
)

// object is the content of a message.
type object = map[string]any

// kernel serves the shell channel in one goroutine and the control channel in
// another, so that a running cell can be interrupted.
type kernel struct {
	backend  backend.Backend
	version  string
	sockets  *wire.Sockets
	shutDown context.CancelFunc

	// Only the shell goroutine touches these.
	executionCount int
	history        history
	screen         screen
	failed         *failedCell // the latest, if any

	mu         sync.Mutex
	cancelCell context.CancelFunc
}

// Serve answers Jupyter's requests until it is asked to shut down, ctx ends or the process that launched it dies.
func Serve(ctx context.Context, connectionFile string, b backend.Backend, version string) error {
	connection, err := wire.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	sockets, err := wire.Bind(connection)
	if err != nil {
		return err
	}
	defer sockets.Close()

	ctx, shutDown := context.WithCancel(ctx)
	defer shutDown()
	k := &kernel{backend: b, version: version, sockets: sockets, shutDown: shutDown, cancelCell: func() {}}
	var running sync.WaitGroup
	running.Go(func() { k.serve(ctx, sockets.Shell, k.answerShell) })
	running.Go(func() { k.serve(ctx, sockets.Control, k.answerControl) })
	running.Go(func() { watchLauncher(ctx, shutDown) })
	for ctx.Err() == nil {
		select {
		case <-interrupts:
			k.interrupt()
		case <-ctx.Done():
		}
	}
	running.Wait()
	return nil
}

// An answer returns the content of the reply to a request, or nil if there is to be none.
type answer func(context.Context, *wire.Request) (object, error)

func (k *kernel) serve(ctx context.Context, channel *wire.Channel, answer answer) {
	for {
		select {
		case <-ctx.Done():
			return
		case request := <-channel.Requests():
			k.handle(ctx, channel, request, answer)
		}
	}
}

func (k *kernel) handle(ctx context.Context, channel *wire.Channel, request *wire.Request, answer answer) {
	if request.Type == "interrupt_request" {
		k.interrupt() // before publishing, which may have to wait for a slow client
	}
	k.sockets.IOPub.Publish(request, "status", object{"execution_state": "busy"})
	defer k.sockets.IOPub.Publish(request, "status", object{"execution_state": "idle"})
	reply, err := answer(ctx, request)
	if err != nil {
		slog.Warn("refused a malformed request", "type", request.Type, "cause", err)
		reply = object{"status": "error", "ename": "INVALID_REQUEST", "evalue": err.Error(), "traceback": []string{}}
	}
	if subject, ok := strings.CutSuffix(request.Type, "_request"); ok && reply != nil {
		channel.Reply(request, subject+"_reply", reply)
	}
}

func (k *kernel) answerShell(ctx context.Context, request *wire.Request) (object, error) {
	switch request.Type {
	case "execute_request":
		if k.failed != nil && k.failed.aborts(request) {
			return object{"status": "aborted"}, nil
		}
		return k.execute(ctx, request)
	case "is_complete_request":
		return decoding(request, isComplete)
	case "complete_request":
		return decoding(request, func(d draft) object { return complete(ctx, k.backend, d) })
	case "inspect_request":
		return decoding(request, func(d draft) object { return inspect(ctx, k.backend, d) })
	case "history_request":
		return decoding(request, k.history.answer)
	case "comm_info_request":
		return object{"status": "ok", "comms": object{}}, nil
	case "comm_open":
		return decoding(request, func(opened comm) object {
			k.sockets.IOPub.Publish(request, "comm_close", object{"comm_id": opened.ID, "data": object{}})
			return nil
		})
	default:
		return k.answerControl(ctx, request) // older clients send these on the shell channel
	}
}

func (k *kernel) answerControl(_ context.Context, request *wire.Request) (object, error) {
	switch request.Type {
	case "kernel_info_request":
		return kernelInfo(k.version), nil
	case "interrupt_request":
		return object{"status": "ok"}, nil
	case "shutdown_request":
		return decoding(request, func(asked shutdown) object {
			k.shutDown()
			return object{"status": "ok", "restart": asked.Restart}
		})
	default:
		return nil, nil
	}
}

func decoding[Content any](request *wire.Request, answer func(Content) object) (_ object, err error) {
	defer func() {
		if cause := recover(); cause != nil { // a fault in completion must not cost the session
			err = sqlerr.Internal(cause)
		}
	}()
	var content Content
	if err := json.Unmarshal(request.Content, &content); err != nil {
		return nil, err
	}
	return answer(content), nil
}

func (k *kernel) interrupt() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.cancelCell()
}

// interruptible returns a context that the next interrupt cancels.
func (k *kernel) interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	k.mu.Lock()
	defer k.mu.Unlock()
	ctx, k.cancelCell = context.WithCancel(ctx)
	return ctx, k.cancelCell
}
