package kernel

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/google/uuid"
)

const testKey = "a secret"

// client speaks to a kernel over ipc, as Jupyter would.
type client struct {
	*testing.T
	shell, control, iopub zmq4.Socket
	ended                 chan error
	now                   func() time.Time
	metadata              object // of each request
}

func startKernel(t *testing.T) *client {
	d := newTestSession(t, "tsv")
	d.write("connection.json", `{"transport": "ipc", "ip": "k", "key": "`+testKey+`", "signature_scheme": "hmac-sha256",
	  "shell_port": 1, "control_port": 2, "iopub_port": 3, "stdin_port": 4, "hb_port": 5}`)

	ctx := t.Context()
	retry := zmq4.WithDialerRetry(50 * time.Millisecond)
	c := &client{
		T:        t,
		shell:    zmq4.NewDealer(ctx, retry),
		control:  zmq4.NewDealer(ctx, retry),
		iopub:    zmq4.NewSub(ctx, retry),
		ended:    make(chan error, 1),
		now:      time.Now,
		metadata: object{},
	}

	go func() { c.ended <- Serve(ctx, "connection.json", d.backend, "test") }()
	for port, socket := range map[string]zmq4.Socket{"1": c.shell, "2": c.control, "3": c.iopub} {
		c.check(socket.Dial("ipc://k-" + port))
	}
	c.check(c.iopub.SetOption(zmq4.OptionSubscribe, ""))
	c.await(c.iopub, "iopub_welcome")
	t.Cleanup(func() { c.check(<-c.ended) })
	return c
}

func (c *client) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *client) sendSigned(key string, socket zmq4.Socket, msgType string, content object) {
	header, _ := json.Marshal(object{
		"msg_id": uuid.NewString(), "msg_type": msgType, "session": "s", "version": "5.4", "date": c.now(),
	})
	body, _ := json.Marshal(content)
	metadata, _ := json.Marshal(c.metadata)
	frames := [][]byte{header, []byte("{}"), metadata, body}
	signature := hmac.New(sha256.New, []byte(key))
	signature.Write(slices.Concat(frames...))
	envelope := [][]byte{[]byte("<IDS|MSG>"), hex.AppendEncode(nil, signature.Sum(nil))}
	c.check(socket.Send(zmq4.NewMsgFrom(append(envelope, frames...)...)))
}

func (c *client) execute(code string) {
	c.sendSigned(testKey, c.shell, "execute_request", object{"code": code})
}

// await returns the content of the next message of a type.
func (c *client) await(socket zmq4.Socket, msgType string) (content object) {
	for {
		message, err := socket.Recv()
		c.check(err)
		if frames := message.Frames; strings.Contains(string(frames[len(frames)-4]), `"`+msgType+`"`) {
			c.check(json.Unmarshal(frames[len(frames)-1], &content))
			return content
		}
	}
}

func TestAResultCarriesItsColumnsAndAForgedRequestIsIgnored(t *testing.T) {
	c := startKernel(t)
	c.sendSigned("another key", c.shell, "execute_request", object{"code": "SELECT 'forged'"})
	c.execute("SELECT 1.5 AS price")
	got, _ := json.Marshal(c.await(c.iopub, "execute_result"))
	const want = `{"data":{"text/plain":"1.5"},"execution_count":1,` +
		`"metadata":{"matchbook":{"columns":[{"name":"price","type":"decimal(2,1)"}]}}}`
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestAnInterruptEndsTheCellAndTheSessionGoesOn(t *testing.T) {
	c := startKernel(t)
	c.execute("DECLARE kept = 7; SELECT 'begun'; SELECT sum(hash(id)) FROM range(1000000000000)")
	c.await(c.iopub, "display_data")
	c.sendSigned(testKey, c.control, "interrupt_request", object{})
	if reply := c.await(c.shell, "execute_reply"); reply["ename"] != "QUERY_CANCELLED" {
		t.Errorf("the interrupted cell got %v", reply)
	}
	c.execute("SELECT kept")
	if result := c.await(c.iopub, "execute_result"); result["data"].(object)["text/plain"] != "7" {
		t.Errorf("the next cell got %v", result)
	}
}

func TestATokenIsNeitherEchoedNorRemembered(t *testing.T) {
	c := startKernel(t)
	c.execute("SELECT nothing; %connect sc://127.0.0.1/;token=hush")
	c.sendSigned(testKey, c.shell, "history_request", object{"hist_access_type": "tail"})
	for _, content := range []object{
		c.await(c.iopub, "execute_input"), c.await(c.iopub, "error"), c.await(c.shell, "history_reply"),
	} {
		if sent, _ := json.Marshal(content); !strings.Contains(string(sent), "token=****") {
			t.Errorf("the kernel sent %s", sent)
		}
	}
}

func TestHistoryHasNoPassword(t *testing.T) {
	c := startKernel(t)
	c.execute("SET db.password = hush; SELECT 1")
	c.sendSigned(testKey, c.shell, "history_request", object{"hist_access_type": "tail"})
	sent, _ := json.Marshal(c.await(c.shell, "history_reply"))
	if !strings.Contains(string(sent), "(redacted); SELECT 1") {
		t.Errorf("the kernel sent %s", sent)
	}
}

func TestShutdownIsAnswered(t *testing.T) {
	c := startKernel(t)
	c.sendSigned(testKey, c.control, "shutdown_request", object{"restart": true})
	if reply := c.await(c.control, "shutdown_reply"); reply["restart"] != true {
		t.Errorf("got %v", reply)
	}
}
