package feed

import (
	"context"
	"hash/crc32"
	"io"

	"matchbook/engine/internal/storage/format"
)

// sighting is what the file system said of a file when it was last listed.
type sighting struct {
	Name  string `json:"name,omitempty"`  // within the stream's path; empty once another file has taken it
	ID    string `json:"id"`              // stays when the file is renamed
	Stamp string `json:"stamp,omitempty"` // changes whenever the file does; empty if that is not certain
}

// bookmark says how far a file has been read. A file is the bookmark's only if it starts with the bytes that were read.
type bookmark struct {
	sighting
	Read     int64  `json:"read"`
	Checksum uint32 `json:"crc32c"` // of the bytes that were read

	file format.File // as it was last listed
	edge *uint32     // the checksum of the last bytes that were read, once this run has checked them all
}

const (
	// A file of which more has been read than this is taken to have grown, rather than to have been
	// written over, if its last edgeBytes are still there. Checking all at each trigger would be quadratic.
	maxRecheckedBytes = 8 << 20
	edgeBytes         = 64 << 10
)

// fits reports whether a file, which was seen as given, starts with the bytes that were read.
func (b *bookmark) fits(ctx context.Context, f format.File, seen sighting) (bool, error) {
	switch {
	case f.Size < b.Read:
		return false, nil
	case b.edge != nil && seen.ID == b.ID && f.Size > b.file.Size:
		edge, err := checksum(ctx, f, 0, b.Read-edgeBytes, b.Read)
		return edge == *b.edge, err
	default:
		sum, err := checksum(ctx, f, 0, 0, b.Read)
		return sum == b.Checksum, err
	}
}

// advance notes that a file has been read up to an offset.
func (b *bookmark) advance(ctx context.Context, f format.File, to int64) error {
	sum, err := checksum(ctx, f, b.Checksum, b.Read, to)
	if err != nil {
		return err
	}
	if to > maxRecheckedBytes {
		edge, err := checksum(ctx, f, 0, to-edgeBytes, to)
		if err != nil {
			return err
		}
		b.edge = &edge
	}
	b.Read, b.Checksum = to, sum
	return nil
}

// checksum carries a sum on over some of a file's bytes.
func checksum(ctx context.Context, f format.File, sum uint32, from, to int64) (uint32, error) {
	content, err := f.Open(ctx)
	if err != nil {
		return 0, err
	}
	defer content.Close()
	running := runningSum(sum)
	_, err = io.CopyBuffer(&running, io.NewSectionReader(content, from, to-from), make([]byte, min(to-from+1, 1<<20)))
	return uint32(running), err
}

type runningSum uint32

func (s *runningSum) Write(p []byte) (int, error) {
	*s = runningSum(crc32.Update(uint32(*s), crc32.MakeTable(crc32.Castagnoli), p))
	return len(p), nil
}
