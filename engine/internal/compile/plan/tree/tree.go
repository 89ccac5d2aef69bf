// Package tree walks and rewrites immutable trees: expressions, logical plans
// and physical plans alike. A rewrite that changes nothing returns the same
// pointer, so detecting change costs one comparison.
package tree

import "slices"

// Node is a tree whose nodes are pointers behind the interface T.
type Node[T any] interface {
	comparable
	Children() []T
	WithChildren([]T) T
}

// Map applies f to each item, and copies the slice only if one of them changes.
func Map[T comparable](items []T, f func(T) T) (mapped []T, changed bool) {
	mapped = items
	for i, item := range items {
		if next := f(item); next != item {
			if !changed {
				mapped = slices.Clone(items)
				changed = true
			}
			mapped[i] = next
		}
	}
	return mapped, changed
}

// MapChildren applies f to each child of n.
func MapChildren[T Node[T]](n T, f func(T) T) T {
	if children, changed := Map(n.Children(), f); changed {
		return n.WithChildren(children)
	}
	return n
}

// Up applies f to every node, children first.
func Up[T Node[T]](n T, f func(T) T) T {
	var visit func(T) T
	visit = func(n T) T { return f(MapChildren(n, visit)) }
	return visit(n)
}

// Down applies f to a node, and then to the children of what f returned.
func Down[T Node[T]](n T, f func(T) T) T {
	var visit func(T) T
	visit = func(n T) T { return MapChildren(f(n), visit) }
	return visit(n)
}

// Replace substitutes the topmost nodes for which f has a replacement, and does not look inside them.
func Replace[T Node[T]](n T, f func(T) (T, bool)) T {
	var visit func(T) T
	visit = func(n T) T {
		if replacement, ok := f(n); ok {
			return replacement
		}
		return MapChildren(n, visit)
	}
	return visit(n)
}

// Walk visits nodes from the top down, and skips the children of those for which visit returns false.
func Walk[T Node[T]](n T, visit func(T) bool) {
	if visit(n) {
		for _, child := range n.Children() {
			Walk(child, visit)
		}
	}
}

// Any reports whether match holds for some node.
func Any[T Node[T]](n T, match func(T) bool) bool {
	if match(n) {
		return true
	}
	for _, child := range n.Children() {
		if Any(child, match) {
			return true
		}
	}
	return false
}

// Exceeds reports whether n has more nodes than limit, and visits no more than that many.
func Exceeds[T Node[T]](n T, limit int) bool {
	return Any(n, func(T) bool {
		limit--
		return limit < 0
	})
}

// Find returns the first node of type N, from the top down.
func Find[N any, T Node[T]](n T) (found N, ok bool) {
	Any(n, func(n T) bool {
		found, ok = any(n).(N)
		return ok
	})
	return found, ok
}

// Has reports whether some node is of type N.
func Has[N any, T Node[T]](n T) bool {
	_, ok := Find[N](n)
	return ok
}
