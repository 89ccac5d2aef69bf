//go:build integration

package test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder in which to save a picture of each notebook")

// startLab returns the address of a JupyterLab that serves the working folder, with %s for a notebook's name.
func (in installation) startLab() string {
	lab := in.command("jupyter", "lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--expose-app-in-browser",
		"--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
		"--LabApp.extension_manager=readonly")
	lab.Cancel = func() error { return lab.Process.Signal(syscall.SIGTERM) }
	in.check(lab.Start())
	in.Cleanup(func() { _ = lab.Wait() })
	for range 60 {
		var server struct{ URL, Token string }
		if json.Unmarshal([]byte(in.run("jupyter", "server", "list", "--json")), &server) == nil {
			return server.URL + "lab/tree/%s?reset&token=" + server.Token
		}
		time.Sleep(time.Second)
	}
	in.Fatal("JupyterLab did not start")
	return ""
}

func newBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		// An exported notebook asks for scripts from elsewhere, and must be whole without them.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

const (
	kernelIsReady = `[...window.jupyterapp?.shell.widgets("main") ?? []]` +
		`.some(w => w.sessionContext?.session?.kernel?.status === "idle")`
	runAllCells = `jupyterapp.shell.collapseLeft(), ` +
		`jupyterapp.commands.execute("notebook:run-all-cells").then(() => true)`
)

func TestNotebooksRenderInJupyterLab(t *testing.T) {
	shows := map[string][]string{
		"1-from-query-to-plan.ipynb": {
			".matchbook table th", ".matchbook details details summary", ".matchbook del", ".matchbook ins",
		},
		"2-exploring-data.ipynb":   {".jp-RenderedVegaCommon5 canvas", ".matchbook strong"},
		"3-tokens-and-trees.ipynb": {".matchbook details"},
		"8-a-delta-pipeline.ipynb": {".matchbook table th", ".matchbook details summary"},
		daysWork:                   {".jp-RenderedVegaCommon5 canvas", ".matchbook h3"},
		pythonNotebook: {
			".matchbook table th", ".jp-RenderedVegaCommon5 canvas", "table.dataframe", ".matchbook ins",
		},
	}
	in := withPackage(install(t))
	address := in.startLab()
	for name, selectors := range shows {
		t.Run(name, func(t *testing.T) {
			in := in.with(t)
			browser := newBrowser(t)
			in.runInLab(browser, fmt.Sprintf(address, name))
			for _, selector := range selectors {
				matches := fmt.Sprintf("!!document.querySelector(%q)", selector)
				if _, err := chromedp.Run(browser, chromedp.Poll[bool](matches)); err != nil {
					t.Errorf("nothing matches %s: %v", selector, err)
				}
			}
			if *screenshots != "" {
				picture, err := chromedp.Run(browser, chromedp.CaptureScreenshot())
				in.check(err)
				path := filepath.Join(*screenshots, strings.TrimSuffix(name, "ipynb")+"png")
				in.check(os.WriteFile(path, picture, 0o600))
			}
		})
	}
}

// openInLab opens a notebook, in a window tall enough for JupyterLab to draw all its cells.
func (in installation) openInLab(browser context.Context, address string) {
	in.check(chromedp.Do(browser, chromedp.EmulateViewport(1100, 7000), chromedp.Navigate(address)))
	_, err := chromedp.Run(browser, chromedp.Poll[bool](kernelIsReady, chromedp.WithPollingTimeout(time.Minute)))
	in.check(err)
	in.check(chromedp.Do(browser, chromedp.Click(".jp-Notebook .jp-InputPrompt")))
}

func (in installation) runInLab(browser context.Context, address string) {
	in.openInLab(browser, address)
	_, err := chromedp.Run(browser, chromedp.Evaluate[bool](runAllCells, chromedp.EvalAwaitPromise))
	in.check(err)
	complaint, err := chromedp.Run(browser, chromedp.Evaluate[string](
		`document.querySelector('[data-mime-type="application/vnd.jupyter.stderr"]')?.innerText ?? ""`))
	in.check(err)
	if complaint != "" {
		in.Fatalf("a cell shows an error or a warning: %s", complaint)
	}
}

func TestRunAllInJupyterLabStopsAtAQuickError(t *testing.T) {
	in := install(t)
	exports := slices.Repeat([]string{"%export --force ran.csv SELECT 1"}, 100)
	in.writeNotebook("stops.ipynb", append([]string{"SELEKT 1"}, exports...)...)
	address := in.startLab()
	browser := newBrowser(t)
	in.openInLab(browser, fmt.Sprintf(address, "stops.ipynb"))

	const (
		// Cells run in order, so the reply to one more request comes after theirs.
		catchUp   = `jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestKernelInfo().then(() => true)`
		showsFail = `!!document.querySelector('[data-mime-type="application/vnd.jupyter.stderr"]')`
	)

	for range 10 {
		for _, step := range []string{runAllCells, catchUp} {
			_, err := chromedp.Run(browser, chromedp.Evaluate[bool](step, chromedp.EvalAwaitPromise))
			in.check(err)
		}
		_, err := chromedp.Run(browser, chromedp.Poll[bool](showsFail))
		in.check(err)
	}

	if _, err := os.Stat(filepath.Join(in.workDir, "ran.csv")); err == nil {
		t.Error("a cell ran after the error")
	}
}
