package display

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

// asOf says when an output was true. A saved notebook goes on showing it after its kernel is gone.
func asOf(t time.Time) string { return "as of " + t.Format(time.DateTime+" MST") }

// LiveStatus says what a query that runs in the background is called, how far it has come, and when that was.
func LiveStatus(live *backend.Live) string { return live.Status + " · " + asOf(live.AsOf) }

// LiveNotice stands in for a result that cannot be shown yet, and may say why.
func LiveNotice(live *backend.Live, reason string) Bundle {
	return notice(strings.TrimSuffix(LiveStatus(live)+" · "+reason, " · "))
}

// Live shows the result of a query that runs in the background, with its status.
// Of rows that keep coming, it shows the latest. It does not scroll, as each update would undo that.
func Live(r *backend.Result, settings backend.Display) Bundle {
	status := r.Live.Status
	if r.Live.Next != nil {
		status += " · " + humanize.Comma(r.Live.Rate) + " a second"
	}
	status += " · " + asOf(r.Live.AsOf)
	switch {
	case settings.TSV:
		return Bundle{plainType: tsv(r, settings)}
	case !r.HasRows():
		return notice(r.Confirmation + " · " + status)
	}

	limit := settings.Rows
	extent := english.Plural(r.Len(), "row", "")
	if r.Live.Tail {
		limit = math.MaxInt32
		extent = "the latest rows"
	}

	t := newTable(r, backend.Readable, limit)
	t.rows = slices.Delete(t.rows, 0, max(0, len(t.rows)-settings.Rows))
	if !r.Live.Tail && len(t.rows) < r.Len() {
		extent = "first " + english.Plural(len(t.rows), "row", "") + " of " + extent
	}
	t.footer = extent + " · " + status
	return rich(t.text(), t.html())
}
