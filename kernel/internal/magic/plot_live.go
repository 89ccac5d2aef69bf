package magic

import (
	"context"
	"fmt"
	"hash/crc32"

	"matchbook/display"
	"matchbook/engine/backend"
	"matchbook/engine/sqlerr"
)

var errUnbounded = &sqlerr.Error{Class: "STREAM_HAS_NO_END"}

// plotLive draws a query over streams. It is named after its text, so that running the cell again replaces it.
func plotLive(
	ctx context.Context, b backend.Backend, kind display.ChartKind, named map[string]string, sql string,
) (Output, error) {
	if kind == display.Histogram {
		return Output{}, sqlerr.NotImplemented("a histogram of a stream").
			WithHint("Group by width_bucket, and draw bars.")
	}

	s, err := streamer(b)
	if err != nil {
		return Output{}, err
	}
	name := fmt.Sprintf("plot_%08x", crc32.ChecksumIEEE(fmt.Append(nil, kind, named, sql)))
	first, err := s.Stream(ctx, name, sql, false)
	if err != nil {
		return Output{}, err
	}

	at, err := chooseChannels(kind, first.Columns, named)
	if err != nil {
		_, _ = s.Stop(ctx, name) // it has just been started
		return Output{}, err
	}

	return Output{Result: first, Draw: func(rows *backend.Result) display.Bundle {
		x, y := rows.Columns[at.x], rows.Columns[at.y]
		chart := display.Chart{Kind: kind, X: x.Name, Y: y.Name, Scale: scaleOf(kind, x.Type)}
		if at.color >= 0 {
			chart.Color = rows.Columns[at.color].Name
		}
		live := *rows.Live
		if rows.Len() > maxPlotRows {
			live.Status += fmt.Sprintf(" · a chart shows at most %d rows", maxPlotRows)
		} else {
			chart.Points = points(rows, at, chart.Scale)
		}
		return display.LivePlot(chart, &live)
	}}, nil
}
