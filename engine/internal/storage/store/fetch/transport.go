package fetch

import (
	"context"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	dialTimeout = 5 * time.Second
	// stallTimeout is how long a connection may be silent. A request as a whole has no limit.
	stallTimeout = 30 * time.Second
)

// Tune makes a transport fit for many large requests at once.
func Tune(t *http.Transport) {
	t.MaxIdleConns = 4 * lanes
	t.MaxIdleConnsPerHost = 2 * lanes
	t.IdleConnTimeout = stallTimeout / 2
	t.DisableCompression = true // a range is of the bytes as they are stored
	// HTTP/2 would put all the requests on one connection, whose speed a cloud limits.
	t.Protocols = new(http.Protocols)
	t.Protocols.SetHTTP1(true)
	if t.TLSClientConfig != nil {
		t.TLSClientConfig.NextProtos = nil
	}
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		dialer := net.Dialer{Timeout: dialTimeout}
		conn, err := dialer.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn}, nil
	}
}

// Transport returns a tuned one, which all may share.
var Transport = sync.OnceValue(func() *http.Transport {
	t := &http.Transport{Proxy: http.ProxyFromEnvironment}
	Tune(t)
	return t
})

// watchedConn fails once nothing has passed either way for a while.
type watchedConn struct{ net.Conn }

func (c watchedConn) Read(into []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout)) // if the connection is closed, the read says so
	return c.Conn.Read(into)
}

func (c watchedConn) Write(content []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(stallTimeout))
	return c.Conn.Write(content)
}
