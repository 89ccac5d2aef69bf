package blockcodec

import (
	"errors"

	"matchbook/engine/internal/data/vec"
)

var errCorruptLZO = errors.New("a block of LZO is malformed")

// lzoDecoder reads LZO1X. Each instruction copies earlier output, and then up to three literals,
// or else it copies a longer run of literals.
type lzoDecoder struct {
	src        []byte
	out        []byte
	start, end int // of the block in out; it may stop sooner
	literals   int // how many the last instruction copied, which says what an opcode below 16 means
	err        error
}

func decompressLZO(dst, src []byte, limit int) ([]byte, error) {
	d := lzoDecoder{src: src, out: dst, start: len(dst), end: len(dst) + limit}
	for len(d.src) > 0 && d.err == nil {
		d.stream()
	}
	return d.out, d.err
}

// stream decodes up to a mark of the end.
func (d *lzoDecoder) stream() {
	const firstLiterals = 17 // a first byte above this counts literals
	d.literals = 0
	if d.src[0] > firstLiterals {
		d.copyLiterals(d.next() - firstLiterals)
	}
	for d.err == nil {
		switch op := d.next(); {
		case op >= 64:
			d.copyMatch(op>>5+1, d.next()<<3+op>>2&7+1, op&3)
		case op >= 32:
			length := d.length(op, 31) + 2
			word := d.word()
			d.copyMatch(length, word>>2+1, word&3)
		case op >= 16:
			length := d.length(op, 7) + 2
			word := d.word()
			beyond := op&8<<11 + word>>2
			if beyond == 0 {
				return
			}
			d.copyMatch(length, 16<<10+beyond, word&3)
		case d.literals == 0:
			d.copyLiterals(d.length(op, 15) + 3)
		case d.literals < 4:
			d.copyMatch(2, d.next()<<2+op>>2+1, op&3)
		default:
			d.copyMatch(3, d.next()<<2+op>>2+2<<10+1, op&3)
		}
	}
}

func (d *lzoDecoder) next() int {
	if len(d.src) == 0 {
		d.err = errCorruptLZO
		return 1
	}
	b := d.src[0]
	d.src = d.src[1:]
	return int(b)
}

func (d *lzoDecoder) word() int {
	low := d.next()
	return low | d.next()<<8
}

// length returns the low bits of an opcode, or, if they are zero, the longer length that follows it.
func (d *lzoDecoder) length(op, mask int) int {
	if op&mask != 0 {
		return op & mask
	}
	for length := mask; ; length += 255 {
		if b := d.next(); b != 0 {
			return length + b
		}
	}
}

func (d *lzoDecoder) copyLiterals(n int) {
	if n > len(d.src) || len(d.out)+n > d.end {
		d.err = errCorruptLZO
		return
	}
	d.out = append(vec.Reserve(d.out, n), d.src[:n]...)
	d.src = d.src[n:]
	d.literals = n
}

func (d *lzoDecoder) copyMatch(length, distance, literals int) {
	from, to := len(d.out)-distance, len(d.out)+length
	if from < d.start || to > d.end {
		d.err = errCorruptLZO
		return
	}
	d.out = vec.Reserve(d.out, length)
	for len(d.out) < to { // a match that overlaps its copy doubles each time
		d.out = append(d.out, d.out[from:min(len(d.out), from+to-len(d.out))]...)
	}
	d.copyLiterals(literals)
}
