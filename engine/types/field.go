package types

import (
	"slices"
	"strings"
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
