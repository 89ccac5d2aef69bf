//go:build integration

package sparktest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// Serve starts a command that was made with the test's context, and returns once it listens at a host and port.
// It ends with the test, and so does whatever it has started.
func Serve(t testing.TB, server *exec.Cmd, endpoint string) {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer log.Close()
	server.Stdout = log
	server.Stderr = log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server.Cancel = func() error { return syscall.Kill(-server.Process.Pid, syscall.SIGKILL) }
	check(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })

	for deadline := time.Now().Add(3 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if conn, err := net.Dial("tcp", endpoint); err == nil {
			check(t, conn.Close())
			return
		}
	}
	said, _ := os.ReadFile(log.Name())
	t.Fatalf("%s did not start:\n%s", server.Path, said)
}

// FreeEndpoint returns a port of loopback on which nothing listens.
func FreeEndpoint(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	check(t, listener.Close())
	return listener.Addr().String()
}
