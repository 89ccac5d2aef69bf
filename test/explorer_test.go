//go:build integration

package test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

const (
	tuningNotebook = "4-tuning-a-slow-query.ipynb"
	// wholeNotebook is a height at which JupyterLab draws all of its cells.
	wholeNotebook = 30_000
)

// page is a notebook that is open in a browser.
type page struct {
	installation
	browser context.Context
}

func (p page) open(address string) {
	p.check(chromedp.Do(p.browser, chromedp.EmulateViewport(1200, wholeNotebook), chromedp.Navigate(address)))
	p.await(kernelIsReady)
	p.check(chromedp.Do(p.browser, chromedp.Click(".jp-Notebook .jp-InputPrompt")))
}

func (p page) await(condition string) {
	p.Helper()
	_, err := chromedp.Run(p.browser, chromedp.Poll[bool](condition, chromedp.WithPollingTimeout(time.Minute)))
	if err != nil {
		p.photograph("explorer-failure")
		p.Fatalf("%s never holds: %v", condition, err)
	}
}

func (p page) do(script string) {
	p.Helper()
	awaited := "Promise.resolve((" + script + ")).then(() => true)"
	_, err := chromedp.Run(p.browser, chromedp.Evaluate[bool](awaited, chromedp.EvalAwaitPromise))
	p.check(err)
}

func (p page) photograph(name string) {
	if *screenshots != "" {
		picture, err := chromedp.Run(p.browser, chromedp.CaptureScreenshot())
		p.check(err)
		p.check(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

func (p page) switchTheme(theme string, isLight bool) {
	p.do(fmt.Sprintf(`jupyterapp.commands.execute("apputils:change-theme", {theme: %q})`, theme))
	p.await(fmt.Sprintf(`document.body.dataset.jpThemeLight === "%t" && !document.querySelector("#jupyterlab-splash")`,
		isLight))
}

// all is a script for the elements that match a selector and show a text.
func all(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].filter(e => e.innerText.includes(%q))`, selector, text)
}

// pointAt moves the mouse to an element, once that has been scrolled into sight.
func (p page) pointAt(element string) {
	p.Helper()
	const middle = `(box => [box.left + box.width / 2, box.top + box.height / 2])(%s.getClientRects()[0])`
	const inSight = `(e => (e.scrollIntoView({block: "nearest"}), e.contains(document.elementFromPoint(...%s))))(%s)`
	p.await(fmt.Sprintf(inSight, fmt.Sprintf(middle, "e"), element))
	at, err := chromedp.Run(p.browser, chromedp.Evaluate[[2]float64](fmt.Sprintf(middle, element)))
	p.check(err)
	p.check(chromedp.Do(p.browser, chromedp.MouseEvent(chromedp.MouseMoved, at[0], at[1])))
}

// highlights waits until the SQL panels mark exactly these texts.
func (p page) highlights(texts ...string) {
	p.Helper()
	const marked = `[...document.querySelectorAll(".matchbook-sql mark")].map(m => m.innerText).join("|") === %q`
	p.await(fmt.Sprintf(marked, strings.Join(texts, "|")))
}

var twelveJoins = all(".matchbook", "p12.title") + "[0]"

// showsEveryView needs neither scripts nor style sheets.
func (p page) showsEveryView() {
	for _, text := range []string{
		"Flow of rows", "chosen", "Pipeline 2, after 1", "the median of", "ColumnPruning", "Step 7 of ",
		"PartitionFilters: [isnotnull(day#", "read 30 of 359 partitions, 30 of 359 files", "1 of 8 row groups",
	} {
		p.await(all(".matchbook", text) + ".length > 0")
	}
	p.showsFindings()
	p.keepsTwelveJoinsInView()

	const step = `document.querySelector(".matchbook-step > details")`
	p.await(step + `.querySelector("ins").checkVisibility()`)
	p.do(step + `.querySelector("summary").click()`)
	p.await("!" + step + ".open")
}

func (p page) showsFindings() {
	for _, text := range []string{
		"made 120,000,000 pairs", "NULL for 45% and 1 for 15% of 1,000,000 rows that reach the join",
		"Skewed window key", "Hint matched nothing", "Join keys are cast", "Window with no partition",
		"Filter cannot skip rows", "Filter cannot prune partitions", "Many small files",
	} {
		p.await(all(".matchbook-finding", text) + `[0]?.innerText.includes("on Spark too")`)
	}
	const sharesColour = `(view => getComputedStyle(view.querySelector(".matchbook-finding")).borderLeftColor ===
		getComputedStyle([...view.querySelectorAll(".matchbook-card")].find(c => /NestedLoopJoin 1/.test(c.innerText)))
			.borderLeftColor)(%s[0])`
	p.await(fmt.Sprintf(sharesColour, all(".matchbook", "made 120,000,000 pairs")))
}

// keepsTwelveJoinsInView checks that nothing needs scrolling sideways, that the flow starts at its top left,
// and that no card covers another.
func (p page) keepsTwelveJoinsInView() {
	const inView = `(view => {
		const box = e => e.getBoundingClientRect(), frame = box(view);
		const flow = box(view.querySelector(".matchbook-flow"));
		const cards = [...view.querySelectorAll(".matchbook-card")].map(box);
		const rows = [...view.querySelectorAll("td:last-child")].map(box);
		const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right &&
			a.top < b.bottom && b.top < a.bottom;
		return cards.length > 60 && rows.length === cards.length && frame.right <= innerWidth &&
			cards[0].left === flow.left && cards[0].top === flow.top &&
			[...cards, ...rows].every(b => b.left >= frame.left && b.right <= frame.right + 1 && b.width >= 150) &&
			!cards.some(a => cards.some(b => overlap(a, b)));
	})(%s)`
	p.await("!!" + twelveJoins)
	p.await(fmt.Sprintf(inView, twelveJoins))
}

const stepper = `document.querySelector(".matchbook-stepper")`

func (p page) stepsThroughTheTrace() {
	const (
		previous, next = 0, 1
		steps          = `document.querySelectorAll(".matchbook-step")`
	)
	click := func(button int) { p.do(fmt.Sprintf(`%s.querySelectorAll("button")[%d].click()`, stepper, button)) }
	isAt := func(step, phase string) {
		p.Helper()
		p.await(fmt.Sprintf(`%s.querySelector("output").innerText === "Step " + %s + " of " + %s.length + " · %s"`,
			stepper, step, steps, phase))
		p.await(fmt.Sprintf(`%s.querySelector("details b").innerText === %s[%s - 1].querySelector("b").innerText`,
			stepper, steps, step))
	}

	isAt("1", "Analyzer")
	for _, button := range []int{previous, next, next, next, previous} {
		click(button)
	}
	isAt("3", "Analyzer")
	for range 60 {
		click(next)
	}
	isAt(steps+".length", "Planner")
}

func (p page) highlightsSQL() {
	p.pointAt(all(".matchbook-card", "BroadcastNestedLoopJoin") + "[0]")
	p.highlights("at >= day", "at < day + 1")
	p.pointAt(all(".matchbook-finding", "Hint matched nothing") + "[0]")
	p.highlights("BROADCAST(member)")
	p.pointAt(all(".matchbook td b", "FileScan") + "[0]")
	p.highlights("visit")
	p.pointAt(`document.querySelector("h1")`)
	p.highlights()
}

// floatsSQLThatIsOutOfSight points at a join that lies more than a screen below its query.
func (p page) floatsSQLThatIsOutOfSight(name string) {
	p.do("window.deepCard = " + all(".matchbook-card", "p7.id") + ".at(-1)")
	p.check(chromedp.Do(p.browser, chromedp.EmulateViewport(1200, 800)))
	p.await(`innerHeight === 800 && (document.querySelector(".jp-NotebookPanel")?.offsetHeight ?? 0) < innerHeight`)
	p.pointAt("deepCard")
	p.await(`(mark => mark?.innerText.includes("p7.id") && (box => box.top > 0 && box.bottom < innerHeight)` +
		`(mark.getBoundingClientRect()))(document.querySelector(".matchbook-floating:popover-open mark"))`)
	p.photograph(name)
}

func TestPlanExplorerWorksUntrustedAndExported(t *testing.T) {
	in := install(t)
	shared := strings.Replace(tuningNotebook, "4", "shared", 1)
	in.run("jupyter", "nbconvert", "--execute", "--to", "notebook", "--output", shared, tuningNotebook)
	p := page{in, newBrowser(t)}

	for _, theme := range []string{"light", "dark"} {
		in.run("jupyter", "nbconvert", "--to", "html", "--theme", theme, "--output", theme, shared,
			"--HTMLExporter.mathjax_url=", "--HTMLExporter.require_js_url=", "--HTMLExporter.mermaid_js_url=")
		exported := "file://" + filepath.Join(in.workDir, theme+".html")
		p.check(chromedp.Do(p.browser, chromedp.EmulateViewport(1200, wholeNotebook), chromedp.Navigate(exported)))
		p.showsEveryView()
		p.stepsThroughTheTrace()
		p.highlightsSQL()
		p.floatsSQLThatIsOutOfSight("explorer-exported-" + theme)
	}

	p.open(fmt.Sprintf(in.startLab(), shared))
	p.showsEveryView()
	p.await("!" + stepper + ".checkVisibility()")
	p.await(all(".matchbook-card b", "FileScan") + `[0].title.startsWith("From: visit")`)
	p.photograph("explorer-untrusted-light")
	p.switchTheme("JupyterLab Dark", false)
	p.photograph("explorer-untrusted-dark")
}

func TestPlanExplorerWorksTrusted(t *testing.T) {
	in := install(t)
	p := page{in, newBrowser(t)}
	p.open(fmt.Sprintf(in.startLab(), tuningNotebook))
	p.do(runAllCells)
	p.showsEveryView()
	p.stepsThroughTheTrace()
	p.highlightsSQL()
	p.photograph("explorer-trusted-light")
	p.switchTheme("JupyterLab Dark", false)
	p.floatsSQLThatIsOutOfSight("explorer-trusted-dark")
}
