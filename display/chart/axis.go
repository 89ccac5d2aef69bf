package chart

import "math"

// interval is the numbers from low to high.
type interval struct{ low, high float64 }

var noValues = interval{math.Inf(1), math.Inf(-1)}

func (i *interval) cover(value float64) {
	i.low = min(i.low, value)
	i.high = max(i.high, value)
}

func (i interval) length() float64 { return i.high - i.low }

// magnitude returns the greatest distance from zero.
func (i interval) magnitude() float64 { return max(math.Abs(i.low), math.Abs(i.high)) }

// axis is a scale with its ticks.
type axis struct {
	interval
	title     string
	ticks     []tick
	isLog     bool
	isFlipped bool // it runs from the top down
	isSlanted bool // its labels are
	hasGrid   bool
}

type tick struct {
	at    float64
	label string
}

// share returns how far along the axis a value lies.
func (a axis) share(value float64) float64 {
	share := (value - a.low) / a.length()
	if a.isLog {
		share = (math.Log(value) - math.Log(a.low)) / (math.Log(a.high) - math.Log(a.low))
	}
	if a.isFlipped {
		return 1 - share
	}
	return share
}

// fitsFlat reports whether the labels have room side by side, on an axis of some length.
func (a axis) fitsFlat(length float64) bool {
	end := math.Inf(-1)
	for _, t := range a.ticks {
		middle, width := a.share(t.at)*length, textWidth(t.label)
		if middle-width/2 < end+labelGap {
			return false
		}
		end = middle + width/2
	}
	return true
}

func (a axis) widestLabel() (widest float64) {
	for _, t := range a.ticks {
		widest = max(widest, textWidth(t.label))
	}
	return widest
}
