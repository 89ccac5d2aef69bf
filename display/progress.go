package display

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"matchbook/engine/backend"
)

const progressWidth = 20 // in characters

// Progress shows how far a running statement has come. The bar is that of its current step,
// since the size of the later ones is not known yet. It never moves by itself, as it may outlive its kernel.
func Progress(p *backend.Progress, began, now time.Time) Bundle {
	share, caption := extentOf(p)
	caption += fmt.Sprintf(" · %.1f s", now.Sub(began).Seconds())
	filled := int(share * progressWidth)
	bar := fmt.Sprintf(`<progress style="vertical-align:middle" value="%.3f"></progress> `, share)
	return rich(strings.Repeat("█", filled)+strings.Repeat("░", progressWidth-filled)+" "+caption,
		bar+styled("span", footnote, caption+" · "+asOf(now)))
}

func extentOf(p *backend.Progress) (share float64, caption string) {
	tasks := p.Tasks()
	switch {
	case tasks == nil:
		step, share := p.Step()
		caption = humanize.Comma(p.Rows()) + " rows read"
		if step > 1 {
			caption = fmt.Sprintf("step %d · %s", step, caption)
		}
		return share, caption
	case tasks.All == 0:
		return 0, "waiting for Spark"
	}
	caption = fmt.Sprintf("%s of %s", humanize.Comma(tasks.Finished), english.Plural(int(tasks.All), "task", ""))
	if tasks.BytesRead > 0 {
		caption += " · " + bytesText(float64(tasks.BytesRead)) + " read"
	}
	return min(1, float64(tasks.Finished)/float64(tasks.All)), caption
}

// Blank takes the place of an output that is to go away.
func Blank() Bundle { return Bundle{plainType: ""} }
