package page

import (
	"encoding/binary"
	"fmt"

	pq "github.com/apache/arrow-go/v18/parquet"

	"matchbook/engine/internal/data/vec"
)

// Transcoder rewrites a page's values from the delta and split encodings to PLAIN, so that one decoder serves all.
type Transcoder struct {
	plain             []byte
	numbers, prefixes []int64
}

// ToPlain returns at most limit values, each of size bytes, or of their own length if size is 0.
// They are valid until the next call.
func (t *Transcoder) ToPlain(encoding pq.Encoding, data []byte, size, limit int) (_ []byte, err error) {
	t.plain = t.plain[:0]
	switch {
	case encoding == pq.Encodings.ByteStreamSplit && size > 0:
		t.joinStreams(data, size)
	case encoding == pq.Encodings.DeltaBinaryPacked && (size == 4 || size == 8):
		err = t.addIntegers(data, size, limit)
	case encoding == pq.Encodings.DeltaLengthByteArray:
		t.prefixes = t.prefixes[:0]
		err = t.addStrings(data, size, limit)
	case encoding == pq.Encodings.DeltaByteArray:
		t.prefixes, data, err = readDeltas(t.prefixes, data, limit)
		if err == nil {
			err = t.addStrings(data, size, limit)
		}
	default:
		err = fmt.Errorf("a page has the unexpected encoding %s", encoding)
	}
	return t.plain, err
}

// joinStreams reads values whose first bytes all come first, then their second bytes, and so on.
func (t *Transcoder) joinStreams(data []byte, size int) {
	n := len(data) / size
	t.plain = vec.Resize(t.plain, n*size)
	for stream := range size {
		for i, b := range data[stream*n:][:n] {
			t.plain[i*size+stream] = b
		}
	}
}

func (t *Transcoder) addIntegers(data []byte, size, limit int) (err error) {
	t.numbers, _, err = readDeltas(t.numbers, data, limit)
	t.plain = vec.Resize(t.plain, len(t.numbers)*size+8)
	for i, number := range t.numbers {
		binary.LittleEndian.PutUint64(t.plain[i*size:], uint64(number))
	}
	t.plain = t.plain[:len(t.numbers)*size]
	return err
}

// addStrings reads lengths and then bytes. Each string starts with as much of the one before as t.prefixes says.
func (t *Transcoder) addStrings(data []byte, size, limit int) (err error) {
	t.numbers, data, err = readDeltas(t.numbers, data, limit)
	if err != nil {
		return err
	}

	var previous []byte
	for i, length := range t.numbers {
		suffix, prefix := int(uint32(length)), 0
		if i < len(t.prefixes) {
			prefix = int(uint32(t.prefixes[i]))
		}
		if suffix > len(data) || prefix > len(previous) || size > 0 && prefix+suffix != size {
			return ErrCorrupt
		}

		t.plain = vec.Reserve(t.plain, 4+prefix+suffix)
		if size == 0 {
			t.plain = binary.LittleEndian.AppendUint32(t.plain, uint32(prefix+suffix))
		}
		start := len(t.plain)
		t.plain = append(t.plain, previous[:prefix]...)
		t.plain = append(t.plain, data[:suffix]...)
		previous, data = t.plain[start:], data[suffix:]
	}
	return nil
}
