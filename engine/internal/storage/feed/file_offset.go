package feed

import (
	"context"
	"hash/crc32"
	"io"

	"github.com/cespare/xxhash/v2"

	"matchbook/engine/internal/storage/format"
)

// digest stands for a long text that is only ever compared. That of the empty text is zero.
type digest uint64

func digestOf(text string) digest {
	if text == "" {
		return 0
	}
	return digest(xxhash.Sum64String(text))
}

// fileStat is what the file system said of a file when it was last listed.
type fileStat struct {
	Name  string // within the stream's path; empty once another file has taken it
	ID    digest // stays when the file is renamed
	Stamp digest // changes whenever the file does; zero if that is not certain
}

// fileOffset says how far a file has been read.
// It belongs to a file only if that starts with the bytes that were read.
type fileOffset struct {
	fileStat
	Read     int64
	Checksum uint32 // of the bytes that were read
	Gone     int64  // the second of Unix time since when no listing has had the file, or zero

	number   int64 // of its record
	isStored bool  // a checkpoint has that record
	listedIn int   // the last listing that had the file

	file    format.File // as it was last listed
	tailSum *uint32     // the checksum of the last bytes that were read, once this run has checked them all
}

const (
	// A file of which more has been read than this is taken to have grown, rather than to have been
	// written over, if its last tailBytes are still there. Checking all at each trigger would be quadratic.
	maxRecheckedBytes = 8 << 20
	tailBytes         = 64 << 10
)

// fits reports whether a file, whose stat is given, starts with the bytes that were read.
func (o *fileOffset) fits(ctx context.Context, f format.File, stat fileStat) (bool, error) {
	if f.Size < o.Read {
		return false, nil
	}
	return o.hasWhatWasRead(ctx, f, stat.ID == o.ID && f.Size > o.file.Size)
}

// hasWhatWasRead is fits for a file that is long enough. Of a large one that seems to have grown, it checks the tail.
func (o *fileOffset) hasWhatWasRead(ctx context.Context, f format.File, seemsGrown bool) (bool, error) {
	if seemsGrown && o.tailSum != nil {
		tailSum, err := checksum(ctx, f, 0, o.Read-tailBytes, o.Read)
		return tailSum == *o.tailSum, err
	}
	sum, err := checksum(ctx, f, 0, 0, o.Read)
	return sum == o.Checksum, err
}

// advance notes that a file has been read up to an offset.
func (o *fileOffset) advance(ctx context.Context, f format.File, to int64) error {
	sum, err := checksum(ctx, f, o.Checksum, o.Read, to)
	if err != nil {
		return err
	}
	if to > maxRecheckedBytes {
		tailSum, err := checksum(ctx, f, 0, to-tailBytes, to)
		if err != nil {
			return err
		}
		o.tailSum = &tailSum
	}
	o.Read = to
	o.Checksum = sum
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
	buffer := make([]byte, min(to-from+1, 1<<20))
	_, err = io.CopyBuffer(&running, io.NewSectionReader(content, from, to-from), buffer)
	return uint32(running), err
}

type runningSum uint32

func (s *runningSum) Write(p []byte) (int, error) {
	*s = runningSum(crc32.Update(uint32(*s), crc32.MakeTable(crc32.Castagnoli), p))
	return len(p), nil
}
