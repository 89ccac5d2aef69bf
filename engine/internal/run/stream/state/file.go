package state

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A stored run is little-endian, and has these parts:
//
//	the number of blocks, in 8 bytes
//	a blockHeader for each
//	the blocks, each of which is its columns as the codec writes them
//	the CRC-32C of all that, in 4 bytes

// ErrDamaged says that a run's bytes are not those that were stored.
var ErrDamaged = errors.New("it is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Runs returns the runs of a table that has settled, the oldest first.
func (t *Table) Runs() []*Run { return t.runs }

// Bytes returns about the size of the stored run.
func (r *Run) Bytes() int64 { return r.size }

// Store writes the run.
func (r *Run) Store(w io.Writer) error {
	headers := make([]blockHeader, len(r.blocks))
	for i, b := range r.blocks {
		headers[i] = b.blockHeader
	}

	sum := crc32.New(castagnoli)
	summed := io.MultiWriter(w, sum)
	if err := binary.Write(summed, binary.LittleEndian, int64(len(headers))); err != nil {
		return err
	}
	if err := binary.Write(summed, binary.LittleEndian, headers); err != nil {
		return err
	}
	if _, err := io.Copy(summed, io.NewSectionReader(r.content, 0, r.size)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

// Load adds a stored run to the table, as its newest.
func (t *Table) Load(stored io.Reader) (*Run, error) {
	r := t.newRun()
	if err := r.load(stored); err != nil {
		r.close()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, ErrDamaged
		}
		return nil, err
	}
	t.runs = append(t.runs, r)
	t.settled = len(t.runs)
	return r, nil
}

func (r *Run) load(stored io.Reader) error {
	sum := crc32.New(castagnoli)
	summed := io.TeeReader(stored, sum)
	var blocks int64
	if err := binary.Read(summed, binary.LittleEndian, &blocks); err != nil {
		return err
	}
	for range blocks {
		var h blockHeader
		if err := binary.Read(summed, binary.LittleEndian, &h); err != nil {
			return err
		}
		r.index(h)
	}
	if _, err := io.CopyN(r.content, summed, r.size); err != nil {
		return err
	}

	var storedSum uint32
	if err := binary.Read(stored, binary.LittleEndian, &storedSum); err != nil {
		return err
	}
	if storedSum != sum.Sum32() {
		return ErrDamaged
	}
	return nil
}
