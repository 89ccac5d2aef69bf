package types

import (
	"slices"
	"strings"
	"unicode"
)

// FindField returns the position of the named field, or -1.
func FindField(fields []Field, name string) int {
	return FindByName(fields, name, func(f Field) string { return f.Name })
}

// FindByName returns the position of the named item, or -1. Letter case counts only where several names match:
// then the one in the same case wins.
func FindByName[T any](items []T, name string, nameOf func(T) string) int {
	if at := slices.IndexFunc(items, func(item T) bool { return nameOf(item) == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(items, func(item T) bool { return strings.EqualFold(nameOf(item), name) })
}

// FieldFinder is Finder for fields.
func FieldFinder(fields []Field) func(name string) int {
	return Finder(fields, func(f Field) string { return f.Name })
}

// Finder is FindByName for many names, each at a cost that does not grow with the items. It serves one goroutine.
func Finder[T any](items []T, nameOf func(T) string) func(name string) int {
	const searchesWithoutIndex = 16
	searches := 0
	var exact, folded map[string]int
	return func(name string) int {
		searches++
		if searches <= searchesWithoutIndex {
			return FindByName(items, name, nameOf)
		}
		if exact == nil {
			exact = make(map[string]int, len(items))
			folded = make(map[string]int, len(items))
			for i, item := range slices.Backward(items) {
				exact[nameOf(item)] = i
				folded[foldCase(nameOf(item))] = i
			}
		}

		if at, ok := exact[name]; ok {
			return at
		}
		if at, ok := folded[foldCase(name)]; ok {
			return at
		}
		return -1
	}
}

// foldCase gives one spelling to the names that strings.EqualFold takes as equal.
func foldCase(name string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, name)
}
