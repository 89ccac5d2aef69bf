package kernel

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

// executeIn runs code as JupyterLab does, and returns the warnings and the text of the last table that it gives.
func (c *client) executeIn(cell, code string, deleted ...string) (warnings []string, shown string) {
	c.metadata = object{"cellId": cell, "deletedCells": deleted}
	c.execute(code + "; SELECT 'end'")
	for {
		message, err := c.iopub.Recv()
		c.check(err)
		header, body := string(message.Frames[len(message.Frames)-4]), message.Frames[len(message.Frames)-1]
		var content struct {
			Text string
			Data struct {
				Plain string `json:"text/plain"`
			}
		}
		c.check(json.Unmarshal(body, &content))
		switch {
		case strings.Contains(header, `"stream"`):
			warnings = append(warnings, content.Text)
		case strings.Contains(header, `"display_data"`):
			shown = content.Data.Plain
		case strings.Contains(header, `"execute_result"`):
			return warnings, shown
		case strings.Contains(header, `"error"`):
			c.Fatalf("%s: %s", code, body)
		}
	}
}

func TestAQueryThatOnlyItsCellShowsEndsWithThatOutput(t *testing.T) {
	c := startKernel(t)
	defer c.sendSigned(testKey, c.control, "shutdown_request", object{})
	c.executeIn("define", "CREATE STREAM ticks USING rate")
	for _, step := range []struct {
		cell, code string
		deleted    []string
		running    int
	}{
		{"a", "%plot line SELECT timestamp, value FROM ticks", nil, 1},
		{"a", "%plot area SELECT timestamp, value FROM ticks", nil, 1},
		{"b", "SELECT value FROM ticks", nil, 2},
		{"b", "%stream named SELECT value FROM ticks", nil, 2},
		{"b", "SELECT 1", nil, 2},
		{"b", "SELECT 1", []string{"a"}, 1},
	} {
		c.executeIn(step.cell, step.code, step.deleted...)
		if _, listed := c.executeIn("list", "%streams"); strings.Count(listed, "running") != step.running {
			t.Errorf("after %s, want %d running:\n%s", step.code, step.running, listed)
		}
	}
}

func TestAFilesWarningIsShownByOneCell(t *testing.T) {
	c := startKernel(t)
	defer c.sendSigned(testKey, c.control, "shutdown_request", object{})
	c.check(os.WriteFile("zips.csv", []byte("1\nnone\n"), 0o600))
	c.executeIn("define", "CREATE TEMP VIEW zips (zip INT) USING csv OPTIONS (path 'zips.csv')")
	const export = "%export --force out.csv SELECT '=1' AS formula"
	for _, step := range []struct {
		cell, code string
		warnings   int
	}{
		{"a", "TABLE zips; TABLE zips", 1},
		{"b", "TABLE zips; %summary zips", 0},
		{"a", "TABLE zips", 1},
		{"a", "SELECT 1", 0},
		{"b", "TABLE zips", 1},
		{"c", export + ";" + export, 2},
	} {
		if warnings, _ := c.executeIn(step.cell, step.code); len(warnings) != step.warnings {
			t.Errorf("%s in cell %s warns %q", step.code, step.cell, warnings)
		}
	}
}
