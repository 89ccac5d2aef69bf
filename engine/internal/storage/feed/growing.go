package feed

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/format/lines"
)

// idleTimeout is how long a file must lie unchanged before its writer is taken to have finished.
const idleTimeout = 5 * time.Second

// layout is what must be known of a format to read a file while it is being written.
type layout struct {
	format  string
	framing lines.Framing // its Skip is the records of the header
	whole   bool          // a file is one piece, to which no records can be added
	wide    bool          // the options name UTF-16
	// anyJSON is set where a file may hold either lines of JSON or a document.
	anyJSON bool
}

func layoutOf(d Definition, o *codec.Options) layout {
	l := layout{format: d.Format, framing: lines.Framing{Encoding: lines.Encoding(o)}}
	l.wide = strings.HasPrefix(strings.ToLower(o.Text("", "encoding", "charset")), "utf-16")
	switch {
	case d.Format == "json":
		l.anyJSON = d.detected != nil
		l.whole = o.Flag(false, "multiLine") && !l.anyJSON
	case d.Format == "text":
		l.whole = o.Flag(false, "wholeText")
	case formats.IsHiveText(d.Format):
		l.framing.Skip, _ = strconv.Atoi(o.Text("0", "skip.header.line.count")) // the format checks the number
	case d.Format != "csv":
		l.whole = true
	default:
		comment := o.Character("", "comment")
		l.framing.Ignore = func(record string) bool {
			return lines.IsBlank(record) || comment != 0 && record[0] == comment
		}
		if o.Flag(false, "header") && d.detected == nil { // or else the format looks at the whole file
			l.framing.Skip = 1
		}
		if o.Flag(false, "multiLine") {
			dialect := codec.CSVOf(o, d.Env).Reading
			l.framing.End = dialect.RecordEnd
		}
	}
	return l
}

// hasPlainLineBreaks reports whether a file's line breaks are the bytes that they are in ASCII.
func (l layout) hasPlainLineBreaks(f format.File, content io.ReaderAt) bool {
	_, compression := format.Extensions(f.Path)
	mark := byteOrderMark(io.NewSectionReader(content, 0, f.Size))
	return !l.whole && !l.wide && compression == nil && (mark == "" || mark == utf8Mark)
}

// isDocument reports whether a file has JSON whose first value goes on past its first line.
func (l layout) isDocument(f format.File, content io.ReaderAt) bool {
	if !l.anyJSON {
		return false
	}
	first, err := bufio.NewReader(io.NewSectionReader(content, 0, f.Size)).ReadString('\n')
	return err == nil && !json.Valid([]byte(strings.TrimPrefix(first, utf8Mark)))
}

// endings begin the last four bytes of a finished file.
var endings = map[string]string{"parquet": "PAR1", "orc": "ORC"}

// readable returns where the complete records of a file end, given that those before from have been read.
func (l layout) readable(ctx context.Context, f format.File, from int64, idle, once bool) (int64, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer content.Close()

	end := from
	complete := idle || once
	switch {
	case endings[l.format] != "":
		last := make([]byte, 4)
		_, err := content.ReadAt(last, f.Size-4)
		complete = err == nil && f.Size > 8 && strings.HasPrefix(string(last), endings[l.format]) || idle && once
	case l.framing.End == nil && l.hasPlainLineBreaks(f, content) && !l.isDocument(f, content):
		end, err = lastLineStart(content, from, f.Size)
		if err != nil {
			return 0, err
		}
		if l.format == "json" { // an object shows whether it is finished
			var object json.RawMessage
			complete = json.NewDecoder(io.NewSectionReader(content, end, f.Size-end)).Decode(&object) == nil
		}
	}
	if complete {
		return f.Size, nil
	}
	return end, nil
}

func lastLineStart(file io.ReaderAt, from, to int64) (int64, error) {
	block := make([]byte, 1<<12)
	for to > from {
		start := max(from, to-int64(len(block)))
		n, err := file.ReadAt(block[:to-start], start)
		if err != nil {
			return 0, err
		}
		if i := bytes.LastIndexAny(block[:n], "\r\n"); i >= 0 {
			return start + int64(i) + 1, nil
		}
		to = start
	}
	return from, nil
}

// endsRecord reports whether a record of a file may end at an offset.
func (l layout) endsRecord(ctx context.Context, f format.File, offset int64) (bool, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return false, err
	}
	defer content.Close()
	if f.Size <= offset || offset == 0 || !l.hasPlainLineBreaks(f, content) {
		return f.Size == offset, nil
	}
	_, ends := l.resumeAt(f, content, offset)
	return ends, nil
}

// resumeAt returns where the records start that follow the first bytes of a file: past the
// line break of a line that was taken before that came. It returns false if the line itself goes on.
func (l layout) resumeAt(f format.File, content io.ReaderAt, read int64) (int64, bool) {
	if !l.hasPlainLineBreaks(f, content) {
		return read, true
	}
	var buffer [3]byte
	n, _ := content.ReadAt(buffer[:], read-1) // there may be fewer
	last := buffer[0]
	rest := string(buffer[1:max(1, n)])
	switch {
	case last == '\n' || rest == "":
		return read, true
	case rest[0] == '\n':
		return read + 1, true
	case last == '\r':
		return read, true
	case rest == "\r\n":
		return read + 2, true
	case rest[0] == '\r':
		return read + 1, true
	default: // an object was taken once it was whole
		return read, l.format == "json" && strings.IndexByte("}] \t", last) >= 0
	}
}
