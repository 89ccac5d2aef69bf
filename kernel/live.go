package kernel

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/kernel/internal/magic"
)

// redrawInterval is the least time between two updates of a live output.
const redrawInterval = 250 * time.Millisecond

// A liveSink is a sink that can change an output after its cell has ended.
type liveSink interface {
	showLive(first output, live *backend.Live) (redraw func(display.Bundle))
}

func (c *watchedCell) showLive(first output, live *backend.Live) (redraw func(display.Bundle)) {
	c.hasOutput = true
	if live.IsAnonymous {
		c.screen.addStream(live.Name, c.id)
	}
	to := c.notebook
	id := object{"display_id": uuid.NewString()}
	send := func(msgType string, data display.Bundle) {
		to.publish(msgType, object{"data": data, "metadata": outputMetadata(first.columns), "transient": id})
	}
	send("display_data", first.data)
	return func(data display.Bundle) { send("update_display_data", data) }
}

// showLive shows the result of a query that runs in the background, and keeps it current where it can.
func (r runner) showLive(shown magic.Output) {
	result := shown.Result
	draw := shown.Draw
	settings := r.backend.Display()
	if draw == nil {
		draw = func(result *backend.Result) display.Bundle { return display.Live(result, settings) }
	}
	first := output{data: draw(result), columns: result.Columns}
	if s, ok := r.to.(liveSink); ok {
		redraw := s.showLive(first, result.Live)
		r.following.Go(func() { follow(result, draw, redraw) })
	} else if !settings.TSV {
		r.to.show(first)
	}
}

// follow redraws a result until its query ends.
func follow(result *backend.Result, draw func(*backend.Result) display.Bundle, redraw func(display.Bundle)) {
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("could not draw a live output", "cause", cause)
		}
	}()
	for result.Live.Next != nil {
		time.Sleep(redrawInterval)
		var err error
		result, err = result.Live.Next(context.Background())
		if err != nil {
			return
		}
		if data := draw(result); data != nil {
			redraw(data)
		}
	}
}
