package display

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

// Live shows the result of a query that runs in the background, with its status.
// Of rows that keep coming, it shows the latest.
func Live(r *backend.Result, settings backend.Display) Bundle {
	switch {
	case settings.TSV:
		return Bundle{plainType: r.TSV()}
	case !r.HasRows():
		return notice(r.Confirmation + " · " + r.Live.Status)
	}

	limit := settings.Rows
	extent := english.Plural(r.Len(), "row", "")
	if r.Live.Tail {
		limit = math.MaxInt
		extent = "the latest rows"
	}

	t := newTable(r, limit)
	t.rows = slices.Delete(t.rows, 0, max(0, len(t.rows)-settings.Rows))
	if !r.Live.Tail && len(t.rows) < r.Len() {
		extent = "first " + english.Plural(len(t.rows), "row", "") + " of " + extent
	}
	t.footer = extent + " · " + r.Live.Status
	return rich(t.text(), t.html())
}

// LivePlot is Plot for a query that runs in the background. A query that has failed shows why instead.
func LivePlot(c Chart, live *backend.Live) Bundle {
	if len(c.Points) == 0 || live.Failed {
		return notice(live.Status)
	}
	return Plot(c)
}
