//go:build !amd64

package snappy

import library "github.com/klauspost/compress/snappy"

// Decode decompresses a block into dst's memory, if that has room.
func Decode(dst, src []byte) ([]byte, error) { return library.Decode(dst, src) }
