package feed

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/spill"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/store"
)

// maxHeldFiles bounds the files of a batch that are kept open, so that they may be renamed or deleted meanwhile.
// They are the latest, since those are the ones that writers still rename.
const maxHeldFiles = 256

var errOverwritten = errors.New("it was written over after it was listed")

// take returns, as a file, the complete records that follow an entry's offset, and moves that past them.
// It returns nil for none.
func (f *folder) take(ctx context.Context, e *entry, holds bool) (*format.File, error) {
	if err := cmp.Or(ctx.Err(), e.failure); err != nil {
		return nil, err
	}
	file, from := e.File, e.offset.Read
	switch {
	case e.downloaded != nil:
		file = file.FromCopy(e.downloaded)
	case holds:
		held, closer, err := file.Hold(ctx)
		if err != nil {
			return nil, err
		}
		file = held
		f.held = append(f.held, closer)
	}
	to, err := f.readable(ctx, e, file)
	if err != nil || to == from {
		return nil, err
	}
	part := file.Head(to)
	if from > 0 {
		part, err = f.spool(ctx, part, from)
		if err != nil {
			return nil, err
		}
	}
	return &part, f.log.advance(ctx, e.offset, file, to)
}

// readable returns where the complete records of an entry's file end. An object appears only when it is whole.
func (f *folder) readable(ctx context.Context, e *entry, file format.File) (int64, error) {
	if isObject(e.File) {
		return e.Size, nil
	}
	now, err := e.Store.Stat(ctx, e.Path)
	isAsListed := err == nil && now.Version == e.Version
	if !isAsListed && e.offset.Read > 0 {
		if fits, err := e.offset.hasWhatWasRead(ctx, file, true); !fits {
			return 0, cmp.Or(err, errOverwritten)
		}
	}
	isIdle := isAsListed && f.start.Now().Sub(e.Modified).Abs() >= idleTimeout
	return f.layout.readable(ctx, file, e.offset.Read, isIdle, f.start.Once)
}

// newSpool returns a file on disk that lasts as long as the batch.
func (f *folder) newSpool() (*os.File, error) {
	spool, err := spill.CreateNameless(f.spoolDir)
	if err != nil {
		return nil, store.Unwritable(f.spoolDir, err)
	}
	f.held = append(f.held, spool)
	return spool, nil
}

// spool copies what follows the first bytes of a file to a file of its own.
func (f *folder) spool(ctx context.Context, file format.File, from int64) (format.File, error) {
	if f.tails == nil {
		tails, err := f.newSpool()
		if err != nil {
			return file, err
		}
		f.tails = tails
	}
	start, err := f.tails.Seek(0, io.SeekCurrent)
	if err != nil {
		return file, err
	}
	if err := f.layout.copyTail(f.tails, f.host.Job(ctx), file, from); err != nil {
		return file, err
	}
	end, err := f.tails.Seek(0, io.SeekCurrent)
	tail := format.Unstored(file.Path+" (new lines)", io.NewSectionReader(f.tails, start, end-start), end-start)
	tail.Tail = &format.Tail{Of: file.Remembering(), Start: from}
	return tail, err
}

// download copies a batch's new objects to disk, side by side, since both their checksums and the query read them.
func (f *folder) download(ctx context.Context, entries []*entry) error {
	objects := slice.Keep(entries, func(e *entry) bool { return isObject(e.File) && e.offset.Read == 0 })
	if len(objects) == 0 {
		return nil
	}
	spool, err := f.newSpool()
	if err != nil {
		return err
	}
	starts := make([]int64, len(objects)+1)
	for i, e := range objects {
		starts[i+1] = starts[i] + e.Size
	}
	files := slice.Map(objects, func(e *entry) format.File { return e.File })
	return f.host.Job(ctx).Each(files, func(i int) error {
		e := objects[i]
		e.failure = copyContent(ctx, io.NewOffsetWriter(spool, starts[i]), e.File)
		e.downloaded = io.NewSectionReader(spool, starts[i], e.Size)
		return nil
	})
}

func copyContent(ctx context.Context, w io.Writer, f format.File) error {
	content, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = io.CopyBuffer(w, content, make([]byte, min(f.Size+1, 1<<20)))
	return err
}
