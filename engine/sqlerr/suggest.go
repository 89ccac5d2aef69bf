package sqlerr

import (
	"cmp"
	"slices"
	"strings"
)

const maxSuggestions = 3

// Suggesting returns e with a hint that lists the candidates nearest to a mistyped name.
func (e *Error) Suggesting(name string, candidates []string) *Error {
	if len(candidates) == 0 {
		return e
	}
	nearest := byDistance(name, candidates)
	if Distance(name, nearest[0]) <= 1+len(name)/4 {
		return e.WithHint("Did you mean `%s`?", nearest[0])
	}
	if len(nearest) == 1 {
		return e.WithHint("The nearest name is `%s`.", nearest[0])
	}

	var longer, others []string // price is more likely unit_price than profit
	for _, c := range nearest {
		if strings.Contains(strings.ToLower(c), strings.ToLower(name)) {
			longer = append(longer, c)
		} else {
			others = append(others, c)
		}
	}
	nearest = slices.Concat(longer, others)
	return e.WithHint("The nearest names are `%s`.", strings.Join(nearest[:min(len(nearest), maxSuggestions)], "`, `"))
}

// Nearest returns the candidate that a name is a slip or two away from, or "".
// It is for a list so long that the nearest of the others would mean nothing.
func Nearest(name string, candidates []string) string {
	nearest := byDistance(name, candidates)
	if len(nearest) == 0 || Distance(name, nearest[0]) > min(len(name)/3, 2) {
		return ""
	}
	return nearest[0]
}

// byDistance returns each candidate once, nearest first.
func byDistance(name string, candidates []string) []string {
	distances := make(map[string]int, len(candidates))
	for _, c := range candidates {
		distances[c] = Distance(name, c)
	}
	nearest := slices.Clone(candidates)
	slices.SortFunc(nearest, func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	return slices.Compact(nearest)
}

// Distance returns how many slips of the hand lie between two names, whatever their case.
// A slip adds, drops or changes a letter, or swaps two neighbours.
func Distance(x, y string) int {
	a, b := []rune(strings.ToLower(x)), []rune(strings.ToLower(y))
	twoAbove, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		twoAbove, above, row = above, row, twoAbove
		row[0] = i + 1
		for j := range b {
			changed := above[j]
			if a[i] != b[j] {
				changed++
			}
			row[j+1] = min(changed, row[j]+1, above[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoAbove[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
