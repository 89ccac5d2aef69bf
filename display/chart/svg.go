package chart

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The room for what surrounds a chart, in pixels.
const (
	padding      = 8
	labelPadding = 8
	lineHeight   = 16
	legendOffset = 18
	swatchSize   = 10
)

// SVG returns the figure as an image, which exported notebooks show.
func (f *Figure) SVG() string {
	s := &svg{Figure: f}
	left, top := s.leftMargin(), s.topMargin()
	width := max(left+f.width+s.rightMargin(), s.headingWidth()) + padding
	height := top + max(f.height+s.labelDepth()+2*lineHeight, lineHeight*float64(len(f.legend.labels)+1))

	s.add(`<svg xmlns="http://www.w3.org/2000/svg" width="%.0f" height="%.0f" viewBox="0 0 %.0[1]f %.0[2]f" `+
		`font-family="sans-serif" font-size="%d" fill="%s">`, width, height, fontSize, textColour)
	s.drawHeading()
	s.add(`<g transform="translate(%.1f %.1f)">`, left, top)
	s.drawAxisAcross()
	s.drawAxisUp(left)
	s.drawMarks()
	s.drawLegend()
	s.add("</g></svg>")
	return s.markup.String()
}

type svg struct {
	*Figure
	markup strings.Builder
}

func (s *svg) add(format string, args ...any) { fmt.Fprintf(&s.markup, format, args...) }

// text writes a label whose middle is at the height y, turned by some degrees.
func (s *svg) text(x, y float64, anchor string, angle int, attributes, text string) {
	if angle != 0 {
		attributes += fmt.Sprintf(` transform="rotate(%d %.1f %.1f)"`, angle, x, y)
	}
	s.add(`<text x="%.1f" y="%.1f" dy="0.35em" text-anchor="%s"%s>%s</text>`,
		x, y, anchor, attributes, html.EscapeString(text))
}

const bold = ` font-weight="bold"`

// boldWidth is how much wider bold text is.
const boldWidth = 1.15

func (s *svg) x(value float64) float64 { return s.across.share(value) * s.width }
func (s *svg) y(value float64) float64 { return (1 - s.up.share(value)) * s.height }

// slanted returns how far a slanted label reaches down, and to the left.
func slanted(width float64) float64 { return width * math.Sin(slant*math.Pi/180) }

func (s *svg) leftMargin() float64 {
	margin := lineHeight + labelGap + s.up.widestLabel() + labelPadding
	for _, t := range s.across.ticks {
		reach := textWidth(t.label) / 2
		if s.across.isSlanted {
			reach = slanted(textWidth(t.label))
		}
		margin = max(margin, reach-s.x(t.at))
	}
	return padding + max(margin, (boldWidth*textWidth(heading(s.across.title))-s.width)/2)
}

func (s *svg) rightMargin() float64 {
	margin := max(s.across.widestLabel()/2, (boldWidth*textWidth(heading(s.across.title))-s.width)/2)
	if s.legend.isShown {
		margin = max(margin, legendOffset+boldWidth*textWidth(heading(s.legend.title)))
		for _, label := range s.legend.labels {
			margin = max(margin, legendOffset+lineHeight+textWidth(label))
		}
	}
	return margin
}

func (s *svg) topMargin() float64 {
	margin := float64(2*padding + lineHeight*len(s.notes))
	if s.chart.Title != "" {
		margin += lineHeight + padding
	}
	return max(margin, (boldWidth*textWidth(heading(s.up.title))-s.height)/2)
}

// labelDepth returns how far the labels reach below the chart.
func (s *svg) labelDepth() float64 {
	if s.across.isSlanted {
		return labelPadding + fontSize + slanted(s.across.widestLabel())
	}
	return labelPadding + fontSize
}

func (s *svg) headingWidth() float64 {
	width := boldWidth * textWidth(heading(s.chart.Title)) * titleFontSize / fontSize
	for _, note := range s.notes {
		width = max(width, textWidth(heading(note)))
	}
	return padding + width
}

func (s *svg) drawHeading() {
	y := float64(padding)
	if s.chart.Title != "" {
		size := fmt.Sprintf(` font-size="%d"`, titleFontSize)
		s.text(padding, y+padding/2, "start", 0, bold+size, heading(s.chart.Title))
		y += lineHeight + padding
	}
	for _, note := range s.notes {
		s.text(padding, y, "start", 0, "", heading(note))
		y += lineHeight
	}
}

func (s *svg) gridLine(path string, args ...any) {
	s.add(`<path d="%s" stroke="%s" stroke-opacity="%g"/>`, fmt.Sprintf(path, args...), textColour, gridOpacity)
}

func (s *svg) drawAxisAcross() {
	anchor, angle := "middle", 0
	if s.across.isSlanted {
		anchor, angle = "end", -slant
	}
	for _, t := range s.across.ticks {
		if s.across.hasGrid {
			s.gridLine("M%.1f 0v%.1f", s.x(t.at), s.height)
		}
		s.text(s.x(t.at), s.height+labelPadding+fontSize/2, anchor, angle, "", t.label)
	}
	s.text(s.width/2, s.height+s.labelDepth()+lineHeight, "middle", 0, bold, heading(s.across.title))
}

func (s *svg) drawAxisUp(margin float64) {
	for _, t := range s.up.ticks {
		if s.up.hasGrid {
			s.gridLine("M0 %.1fh%.1f", s.y(t.at), s.width)
		}
		s.text(-labelPadding, s.y(t.at), "end", 0, "", t.label)
	}
	s.text(padding+fontSize/2-margin, s.height/2, "middle", -90, bold, heading(s.up.title))
}

func (s *svg) drawMarks() {
	if s.shape == boxes {
		for _, m := range s.marks {
			s.drawBox(m)
		}
		return
	}
	for run := range s.runs() {
		s.drawRun(run)
	}
	for _, m := range s.marks {
		if m.hasDot {
			s.drawDot(m)
		}
	}
}

func (s *svg) drawBox(m mark) {
	x, y, x2, y2 := s.x(m.x), s.y(m.y), s.x(m.x2), s.y(m.y2)
	s.add(`<rect x="%.2f" y="%.2f" width="%.2f" height="%.2f" fill="%s"/>`,
		min(x, x2), min(y, y2), math.Abs(x2-x), math.Abs(y2-y), s.legend.colours[m.colour])
	if m.caption != "" {
		s.text((x+x2)/2, (y+y2)/2, "middle", 0, ` fill="`+m.ink+`"`, m.caption)
	}
}

func (s *svg) drawDot(m mark) {
	opacity := 1.0
	if s.shape == dots {
		opacity = dotOpacity
	}
	s.add(`<circle cx="%.1f" cy="%.1f" r="%d" fill="%s" fill-opacity="%g"/>`,
		s.x(m.x), s.y(m.y), dotRadius, s.legend.colours[m.colour], opacity)
}

func (s *svg) drawRun(run []mark) {
	tops, bases := make([]string, len(run)), make([]string, len(run))
	for i, m := range run {
		tops[i] = fmt.Sprintf("%.1f,%.1f", s.x(m.x), s.y(m.y))
		bases[len(run)-1-i] = fmt.Sprintf("%.1f,%.1f", s.x(m.x), s.y(m.y2))
	}
	colour := s.legend.colours[run[0].colour]
	if s.shape == areas {
		s.add(`<polygon points="%s" fill="%s" fill-opacity="%g"/>`,
			strings.Join(append(tops, bases...), " "), colour, s.areaOpacity())
	}
	if s.hasLines() {
		s.add(`<polyline points="%s" fill="none" stroke="%s" stroke-width="%d" stroke-linejoin="round"/>`,
			strings.Join(tops, " "), colour, lineWidth)
	}
}

func (s *svg) drawLegend() {
	if !s.legend.isShown {
		return
	}
	x, y := s.width+legendOffset, float64(fontSize/2)
	if s.legend.title != "" {
		s.text(x, y, "start", 0, bold, heading(s.legend.title))
		y += lineHeight
	}
	for i, label := range s.legend.labels {
		s.add(`<path d="M%.1f %.1fh%[3]dv%[3]dh-%[3]dz" fill="%s"/>`,
			x, y-swatchSize/2, swatchSize, s.legend.colours[i])
		s.text(x+lineHeight, y, "start", 0, "", label)
		y += lineHeight
	}
}
