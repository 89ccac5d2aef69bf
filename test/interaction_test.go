//go:build integration

package test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const openNotebook = `jupyterapp.shell.currentWidget.content`

// start runs a cell, and does not wait for it.
func (p page) start(cell int) {
	const run = `%s.activeCellIndex = %d, void jupyterapp.commands.execute("notebook:run-cell")`
	p.do(fmt.Sprintf(run, openNotebook, cell))
}

// awaitOutput waits until a condition holds of output, the element with a cell's outputs.
func (p page) awaitOutput(cell int, condition string) {
	p.Helper()
	p.await(fmt.Sprintf(`(output => !!(%s))(%s.widgets[%d].outputArea.node)`, condition, openNotebook, cell))
}

func TestWorkingInJupyterLab(t *testing.T) {
	const table, endless, chart, unfinished = 0, 1, 2, 3
	in := install(t)
	in.writeNotebook("work.ipynb",
		"CREATE TEMP VIEW stock AS VALUES ('nails', 90, 'zinc'), ('bolts', 100, NULL), "+
			"('nuts', 7, 'brass') AS t(item, quantity, quality); TABLE stock",
		"SELECT sum(hash(id)) FROM range(1000000000000)",
		"%plot bar stock",
		"SELECT * FROM stock s WHERE s.qu")
	p := page{in, newBrowser(t)}
	p.open(fmt.Sprintf(in.startLab(), "work.ipynb"))
	p.check(chromedp.Do(p.browser, chromedp.EmulateViewport(1200, 1200)))

	p.start(table)
	for _, order := range []string{"nuts,nails,bolts", "bolts,nails,nuts", "nails,bolts,nuts", "nuts,nails,bolts"} {
		p.check(chromedp.Do(p.browser, chromedp.Click(".matchbook th:nth-child(2)")))
		const items = `[...output.querySelectorAll("td:first-child")].map(cell => cell.innerText).join()`
		p.awaitOutput(table, fmt.Sprintf(items+` === %q`, order))
	}
	p.awaitOutput(table, `output.innerText.includes("sorting only the rows shown")`)

	p.start(endless)
	p.awaitOutput(endless,
		`output.querySelectorAll("progress").length === 1 && /rows read · [1-9]/.test(output.innerText)`)
	p.photograph("progress")
	p.do(`jupyterapp.commands.execute("notebook:interrupt-kernel")`)
	p.awaitOutput(endless,
		`output.innerText.includes("QUERY_CANCELLED") && output.querySelectorAll(".jp-OutputArea-child").length === 1`)

	p.start(chart)
	p.awaitOutput(chart, `output.querySelector(".jp-RenderedVegaCommon5 canvas")`)

	const edit = `%s.activeCellIndex = %d, jupyterapp.commands.execute("notebook:enter-edit-mode")`
	p.do(fmt.Sprintf(edit, openNotebook, unfinished))
	p.check(chromedp.Do(p.browser, chromedp.KeyEvent(kb.End)))
	p.await(`document.querySelector(".jp-mod-completer-enabled:not(.jp-mod-at-line-beginning)") !== null`)
	p.check(chromedp.Do(p.browser, chromedp.KeyEvent(kb.Tab)))
	const matches = `[...document.querySelectorAll(".jp-Completer-match")].map(match => match.innerText)`
	p.await(matches + `.sort().join() === "quality,quantity"`)
	p.photograph("completion")
}
