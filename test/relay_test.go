//go:build integration

package test

import (
	"io"
	"net"
	"sync/atomic"
)

// relay passes connections on to a server, and cuts each once it has carried enough of the server's bytes.
type relay struct {
	endpoint string
	cuts     atomic.Int64
}

func (in installation) startRelay(server string, allowance int64) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	in.check(err)
	in.Cleanup(func() { listener.Close() })
	r := &relay{endpoint: listener.Addr().String()}
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(near, server, allowance)
		}
	}()
	return r
}

func (r *relay) carry(near net.Conn, server string, allowance int64) {
	defer near.Close()
	far, err := net.Dial("tcp", server)
	if err != nil {
		return
	}
	defer far.Close()
	go func() {
		defer far.Close()
		_, _ = io.Copy(far, near)
	}()
	if _, err := io.CopyN(near, far, allowance); err == nil {
		r.cuts.Add(1)
	}
}
