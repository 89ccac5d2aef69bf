package page

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	pq "github.com/apache/arrow-go/v18/parquet"
)

// Data is the sections of a page of data.
//
// Each of its entries has two levels. The definition level counts how many of the optional and repeated fields above
// the leaf are present, and only an entry with the highest has a value. The repetition level is the depth of the list
// that the entry continues, and 0 at the start of a row.
type Data struct {
	Repetition, Definition Runs
	Values                 []byte
}

// Data returns the current page, for a leaf with the given highest levels. It is valid as long as its Body.
func (r *Reader) Data(maxRepetition, maxDefinition byte) (Data, error) {
	body, err := r.Body()
	if err != nil {
		return Data{}, err
	}
	return r.header.divide(body, maxRepetition, maxDefinition)
}

func (h *Header) divide(body []byte, maxRepetition, maxDefinition byte) (_ Data, err error) {
	repetitionWidth, definitionWidth := uint(bits.Len8(maxRepetition)), uint(bits.Len8(maxDefinition))
	var repetition, definition []byte
	if h.kind == dataV2 {
		repetition, body = body[:h.repetitionBytes], body[h.repetitionBytes:]
		definition, body = body[:h.definitionBytes], body[h.definitionBytes:]
	} else {
		repetition, body, err = cutLevels(body, h.repetitionEncoding, repetitionWidth, h.Values)
		if err != nil {
			return Data{}, err
		}
		definition, body, err = cutLevels(body, h.definitionEncoding, definitionWidth, h.Values)
	}
	return Data{NewRuns(repetition, repetitionWidth), NewRuns(definition, definitionWidth), body}, err
}

// cutLevels takes n levels off the front of a page of version 1, as runs.
func cutLevels(body []byte, encoding pq.Encoding, width uint, n int) (runs, rest []byte, err error) {
	switch {
	case width == 0:
		return nil, body, nil
	case encoding == pq.Encodings.RLE:
		return CutPrefixed(body)
	case encoding == pq.Encodings.BitPacked:
		size := (n*int(width) + 7) / 8
		if size > len(body) {
			return nil, nil, ErrCorrupt
		}
		return repack(body[:size], int(width), n), body[size:], nil
	default:
		return nil, nil, fmt.Errorf("a page's levels have the unexpected encoding %s", encoding)
	}
}

// CutPrefixed divides data after a section that begins with its own length.
func CutPrefixed(data []byte) (section, rest []byte, err error) {
	if len(data) < 4 {
		return nil, nil, ErrCorrupt
	}
	end := 4 + int(binary.LittleEndian.Uint32(data))
	if end > len(data) {
		return nil, nil, ErrCorrupt
	}
	return data[4:end], data[end:], nil
}

// repack turns levels in the oldest encoding, which packs them from the highest bit down, into one bit-packed run.
func repack(old []byte, width, n int) []byte {
	groups := (n + 7) / 8
	run := make([]byte, groups*width)
	for bit := range n * width {
		to := bit/width*width + width - 1 - bit%width
		run[to/8] |= old[bit/8] >> (7 - bit%8) & 1 << (to % 8)
	}
	return append(binary.AppendUvarint(nil, uint64(groups<<1|1)), run...)
}
