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
	for _, rank := range []func([]string) ranking{byNumber, byCalendar, byWeekday, byLowerBound, byDigits} {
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

var calendarLayouts = []string{
	"Jan", "January", "Jan 2006", "January 2006", "Jan-2006", "Jan-06", "2006 Jan", "2006-Jan", "2006 January",
	"Jan 2", "January 2", "2 Jan", "2 January", "Jan 2, 2006", "January 2, 2006", "2 Jan 2006", "2 January 2006",
	"2-Jan-2006", "2.1.2006", "2/1/2006", "1/2/2006", "2-1-2006", "1-2-2006", "3 PM", "3PM", "3:04 PM",
}

// byCalendar knows dates that are not written from the year down.
// Where the day and the month could be either way round, it takes the reading that spans less time.
func byCalendar(labels []string) (best ranking) {
	shortest := math.Inf(1)
	for _, layout := range calendarLayouts {
		span := noValues
		r := rankAll(labels, func(label string) []float64 {
			t, err := time.Parse(layout, strings.ToUpper(label))
			if err != nil {
				return nil
			}
			span.cover(float64(t.Unix()))
			return []float64{float64(t.Unix())}
		})
		if r != nil && span.length() < shortest {
			best = r
			shortest = span.length()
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
		return nil // 12-2024 is no range, and byDigits orders those that are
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

var digits = regexp.MustCompile(`\d+`)

// byDigits knows labels that differ only in their numbers, such as "week 9" or "Q1 2025". A year counts first.
func byDigits(labels []string) ranking {
	patternOf := func(label string) string { return digits.ReplaceAllString(strings.TrimSpace(label), "0") }
	pattern := patternOf(labels[0])
	r := rankAll(labels, func(label string) (key []float64) {
		if patternOf(label) != pattern {
			return nil
		}
		for _, written := range digits.FindAllString(label, -1) {
			n, _ := strconv.ParseFloat(written, 64) // digits alone
			key = append(key, n)
		}
		return key
	})

	endsInYear := r != nil
	for _, key := range r {
		endsInYear = endsInYear && isYear(key[len(key)-1])
	}
	if endsInYear {
		for label, key := range r {
			r[label] = slices.Insert(key, 0, key[len(key)-1])
		}
	}
	return r
}

func isYear(n float64) bool { return n == math.Trunc(n) && n >= 1700 && n <= 2200 }

// fewestAlphabetical is how many labels it takes to tell an order by their spelling from chance.
const fewestAlphabetical = 3

// defies reports whether a list of labels was put in another order than r's on purpose.
// ORDER BY over the names of months sorts them by their spelling, which nobody means.
func (r ranking) defies(labels []string) bool {
	labels = slices.Compact(withoutNull(labels))
	isAlphabetical := len(labels) >= fewestAlphabetical && slices.IsSorted(labels)
	return !isAlphabetical && !slices.IsSortedFunc(labels, r.compare)
}

// wrapsAround reports whether a list of labels is in r's order but for where it starts, as a fiscal year's months are.
func (r ranking) wrapsAround(labels []string) bool {
	labels = withoutNull(labels)
	first := slices.Index(labels, slices.MinFunc(append(slices.Clone(labels), null), r.compare))
	return first > 0 && slices.IsSortedFunc(slices.Concat(labels[first:], labels[:first]), r.compare)
}
