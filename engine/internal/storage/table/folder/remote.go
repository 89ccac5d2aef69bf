package folder

import (
	"context"
	"path"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/internal/storage/format/formats"
	"matchbook/engine/internal/storage/store"
	"matchbook/engine/internal/storage/table/fileset"
	"matchbook/engine/internal/storage/table/listing"
)

// In a remote store each file costs a request, so some of a table's files speak for the others.

// sniffer finds the formats of files. Where their names do not tell, the first remote ones of an extension do.
type sniffer struct {
	formats map[string]string // by extension
	foreign map[string]int    // how many files of each extension had none
	failure error
}

// mostForeign is how many remote files of an extension have no format before the rest are taken to have none.
const mostForeign = 16

func newSniffer() *sniffer { return &sniffer{formats: map[string]string{}, foreign: map[string]int{}} }

func (s *sniffer) formatOf(ctx context.Context, f format.File) string {
	_, isRemote := f.Store.(store.Remote)
	if !isRemote || formats.ByName(f.Path) != "" {
		return formats.Of(ctx, f)
	}
	extension := path.Ext(f.Name())
	if s.formats[extension] != "" || s.foreign[extension] == mostForeign || s.failure != nil {
		return s.formats[extension]
	}
	s.failure = checkReadable(ctx, f)
	s.formats[extension] = formats.Of(ctx, f)
	s.foreign[extension]++
	return s.formats[extension]
}

// checkReadable keeps a file that cannot be fetched from being passed over as one of no format.
func checkReadable(ctx context.Context, f format.File) error {
	content, err := f.Open(ctx)
	if err != nil {
		return err
	}
	defer content.Close()
	_, err = content.ReadAt(make([]byte, 1), 0)
	return err
}

// filesToInfer returns those whose columns make the table's. Of many remote partitions, a query may want only one,
// so a few files stand for all. A scan checks those that it opens.
func (t *Table) filesToInfer(listed []listing.File) []format.File {
	files := slice.Map(listed, func(f listing.File) format.File { return f.File })
	_, isRemote := t.store.(store.Remote)
	isPartitioned := slices.ContainsFunc(listed, func(f listing.File) bool { return f.Partition != nil })
	t.isSampled = isRemote && isPartitioned && len(files) > store.RemoteCalls &&
		formats.DeclaresColumns(t.def.Format) && !t.options().Flag(false, "mergeSchema")
	if !t.isSampled {
		return files
	}
	return slice.Pick(files, fileset.Sample(len(files)))
}
