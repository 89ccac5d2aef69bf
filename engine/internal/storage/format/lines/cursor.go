package lines

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
)

const (
	blockBytes     = 64 << 10
	maxRecordBytes = 64 << 20
)

// Place is where a record starts.
type Place struct {
	file   *format.File
	offset int64 // of its section
	breaks int   // between there and the record
}

// Below returns the place that is some lines further on.
func (p Place) Below(lines int) Place { return Place{p.file, p.offset, p.breaks + lines} }

// Line returns the number of a line in the first section of its file.
func (p Place) Line() int { return p.breaks + 1 }

// String names the line and the file. It reads the file up to there, and so is for messages alone.
func (p Place) String() string {
	line := p.Line()
	if handle, err := p.file.Open(context.Background()); err == nil {
		defer handle.Close()
		before := io.LimitReader(handle, p.offset)
		block := make([]byte, blockBytes)
		for n, _ := before.Read(block); n > 0; n, _ = before.Read(block) {
			line += bytes.Count(block[:n], []byte("\n"))
		}
	}
	return fmt.Sprintf("Line %d of %s", line, p.file.Path)
}

// Errorf reports what is wrong at p. The problem continues a sentence that starts by naming the line.
func (p Place) Errorf(problem string, args ...any) *sqlerr.Error {
	return sqlerr.New("FAILED_READ_FILE.NO_HINT", "%s %s.", p, fmt.Sprintf(problem, args...))
}

// Cursor steps through the records in a section of a file.
type Cursor struct {
	Record string
	Place  Place
	CRLF   bool // whether this record or an earlier one ends with both characters

	job        format.Job
	framing    Framing
	file       format.File
	content    io.Reader // nil once it is all in the buffer
	opened     []io.Closer
	isDecoding bool // content gives UTF-8
	err        error

	lends  bool
	buffer []byte
	unread string // the end of the buffer
	// These are told of a whole block at once, which spares a look at each record.
	isUTF8, hasCR bool
	blockBytes    int // how much to read next

	next   Place
	offset int64   // of unread, in the section's text
	marks  []int64 // offsets at which records start, a section apart
}

// Advise is format.Job.Advise, for the job that the cursor serves.
func (c *Cursor) Advise(topic, format string, args ...any) { c.job.Advise(topic, format, args...) }

func (c *Cursor) open(fr Framing, f format.File, s section) error {
	c.close()
	*c = Cursor{job: c.job, lends: c.lends, buffer: c.buffer, framing: fr, file: f, next: Place{file: &f}}
	if s.from > 0 {
		c.framing.Skip = 0
	}
	handle, err := f.Open(c.job.Context)
	if err := c.use(handle, err); err != nil {
		return err
	}
	if !s.exact {
		s.from, s.to = lineStart(handle, s.from, f.Size), lineStart(handle, s.to, f.Size)
	}
	c.content = io.NewSectionReader(handle, s.from, s.to-s.from)
	c.next.offset = s.from
	c.blockBytes = int(min(blockBytes, s.to-s.from+1)) // one more shows the end
	return c.unpack()
}

func (c *Cursor) unpack() error {
	_, compression := format.Extensions(c.file.Path)
	if compression == nil || c.file.Size == 0 {
		return nil
	}
	if c.file.Size > blockBytes {
		c.content = bufio.NewReaderSize(c.content, blockBytes)
	}
	if err := c.use(compression.Unpack(c.content)); err != nil {
		return err
	}
	return c.use(c.job.ReadAhead(c.content, c.file.Size), nil)
}

// decode has the content read as UTF-8. A mark at the start of a file overrules the framing's encoding.
func (c *Cursor) decode() {
	c.isDecoding = true
	var decoder transform.Transformer = transform.Nop
	if c.framing.Encoding != nil {
		decoder = c.framing.Encoding.NewDecoder()
	}
	if c.next.offset == 0 {
		const smallFile = 4 << 10 // is then read in one call
		content := bufio.NewReaderSize(c.content, min(c.blockBytes, smallFile))
		c.content = content
		first, _ := content.Peek(1) // a failure recurs, and is reported, when the records are read
		if len(first) > 0 && first[0] >= utf8.RuneSelf {
			decoder = unicode.BOMOverride(decoder)
		}
	}
	if decoder != transform.Nop {
		c.content = transform.NewReader(c.content, decoder)
	}
}

func (c *Cursor) use(content io.ReadCloser, err error) error {
	if err != nil {
		return c.file.Unreadable(err)
	}
	c.content = content
	c.opened = append(c.opened, content)
	return nil
}

// lineStart returns where the first line at or after offset starts.
func lineStart(file io.ReaderAt, offset, size int64) int64 {
	if offset == 0 || offset >= size {
		return min(offset, size)
	}
	var block [4096]byte
	for offset--; offset < size; offset += int64(len(block)) {
		n, _ := file.ReadAt(block[:], offset) // a failure recurs, and is reported, when the section is read
		if i := bytes.IndexByte(block[:n], '\n'); i >= 0 {
			return min(offset+int64(i)+1, size)
		}
	}
	return size
}

// Next moves to the next record, and reports whether there is one.
func (c *Cursor) Next() bool {
	for c.err == nil && c.cut() {
		if c.framing.Ignore != nil && c.framing.Ignore(c.Record) {
			continue
		}
		if !c.isUTF8 && !utf8.ValidString(c.Record) {
			c.repair()
		}
		c.framing.Skip--
		if c.framing.Skip < 0 {
			return c.err == nil
		}
	}
	return false
}

// Lend lets later records overwrite earlier ones, which is faster for a reader that keeps no part of any.
func (c *Cursor) Lend() { c.lends = true }

// IsByLine reports whether every line is taken for a record.
func (c *Cursor) IsByLine() bool { return c.framing.End == nil }

func (c *Cursor) cut() bool {
	end := c.recordEnd()
	// A line break may go on in the next block.
	for c.content != nil && (end < 0 || end+max(1, len(c.framing.Break)) >= len(c.unread)) {
		c.err = c.refill()
		if c.err != nil {
			return false
		}
		end = c.recordEnd()
	}
	if c.unread == "" {
		return false
	}
	if end < 0 {
		end = len(c.unread)
	}

	rest := strings.TrimPrefix(strings.TrimPrefix(c.unread[end:], "\r"), "\n")
	c.Record = c.unread[:end]
	c.Place = c.next
	c.CRLF = c.CRLF || len(c.unread)-len(rest) == end+2
	if c.framing.Break != "" {
		rest = strings.TrimPrefix(c.unread[end:], c.framing.Break)
		c.next.breaks += strings.Count(c.unread[:len(c.unread)-len(rest)], "\n")
	} else {
		c.next.breaks += vec.Bit(end+len(rest) < len(c.unread))
		if c.framing.End != nil {
			c.next.breaks += strings.Count(c.Record, "\n")
		}
	}

	c.offset += int64(len(c.unread) - len(rest))
	c.unread = rest
	return true
}

func (c *Cursor) recordEnd() int {
	switch {
	case c.framing.End != nil:
		return c.framing.End(c.unread)
	case c.framing.Break != "":
		return strings.Index(c.unread, c.framing.Break)
	case c.hasCR:
		return LineEnd(c.unread)
	default:
		return strings.IndexByte(c.unread, '\n')
	}
}

func (c *Cursor) refill() error {
	if err := c.job.Context.Err(); err != nil {
		return err
	}
	if len(c.unread) >= maxRecordBytes {
		return c.next.Errorf("starts a record that is longer than 64 MiB, " +
			"perhaps because a quote or a bracket is not closed")
	}
	if c.offset >= int64(len(c.marks)+1)*sectionBytes {
		c.marks = append(c.marks, c.offset)
	}
	if !c.isDecoding {
		c.decode()
	}
	if size := max(c.blockBytes, min(2*len(c.unread), maxRecordBytes)); !c.lends || len(c.buffer) < size {
		c.buffer = make([]byte, size)
	}
	c.blockBytes = blockBytes
	kept := copy(c.buffer, c.unread)
	n, err := format.ReadFully(c.content, c.buffer[kept:])
	block := c.buffer[:kept+n]
	if errors.Is(err, io.EOF) {
		c.content = nil
	} else if changed, ok := errors.AsType[*sqlerr.Error](err); ok {
		return changed
	} else if err != nil {
		return c.next.Below(bytes.Count(block, []byte("\n"))).Errorf("cannot be read: %v", err)
	}

	c.unread = vec.Borrow(block)
	c.hasCR = bytes.IndexByte(block, '\r') >= 0
	if c.content != nil {
		block = withoutPartialRune(block) // which may go on in the next block, as its record then does
	}
	c.isUTF8 = utf8.Valid(block) && utf8.ValidString(c.framing.Break)
	return nil
}

// withoutPartialRune drops the last character, if that is of several bytes and lacks some.
func withoutPartialRune(text []byte) []byte {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return text[:i]
		}
	}
	return text
}

func (c *Cursor) repair() {
	decoded := string([]rune(c.Record))
	before, _, _ := strings.Cut(decoded, "\uFFFD")
	place := c.Place.Below(strings.Count(before, "\n"))
	c.Record = decoded
	if c.framing.Strict {
		c.err = place.Errorf("is not UTF-8").
			WithHint("Name the file's encoding: read_files(path, encoding => 'windows-1252').")
		return
	}
	c.job.Advise("encoding", "%s is not UTF-8, so some characters are lost. "+
		"Name the file's encoding with an option such as encoding 'windows-1252'.", place)
}

func (c *Cursor) close() {
	for _, layer := range slices.Backward(c.opened) {
		_ = layer.Close() // it was only read
	}
	c.opened = nil
}
