//go:build !amd64

package simd

// Unpack reads values of the given width in bits, lowest bit first.
func Unpack([]int32, []byte, uint) (done int) { return 0 }
