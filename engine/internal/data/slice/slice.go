// Package slice has the operations on slices that the standard library lacks. None changes its input.
package slice

import "slices"

// Map returns f of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Pick returns the items at the given positions.
func Pick[T any](items []T, positions []int) []T {
	return Map(positions, func(i int) T { return items[i] })
}

// Split returns the items that match, and then the others.
func Split[T any](items []T, match func(T) bool) (matching, others []T) {
	for _, item := range items {
		if match(item) {
			matching = append(matching, item)
		} else {
			others = append(others, item)
		}
	}
	return matching, others
}

// Keep returns the items that match.
func Keep[T any](items []T, match func(T) bool) []T {
	matching, _ := Split(items, match)
	return matching
}

// All reports whether every item matches.
func All[T any](items []T, match func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !match(item) })
}
