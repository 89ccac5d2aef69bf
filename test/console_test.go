//go:build integration

package test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/google/uuid"
)

// console is a kernel of an installation, spoken to over ZeroMQ as Jupyter would.
type console struct {
	installation
	kernel                *exec.Cmd
	shell, control, iopub zmq4.Socket
}

type message struct {
	Type    string
	Content struct {
		Data      map[string]any
		Ename     string
		Evalue    string
		State     string `json:"execution_state"`
		Transient map[string]string
		Matches   []string
	}
}

func (m message) text() string { return fmt.Sprint(m.Content.Data["text/plain"]) }

// startConsole launches a kernel with more variables in its environment.
func (in installation) startConsole(variables ...string) *console {
	sockets, err := os.MkdirTemp("", "") // a socket's path must be short
	in.check(err)
	in.Cleanup(func() { in.check(os.RemoveAll(sockets)) })
	connection := filepath.Join(sockets, "connection.json")
	content := fmt.Appendf(nil, `{"transport": "ipc", "ip": "%s/k", "key": "", "signature_scheme": "hmac-sha256",
		"shell_port": 1, "control_port": 2, "iopub_port": 3, "stdin_port": 4, "hb_port": 5}`, sockets)
	in.check(os.WriteFile(connection, content, 0o600))

	ctx := in.Context()
	retry := zmq4.WithDialerRetry(200 * time.Millisecond)
	c := &console{
		installation: in,
		kernel:       in.command(in.binary, "kernel", "-f", connection),
		shell:        zmq4.NewDealer(ctx, retry),
		control:      zmq4.NewDealer(ctx, retry),
		iopub:        zmq4.NewSub(ctx, retry),
	}

	c.kernel.Env = append(c.kernel.Environ(), variables...)
	in.check(c.kernel.Start())
	in.Cleanup(func() { _ = c.kernel.Wait() })

	for i, socket := range []zmq4.Socket{c.shell, c.control, c.iopub} {
		in.check(socket.Dial(fmt.Sprintf("ipc://%s/k-%d", sockets, i+1)))
	}
	in.check(c.iopub.SetOption(zmq4.OptionSubscribe, ""))
	c.await(c.iopub, "iopub_welcome")
	return c
}

func (c *console) send(socket zmq4.Socket, msgType string, content map[string]any) {
	header, _ := json.Marshal(map[string]string{
		"msg_id": uuid.NewString(), "msg_type": msgType, "session": "s", "version": "5.4",
	})
	body, _ := json.Marshal(content)
	c.check(socket.Send(zmq4.NewMsgFrom([]byte("<IDS|MSG>"), nil, header, []byte("{}"), []byte("{}"), body)))
}

// receive returns the next message, and the type of the request that it answers.
func (c *console) receive(socket zmq4.Socket) (m message, request string) {
	received, err := socket.Recv()
	c.check(err)
	frames := received.Frames[len(received.Frames)-4:]
	var header, parent struct {
		Type string `json:"msg_type"`
	}
	for i, into := range map[int]any{0: &header, 1: &parent, 3: &m.Content} {
		c.check(json.Unmarshal(frames[i], into))
	}
	m.Type = header.Type
	return m, parent.Type
}

func (c *console) await(socket zmq4.Socket, msgType string) message {
	for {
		if m, _ := c.receive(socket); m.Type == msgType {
			return m
		}
	}
}

// watch runs a cell, and returns the text of its outputs and its error. It passes each progress bar to onProgress.
func (c *console) watch(code string, onProgress func(bar string)) string {
	c.send(c.shell, "execute_request", map[string]any{"code": code, "stop_on_error": false})
	var outputs []string
	for {
		switch m, request := c.receive(c.iopub); {
		case request != "execute_request":
		case m.Content.State == "idle":
			c.await(c.shell, "execute_reply")
			return strings.Join(outputs, "\n")
		case m.Type == "error":
			outputs = append(outputs, m.Content.Ename+": "+m.Content.Evalue)
		case m.Content.Transient != nil:
			onProgress(m.text())
		case m.Content.Data != nil:
			outputs = append(outputs, m.text())
		}
	}
}

func (c *console) execute(code string) string { return c.watch(code, func(string) {}) }

// shows fails the test unless a cell's outputs have each of the wanted texts.
func (c *console) shows(code string, wanted ...string) {
	c.Helper()
	got := c.execute(code)
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			c.Errorf("%s\ndoes not show %q, but:\n%.2000s", code, want, got)
		}
	}
}

// gives fails the test unless a cell's outputs are exactly the wanted text.
func (c *console) gives(code, want string) {
	c.Helper()
	if got := c.execute(code); got != want {
		c.Errorf("%s\ngives %.2000q, not %.2000q", code, got, want)
	}
}

// complete returns the matches at the end of code.
func (c *console) complete(code string) []string {
	c.send(c.shell, "complete_request", map[string]any{"code": code, "cursor_pos": len(code)})
	return c.await(c.shell, "complete_reply").Content.Matches
}

func (c *console) shutDown() {
	c.send(c.control, "shutdown_request", map[string]any{})
	c.check(c.kernel.Wait())
}
