package chart

type object = map[string]any

// The colours of text and of grid lines, which show on a light page and on a dark one.
const (
	textColour  = "#7a7a7a"
	gridOpacity = 0.22
)

// The sizes of marks, in pixels.
const (
	dotRadius = 3
	lineWidth = 2
)

const (
	slant      = 45 // degrees
	dotOpacity = 0.75
)

// VegaLite returns the figure as a specification in version 5, the one that JupyterLab draws.
// Users' text appears in it only as values and titles, and never as a field's name or in an expression.
func (f *Figure) VegaLite() map[string]any {
	values := make([]object, len(f.marks))
	for i, m := range f.marks {
		values[i] = f.vegaLiteValue(m)
	}
	spec := object{
		"$schema":    "https://vega.github.io/schema/vega-lite/v5.json",
		"width":      f.width,
		"height":     f.height,
		"background": "transparent",
		"config":     object{"view": object{"stroke": nil}},
		"params":     append(f.across.vegaLiteParams("x"), f.up.vegaLiteParams("y")...),
		"data":       object{"values": values},
		"encoding":   object{"x": f.across.vegaLite("x"), "y": f.up.vegaLite("y")},
		"layer":      f.vegaLiteLayers(),
	}
	if title := f.vegaLiteTitle(); title != nil {
		spec["title"] = title
	}
	return spec
}

func (f *Figure) vegaLiteValue(m mark) object {
	value := object{"x": m.x, "y": m.y, "series": f.legend.labels[m.colour], "tooltip": m.tooltip}
	if f.shape == boxes {
		value["x2"], value["y2"] = m.x2, m.y2
	}
	if f.shape == areas {
		value["y2"] = m.y2
	}
	if f.shape == lines || f.shape == areas {
		value["run"], value["dot"] = m.run, m.hasDot
	}
	if m.caption != "" {
		value["caption"], value["ink"] = m.caption, m.ink
	}
	return value
}

func (f *Figure) vegaLiteTitle() object {
	var notes []string
	for _, note := range f.notes {
		notes = append(notes, heading(note))
	}
	title := object{"anchor": "start", "color": textColour, "subtitleColor": textColour, "offset": 10}
	switch {
	case f.chart.Title != "":
		title["text"], title["fontSize"] = heading(f.chart.Title), titleFontSize
		if notes != nil {
			title["subtitle"], title["subtitleFontSize"] = notes, fontSize
		}
	case notes != nil:
		title["text"], title["fontSize"], title["fontWeight"] = notes, fontSize, "normal"
	default:
		return nil
	}
	return title
}

// vegaLiteParams returns the ticks and their labels, as values for the axis to look up.
func (a axis) vegaLiteParams(channel string) []object {
	ticks, labels := []float64{}, []string{}
	for _, t := range a.ticks {
		ticks = append(ticks, t.at)
		labels = append(labels, t.label)
	}
	return []object{{"name": channel + "Ticks", "value": ticks}, {"name": channel + "Labels", "value": labels}}
}

func (a axis) vegaLite(channel string) object {
	scale := object{"domain": []float64{a.low, a.high}, "nice": false, "reverse": a.isFlipped}
	if a.isLog {
		scale["type"] = "log"
	} else {
		scale["zero"] = false
	}
	guide := object{
		"title": heading(a.title), "titleColor": textColour, "titleFontSize": fontSize, "titlePadding": labelGap,
		"values": object{"expr": channel + "Ticks"}, "tickCount": len(a.ticks) + 1, "ticks": false, "domain": false,
		"grid": a.hasGrid, "gridColor": textColour, "gridOpacity": gridOpacity,
		"labelExpr":  channel + "Labels[indexof(" + channel + "Ticks, datum.value)]",
		"labelColor": textColour, "labelFontSize": fontSize, "labelPadding": labelPadding,
		"labelLimit": 0, "labelOverlap": false, "labelFlush": false, "maxExtent": maxLabelExtent,
	}
	if a.isSlanted {
		guide["labelAngle"] = -slant
	}
	return object{"field": channel, "type": "quantitative", "scale": scale, "axis": guide, "stack": nil}
}

// maxLabelExtent keeps Vega from drawing an axis's title over long labels.
const maxLabelExtent = 4000

func (l legend) vegaLite() object {
	colour := object{
		"field": "series", "type": "nominal", "scale": object{"domain": l.labels, "range": l.colours}, "legend": nil,
	}
	if l.isShown {
		colour["legend"] = object{
			"title": heading(l.title), "titleColor": textColour, "titleFontSize": fontSize, "titleLimit": 0,
			"labelColor": textColour, "labelFontSize": fontSize, "labelLimit": 0,
			"symbolType": "square", "symbolOpacity": 1, "symbolStrokeWidth": 0,
		}
	}
	return colour
}

func (f *Figure) vegaLiteLayers() (layers []object) {
	field := func(name string) object { return object{"field": name} }
	add := func(mark, encoding object) {
		encoding["color"] = f.legend.vegaLite()
		encoding["description"] = field("tooltip")
		layers = append(layers, object{"mark": mark, "encoding": encoding})
	}
	dot := object{"type": "circle", "size": 4 * dotRadius * dotRadius, "opacity": dotOpacity}

	switch f.shape {
	case boxes:
		add(object{"type": "rect"}, object{"x2": field("x2"), "y2": field("y2"), "tooltip": field("tooltip")})
	case dots:
		add(dot, object{"tooltip": field("tooltip")})
	case areas:
		add(object{"type": "area", "opacity": f.areaOpacity()}, object{"y2": field("y2"), "detail": field("run")})
	}
	if f.hasLines() {
		add(object{"type": "line", "strokeWidth": lineWidth, "strokeJoin": "round"}, object{"detail": field("run")})
	}
	if f.shape == lines || f.shape == areas {
		// A dot that is not seen still has its tooltip.
		opacity := object{"condition": object{"test": "datum.dot", "value": 1}, "value": 0}
		add(dot, object{"tooltip": field("tooltip"), "opacity": opacity})
	}
	if f.marks[0].caption != "" {
		layers = append(layers, object{
			"transform": []object{
				{"calculate": "(datum.x + datum.x2) / 2", "as": "x"},
				{"calculate": "(datum.y + datum.y2) / 2", "as": "y"},
			},
			"mark":     object{"type": "text", "fontSize": fontSize, "color": object{"expr": "datum.ink"}},
			"encoding": object{"text": field("caption"), "description": field("caption")},
		})
	}
	return layers
}
