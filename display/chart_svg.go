package display

import (
	"fmt"
	"html"
	"math"
	"strings"
	"time"

	"github.com/rivo/uniseg"
)

// The size of a chart's plot, and the room around it for axes and legend, in pixels.
const (
	plotWidth, plotHeight = 560, 280
	marginLeft, marginTop = 80, 12
	marginRight           = 150
	marginBottom          = 48
	slantedRoom           = 52 // more below, for labels that are too wide to lie flat
	characterWidth        = 6
	legendLine            = 16
	axisTicks             = 6
	labelWidth            = 20 // in characters
)

func (l layout) x(value float64) float64 { return l.xs.share(value) * plotWidth }
func (l layout) y(value float64) float64 { return (1 - l.ys.share(value)) * plotHeight }

func (l layout) svg() string {
	var b strings.Builder
	width := marginLeft + plotWidth + marginRight
	height := marginTop + plotHeight + marginBottom + l.roomBelow()
	const font = `font-family="sans-serif" font-size="11" fill="#888"`
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" %s>`, width, height, font)
	fmt.Fprintf(&b, `<g transform="translate(%d %d)">`, marginLeft, marginTop)

	l.drawAxes(&b)
	for series, name := range l.series {
		colour := palette[series%len(palette)]
		l.drawSeries(&b, series, colour)
		if top := float64(legendLine * (series + 1)); l.Color != "" && top < plotHeight {
			fmt.Fprintf(&b, `<circle cx="%d" cy="%g" r="5" fill="%s"/>`, plotWidth+16, top+4, colour)
			svgText(&b, plotWidth+26, top+8, "start", name)
		}
	}
	svgText(&b, plotWidth+10, 8, "start", l.Color)
	return b.String() + "</g></svg>"
}

func svgText(b *strings.Builder, x, y float64, anchor, text string) {
	// XML has no way to spell control characters.
	printable := strings.Map(func(r rune) rune { return max(r, ' ') }, text)
	escaped := html.EscapeString(shorten(printable, labelWidth))
	fmt.Fprintf(b, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`, x, y, anchor, escaped)
}

func (l layout) drawAxes(b *strings.Builder) {
	for _, tick := range l.ys.ticks(1) {
		fmt.Fprintf(b, `<path d="M0 %.1fh%d" stroke="#888" stroke-opacity="0.25"/>`, l.y(tick), plotWidth)
		svgText(b, -6, l.y(tick)+4, "end", figure(tick))
	}

	label := func(x float64, text string) { svgText(b, l.x(x), plotHeight+16, "middle", text) }
	switch l.Scale {
	case Categories:
		l.drawCategories(b)
	case Times:
		unit, layout := 24*time.Hour, time.DateOnly
		if l.xs.high-l.xs.low < float64(axisTicks*unit.Milliseconds()) {
			unit, layout = time.Minute, "Jan 2 15:04"
		}
		for _, tick := range l.xs.ticks(float64(unit.Milliseconds())) {
			label(tick, time.UnixMilli(int64(tick)).UTC().Format(layout))
		}
	default:
		for _, tick := range l.xs.ticks(1) {
			label(tick, figure(tick))
		}
	}

	svgText(b, plotWidth/2, float64(plotHeight+38+l.roomBelow()), "middle", l.X)
	b.WriteString(`<g transform="rotate(-90)">`)
	svgText(b, -plotHeight/2, 14-marginLeft, "middle", l.Y)
	b.WriteString("</g>")
}

func (l layout) roomBelow() int {
	for _, label := range l.labels {
		if characterWidth*min(labelWidth, uniseg.StringWidth(label))*len(l.labels) > plotWidth {
			return slantedRoom
		}
	}
	return 0
}

func (l layout) drawCategories(b *strings.Builder) {
	const mostSlanted = plotWidth / 24
	if l.roomBelow() == 0 {
		for i, label := range l.labels {
			svgText(b, l.x(float64(i)), plotHeight+16, "middle", label)
		}
		return
	}
	for i := 0; i < len(l.labels); i += (len(l.labels)-1)/mostSlanted + 1 {
		fmt.Fprintf(b, `<g transform="translate(%.1f %d) rotate(-30)">`, l.x(float64(i))+4, plotHeight+14)
		svgText(b, 0, 0, "end", l.labels[i])
		b.WriteString("</g>")
	}
}

// ticks returns round multiples of unit within i.
func (i interval) ticks(unit float64) (ticks []float64) {
	step := unit * RoundStep((i.high-i.low)/unit/axisTicks)
	first := math.Ceil(i.low / step)
	for n := 0.0; n <= axisTicks && (first+n)*step <= i.high; n++ {
		ticks = append(ticks, (first+n)*step)
	}
	return ticks
}

func (l layout) drawSeries(b *strings.Builder, series int, colour string) {
	var path []string
	var first, last float64
	for _, m := range l.marks {
		if m.series != series {
			continue
		}
		last = l.x(m.X)
		switch {
		case l.hasBars():
			left, right := l.x(m.X-0.45), l.x(m.X+0.45)
			if l.Kind == Histogram {
				left = last
				right = l.x(m.X + l.BinWidth*0.97)
			}
			base, top := l.y(m.base), l.y(m.top)
			fmt.Fprintf(b, `<path d="M%.1f %.1fV%.1fH%.1fV%.1[2]fz" fill="%[5]s"/>`, left, base, top, right, colour)
		case l.Kind == Scatter:
			fmt.Fprintf(b, `<circle cx="%.1f" cy="%.1f" r="3" fill="%s" fill-opacity="0.7"/>`, last, l.y(m.top), colour)
		case path == nil:
			first = last
			fallthrough
		default:
			path = append(path, fmt.Sprintf("%.1f %.1f", last, l.y(m.top)))
		}
	}

	outline := strings.Join(path, "L")
	switch l.Kind {
	case Line:
		fmt.Fprintf(b, `<path d="M%s" fill="none" stroke="%s" stroke-width="2"/>`, outline, colour)
	case Area:
		fmt.Fprintf(b, `<path d="M%sV%.1fH%.1fz" fill="%s" fill-opacity="0.6"/>`, outline, l.y(0), first, colour)
	}
}
