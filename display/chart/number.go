package chart

import (
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// extent is what an axis must know of the numbers that it measures.
type extent struct {
	interval
	hasFractions bool
}

func extentOf[T any](items []T, valueOf func(T) float64) extent {
	e := extent{interval: noValues}
	for _, item := range items {
		value := valueOf(item)
		e.cover(value)
		e.hasFractions = e.hasFractions || value != math.Trunc(value)
	}
	return e
}

// RoundStep returns the least of 1, 2 or 5 times a power of ten that is at least step.
func RoundStep(step float64) float64 {
	if step <= 0 || math.IsInf(step, 0) || math.IsNaN(step) {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(step)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*power >= step {
			return denoise(multiple * power)
		}
	}
	return denoise(10 * power)
}

// The most steps from one tick to the next along an axis.
const (
	stepsAcross = 12
	stepsUp     = 8
)

// ends is where an axis of numbers stops.
type ends bool

const (
	atValues ends = false
	atTicks  ends = true
)

// linearAxis returns an axis with ticks at round numbers, in about so many steps or fewer.
func linearAxis(title string, values extent, steps int, stop ends) axis {
	a := axis{title: title, interval: values.interval, hasGrid: true}
	areYears := !values.hasFractions && isYear(a.low) && isYear(a.high)
	const resolution = 1e-10 // finer ticks would need more digits than their labels have
	if a.length() <= max(a.magnitude()*resolution, 1/largest) {
		margin := max(1, a.magnitude()*resolution*float64(steps))
		if values.hasFractions {
			margin = max(a.magnitude()/10, 1/largest)
		}
		a.interval = interval{a.low - margin, a.high + margin}
	}

	step := RoundStep(a.length() / float64(steps))
	if !values.hasFractions {
		step = max(step, 1)
	}
	if stop == atTicks {
		a.low = denoise(math.Floor(denoise(a.low/step)) * step)
		a.high = denoise(math.Ceil(denoise(a.high/step)) * step)
	}

	label := spell
	switch {
	case areYears:
		label = func(year float64) string { return strconv.Itoa(int(year)) }
	case a.magnitude() >= 1e6 && step >= a.magnitude()/1000:
		label = spellShort
	}
	for n := math.Ceil(denoise(a.low / step)); n <= denoise(a.high/step); n++ {
		at := denoise(n * step)
		a.ticks = append(a.ticks, tick{at, label(at)})
	}
	return a
}

// greatestExponent is that of a power of ten above every value, whose multiples are still finite.
const greatestExponent = 306

// logAxis returns an axis with ticks at powers of ten, and between them if they are few.
func logAxis(title string, values interval, steps int) axis {
	first := math.Floor(denoise(math.Log10(values.low)))
	last := max(first+1, math.Ceil(denoise(math.Log10(values.high))))
	stride := math.Ceil((last - first) / float64(steps))
	multiples := []float64{1}
	if 3*(last-first) <= float64(steps) {
		multiples = []float64{1, 2, 5}
	}

	a := axis{title: title + " (log scale)", isLog: true, hasGrid: true}
	for exponent := first; a.high < values.high || len(a.ticks) < 2; exponent += stride {
		for _, multiple := range multiples {
			at := denoise(multiple * math.Pow(10, min(exponent, greatestExponent)))
			if at <= values.low {
				a.ticks = nil
			} else if a.high >= values.high && len(a.ticks) > 1 {
				break
			}
			a.ticks = append(a.ticks, tick{at, spellShort(at)})
			a.interval = interval{a.ticks[0].at, at}
		}
	}
	return a
}

// numberAxis is linearAxis or logAxis.
func numberAxis(title string, values extent, log bool, steps int, stop ends) axis {
	if log {
		return logAxis(title, values.interval, steps)
	}
	return linearAxis(title, values, steps, stop)
}

// fitAcross returns the axis with the most steps whose labels have room.
func fitAcross(length float64, axisOf func(steps int) axis) axis {
	a := axisOf(stepsAcross)
	for steps := stepsAcross - 1; steps > 1 && !a.fitsFlat(length); steps-- {
		a = axisOf(steps)
	}
	return a
}

// significantDigits leaves out those in which the errors of binary arithmetic show.
const significantDigits = 13

func denoise(n float64) float64 { return inDigits(n, significantDigits) }

func inThreeDigits(n float64) float64 { return inDigits(n, 3) }

func inDigits(n float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(n, 'g', digits, 64), 64) // which was just formatted
	return rounded
}

var superscripts = strings.NewReplacer(
	"-", "⁻", "0", "⁰", "1", "¹", "2", "²", "3", "³", "4", "⁴", "5", "⁵", "6", "⁶", "7", "⁷", "8", "⁸", "9", "⁹")

// spell writes a number in full, as 1,250,000, unless it would be mostly zeros.
func spell(n float64) string {
	size := math.Abs(n)
	switch {
	case size == 0:
		return "0"
	case size >= 1e15 || size < 1e-6:
		mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(denoise(n), 'e', -1, 64), "e")
		power, _ := strconv.Atoi(exponent)
		return mantissa + "×10" + superscripts.Replace(strconv.Itoa(power))
	case n == math.Trunc(n):
		return humanize.Commaf(n)
	default:
		return humanize.Commaf(denoise(n))
	}
}

// spellShort writes a round number with a letter for its thousands, as 1.25M.
func spellShort(n float64) string {
	unit := 1e3
	for _, letter := range []string{"K", "M", "B", "T"} {
		if size := math.Abs(n); size >= unit && size < 1e3*unit {
			return spell(n/unit) + letter
		}
		unit *= 1e3
	}
	return spell(n)
}
