package connect_test

import (
	"fmt"
	"strings"
	"testing"

	"matchbook/engine/connect"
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
