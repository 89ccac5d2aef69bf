package column

import (
	"bufio"
	"encoding/binary"
	"io"

	pq "github.com/apache/arrow-go/v18/parquet"

	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format/parquet/page"
	"matchbook/engine/types"
)

// spooled is the strings of a page that is too large for memory, and so has been decompressed to disk.
type spooled struct {
	file   *spill.Scratch // nil while no page is spooled
	t      *types.Type
	starts []uint32 // of each string's length, and then of the end
	next   int
	rows   []int32
	out    vec.Vector
}

// largePage is the size from which it is worth asking whether a page fits.
const largePage = 4 * vec.BatchBytes

// mustSpool reports whether the current page is one of plain strings, and has no room in memory.
func (l *leaf) mustSpool(header *page.Header) bool {
	if header.Size < largePage || l.account == nil || l.account.Fits(2*int64(header.Size)) {
		return false
	}
	isPlain := header.IsDictionary() || header.Encoding == pq.Encodings.Plain
	return isPlain && l.plain.physical == pq.Types.ByteArray && vec.IsText(l.t) && l.pages.CanSpool()
}

func (l *leaf) spool(into *spooled) (err error) {
	into.close()
	into.t = l.t
	into.file, err = l.account.NewScratch()
	if err != nil {
		return err
	}
	return l.pages.Spool(into.file)
}

func (l *leaf) spoolDictionary(header *page.Header) error {
	if err := l.spool(&l.dictionary.spooled); err != nil {
		return err
	}
	return l.dictionary.spooled.index(0, int64(header.Size))
}

func (l *leaf) spoolData(header *page.Header) error {
	if err := l.spool(&l.spooled); err != nil {
		return err
	}
	data, start, err := l.pages.SpooledData(l.spooled.file, l.node.lists, l.node.present)
	if err != nil {
		return err
	}
	l.data, l.values = data, &l.spooled
	return l.spooled.index(start, int64(header.Size))
}

func (s *spooled) close() {
	if s.file != nil {
		s.file.Close()
		s.file = nil
	}
}

// index finds the strings that lie between two offsets.
func (s *spooled) index(at, end int64) error {
	s.starts, s.next = s.starts[:0], 0
	strings := bufio.NewReader(nil)
	for at+4 <= end {
		if strings.Buffered() < 4 {
			strings.Reset(io.NewSectionReader(s.file, at, end-at))
		}
		prefix, err := strings.Peek(4)
		if err != nil {
			return err
		}
		size := 4 + int(binary.LittleEndian.Uint32(prefix))
		s.starts = append(vec.Reserve(s.starts, 1), uint32(at))
		at += int64(size)
		_, _ = strings.Discard(min(size, strings.Buffered())) // which reads nothing, and so cannot fail
	}
	if at > end {
		return page.ErrCorrupt
	}
	s.starts = append(s.starts, uint32(at))
	return nil
}

func (s *spooled) decode(n int, picks []int32) (*vec.Vector, error) {
	if picks == nil {
		picks = vec.Identity(n)
	}
	s.rows = s.rows[:0]
	for _, pick := range picks {
		s.rows = append(s.rows, int32(s.next)+pick)
	}
	s.next += n
	return s.read(s.rows)
}

// read returns the strings with the given numbers.
func (s *spooled) read(numbers []int32) (*vec.Vector, error) {
	spans := vec.Values[vec.Span](s.out.ResetAs(s.t, len(numbers)))
	for i, number := range numbers {
		start, known := s.starts[number]+4, len(s.out.Heap)
		length := int(s.starts[number+1] - start)
		s.out.Heap = vec.Reserve(s.out.Heap, length)[:known+length]
		spans[i] = vec.Span{Off: uint32(known), Len: uint32(length)}
		if _, err := s.file.ReadAt(s.out.Heap[known:], int64(start)); err != nil {
			return nil, err
		}
	}
	return &s.out, nil
}
