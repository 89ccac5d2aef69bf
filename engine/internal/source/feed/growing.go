package feed

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/codec"
	"matchbook/engine/internal/source/files"
	"matchbook/engine/internal/source/lines"
)

// settling is how long a file must lie unchanged before an end that cannot be told from a pause is taken for its end.
const settling = 5 * time.Second

// textLayout is what must be known of a format to tell how much of a file has been written.
type textLayout struct {
	format      string
	whole       bool // a line break does not end a record
	headerLines int
}

func layoutOf(format string, o *codec.Options) textLayout {
	l := textLayout{format: format, whole: format == "parquet" || o.Flag(false, "multiLine") || o.Flag(false, "wholeText")}
	if lines.Encoding(o) != nil && strings.HasPrefix(strings.ToLower(o.Text("", "encoding", "charset")), "utf-16") {
		l.whole = true
	}
	if l.headerLines, _ = strconv.Atoi(o.Text("0", "skip.header.line.count")); o.Flag(false, "header") { // the format checks the number
		l.headerLines = 1
	}
	return l
}

// grows reports whether a file can be read a piece at a time.
func (l textLayout) grows(f files.File) bool {
	_, compression := files.Extensions(f.Path)
	return !l.whole && compression == nil
}

// readable returns where the complete records of a file end, given that those before from have been read.
func (l textLayout) readable(f files.File, from int64, start Start) (int64, error) {
	if f.Size <= from || from > 0 && !l.grows(f) {
		return from, nil
	}
	handle, err := os.Open(f.Path)
	if err != nil {
		return 0, err
	}
	defer handle.Close()
	settled := start.Once || start.Now().Sub(f.Modified).Abs() >= settling
	end, complete := from, settled
	switch {
	case l.format == "parquet":
		magic := make([]byte, 4)
		_, err := handle.ReadAt(magic, f.Size-4)
		complete = err == nil && f.Size > 8 && string(magic) == "PAR1" || start.Once && start.Now().Sub(f.Modified) >= settling
	case l.grows(f):
		if end, err = lastLineStart(handle, from, f.Size); err != nil {
			return 0, err
		}
		if l.format == "json" { // an object shows whether it is finished
			var object json.RawMessage
			complete = json.NewDecoder(io.NewSectionReader(handle, end, f.Size-end)).Decode(&object) == nil
		}
	}
	if complete {
		return f.Size, nil
	}
	return end, nil
}

func lastLineStart(file io.ReaderAt, from, to int64) (int64, error) {
	block := make([]byte, 1<<16)
	for to > from {
		start := max(from, to-int64(len(block)))
		n, err := file.ReadAt(block[:to-start], start)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndexByte(block[:n], '\n'); i >= 0 {
			return start + int64(i) + 1, nil
		}
		to = start
	}
	return from, nil
}

// copyTail writes a file's header, as far as it lies before from, and then all that follows from.
func (l textLayout) copyTail(w io.Writer, f files.File, from int64) (size int64, err error) {
	handle, err := os.Open(f.Path)
	if err != nil {
		return 0, err
	}
	defer handle.Close()
	var header strings.Builder
	head := bufio.NewScanner(io.NewSectionReader(handle, 0, from))
	head.Buffer(nil, maxRecordBytes)
	for left := l.headerLines; left > 0 && head.Scan(); {
		if header.WriteString(head.Text() + "\n"); l.format != "csv" || strings.TrimSpace(head.Text()) != "" {
			left--
		}
	}
	// A line that was taken before its line break came must not be followed by an empty one.
	tail := bufio.NewReader(io.NewSectionReader(handle, from-1, f.Size-from+1))
	if last, _ := tail.ReadByte(); last != '\n' {
		for _, c := range []byte("\r\n") {
			if next, _ := tail.Peek(1); bytes.Equal(next, []byte{c}) {
				_, _ = tail.Discard(1) // it is in the buffer
			}
		}
	}
	return io.Copy(w, io.MultiReader(strings.NewReader(header.String()), tail))
}
