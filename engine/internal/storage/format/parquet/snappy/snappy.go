// Package snappy compresses and decompresses Snappy blocks, which is
// most of the time of writing or scanning Parquet.
//
// Columns compress to short literals and copies in no predictable order, so a decoder that branches on each tag
// mostly waits for mispredictions, and one that does not waits to learn where the next tag is. With AVX2 this one
// first works out what element would start at every byte, 32 at a time. Its copying loop then only looks them up.
package snappy

import library "github.com/klauspost/compress/snappy"

// Decode decompresses a block, which must fill dst exactly.
func Decode(dst, src []byte) error {
	size, err := library.DecodedLen(src)
	if err != nil {
		return err
	}
	if size != len(dst) {
		return library.ErrCorrupt
	}
	return decode(dst, src)
}

func decodeByLibrary(dst, src []byte) error {
	_, err := library.Decode(dst, src)
	return err
}
