package feed

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/lines"
	"matchbook/engine/sqlerr"
)

const utf8Mark = "\uFEFF"

// byteOrderMark returns the mark of UTF-8 or UTF-16 that text starts with, if any.
func byteOrderMark(text io.Reader) string {
	head, _ := io.ReadAll(io.LimitReader(text, 3)) // reading the records reports an error
	for _, mark := range []string{utf8Mark, "\xff\xfe", "\xfe\xff"} {
		if strings.HasPrefix(string(head), mark) {
			return mark
		}
	}
	return ""
}

// copyTail writes a file's header, and then the records that follow the bytes which have been read.
// It writes UTF-8 with a byte order mark, which overrides the encoding that the options name.
func (l layout) copyTail(w io.Writer, job format.Job, f format.File, read int64) error {
	content, err := f.Open(job.Context)
	if err != nil {
		return err
	}
	defer content.Close()

	from, ok := l.resumeAt(f, content, read)
	if l.whole || !ok {
		return sqlerr.New("FAILED_READ_FILE.NO_HINT",
			"The last record of %s was read before it was finished, and has since grown.", f.Path).
			WithHint("Correct its row, and move the file away. " +
				"Write a file under a name that starts with a dot, and rename it when it is whole.")
	}
	header, err := l.header(job, f.Head(read))
	if err != nil {
		return err
	}

	head, err := decompressed(f, content, 0)
	if err != nil {
		return err
	}
	defer head.Close()
	tail, err := decompressed(f, content, from)
	if err != nil {
		return err
	}
	defer tail.Close()

	var decoder transform.Transformer = transform.Nop
	if l.framing.Encoding != nil {
		decoder = l.framing.Encoding.NewDecoder()
	}
	marked := io.MultiReader(strings.NewReader(byteOrderMark(head)), tail)
	records := transform.NewReader(marked, unicode.BOMOverride(decoder))
	_, err = io.Copy(w, io.MultiReader(strings.NewReader(utf8Mark+header), records))
	return err
}

// header returns as many of the records before the first row as f has.
func (l layout) header(job format.Job, f format.File) (string, error) {
	framing := l.framing
	left := framing.Skip
	if left == 0 {
		return "", nil
	}
	framing.Skip = 0
	var header strings.Builder
	err := framing.Each(job, f, func(at *lines.Cursor) (bool, error) {
		header.WriteString(at.Record + "\n")
		left--
		return left > 0, nil
	})
	return header.String(), err
}

// decompressed returns a file's bytes from an offset on.
// What is added to a compressed file can be decompressed by itself.
func decompressed(f format.File, content io.ReaderAt, from int64) (io.ReadCloser, error) {
	compressed := io.NewSectionReader(content, from, f.Size-from)
	if _, compression := format.Extensions(f.Path); compression != nil {
		return compression.Unpack(compressed)
	}
	return io.NopCloser(compressed), nil
}
