package connect_test

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"matchbook/engine"
	"matchbook/engine/connect"
	"matchbook/engine/sqlerr"
	"matchbook/engine/test/sqltest"
)

const token = "open-sesame"

// serve starts a server that ends with the test, and returns its address. Each setting is KEY=VALUE.
func serve(t *testing.T, options connect.ServerOptions, settings ...string) string {
	t.Helper()
	values := map[string]string{"spark.sql.warehouse.dir": t.TempDir(), "spark.sql.session.timeZone": "UTC"}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		values[key] = value
	}
	options.Token = token
	server, err := connect.Listen("127.0.0.1:0", values, options)
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- server.Serve(t.Context()) }()
	t.Cleanup(func() {
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	return fmt.Sprintf("sc://localhost:%d/;token=%s", server.Port(), token)
}

func TestAServerNeedsATokenAndBeyondLoopbackTLS(t *testing.T) {
	if _, err := connect.Listen("127.0.0.1:0", nil, connect.ServerOptions{}); err == nil {
		t.Error("a server without a token is listening")
	}
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0", "192.0.2.1:0"} {
		_, err := connect.Listen(address, nil, connect.ServerOptions{Token: token})
		if err == nil || !strings.Contains(err.Error(), "needs TLS") {
			t.Errorf("at %s: %v", address, err)
		}
	}
}

// connected returns what a kernel has after %connect.
func connected(t *testing.T, address string) (*connect.Switch, error) {
	t.Helper()
	local, err := engine.NewSession(nil)
	if err != nil {
		t.Fatal(err)
	}
	s, err := connect.NewSwitch(local, nil, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	_, err = s.Connect(t.Context(), address)
	return s, err
}

func TestTheScriptsRunThroughConnect(t *testing.T) {
	if testing.Short() {
		t.Skip("the scripts are long")
	}
	for _, script := range sqltest.Scripts(t, "../test/sqltest/testdata/*.test") {
		t.Run(filepath.Base(script.Path), func(t *testing.T) {
			t.Parallel()
			s, err := connected(t, serve(t, connect.ServerOptions{}, "matchbook.threads=1"))
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range script.Cases {
				if got := sqltest.Answer(t, s, c.SQL); !c.IsMetBy(got) {
					t.Errorf("line %d: %s\ngot:\n%s\nwant:\n%s",
						c.Line, c.SQL, strings.Join(got, "\n"), strings.Join(c.Want, "\n"))
				}
			}
		})
	}
}

func TestOnlyTheTokenOpensAServer(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	address := serve(t, connect.ServerOptions{})
	without, _, _ := strings.Cut(address, "/;")
	for _, wrong := range []string{without, address + "!", address[:len(address)-1]} {
		if _, err := connected(t, wrong); err == nil || sqlerr.From(err).Class != "CONNECTION_REJECTED" {
			t.Errorf("%s: %v", wrong, err)
		}
	}
}

func TestAServerSpeaksTLS(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate
	web.Close()
	roots := filepath.Join(t.TempDir(), "roots.pem")
	trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw})
	if err := os.WriteFile(roots, trusted, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", roots)
	address := serve(t, connect.ServerOptions{TLS: &tls.Config{Certificates: web.TLS.Certificates}})

	if _, err := connected(t, address); err == nil {
		t.Error("it answers plain text")
	}
	s, err := connected(t, strings.Replace(address, "localhost", "127.0.0.1", 1)+";use_ssl=true")
	if err != nil {
		t.Fatal(err)
	}
	if got := sqltest.Answer(t, s, "SELECT 1 + 1"); !slices.Equal(got, []string{"2"}) {
		t.Errorf("got %q", got)
	}
}

func TestNobodyElseCanAnswerForLocalhost(t *testing.T) {
	address, _, _ := strings.Cut(serve(t, connect.ServerOptions{}), "/;")
	if rival, err := net.Listen("tcp", strings.Replace(address, "sc://localhost", "[::1]", 1)); err == nil {
		rival.Close()
		t.Error("the port is free at ::1")
	}
}
