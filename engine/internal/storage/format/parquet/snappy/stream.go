package snappy

import (
	"bufio"
	"encoding/binary"
	"io"

	library "github.com/klauspost/compress/snappy"
)

// File is where a block is decompressed to. A copy may reach back to its very start.
type File interface {
	io.Writer
	io.ReaderAt
}

// history is how much of the output is kept in memory at least. Most encoders reach back no further.
const history = 64 << 10

// stream decodes a block without holding either it or its output.
type stream struct {
	to      File
	window  []byte // the output from start on
	start   int
	written int // how much of the window the file has

	far   []byte // some earlier output, from farAt on
	farAt int
}

// DecodeTo decompresses a block that is too large for memory into an empty file.
func DecodeTo(to File, src *bufio.Reader) error {
	size, err := binary.ReadUvarint(src)
	if err != nil {
		return err
	}
	s := &stream{to: to, window: make([]byte, 0, 16*history)}
	for uint64(s.start+len(s.window)) < size {
		if err := s.element(src); err != nil {
			return err
		}
	}
	return s.flush()
}

func (s *stream) element(src *bufio.Reader) error {
	head, _ := src.Peek(5) // the last element may be shorter
	e, ok := parse(head)
	if !ok || e.distance > s.start+len(s.window) {
		return library.ErrCorrupt
	}
	if _, err := src.Discard(e.size); err != nil {
		return err
	}

	for left := e.length; left > 0; {
		piece, err := s.extend(min(left, history))
		if err != nil {
			return err
		}
		left -= len(piece)
		if e.distance == 0 {
			_, err = io.ReadFull(src, piece)
		} else {
			err = s.copyBack(len(s.window)-len(piece), e.distance)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// extend adds n bytes to the window, and returns them to be set.
func (s *stream) extend(n int) ([]byte, error) {
	if len(s.window)+n > cap(s.window) {
		if err := s.flush(); err != nil {
			return nil, err
		}
		dropped := len(s.window) - 2*history
		s.window = append(s.window[:0], s.window[dropped:]...)
		s.start += dropped
		s.written = len(s.window)
	}
	s.window = s.window[:len(s.window)+n]
	return s.window[len(s.window)-n:], nil
}

func (s *stream) flush() error {
	_, err := s.to.Write(s.window[s.written:])
	s.written = len(s.window)
	return err
}

// copyBack fills the window from at on.
func (s *stream) copyBack(at, distance int) error {
	if distance <= at {
		repeat(s.window, at, len(s.window), distance)
		return nil
	}

	from := s.start + at - distance
	if from < s.farAt || from+len(s.window)-at > s.farAt+len(s.far) {
		s.far = append(s.far[:0], make([]byte, history/16)...)
		s.farAt = from
		if _, err := s.to.ReadAt(s.far, int64(from)); err != nil {
			return err
		}
	}
	copy(s.window[at:], s.far[from-s.farAt:])
	return nil
}
