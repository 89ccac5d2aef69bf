package chart

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// null is how a table spells a missing value.
const null = "NULL"

// ranking gives each label its place in an order that the labels themselves tell, as months and numbers do.
type ranking map[string][]float64

func (r ranking) compare(a, b string) int { return slices.Compare(r[a], r[b]) }

// naturalOrder returns the ranking of some labels, or nil if they tell none. NULL comes last.
func naturalOrder(labels []string) ranking {
	known := withoutNull(labels)
	if len(known) == 0 {
		return nil
	}
	for _, rank := range []func([]string) ranking{byNumber, byCalendar, byWeekday, byLowerBound, byAmount, byParts} {
		if r := rank(known); r != nil {
			r[null] = []float64{math.Inf(1)}
			return r
		}
	}
	return nil
}

// numberedPeriod matches such labels as 2025-03, 2025 Q1, Q1 and week 9.
var numberedPeriod = regexp.MustCompile(`(?i)^(\d{4}\b|(q|w|fy|week|day|month) ?\d)`)

// AreTimes reports whether some labels name dates, months, weekdays or other periods.
func AreTimes(labels []string) bool {
	known := withoutNull(labels)
	isNumbered := !slices.ContainsFunc(known, func(label string) bool { return !numberedPeriod.MatchString(label) })
	return len(known) > 0 && (isNumbered || byCalendar(known) != nil || byWeekday(known) != nil)
}

func withoutNull(labels []string) []string {
	return slices.DeleteFunc(slices.Clone(labels), func(label string) bool { return label == null })
}

// rankAll returns nil unless key knows every label.
func rankAll(labels []string, key func(string) []float64) ranking {
	r := ranking{}
	for _, label := range labels {
		r[label] = key(strings.TrimSpace(label))
		if r[label] == nil {
			return nil
		}
	}
	return r
}

func byNumber(labels []string) ranking {
	return rankAll(labels, func(label string) []float64 {
		n, err := strconv.ParseFloat(label, 64)
		if err != nil {
			return nil
		}
		return []float64{n}
	})
}

var calendarLayouts = func() []string {
	layouts := []string{
		"Jan", "Jan 2006", "Jan-2006", "Jan 06", "Jan-06", "Jan '06", "2006 Jan", "2006-Jan", "Jan 2", "2 Jan", "2-Jan",
		"1/2006", "1-2006", "1.2006", "1/06", "1/2", "2/1", "3 PM", "3PM", "3:04 PM", "15:04", "15:04:05",
	}
	for _, date := range []string{
		"Jan 2, 2006", "2 Jan 2006", "2-Jan-2006", "2-Jan-06", "2.1.2006", "2.1.06",
		"2/1/2006", "1/2/2006", "2/1/06", "1/2/06", "2-1-2006", "1-2-2006",
	} {
		layouts = append(layouts, date, date+" 15:04", date+" 15:04:05")
	}
	return layouts
}()

// longMonth matches the name of a month in capitals and in more than three letters.
var longMonth = regexp.MustCompile(
	`\b(JANUARY|FEBRUARY|MARCH|APRIL|JUNE|JULY|AUGUST|SEPT|SEPTEMBER|OCTOBER|NOVEMBER|DECEMBER)\b`)

func withShortMonths(label string) string {
	return longMonth.ReplaceAllStringFunc(strings.ToUpper(label), func(month string) string { return month[:3] })
}

// byCalendar knows dates that are not written from the year down.
// Of several readings, as of "Jan 23" or 01/02/2025, it takes the one whose dates lie most evenly and closely.
func byCalendar(labels []string) (best ranking) {
	bestScore := []float64{math.Inf(1)}
	for _, layout := range calendarLayouts {
		var times []float64
		r := rankAll(labels, func(label string) []float64 {
			t, err := time.Parse(layout, withShortMonths(label))
			if err != nil {
				return nil
			}
			times = append(times, float64(t.Unix()))
			return []float64{float64(t.Unix())}
		})
		if r == nil {
			continue
		}
		times = slices.Compact(slices.Sorted(slices.Values(times)))
		span := times[len(times)-1] - times[0]
		if score := []float64{math.Round(span / leastGap(times)), span}; slices.Compare(score, bestScore) < 0 {
			best = r
			bestScore = score
		}
	}
	return best
}

var weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}

func byWeekday(labels []string) ranking {
	return rankAll(labels, func(label string) []float64 {
		day := slices.IndexFunc(weekdays, func(name string) bool {
			return len(label) >= len("mon") && strings.HasPrefix(name, strings.ToLower(label))
		})
		if day < 0 {
			return nil
		}
		return []float64{float64(day)}
	})
}

// band matches a range of values: <18, 18-29, 30 to 64, 65+.
var band = regexp.MustCompile(`^(?:([<>])=? ?(\d+)|(\d+) ?(?:\+|(?:-|–|to) ?\d+))$`)

func byLowerBound(labels []string) ranking {
	if !slices.ContainsFunc(labels, func(label string) bool { return strings.ContainsAny(label, "<>+") }) {
		return nil // 12-2024 is no range, and byParts orders those that are
	}
	return rankAll(labels, func(label string) []float64 {
		parts := band.FindStringSubmatch(label)
		if parts == nil {
			return nil
		}
		bound, _ := strconv.ParseFloat(cmp.Or(parts[2], parts[3]), 64) // digits alone
		return []float64{bound, map[string]float64{"<": -1, ">": 1}[parts[1]]}
	})
}

var (
	// amount is a number within text, with its sign where a hyphen can be nothing else.
	amount = regexp.MustCompile(`(^-|\B-)?\d+(,\d{3})*(\.\d+)?`)
	digits = regexp.MustCompile(`\d+`)

	largestFirst = regexp.MustCompile(`^\D*(\d{4}\D|\d+ ?(-|–|to) ?\d+\D*$|\d+(\.\d+){2})`) // 2025-W01, 10-19, 1.2.10
	yearLast     = regexp.MustCompile(`(?i)^[QHW]\d+\D+(\d\d){1,2}$`)                       // Q1 2025, H2 FY24
)

// numbersIn returns what ranks labels by their numbers, if they are otherwise alike.
func numbersIn(labels []string, number *regexp.Regexp) ranking {
	patternOf := func(label string) string { return number.ReplaceAllString(strings.TrimSpace(label), "0") }
	pattern := patternOf(labels[0])
	return rankAll(labels, func(label string) (key []float64) {
		if patternOf(label) != pattern {
			return nil
		}
		for _, written := range number.FindAllString(label, -1) {
			n, _ := strconv.ParseFloat(strings.ReplaceAll(written, ",", ""), 64) // which the pattern has checked
			key = append(key, n)
		}
		return key
	})
}

// byAmount knows labels that differ only in one number, such as "week 9" or "-0.25%".
func byAmount(labels []string) ranking {
	if r := numbersIn(labels, amount); len(r[labels[0]]) == 1 {
		return r
	}
	return nil
}

// byParts knows labels of several numbers, where it is plain which counts most.
func byParts(labels []string) ranking {
	r := numbersIn(labels, digits)
	switch {
	case largestFirst.MatchString(labels[0]):
		return r
	case yearLast.MatchString(labels[0]):
		for _, key := range r {
			slices.Reverse(key)
		}
		return r
	default:
		return nil
	}
}

func isYear(n float64) bool { return n == math.Trunc(n) && n >= 1700 && n <= 2200 }

// fewestAlphabetical is how many labels it takes to tell an order by their spelling from chance.
const fewestAlphabetical = 3

// keepsItsOrder reports whether the points of one series, whose order was asked for, are to stay out of r's.
func (r ranking) keepsItsOrder(kind Kind, labels []string, heights []float64) bool {
	labels = slices.Compact(withoutNull(labels))
	isByHeight := isMonotonic(heights, cmp.Compare)
	switch {
	case slices.IsSortedFunc(labels, r.compare):
		return false
	case kind == Line || kind == Area:
		// Out of order, a line would draw a trend that is not there.
		return r.wrapsAround(labels) || !isByHeight && !isMonotonic(labels, r.compare) && !isAlphabetical(labels)
	default:
		return isByHeight || !isAlphabetical(labels)
	}
}

// isAlphabetical finds an ORDER BY over the names of months or the like, whose order nobody means.
func isAlphabetical(labels []string) bool {
	return len(labels) >= fewestAlphabetical && slices.IsSorted(labels)
}

func isMonotonic[T any](values []T, compare func(a, b T) int) bool {
	descending := func(a, b T) int { return compare(b, a) }
	return slices.IsSortedFunc(values, compare) || slices.IsSortedFunc(values, descending)
}

// wrapsAround reports whether some labels are in r's order but for where they start, as a fiscal year's months are.
func (r ranking) wrapsAround(labels []string) bool {
	first := slices.Index(labels, slices.MinFunc(labels, r.compare))
	return first > 0 && slices.IsSortedFunc(slices.Concat(labels[first:], labels[:first]), r.compare)
}
