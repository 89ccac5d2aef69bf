package feed

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"matchbook/engine/internal/storage/table/listing"
	"matchbook/engine/sqlerr"
)

// recordHead is how a file's record begins, in little-endian order. The rest is the file's name.
type recordHead struct {
	ID, Stamp digest
	Read      int64
	Gone      int64
	Checksum  uint32
}

func (o *fileOffset) encode() []byte {
	head := recordHead{ID: o.ID, Stamp: o.Stamp, Read: o.Read, Gone: o.Gone, Checksum: o.Checksum}
	data, _ := binary.Append(nil, binary.LittleEndian, head) // which has a fixed size
	return append(data, o.Name...)
}

// touch notes that an offset has changed. A file of which nothing was read needs no record.
func (l *fileLog) touch(o *fileOffset) {
	if o.Read > 0 {
		l.changed[o.number] = o
	}
}

// forget notes that an offset is no longer in the log.
func (l *fileLog) forget(o *fileOffset) {
	delete(l.changed, o.number)
	if o.isStored {
		l.changed[o.number] = nil
	}
}

func (l *fileLog) changes() []Record {
	records := make([]Record, len(l.changed))
	for i, number := range slices.Sorted(maps.Keys(l.changed)) {
		records[i].ID = number
		if o := l.changed[number]; o != nil {
			records[i].Data = o.encode()
			o.isStored = true
		}
	}
	l.changed = map[int64]*fileOffset{}
	return records
}

func (l *fileLog) resume(records []Record) error {
	for _, record := range records {
		var head recordHead
		size, err := binary.Decode(record.Data, binary.LittleEndian, &head)
		if err != nil {
			return sqlerr.New("STREAM_CHECKPOINT_MISMATCH", "The checkpoint's list of files is damaged.").
				WithHint("Put it back from a copy, or start from the beginning under a new name.")
		}
		l.nextNumber = record.ID
		l.add(&fileOffset{
			fileStat: fileStat{Name: string(record.Data[size:]), ID: head.ID, Stamp: head.Stamp},
			Read:     head.Read,
			Checksum: head.Checksum,
			Gone:     head.Gone,
			isStored: true,
		})
	}
	return nil
}

// resumeFormat2 takes up a position that lists every file.
func (l *fileLog) resumeFormat2(start Start) error {
	var files []struct {
		Name, ID, Stamp string
		Read            int64
		Checksum        uint32 `json:"crc32c"`
	}
	if err := start.resume(&files); err != nil {
		return err
	}
	for _, f := range files {
		stat := fileStat{Name: f.Name, ID: digestOf(f.ID), Stamp: digestOf(f.Stamp)}
		o := &fileOffset{fileStat: stat, Read: f.Read, Checksum: f.Checksum}
		l.add(o)
		l.touch(o)
	}
	return nil
}

// resumeFormat1 takes up a position that has only how many bytes were read under each name. The file
// that has a name is taken for the one that was read, unless no record of it ends there.
func (l *fileLog) resumeFormat1(ctx context.Context, start Start, listed []listing.File, layout layout) error {
	var read map[string]int64
	if err := start.resume(&read); err != nil {
		return err
	}
	for _, found := range listed {
		f := found.Head(found.Size)
		readTo, known := read[strings.TrimPrefix(f.Path, l.root)]
		if !known {
			continue
		}
		fits, err := layout.endsRecord(ctx, f, readTo)
		if err != nil {
			return f.Unreadable(err)
		}
		if !fits {
			continue
		}
		o := &fileOffset{fileStat: l.stat(f, start.Now()), file: f}
		o.ID = idOf(f)
		l.add(o)
		if err := l.advance(ctx, o, f, readTo); err != nil {
			return f.Unreadable(err)
		}
	}
	return nil
}
