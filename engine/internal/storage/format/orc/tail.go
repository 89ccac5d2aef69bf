package orc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/orc/column"
	"matchbook/engine/internal/storage/format/orc/meta"
	"matchbook/engine/internal/storage/format/orc/stream"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/sqlerr"
)

// tail is what is known of a file without reading its stripes.
type tail struct {
	// path is all that is kept of the file, since its store may have one session's credentials.
	path        string
	script      meta.PostScript
	footer      meta.Footer
	statistics  meta.Metadata // nil if the writer left them out
	compression stream.Compression
	root        *column.Node

	firstRows []int64                         // of each stripe
	layouts   []atomic.Pointer[column.Layout] // of each stripe, once its footer has been read
}

var tails = format.NewMemo[*tail]()

func readTail(ctx context.Context, f format.File) (*tail, error) {
	return tails.Read(ctx, f, func(content *format.Content) (*tail, error) {
		t := &tail{path: f.Path}
		err := t.read(content, f.Size)
		if _, isKnown := errors.AsType[*sqlerr.Error](err); err == nil || isKnown || sqlerr.IsCancellation(err) {
			return t, err
		}
		return nil, sqlerr.New("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER",
			"%s is not an ORC file that can be read, or is cut short: %v.", f.Path, err)
	})
}

// ending is a file whose last bytes are in memory.
type ending struct {
	file  io.ReaderAt
	start int64
	bytes []byte
}

// likelyTail is enough for the footer of a file with a few dozen columns and stripes.
const likelyTail = 64 << 10

// reach has the bytes in memory begin no later than an offset.
func (e *ending) reach(start int64) error {
	if start >= e.start {
		return nil
	}
	more := make([]byte, e.start-start, e.start-start+int64(len(e.bytes)))
	if n, err := e.file.ReadAt(more, start); n < len(more) {
		return err
	}
	e.start, e.bytes = start, append(more, e.bytes...)
	return nil
}

func (e *ending) ReadAt(to []byte, offset int64) (int, error) {
	return bytes.NewReader(e.bytes).ReadAt(to, offset-e.start)
}

var errNoMagic = errors.New("it does not end as one does")

func (t *tail) read(content io.ReaderAt, size int64) error {
	end := &ending{file: content, start: size}
	if err := end.reach(max(0, size-likelyTail)); err != nil {
		return err
	}
	footerEnd, err := t.readPostScript(end)
	if err != nil {
		return err
	}
	footerStart := footerEnd - t.script.FooterLength
	metadataStart := footerStart - t.script.MetadataLength
	if metadataStart < 0 {
		return meta.ErrMalformed
	}
	if err := end.reach(metadataStart); err != nil {
		return err
	}

	t.footer, err = readMessage(t.locate(end, footerStart, footerEnd), meta.ParseFooter)
	if err != nil {
		return err
	}
	if t.footer.IsEncrypted {
		return sqlerr.NotImplemented("ORC files with encrypted columns, such as %s", t.path)
	}
	t.statistics, err = readMessage(t.locate(end, metadataStart, footerStart), meta.ParseMetadata)
	if err != nil {
		return err
	}
	if len(t.statistics) != len(t.footer.Stripes) {
		t.statistics = nil
	}
	t.root, err = column.NewSchema(t.footer.Types)
	if err != nil {
		return err
	}
	return t.checkStripes(end, metadataStart)
}

// readPostScript returns where it begins.
func (t *tail) readPostScript(end *ending) (start int64, err error) {
	last := len(end.bytes) - 1
	if last < len(meta.Magic) || int(end.bytes[last]) > last {
		return 0, errNoMagic
	}
	first := last - int(end.bytes[last])
	t.script, err = meta.ParsePostScript(end.bytes[first:last])
	if err != nil || t.script.Magic != meta.Magic && !startsWithMagic(end.file) { // Hive 0.11 wrote only that
		return 0, errNoMagic
	}

	codec, isKnown := codecs[t.script.Compression]
	switch {
	case len(t.script.Version) > 0 && t.script.Version[0] > 0 && !t.isDraftOfVersion2():
		return 0, sqlerr.NotImplemented("version %d of ORC, which %s has", t.script.Version[0], t.path)
	case !isKnown:
		return 0, fmt.Errorf("its codec has the unknown number %d", t.script.Compression)
	case t.script.BlockSize == 0:
		t.compression = stream.Compression{Codec: codec, BlockSize: defaultBlockSize}
	default:
		t.compression = stream.Compression{Codec: codec, BlockSize: int(min(t.script.BlockSize, 8*stream.MaxBlockSize))}
	}
	return end.start + int64(first), nil
}

func startsWithMagic(file io.ReaderAt) bool {
	start := make([]byte, len(meta.Magic))
	_, err := file.ReadAt(start, 0)
	return err == nil && string(start) == meta.Magic
}

func (t *tail) isDraftOfVersion2() bool { return slices.Equal(t.script.Version, []int64{1, 9999}) }

func (t *tail) locate(file io.ReaderAt, start, end int64) stream.Location {
	return stream.Location{File: file, Compression: t.compression, Range: store.Range{Start: start, End: end}}
}

func readMessage[T any](at stream.Location, parse func([]byte) (T, error)) (message T, err error) {
	encoded, err := stream.ReadAll(at, column.MaxMessageBytes)
	if err != nil {
		return message, err
	}
	return parse(encoded)
}

// checkStripes numbers their rows, and reads the footers of those that are in memory already.
func (t *tail) checkStripes(end *ending, limit int64) error {
	t.layouts = make([]atomic.Pointer[column.Layout], len(t.footer.Stripes))
	var rows int64
	for i, stripe := range t.footer.Stripes {
		t.firstRows = append(t.firstRows, rows)
		rows += stripe.Rows
		if stripe.End() > limit || rows > t.footer.Rows {
			return meta.ErrMalformed
		}
		if stripe.FooterOffset() >= end.start {
			_, _ = t.layout(end, i) // reading the stripe says what is wrong
		}
	}
	if rows != t.footer.Rows {
		return meta.ErrMalformed
	}
	return nil
}

// layout returns that of a stripe.
func (t *tail) layout(content io.ReaderAt, stripe int) (*column.Layout, error) {
	if known := t.layouts[stripe].Load(); known != nil {
		return known, nil
	}
	layout, err := column.ReadLayout(content, t.compression, t.footer.Stripes[stripe], len(t.footer.Types))
	t.layouts[stripe].Store(layout)
	return layout, err
}

// readLayouts reads the footers of all stripes side by side, so that a scan can tell a distant store what it needs.
func (t *tail) readLayouts(ctx context.Context, f format.File) error {
	const requests = 16
	var unread []int
	for stripe := range t.layouts {
		if t.layouts[stripe].Load() == nil {
			unread = append(unread, stripe)
		}
	}
	if len(unread) == 0 {
		return nil
	}
	content, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()

	var group errgroup.Group
	group.SetLimit(requests)
	for _, stripe := range unread {
		group.Go(func() (err error) {
			defer f.Recover(&err)
			if _, err := t.layout(content, stripe); err != nil {
				return f.Unreadable(err)
			}
			return nil
		})
	}
	return group.Wait()
}
