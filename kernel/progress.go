package kernel

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"matchbook/display"
	"matchbook/engine/backend"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 200 * time.Millisecond
)

// A progressSink is a sink that can show a progress bar.
type progressSink interface {
	// drawProgress shows a bar in the place of the one before, if there is one.
	drawProgress(display.Bundle)
	eraseProgress()
}

// watchProgress draws the progress of what runs under the returned context, once that has
// taken a while. When stop returns, the bar is gone.
func watchProgress(ctx context.Context, g progressSink) (_ context.Context, stop func()) {
	progress := new(backend.Progress)
	began := time.Now()
	ended := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Add(1)

	delay := time.AfterFunc(progressDelay, func() {
		defer drawing.Done()
		defer g.eraseProgress()
		for {
			g.drawProgress(display.Progress(progress, began, time.Now()))
			select {
			case <-ended:
				return
			case <-time.After(progressInterval):
			}
		}
	})

	return backend.WithProgress(ctx, progress), func() {
		if !delay.Stop() {
			close(ended)
			drawing.Wait()
		}
	}
}

// watchedCell is a notebook's cell with a place for a bar.
type watchedCell struct {
	notebook
	id        string
	screen    *screen
	barID     string // empty while there is no bar
	hasOutput bool
	latest    output
}

func (c *watchedCell) show(o output) {
	c.hasOutput = true
	c.latest = o
	c.notebook.show(o)
}

func (c *watchedCell) warn(message string) {
	c.hasOutput = true
	c.notebook.warn(message)
}

func (c *watchedCell) isNews(fileWarning string) bool {
	return c.screen.warnings.add(fileWarning, c.id)
}

func (c *watchedCell) drawProgress(bar display.Bundle) {
	msgType := "update_display_data"
	if c.barID == "" {
		msgType = "display_data"
		c.barID = uuid.NewString()
	}
	c.publish(msgType, object{"data": bar, "metadata": object{}, "transient": object{"display_id": c.barID}})
}

// eraseProgress leaves a blank output if the cell has others, since Jupyter can only remove them all.
func (c *watchedCell) eraseProgress() {
	c.drawProgress(display.Blank())
	c.barID = ""
	if !c.hasOutput {
		c.publish("clear_output", object{"wait": false})
	}
}

// watchedShell draws a bar on the line where warnings go.
type watchedShell struct{ *Shell }

const eraseLine = "\r\x1b[K"

func (s watchedShell) drawProgress(bar display.Bundle) { s.write(s.Warnings, eraseLine+bar.Text()) }
func (s watchedShell) eraseProgress()                  { s.write(s.Warnings, eraseLine) }
