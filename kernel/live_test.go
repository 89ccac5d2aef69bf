package kernel

import (
	"fmt"
	"strings"
	"testing"
)

func TestALiveOutputChangesAfterItsCell(t *testing.T) {
	c := startKernel(t)
	defer c.sendSigned(testKey, c.control, "shutdown_request", object{})
	c.execute("CREATE STREAM ticks USING rate OPTIONS (rowsPerSecond 100)")

	for _, live := range [][2]string{
		{"%stream total SELECT sum(value) FROM (SELECT * FROM ticks LIMIT 5) HAVING count(*) = 5", "text/plain:10"},
		{"%plot line x=value y=square SELECT value, value * value AS square FROM ticks LIMIT 5", "<svg"},
	} {
		c.execute(live[0])
		place := fmt.Sprint(c.await(c.iopub, "display_data")["transient"])
		for shown := ""; !strings.Contains(shown, live[1]); {
			if update := c.await(c.iopub, "update_display_data"); fmt.Sprint(update["transient"]) == place {
				shown = fmt.Sprint(update["data"])
			}
		}
	}

	c.execute("%stop total; SELECT * FROM total")
	if data := fmt.Sprint(c.await(c.iopub, "execute_result")["data"]); !strings.Contains(data, "text/plain:10") {
		t.Error(data)
	}
}
