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
	distances := make(map[string]int, len(candidates))
	for _, c := range candidates {
		distances[c] = editDistance([]rune(strings.ToLower(name)), []rune(strings.ToLower(c)))
	}
	nearest := slices.Clone(candidates)
	slices.SortFunc(nearest, func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	nearest = slices.Compact(nearest)
	if distances[nearest[0]] <= 1+len(name)/4 {
		return e.WithHint("Did you mean `%s`?", nearest[0])
	}
	return e.WithHint("The nearest names are `%s`.", strings.Join(nearest[:min(len(nearest), maxSuggestions)], "`, `"))
}

func editDistance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}
