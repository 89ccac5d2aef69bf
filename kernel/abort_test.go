package kernel

import (
	"testing"
	"time"
)

func (c *client) expectReplies(statuses ...string) {
	c.Helper()
	for i, want := range statuses {
		if reply := c.await(c.shell, "execute_reply"); reply["status"] != want {
			c.Errorf("reply %d is %v, want %s", i, reply, want)
		}
	}
}

// stopClock has every request bear the same time, by a clock that is an hour off.
func (c *client) stopClock() {
	moment := time.Now().Add(time.Hour).Truncate(time.Second).Add(time.Millisecond)
	c.now = func() time.Time { return moment }
}

func TestRunAllStopsAtAQuickError(t *testing.T) {
	c := startKernel(t)
	c.now = func() time.Time { return time.Time{} }
	c.execute("SELEKT 1")
	c.await(c.iopub, "execute_input")
	c.execute("DECLARE ran INT")
	c.execute("DECLARE ran INT")
	c.expectReplies("error", "aborted", "aborted")
	c.execute("DECLARE ran INT")
	c.expectReplies("ok")
}

func TestARequestThatWasSlowOnItsWayIsAborted(t *testing.T) {
	c := startKernel(t)
	c.stopClock()
	c.execute("SELEKT 1")
	c.expectReplies("error")
	c.execute("SELECT 1")
	c.expectReplies("aborted")
}

func TestACellThatIsSentAfterTheErrorRuns(t *testing.T) {
	c := startKernel(t)
	for _, clock := range []func() time.Time{
		time.Now,
		func() time.Time { return time.Now().Add(-time.Hour) },
		func() time.Time { return time.Now().Truncate(time.Second) },
	} {
		c.now = clock
		c.execute("SELEKT 1")
		c.await(c.iopub, "error")
		c.execute("SELECT 1")
		c.expectReplies("error", "ok")
	}
}

func TestAnErrorThatIsAllowedAbortsNothing(t *testing.T) {
	c := startKernel(t)
	c.stopClock()
	c.sendSigned(testKey, c.shell, "execute_request", object{"code": "SELEKT 1", "stop_on_error": false})
	c.execute("SELECT 1")
	c.expectReplies("error", "ok")
}
