//go:build !amd64

package stream

func unpackVectors[T Integer]([]T, []byte, uint, uint64) bool { return false }
