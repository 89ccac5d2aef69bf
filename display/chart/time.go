package chart

import (
	"math"
	"slices"
	"time"
)

// parseTime reads a date, a timestamp or a month as if it were in UTC,
// so that every viewer sees the clock that the table shows.
func parseTime(text string) (time.Time, bool) {
	for _, layout := range []string{
		time.DateOnly, time.DateTime, "2006-01", "2006-01-02 15:04", "2006-01-02 15", "2006-01-02T15:04:05",
	} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

func timeAt(milliseconds float64) time.Time { return time.UnixMilli(int64(milliseconds)).UTC() }

const (
	day   = 24 * time.Hour
	month = 30 * day // roughly
)

// period is the time from one tick to the next: a duration, or else months.
type period struct {
	duration time.Duration
	months   int
}

var periods = func() (all []period) {
	add := func(unit time.Duration, multiples ...time.Duration) {
		for _, multiple := range multiples {
			all = append(all, period{duration: multiple * unit})
		}
	}
	add(time.Millisecond, 1, 2, 5, 10, 20, 50, 100, 200, 500)
	add(time.Second, 1, 2, 5, 10, 15, 30)
	add(time.Minute, 1, 2, 5, 10, 15, 30)
	add(time.Hour, 1, 2, 3, 6, 12)
	add(day, 1, 2, 7, 14)
	for _, months := range []int{1, 2, 3, 6} {
		all = append(all, period{months: months})
	}
	for _, years := range []int{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000} {
		all = append(all, period{months: 12 * years})
	}
	return all
}()

func (p period) milliseconds() float64 {
	return float64(p.duration.Milliseconds() + int64(p.months)*month.Milliseconds())
}

// start returns the beginning of the period in which t lies. Weeks begin on Monday, as Go's time does.
func (p period) start(t time.Time) time.Time {
	if p.months == 0 {
		return t.Truncate(p.duration)
	}
	months := (12*t.Year() + int(t.Month()) - 1) / p.months * p.months
	return time.Date(months/12, time.Month(months%12+1), 1, 0, 0, 0, 0, time.UTC)
}

func (p period) after(t time.Time) time.Time { return t.AddDate(0, p.months, 0).Add(p.duration) }

// label names a tick, and leaves out the year or the day if the tick before it has said that.
func (p period) label(t, previous time.Time) string {
	isNewYear := previous.IsZero() || t.Year() != previous.Year()
	date := "Jan 2"
	if isNewYear {
		date = "Jan 2, 2006"
	}
	switch {
	case p.months >= 12:
		return t.Format("2006")
	case p.months > 0 && isNewYear:
		return t.Format("Jan 2006")
	case p.months > 0:
		return t.Format("Jan")
	case p.duration >= day:
		return t.Format(date)
	}

	clock := "15:04"
	if p.duration < time.Minute {
		clock = "15:04:05.999"
	}
	if isNewYear || t.YearDay() != previous.YearDay() {
		return t.Format(date + " " + clock)
	}
	return t.Format(clock)
}

var (
	yearly  = period{months: 12}
	monthly = period{months: 1}
	daily   = period{duration: day}
)

// grainOf returns the longest period at whose starts all the times lie.
func grainOf(times []time.Time) period {
	for _, p := range []period{yearly, monthly, daily, {duration: time.Minute}, {duration: time.Second}} {
		if !slices.ContainsFunc(times, func(t time.Time) bool { return !p.start(t).Equal(t) }) {
			return p
		}
	}
	return periods[0]
}

// stepOf returns the longest period that leads from each of some times, which are in order, to all later ones.
func stepOf(times []time.Time) period {
	isMonthly := grainOf(times).months > 0
	var step int64
	for i := 1; i < len(times); i++ {
		from, to := times[i-1], times[i]
		gap := to.UnixMilli() - from.UnixMilli()
		if isMonthly {
			gap = int64(12*(to.Year()-from.Year()) + int(to.Month()-from.Month()))
		}
		for gap != 0 { // Euclid's algorithm
			step, gap = gap, step%gap
		}
	}
	if isMonthly {
		return period{months: int(step)}
	}
	return period{duration: time.Duration(step) * time.Millisecond}
}

// timeAxis returns an axis with ticks where the calendar or the clock has them, and never finer than the data.
func timeAxis(title string, span interval, grain period, steps int) axis {
	a := axis{title: title, interval: span, hasGrid: true}
	if a.length() == 0 {
		a.interval = interval{a.low - grain.milliseconds()/2, a.high + grain.milliseconds()/2}
	}
	shortest := max(grain.milliseconds(), a.length()/float64(steps+1))
	p := periods[len(periods)-1]
	if i := slices.IndexFunc(periods, func(p period) bool { return p.milliseconds() >= shortest }); i >= 0 {
		p = periods[i]
	}

	var previous time.Time
	for t := p.start(timeAt(math.Ceil(a.low))); float64(t.UnixMilli()) <= a.high; t = p.after(t) {
		if at := float64(t.UnixMilli()); at >= a.low {
			a.ticks = append(a.ticks, tick{at, p.label(t, previous)})
			previous = t
		}
	}
	return a
}

// shortenDates drops what says nothing from labels that are all times, such as the day and the clock of whole months.
func shortenDates(labels []string) []string {
	times := make([]time.Time, len(labels))
	for i, label := range labels {
		var ok bool
		times[i], ok = parseTime(label)
		if !ok && label != null {
			return labels
		}
	}
	layout := map[period]string{yearly: "2006", monthly: "Jan 2006", daily: time.DateOnly}[grainOf(times)]
	if layout == "" || len(labels) == 1 {
		return labels
	}

	short := slices.Clone(labels)
	for i, t := range times {
		if labels[i] != null {
			short[i] = t.Format(layout)
		}
	}
	return short
}
