package connect

import (
	"fmt"
	"net"
	"sync"
	"syscall"
)

// listen opens an address. A client that is sent to localhost tries ::1 before 127.0.0.1, and would give its token to
// any user of the machine who listens there. So that port is held too, until the listener is closed.
func listen(address *net.TCPAddr) (net.Listener, error) {
	const attempts = 10 // where any port will do
	for attempt := 1; ; attempt++ {
		listener, err := net.ListenTCP("tcp", address)
		if err != nil || !address.IP.Equal(net.IPv4(127, 0, 0, 1)) || !hasIPv6() {
			return listener, err
		}
		port := listener.Addr().(*net.TCPAddr).Port
		release, err := holdIPv6(port)
		if err == nil {
			return holdingListener{listener, sync.OnceFunc(release)}, nil
		}
		listener.Close()
		if address.Port != 0 || attempt == attempts {
			return nil, fmt.Errorf("port %d of localhost is taken at ::1: %w", port, err)
		}
	}
}

type holdingListener struct {
	net.Listener
	release func()
}

func (l holdingListener) Close() error {
	l.release()
	return l.Listener.Close()
}

func hasIPv6() bool {
	release, err := holdIPv6(0)
	if err == nil {
		release()
	}
	return err == nil
}

// holdIPv6 binds a port of ::1 and does not listen, so that a client is refused there, and goes on.
func holdIPv6(port int) (release func(), err error) {
	socket, err := syscall.Socket(syscall.AF_INET6, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	syscall.CloseOnExec(socket)
	release = func() { _ = syscall.Close(socket) }
	if err := syscall.Bind(socket, &syscall.SockaddrInet6{Port: port, Addr: [16]byte(net.IPv6loopback)}); err != nil {
		release()
		return nil, err
	}
	return release, nil
}
