package display

import "matchbook/display/chart"

// Plot draws a chart three ways: Vega-Lite for JupyterLab, SVG for exported notebooks, and text.
// There is no HTML, which JupyterLab would show in their place.
func Plot(f *chart.Figure) Bundle {
	if f.IsEmpty() {
		return notice("There is nothing to draw.")
	}
	return Bundle{"application/vnd.vegalite.v5+json": f.VegaLite(), "image/svg+xml": f.SVG(), plainType: f.Text()}
}
