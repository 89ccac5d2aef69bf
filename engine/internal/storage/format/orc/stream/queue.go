package stream

import "matchbook/engine/internal/data/vec"

// queue holds decoded values. A run is decoded whole, so some may be left for the next call.
type queue[T any] struct {
	values []T
	taken  int
}

func (q *queue[T]) clear() {
	q.values = q.values[:0]
	q.taken = 0
}

// lacks reports whether fewer than n values wait. If so it moves them to the front,
// and makes room for n and spare more.
func (q *queue[T]) lacks(n, spare int) bool {
	waiting := q.values[q.taken:]
	if len(waiting) >= n {
		return false
	}
	q.values = q.values[:copy(q.values, waiting)]
	q.values = vec.Reserve(q.values, n+spare-len(q.values))
	q.taken = 0
	return true
}

// take consumes n values that wait.
func (q *queue[T]) take(n int) []T {
	q.taken += n
	return q.values[q.taken-n : q.taken]
}

// discard passes over the next n values of a decoder.
func discard[T any](next func(int) ([]T, error), n int) error {
	return inPieces(n, vec.BatchSize, func(piece int) error {
		_, err := next(piece)
		return err
	})
}
