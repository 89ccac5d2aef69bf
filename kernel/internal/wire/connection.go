// Package wire carries Jupyter's signed messages over ZeroMQ.
//
// It speaks ZMTP through zmq4's Conn but accepts connections itself: with the
// library's socket types, one stray or stalled client holds up all the others.
package wire

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"
)

// flushTimeout bounds the wait for the last messages to leave at shutdown.
const flushTimeout = 500 * time.Millisecond

// Connection is the content of the file that Jupyter starts a kernel with.
type Connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Key       string `json:"key"`
	Scheme    string `json:"signature_scheme"`

	ShellPort     int `json:"shell_port"`
	ControlPort   int `json:"control_port"`
	StdinPort     int `json:"stdin_port"`
	IOPubPort     int `json:"iopub_port"`
	HeartbeatPort int `json:"hb_port"`

	RegistrationPort int    `json:"registration_port"`
	CurveSecretKey   string `json:"curve_secretkey"`
}

// ReadConnection reads a connection file, and refuses one that asks for what we lack.
func ReadConnection(path string) (Connection, error) {
	c := Connection{Transport: "tcp", IP: "127.0.0.1", Scheme: "hmac-sha256"}
	content, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	err = json.Unmarshal(content, &c)
	if err == nil {
		err = c.check()
	}
	if err != nil {
		return c, fmt.Errorf("connection file %s: %w", path, err)
	}
	return c, nil
}

func (c Connection) check() error {
	switch {
	case c.RegistrationPort != 0:
		return errors.New("the registration handshake is not supported; give the five ports")
	case c.CurveSecretKey != "":
		return errors.New("encryption with CurveZMQ is not supported; on a shared host, use the ipc transport")
	case c.Transport != "tcp" && c.Transport != "ipc":
		return fmt.Errorf("the transport is %q, not tcp or ipc", c.Transport)
	case c.Key != "" && schemes[c.Scheme] == nil:
		return fmt.Errorf("the signature scheme %q is not supported", c.Scheme)
	case min(c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort) <= 0:
		return errors.New("a port is missing")
	}
	return nil
}

func (c Connection) listen(port int) (net.Listener, error) {
	if c.Transport == "tcp" {
		return net.Listen("tcp", net.JoinHostPort(c.IP, strconv.Itoa(port)))
	}
	path := fmt.Sprintf("%s-%d", c.IP, port)
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == os.ModeSocket {
		_ = os.Remove(path) // left by a killed kernel; if it stays, Listen says so
	}
	return net.Listen("unix", path)
}

// Sockets are a kernel's five channels.
type Sockets struct {
	Shell, Control *Channel
	IOPub          *Publisher

	servers []*server
}

// Bind listens on all the ports of c.
func Bind(c Connection) (*Sockets, error) {
	codec := newCodec(c.Scheme, c.Key)
	s := &Sockets{Shell: newChannel(codec), Control: newChannel(codec), IOPub: newPublisher(codec)}
	for _, endpoint := range []struct {
		port   int
		socket socket
	}{
		{c.ShellPort, s.Shell},
		{c.ControlPort, s.Control},
		{c.IOPubPort, s.IOPub},
		{c.StdinPort, unused{}},
		{c.HeartbeatPort, heartbeat{}},
	} {
		listener, err := c.listen(endpoint.port)
		if err != nil {
			s.Close()
			return nil, err
		}
		s.servers = append(s.servers, serve(listener, endpoint.socket))
	}
	return s, nil
}

// Close gives queued messages a moment to leave, then drops every client.
func (s *Sockets) Close() {
	deadline := time.Now().Add(flushTimeout)
	for _, server := range s.servers {
		server.close(deadline)
	}
}
