//go:build integration

package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

var countries = []string{
	"United Kingdom", "United States of America", "United Arab Emirates", "United Republic of Tanzania", "Chad", "Peru",
	"Saint Vincent and the Grenadines", "Papua New Guinea", "<b>New Zealand</b>", `Côte d'Ivoire "\`,
}

// drawnCharts are cells, each with labels that its chart must show once.
var drawnCharts = []struct {
	cell   string
	labels []string
}{
	{`%plot bar title="Sales $5 & $6" SELECT country, 1E9 * length(country) AS sales ` +
		fmt.Sprintf("FROM explode(split(%q, ';')) AS t(country)", strings.Join(countries, ";")),
		append([]string{"Sales $5 & $6", "10B"}, countries...)},
	{"%plot bar SELECT add_months('2023-01-01', int(id)) AS month, id AS n FROM range(24)",
		[]string{"Jan 2023", "Feb 2023", "Mar 2023", "Oct 2024", "Nov 2024", "Dec 2024"}},
	{"%plot line SELECT 2019 + id % 3 AS year, 'shop ' || id div 3 AS shop, id AS n FROM range(36)",
		[]string{"2019", "2020", "2021", "shop 0", "shop 11"}},
	{"%plot area SELECT date_add('2024-02-28', int(id % 3)) AS day, 's' || id div 3 AS s, 20 AS n FROM range(15)",
		[]string{"Feb 28, 2024", "Feb 29", "Mar 1", "100", "n (stacked)"}},
	{"%plot scatter scale=log VALUES (171, 3), (189, 70000)", []string{"170", "190", "1", "100K"}},
	{"%plot heatmap VALUES ('Tue', 'am', 1250), ('Mon', 'am', 37), ('Mon', 'pm', 512)",
		[]string{"Mon", "Tue", "am", "pm", "1,250", "37", "512"}},
}

// recordText has each canvas remember the text that is painted on it, with the box that it takes.
const recordText = `(canvas => {
  const {fillText, clearRect} = canvas;
  canvas.clearRect = function (...area) { this.canvas.drawn = []; clearRect.apply(this, area); };
  canvas.fillText = function (text, x, y) {
    const size = this.measureText(text), place = this.getTransform();
    const start = place.transformPoint({x: x - size.actualBoundingBoxLeft, y: y - size.actualBoundingBoxAscent});
    const end = place.transformPoint({x: x + size.actualBoundingBoxRight, y: y + size.actualBoundingBoxDescent});
    (this.canvas.drawn ??= []).push({
      text, turned: Math.abs(place.b) > 0.01, left: Math.min(start.x, end.x), right: Math.max(start.x, end.x),
      top: Math.min(start.y, end.y), bottom: Math.max(start.y, end.y),
      width: this.canvas.width, height: this.canvas.height});
    fillText.call(this, text, x, y);
  };
})(CanvasRenderingContext2D.prototype)`

const (
	textOnCanvases = `[...document.querySelectorAll(".jp-RenderedVegaCommon5 canvas")].map(canvas => canvas.drawn)`
	// textInImages lays out each exported picture in the page, where it can be measured.
	textInImages = `[...document.querySelectorAll(".jp-RenderedSVG img")].map(image => {
  const holder = document.body.appendChild(document.createElement("div"));
  const bytes = Uint8Array.from(atob(image.src.split(",")[1]), c => c.charCodeAt(0));
  holder.innerHTML = new TextDecoder().decode(bytes);
  const frame = holder.firstChild.getBoundingClientRect();
  return [...holder.querySelectorAll("text")].map(label => {
    const box = label.getBoundingClientRect();
    return {text: label.textContent, turned: label.hasAttribute("transform"), left: box.left - frame.left,
      right: box.right - frame.left, top: box.top - frame.top, bottom: box.bottom - frame.top,
      width: frame.width, height: frame.height};
  });
})`
)

// drawnText is a label and its box, in a picture of some width and height.
type drawnText struct {
	Text                                    string
	Turned                                  bool
	Left, Right, Top, Bottom, Width, Height float64
}

func (a drawnText) overlaps(b drawnText) bool {
	return !a.Turned && !b.Turned && a.Left < b.Right && b.Left < a.Right && a.Top < b.Bottom && b.Top < a.Bottom
}

// drawsEveryLabel checks the text of the charts, and returns how many labels each has.
func (p page) drawsEveryLabel(script string) (counts []int) {
	p.Helper()
	p.await(fmt.Sprintf("%s.filter(labels => labels?.length).length === %d", script, len(drawnCharts)))
	encoded, err := chromedp.Run(p.browser, chromedp.Evaluate[string]("JSON.stringify("+script+")"))
	p.check(err)
	var charts [][]drawnText
	p.check(json.Unmarshal([]byte(encoded), &charts))

	for i, labels := range charts {
		times := map[string]int{}
		for j, label := range labels {
			times[label.Text]++
			if label.Left < -1 || label.Top < -1 || label.Right > label.Width+1 || label.Bottom > label.Height+1 {
				p.Errorf("chart %d cuts off %+v", i, label)
			}
			for _, other := range labels[:j] {
				if label.overlaps(other) {
					p.Errorf("chart %d draws %q over %q", i, label.Text, other.Text)
				}
			}
		}
		for _, wanted := range drawnCharts[i].labels {
			if times[wanted] != 1 {
				p.Errorf("chart %d draws %q %d times, among %v", i, wanted, times[wanted], times)
			}
		}
		counts = append(counts, len(labels))
	}
	return counts
}

// scrollsToTheLastRow checks that a long table is shorter than its rows, and that they can all be reached.
func (p page) scrollsToTheLastRow() {
	p.Helper()
	p.await(`!!document.querySelector(".matchbook table")`)
	p.await(`(frame => {
  frame.scrollTop = frame.scrollHeight;
  const last = frame.querySelector("tr:last-child td"), box = last.getBoundingClientRect();
  return frame.clientHeight < 700 && last.innerText === "299" && box.bottom <= frame.getBoundingClientRect().bottom + 1
    && frame.nextSibling.innerText.includes("matchbook.display.rows");
})(document.querySelector(".matchbook table").parentNode)`)
}

func TestABrowserDrawsEveryLabelAndReachesEveryRow(t *testing.T) {
	in := install(t)
	var cells []string
	for _, chart := range drawnCharts {
		cells = append(cells, chart.cell)
	}
	in.writeNotebook("report.ipynb", append(cells, "FROM range(1000)")...)
	in.run("jupyter", "nbconvert", "--execute", "--to", "notebook", "--output", "shared.ipynb", "report.ipynb")
	in.run("jupyter", "nbconvert", "--to", "html", "shared.ipynb")
	address := in.startLab()
	p := page{in, newBrowser(t)}

	p.open(fmt.Sprintf(address, "report.ipynb"))
	p.do(recordText)
	p.do(runAllCells)
	inLab := p.drawsEveryLabel(textOnCanvases)
	p.scrollsToTheLastRow()
	p.photograph("charts-trusted-light")

	p.do(`jupyterapp.commands.execute("apputils:change-theme", {theme: "JupyterLab Dark"})`)
	p.await(`document.body.dataset.jpThemeLight === "false" && !document.querySelector("#jupyterlab-splash")`)
	p.do(`jupyterapp.shell.currentWidget.dispose(), ` +
		`jupyterapp.commands.execute("docmanager:open", {path: "shared.ipynb"})`)
	p.drawsEveryLabel(textOnCanvases)
	p.await(`document.querySelector(".matchbook table")?.onclick === null`)
	p.scrollsToTheLastRow()
	p.photograph("charts-untrusted-dark")

	p.browser = newBrowser(t) // JupyterLab would ask before it is left
	export := "file://" + filepath.Join(in.workDir, "shared.html")
	p.check(chromedp.Do(p.browser, chromedp.EmulateViewport(1200, 3000), chromedp.Navigate(export)))
	p.photograph("charts-exported")
	p.scrollsToTheLastRow()
	if exported := p.drawsEveryLabel(textInImages); fmt.Sprint(exported) != fmt.Sprint(inLab) {
		t.Errorf("the charts have %v labels in JupyterLab, and %v when exported", inLab, exported)
	}
}
