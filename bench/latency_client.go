package main

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-zeromq/zmq4"
)

var signingKey = rand.Text()

// client is the least of a Jupyter client: it runs cells, with none of the fixed waits that jupyter_client has.
type client struct{ shell, iopub zmq4.Socket }

// connect returns once the kernel has welcomed the subscription, so that no output can be missed.
func connect(ctx context.Context, shellPort, iopubPort int) (*client, error) {
	retry := []zmq4.Option{zmq4.WithDialerRetry(2 * time.Millisecond), zmq4.WithDialerMaxRetries(5000)}
	c := &client{shell: zmq4.NewDealer(ctx, retry...), iopub: zmq4.NewSub(ctx, retry...)}
	if err := errors.Join(
		c.shell.Dial(fmt.Sprint("tcp://127.0.0.1:", shellPort)),
		c.iopub.Dial(fmt.Sprint("tcp://127.0.0.1:", iopubPort)),
		c.iopub.SetOption(zmq4.OptionSubscribe, ""),
	); err != nil {
		return nil, err
	}
	_, err := receive(c.iopub)
	return c, err
}

func (c *client) close() {
	_ = c.shell.Close()
	_ = c.iopub.Close()
}

// run sends a cell, and waits for its table, the kernel's return to idle, and the reply.
func (c *client) run(code string) error {
	header, _ := json.Marshal(map[string]string{
		"msg_id": rand.Text(), "msg_type": "execute_request", "session": "bench", "version": "5.4",
	})
	content, _ := json.Marshal(map[string]string{"code": code})
	frames := [][]byte{header, []byte("{}"), []byte("{}"), content}

	signature := hmac.New(sha256.New, []byte(signingKey))
	signature.Write(slices.Concat(frames...))
	envelope := [][]byte{[]byte("<IDS|MSG>"), hex.AppendEncode(nil, signature.Sum(nil))}
	if err := c.shell.SendMulti(zmq4.NewMsgFrom(append(envelope, frames...)...)); err != nil {
		return err
	}

	hasTable := false
	for {
		m, err := receive(c.iopub)
		if err != nil {
			return err
		}
		hasTable = hasTable || m.Data != nil
		if m.State == "idle" {
			break
		}
	}

	reply, err := receive(c.shell)
	if err == nil && !hasTable {
		err = fmt.Errorf("%s gave no table: %s", code, reply.Error)
	}
	return err
}

// message is what the client reads of any message's content.
type message struct {
	State string         `json:"execution_state"`
	Data  map[string]any `json:"data"`
	Error string         `json:"evalue"`
}

func receive(socket zmq4.Socket) (m message, err error) {
	received, err := socket.Recv()
	if err == nil {
		err = json.Unmarshal(received.Frames[len(received.Frames)-1], &m)
	}
	return m, err
}
