package page

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"
)

func TestAPageFarLargerThanItsChunkIsRefused(t *testing.T) {
	const nextInt, size = 0x15, 1 << 30
	content := binary.AppendVarint([]byte{nextInt, dataV1, nextInt}, size)
	content = append(content, nextInt, 2, 0, 0) // one byte is stored

	for chunkSize, want := range map[int64]error{100: ErrCorrupt, size: nil} {
		var r Reader
		r.Open(Chunk{File: bytes.NewReader(content), End: int64(len(content)), Size: chunkSize})
		if _, err := r.Next(); !errors.Is(err, want) {
			t.Errorf("in a chunk of %d bytes: got %v, want %v", chunkSize, err, want)
		}
	}
}
