package magic

import (
	"context"
	"fmt"
	"hash/crc32"

	"github.com/dustin/go-humanize"

	"matchbook/display"
	"matchbook/display/chart"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

var errUnbounded = &sqlerr.Error{Class: "STREAM_HAS_NO_END"}

// plotLive draws a query over streams. It is named after its arguments, so that running them again replaces it.
func plotLive(ctx context.Context, b backend.Backend, o plotOptions, sql string) (Output, error) {
	if o.kind == chart.Histogram {
		return Output{}, sqlerr.NotImplemented("a histogram of a stream").
			WithHint("Group by width_bucket, and draw bars.")
	}

	s, err := streamer(b)
	if err != nil {
		return Output{}, err
	}
	name := fmt.Sprintf("plot_%08x", crc32.ChecksumIEEE(fmt.Append(nil, o.chart(), o.x, o.y, o.color, sql)))
	first, err := s.Stream(ctx, name, sql, false)
	if err != nil {
		return Output{}, err
	}
	if _, err := chartOf(o, &backend.Result{Columns: first.Columns}); err != nil {
		_, _ = s.Stop(ctx, name) // it has just been started
		return Output{}, err
	}

	first.Live.IsAnonymous = true
	shown := ""
	return Output{Result: first, Draw: func(rows *backend.Result) display.Bundle {
		// The status counts the rows that were read, so without a new one only the rate has changed.
		if rows.Live.Status == shown {
			return nil
		}
		shown = rows.Live.Status
		return drawLive(o, rows)
	}}, nil
}

// drawLive says why in the place of a chart that cannot be drawn, as later rows may mend that.
func drawLive(o plotOptions, rows *backend.Result) display.Bundle {
	if rows.Live.Failed {
		return display.LiveNotice(rows.Live, "")
	}
	drawn, err := chartOf(o, rows)
	if err != nil {
		return display.LiveNotice(rows.Live, sqlerr.From(err).Message)
	}
	figure, err := chart.LayOut(drawn.Chart)
	switch {
	case err != nil:
		return display.LiveNotice(rows.Live, sqlerr.From(err).Message)
	case figure.IsEmpty():
		return display.LiveNotice(rows.Live, "There is nothing to draw yet.")
	}

	figure.AddNote(display.LiveStatus(rows.Live))
	if rows.Live.Rows > int64(rows.Len()) {
		figure.AddNote(fmt.Sprintf("Drawn are the latest %s of %s rows.",
			humanize.Comma(int64(rows.Len())), humanize.Comma(rows.Live.Rows)))
	}
	if figure.Undrawn > 0 {
		figure.AddNote(undrawnWarning(figure.Undrawn, o))
	}
	return display.Plot(figure)
}
