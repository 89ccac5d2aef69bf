package kernel

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"matchbook/engine/backend"
)

// host is the other kernel, with each message that it has been sent as a line.
type host struct {
	*testing.T
	guest backend.Guest

	mu       sync.Mutex
	messages []string
}

func newHost(t *testing.T) *host {
	b := newTestSession(t, "rich").backend
	t.Cleanup(b.Close)
	return &host{T: t, guest: NewGuest(b)}
}

func (h *host) execute(request backend.HostRequest) (reply object, settled <-chan struct{}) {
	request.Type = "execute_request"
	return h.guest.Answer(h.Context(), request, func(msgType string, content object) {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.messages = append(h.messages, fmt.Sprint(msgType, " ", content))
	})
}

func (h *host) has(msgType, part string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.messages, func(m string) bool {
		return strings.HasPrefix(m, msgType+" ") && strings.Contains(m, part)
	})
}

func TestAGuestShowsWhatTheKernelDoes(t *testing.T) {
	h := newHost(t)
	reply, settled := h.execute(backend.HostRequest{Code: "%%sql\n%explain SELECT 1; SELECT 42 AS n", ResultName: "_3"})
	<-settled
	if reply["status"] != "ok" || !h.has("display_data", "Physical Plan") || !h.has("execute_result", ">42</td>") {
		t.Errorf("%v after %q", reply, h.messages)
	}

	reply, _ = h.execute(backend.HostRequest{Code: "%%sql\nSELECT m FROM _3"})
	if !strings.Contains(fmt.Sprint(reply["traceback"]), "2 │ SELECT m FROM _3") {
		t.Errorf("the error is not placed in the editor's line: %v", reply)
	}
}

func TestAGuestsLiveOutputSettlesWhenItsQueryEnds(t *testing.T) {
	h := newHost(t)
	const code = "CREATE STREAM ticks USING rate OPTIONS (rowsPerSecond 100); SELECT max(value) FROM ticks"
	_, settled := h.execute(backend.HostRequest{Code: code, CellID: "a", ExecutionCount: 1, CanUpdate: true})

	// One run of a Python cell may have several magics.
	h.execute(backend.HostRequest{Code: "%streams", CellID: "a", ExecutionCount: 1})
	if !h.has("execute_result", "running") {
		t.Errorf("the same run has stopped the query: %q", h.messages)
	}

	h.execute(backend.HostRequest{Code: "SELECT 1", CellID: "a", ExecutionCount: 2})
	<-settled
	if !h.has("update_display_data", "stopped") {
		t.Errorf("the output does not say that the query has stopped: %q", h.messages)
	}
}

func TestATerminalHostGetsNoUpdates(t *testing.T) {
	h := newHost(t)
	_, settled := h.execute(backend.HostRequest{Code: "CREATE STREAM ticks USING rate; SELECT value FROM ticks"})
	<-settled
	if !h.has("display_data", "running") || h.has("display_data", "display_id") {
		t.Errorf("%q", h.messages)
	}
}
