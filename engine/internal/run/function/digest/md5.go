package digest

import (
	"crypto/md5"
	"encoding/binary"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
)

const md5Digits = 2 * md5.Size

// md5Loop hashes the NULL rows too, whose text is valid and mostly empty.
func md5Loop(in fn.Input, out *vec.Vector) error {
	const bytesPerLook = 1 << 20
	out.AddNulls(in.Args...)
	out.Heap = vec.Resize(out.Heap, in.Len*md5Digits)
	digests := vec.Values[vec.Span](out)
	from, size := 0, 0
	for row, message := range vec.Values[vec.Span](in.Args[0]) {
		digests[row] = vec.Span{Off: uint32(row * md5Digits), Len: md5Digits}
		size += int(message.Len)
		if (size > bytesPerLook || row == in.Len-1) && !in.Interrupted() {
			md5Rows(in.Args[0], from, row+1, out.Heap)
			from, size = row+1, 0
		}
	}
	return nil
}

// md5OneByOne puts the digest of each of the rows [from, to) at its place in digests.
func md5OneByOne(in *vec.Vector, from, to int, digests []byte) {
	for row := from; row < to; row++ {
		sum := md5.Sum(vec.Raw(in.Str(row)))
		appendHex(digests[:row*md5Digits], sum[:])
	}
}

// appendHex is hex.AppendEncode for whole words, which it spells four bytes at a time.
func appendHex(b, words []byte) []byte {
	for ; len(words) >= 4; words = words[4:] {
		b = binary.LittleEndian.AppendUint64(b, hexOfWord(binary.LittleEndian.Uint32(words)))
	}
	return b
}

// hexOfWord returns the eight digits of four bytes. Both are in little-endian order.
func hexOfWord(word uint32) uint64 {
	const ones = 0x0101010101010101
	spread := uint64(word)
	spread = (spread | spread<<16) & 0x0000ffff0000ffff
	spread = (spread | spread<<8) & 0x00ff00ff00ff00ff
	nibbles := (spread>>4 | spread<<8) & (0x0f * ones)
	letters := (nibbles + 6*ones) >> 4 & ones
	return nibbles + '0'*ones + letters*('a'-'0'-10)
}
