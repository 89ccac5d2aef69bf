// Package lines reads and writes files of text in which each record is a row.
// What a record says is left to the format.
package lines

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
)

const (
	sectionBytes = 4 << 20
	headBytes    = 64 << 10 // what is read of a file to size it up
	utf8Mark     = "\uFEFF"
)

// Framing says how a file divides into records.
type Framing struct {
	Encoding encoding.Encoding // nil for UTF-8
	// Strict makes an error of bytes that are not UTF-8. Otherwise each becomes U+FFFD, as in Spark.
	Strict bool
	// End returns where the first record in text ends, before any line break, or -1.
	// It is nil if every line is a record, which lets workers enter a file anywhere.
	End func(text string) int
	// Break, if set, is what stands between records in the place of a line break.
	Break string
	// Ignore, if set, picks the records that stand for nothing, such as blank ones.
	Ignore func(record string) bool
	Skip   int // of the other records, how many come before the first row

	entries []int64 // where records start, a section apart, once ReadSections has found out
}

// Encoding returns the encoding that the options name, or nil for UTF-8.
func Encoding(o *codec.Options) encoding.Encoding { return EncodingBy(o, "encoding", "charset") }

// EncodingBy is Encoding for options of other keys.
func EncodingBy(o *codec.Options, keys ...string) encoding.Encoding {
	name := o.Text("utf-8", keys...)
	found, err := htmlindex.Get(name)
	if err != nil {
		o.Refuse(keys[0], name, "a name such as utf-8, windows-1252 or utf-16le")
	}
	if found == unicode.UTF8 {
		return nil
	}
	return found
}

// Break returns what the options put between records, or "" for any line break.
func Break(o *codec.Options) string {
	separator, given := o.Lookup("lineSep")
	if given && separator == "" {
		o.Refuse("lineSep", separator, "one or more characters")
	}
	return separator
}

// WholeFile is the End of a file that is one record.
func WholeFile(string) int { return -1 }

// LineEnd is the End of a line.
func LineEnd(text string) int {
	end := strings.IndexByte(text, '\n')
	if end >= 0 {
		text = text[:end]
	}
	if cr := strings.IndexByte(text, '\r'); cr >= 0 {
		return cr
	}
	return end
}

// IsBlank is the Ignore of most formats.
func IsBlank(record string) bool {
	if record != "" && ' ' < record[0] && record[0] < utf8.RuneSelf {
		return false
	}
	return strings.TrimSpace(record) == ""
}

// section is the lines that start within the bytes [from, to) of a file, which one worker reads.
type section struct {
	from, to int64
	exact    bool // from and to are themselves the starts of records
}

func readHead(ctx context.Context, f format.File) []byte {
	handle, err := f.Open(ctx)
	if err != nil {
		return nil // reading the records reports it
	}
	defer handle.Close()
	head, _ := io.ReadAll(io.LimitReader(handle, headBytes))
	return head
}

// isBare reports whether the bytes of a file, which starts with head, are its text as they stand.
// In UTF-16, zero bytes give it away.
func isBare(f format.File, head []byte) bool {
	_, compression := format.Extensions(f.Path)
	return compression == nil && bytes.IndexByte(head, 0) < 0
}

func (fr Framing) sections(ctx context.Context, f format.File) (all []section) {
	if f.Size <= sectionBytes {
		return []section{{to: f.Size}}
	}
	from := int64(0)
	for _, entry := range fr.entries {
		all = append(all, section{from, entry, true})
		from = entry
	}

	_, singleBytes := fr.Encoding.(*charmap.Charmap)
	head := readHead(ctx, f)
	byLine := fr.End == nil && (fr.Break == "" || fr.Break == "\n")
	decodesAnywhere := fr.Encoding == nil || singleBytes && !bytes.HasPrefix(head, []byte(utf8Mark))
	if byLine && decodesAnywhere && isBare(f, head) && bytes.IndexByte(head, '\n') >= 0 {
		for ; from+sectionBytes < f.Size; from += sectionBytes {
			all = append(all, section{from: from, to: from + sectionBytes})
		}
	}
	return append(all, section{from, f.Size, fr.entries != nil})
}

// Each passes the records of f, in order, to visit until it returns false.
func (fr Framing) Each(job format.Job, f format.File, visit func(*Cursor) (more bool, err error)) error {
	c := &Cursor{job: job}
	defer c.close()
	if err := c.open(fr, f, section{to: f.Size}); err != nil {
		return err
	}
	for c.Next() {
		if more, err := visit(c); !more || err != nil {
			return err
		}
	}
	return c.err
}

// ReadSections has workers read all of f, and returns what read makes of each section, or else the earliest error.
// If one worker had to read it all, the framing learns where later ones may enter.
func ReadSections[T any](job format.Job, fr *Framing, f format.File, read func(*Cursor) (T, error)) ([]T, error) {
	sections := fr.sections(job.Context, f)
	found := make([]T, len(sections))
	failures := make([]error, len(sections))
	cursors := sync.Pool{New: func() any { return &Cursor{job: job} }} // for their buffers, which long lines make large
	readSection := func(i int) {
		c := cursors.Get().(*Cursor)
		defer cursors.Put(c)
		defer c.close()
		defer f.Recover(&failures[i])

		failures[i] = c.open(*fr, f, sections[i])
		if failures[i] != nil {
			return
		}
		result, err := read(c)
		found[i] = result
		failures[i] = cmp.Or(c.err, err)
		if len(sections) == 1 && fr.End != nil && fr.Encoding == nil {
			fr.learnEntries(job.Context, f, c.marks)
		}
	}
	if len(sections) == 1 {
		readSection(0)
		return found, failures[0]
	}

	var workers errgroup.Group
	var failed atomic.Bool
	workers.SetLimit(max(1, job.Workers))
	for i := 0; i < len(sections) && !failed.Load(); i++ {
		workers.Go(func() error {
			readSection(i)
			failed.CompareAndSwap(false, failures[i] != nil)
			return nil
		})
	}
	_ = workers.Wait() // it would report the first error in time, not in the file
	return found, cmp.Or(failures...)
}

// learnEntries takes offsets in the text of a file for offsets in the file, if that is what they are.
func (fr *Framing) learnEntries(ctx context.Context, f format.File, marks []int64) {
	if len(marks) == 0 {
		return
	}
	head := readHead(ctx, f)
	if !isBare(f, head) {
		return
	}
	for _, mark := range marks {
		if bytes.HasPrefix(head, []byte(utf8Mark)) {
			mark += int64(len(utf8Mark))
		}
		fr.entries = append(fr.entries, mark)
	}
}
