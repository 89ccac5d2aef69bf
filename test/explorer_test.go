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

const tuningNotebook = "4-tuning-a-slow-query.ipynb"

// page is a notebook that is open in JupyterLab.
type page struct {
	installation
	browser context.Context
}

func (p page) open(address string) {
	p.check(chromedp.Do(p.browser, chromedp.EmulateViewport(1200, 9000), chromedp.Navigate(address)))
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

// showsEveryView also folds a step of the trace, which needs no script.
func (p page) showsEveryView() {
	for _, text := range []string{
		"is a cartesian product", "Flow of rows", "chosen", "Pipeline 2, after 1", "times as long", "ColumnPruning",
	} {
		const shown = `[...document.querySelectorAll(".matchbook")].some(view => view.innerText.includes(%q))`
		p.await(fmt.Sprintf(shown, text))
	}
	const step = `document.querySelector(".matchbook-step > details")`
	p.await(step + `.querySelector("ins").checkVisibility()`)
	p.do(step + `.querySelector("summary").click()`)
	p.await("!" + step + ".open")
}

func TestPlanExplorerWorksTrustedAndUntrusted(t *testing.T) {
	const stepper = `document.querySelector(".matchbook-stepper")`
	in := install(t)
	shared := strings.Replace(tuningNotebook, "4", "shared", 1)
	in.run("jupyter", "nbconvert", "--execute", "--to", "notebook", "--output", shared, tuningNotebook)
	address := in.startLab()
	p := page{in, newBrowser(t)}

	p.open(fmt.Sprintf(address, shared))
	p.showsEveryView()
	p.await("!" + stepper + ".checkVisibility()")
	p.do(`jupyterapp.commands.execute("apputils:change-theme", {theme: "JupyterLab Dark"})`)
	p.await(`document.body.dataset.jpThemeLight === "false" && !document.querySelector("#jupyterlab-splash")`)
	p.photograph("explorer-untrusted-dark")
	p.do(`jupyterapp.commands.execute("apputils:change-theme", {theme: "JupyterLab Light"})`)

	p.open(fmt.Sprintf(address, tuningNotebook))
	p.do(runAllCells)
	p.showsEveryView()
	for _, click := range []struct{ button, step int }{{1, 1}, {1, 2}, {1, 3}, {0, 2}} {
		p.do(fmt.Sprintf("%s.children[%d].click()", stepper, click.button))
		p.await(fmt.Sprintf(`%s.nextElementSibling.innerText.startsWith("%d. ")`, stepper, click.step))
	}
	p.photograph("explorer-trusted-light")
}
