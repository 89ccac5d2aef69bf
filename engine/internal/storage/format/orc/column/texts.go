package column

import (
	"math"

	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
)

// lengths are those of strings, or of lists.
type lengths struct{ stream.Integers[int32] }

// nextSpans fills spans with the next values, end to end, and returns where the last one ends.
func (l *lengths) nextSpans(spans []vec.Span) (total int, err error) {
	next, err := l.Next(len(spans))
	if err != nil {
		return 0, err
	}
	var end uint64
	for i, length := range next[:len(spans)] {
		spans[i] = vec.Span{Off: uint32(end), Len: uint32(length)}
		end += uint64(uint32(length))
	}
	if end > math.MaxInt32 {
		return 0, stream.ErrCorrupt
	}
	return int(end), nil
}

// nextTotal consumes n values, and returns their sum.
func (l *lengths) nextTotal(n int) (total int, err error) {
	next, err := l.Next(n)
	for _, length := range next {
		total += int(uint32(length))
	}
	if total > math.MaxInt32 {
		return 0, stream.ErrCorrupt
	}
	return total, err
}

// texts are strings or bytes. A stripe stores them end to end, or else as the codes of a dictionary that is.
type texts struct {
	flat
	content stream.Input
	lengths lengths
	heap    vec.Vector

	codes      stream.Integers[int32]
	dictionary *vec.Vector // nil if the stripe has none
}

func (d *texts) open(s *Stripe) ([]stream.Seeker, error) {
	openIntegers(&d.lengths.Integers, s, d.node, meta.Length, unsigned)
	d.dictionary = nil
	encoding := s.encodings[d.node.ID]
	if !encoding.IsDictionary {
		d.content.Open(s.locate(d.node, meta.Data))
		return []stream.Seeker{&d.content, &d.lengths}, nil
	}
	d.content.Open(s.locate(d.node, meta.DictionaryData))
	openIntegers(&d.codes, s, d.node, meta.Data, unsigned)
	return []stream.Seeker{&d.codes}, d.readDictionary(int(encoding.DictionarySize))
}

// readDictionary goes a piece at a time, since the size may be a damaged one.
func (d *texts) readDictionary(size int) error {
	d.dictionary = vec.New(d.t)
	for ; size > 0; size -= vec.BatchSize {
		entries, err := d.readStored(min(size, vec.BatchSize))
		if err != nil {
			return err
		}
		d.dictionary.Append(entries, nil)
	}
	return nil
}

func (d *texts) read(n int, rows []int32) (*vec.Vector, error) {
	if d.dictionary == nil {
		stored, err := d.readStored(n)
		if err != nil {
			return nil, err
		}
		return selected(&d.some, stored, rows), nil
	}
	codes, err := d.codes.Next(n)
	if err != nil {
		return nil, err
	}
	codes = keep(codes, rows)
	if !simd.AllBetween(codes, 0, int32(d.dictionary.Len()-1)) {
		return nil, stream.ErrCorrupt
	}
	copy(d.some.ResetDict(d.dictionary, len(codes)), codes)
	return &d.some, nil
}

// readStored returns the next n strings of the content, which are not copied.
func (d *texts) readStored(n int) (*vec.Vector, error) {
	spans := vec.Values[vec.Span](d.all.ResetAs(d.t, n))
	size, err := d.lengths.nextSpans(spans)
	if err != nil {
		return nil, err
	}
	d.heap.Heap, err = d.content.Take(size)
	if err != nil {
		return nil, err
	}
	d.all.BorrowHeap(&d.heap)
	return &d.all, nil
}

func (d *texts) skip(n int) error {
	if d.dictionary != nil {
		return d.codes.Skip(n)
	}
	size, err := d.lengths.nextTotal(n)
	if err != nil {
		return err
	}
	return d.content.Skip(size)
}

func (d *texts) close() {
	d.content.Close()
	d.lengths.Close()
	d.codes.Close()
}
