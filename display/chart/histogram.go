package chart

import "math"

const binShare = 0.96

func (f *Figure) layOutHistogram() error {
	data, err := f.colourSeries()
	if err != nil {
		return err
	}
	c := f.chart
	placeByValue(data, Numbers)
	sortByPlace(data)
	for i, d := range data {
		data[i] = f.centreBin(d)
	}
	f.keepDrawable(data)
	if f.IsEmpty() {
		return nil
	}

	f.markBars(c.BinWidth, binShare)
	first, last := f.data[0].x, f.data[len(f.data)-1].x
	xs := extent{interval{first - c.BinWidth/2, last + c.BinWidth/2}, c.ValueStep < 1}
	switch {
	case c.LogX:
		xs.interval = interval{math.Pow(10, xs.low), math.Pow(10, xs.high)}
		for i, m := range f.marks {
			f.marks[i].x, f.marks[i].x2 = math.Pow(10, m.x), math.Pow(10, m.x2)
		}
	case f.hasBinForEachValue():
		xs.interval = interval{first, last}
	}
	f.across = fitAcross(f.width, func(steps int) axis { return numberAxis(c.X, xs, c.LogX, steps, atValues) })
	f.across.hasGrid = false
	if f.hasBinForEachValue() {
		f.across.cover(first - c.BinWidth/2)
		f.across.cover(last + c.BinWidth/2)
	}
	f.measureUp(true)
	return nil
}

func (f *Figure) hasBinForEachValue() bool { return f.chart.BinWidth == f.chart.ValueStep }

// centreBin moves a datum from the start of its bin to the middle, and labels it with the values that the bin holds.
func (f *Figure) centreBin(d datum) datum {
	start, end := d.x, d.x+f.chart.BinWidth
	switch {
	case f.hasBinForEachValue():
		d.X = spell(start)
		return d
	case f.chart.ValueStep > 0:
		d.X = spell(start) + " to " + spell(end-f.chart.ValueStep)
	case f.chart.LogX:
		d.X = spellPower(start) + " to " + spellPower(end)
	default:
		d.X = spell(start) + " to " + spell(end)
	}
	d.x += f.chart.BinWidth / 2
	return d
}

func spellPower(exponent float64) string { return spell(inThreeDigits(math.Pow(10, exponent))) }
