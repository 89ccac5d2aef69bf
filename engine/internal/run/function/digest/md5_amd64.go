package digest

import (
	"crypto/md5"
	"encoding/binary"
	"math"

	"golang.org/x/sys/cpu"

	"matchbook/engine/internal/data/vec"
)

// Each step of MD5 waits for the one before, so one message cannot use vector instructions, but many can.
// A lane is one message's place in the vectors.

const (
	lanes = 16
	// maxLaneBlocks bounds the messages that go to the lanes. A long one would leave the others idle.
	maxLaneBlocks = 8
	lengthSize    = 8
)

// laneWords is the same word of each lane.
type laneWords [lanes]uint32

// md5Compress mixes one block into the state of each lane.
//
//go:noescape
func md5Compress(state *[4]laneWords, block *[16]laneWords, constants *[64]uint32)

// md5Transpose gathers a block of each lane. The blocks lie stride bytes apart.
//
//go:noescape
func md5Transpose(block *[16]laneWords, first *byte, stride int)

// md5Constants and md5Start are those of RFC 1321.
var (
	md5Constants = func() (table [64]uint32) {
		for i := range table {
			table[i] = uint32(math.Abs(math.Sin(float64(i+1))) * (1 << 32))
		}
		return table
	}()
	md5Start = func() (state [4]laneWords) {
		for i, word := range []uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476} {
			for lane := range lanes {
				state[i][lane] = word
			}
		}
		return state
	}()
)

func md5Rows(in *vec.Vector, from, to int, digests []byte) {
	if !cpu.X86.HasAVX2 {
		md5OneByOne(in, from, to, digests)
		return
	}

	// Rows wait until there are enough with the same number of blocks.
	var waiting [maxLaneBlocks + 1]struct {
		rows [lanes]int
		n    int
	}
	var padded paddedMessages
	spans := vec.Values[vec.Span](in)
	for row := from; row < to; row++ {
		blocks := (int(spans[row].Len)+lengthSize)/md5.BlockSize + 1
		if blocks > maxLaneBlocks {
			md5OneByOne(in, row, row+1, digests)
			continue
		}
		w := &waiting[blocks]
		w.rows[w.n] = row
		w.n++
		if w.n == lanes {
			padded.digest(in, w.rows[:], blocks, digests)
			w.n = 0
		}
	}
	for blocks := range waiting {
		if w := &waiting[blocks]; w.n > 0 {
			padded.digest(in, w.rows[:w.n], blocks, digests)
		}
	}
}

type paddedMessages [lanes * maxLaneBlocks * md5.BlockSize]byte

// digest hashes rows that all take so many blocks.
func (p *paddedMessages) digest(in *vec.Vector, rows []int, blocks int, digests []byte) {
	size := blocks * md5.BlockSize
	clear(p[:lanes*size])
	for lane, row := range rows {
		message := p[lane*size:][:size]
		length := copy(message, in.Str(row))
		message[length] = 0x80
		binary.LittleEndian.PutUint64(message[size-lengthSize:], 8*uint64(length))
	}

	state := md5Start
	var block [16]laneWords
	for at := 0; at < size; at += md5.BlockSize {
		md5Transpose(&block, &p[at], size)
		md5Compress(&state, &block, &md5Constants)
	}

	for lane, row := range rows {
		digits := digests[row*md5Digits:][:md5Digits]
		for i := range state {
			binary.LittleEndian.PutUint64(digits[8*i:], hexOfWord(state[i][lane]))
		}
	}
}
