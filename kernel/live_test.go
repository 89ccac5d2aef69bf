package kernel

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"matchbook/kernel/internal/magic"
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

func TestALiveChartSaysWhatItShowsAndIsRedrawnOnlyForNews(t *testing.T) {
	d := newTestSession(t, "rich")
	t.Cleanup(d.backend.Close)
	d.run("%export in/a.json SELECT id FROM range(2500); CREATE STREAM ids (id BIGINT) USING json OPTIONS (path 'in')")
	shown, err := magic.Run(t.Context(), d.backend, "plot", "line SELECT id, id * 2 AS twice FROM ids")
	if err != nil {
		t.Fatal(err)
	}
	result := shown.Result
	for result.Len() == 0 {
		result, _ = result.Live.Next(t.Context())
	}
	heading := regexp.MustCompile(`^plot_\w+ · running · 2,500 rows read · as of [-\d]+ [:\d]+ UTC\n` +
		`Drawn are the latest 1,000 of 2,500 rows`)
	if text := shown.Draw(result).Text(); !heading.MatchString(text) {
		t.Error(text)
	}
	result.Live.Rate /= 2
	if again := shown.Draw(result); again != nil {
		t.Errorf("a new rate redrew the chart: %s", again.Text())
	}
}
