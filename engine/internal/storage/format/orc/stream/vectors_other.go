//go:build !amd64

package stream

var available = false

func unpackVectors[T Integer]([]T, []byte, uint, uint64) bool { return false }

func decodeRunVectors[T Integer]([]T, int, []byte, uint64) (count, size int) { return 0, 0 }

func decodeVarintVectors([]int64, []byte) (count, size int, all uint64) { return 0, 0, 0 }
