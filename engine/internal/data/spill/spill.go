// Package spill keeps batches in temporary files.
package spill

import (
	"os"
	"sync"
	"sync/atomic"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// File is a temporary file of blocks. The system removes it when it is closed or the process
// ends, however that happens. It is safe for concurrent use.
type File struct {
	file *os.File
	dir  string
	size atomic.Int64
}

// Block is a batch in a File.
type Block struct {
	Len     int
	file    *File
	types   []*types.Type
	offsets []int64 // of each column, and of the end
}

// DefaultDir returns the system's folder for temporary files.
func DefaultDir() string { return os.TempDir() }

// Create returns an empty file in a folder.
func Create(dir string) (*File, error) {
	f := &File{dir: dir}
	var err error
	f.file, err = CreateNameless(dir)
	return f, f.explain(err)
}

// CreateNameless returns a temporary file that is gone once it is closed, or its process ends.
func CreateNameless(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return createNameless(dir)
}

// Close removes the file.
func (f *File) Close() { _ = f.file.Close() }

// scratch is the memory that one read or write needs.
type scratch struct {
	bytes  []byte
	column vec.Vector
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Write adds a batch, whose columns may have any form.
func (f *File) Write(b *vec.Batch) (Block, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	block := Block{Len: b.Len, file: f, types: make([]*types.Type, len(b.Cols)), offsets: make([]int64, len(b.Cols)+1)}
	s.bytes = s.bytes[:0]
	for i, column := range b.Cols {
		// A view may use only a little of the memory behind it.
		s.column.ResetAs(column.Type, 0).Append(column, nil)
		s.bytes = s.column.AppendBinary(s.bytes)
		block.types[i] = column.Type
		block.offsets[i+1] = int64(len(s.bytes))
	}
	start := f.size.Add(int64(len(s.bytes))) - int64(len(s.bytes))
	for i := range block.offsets {
		block.offsets[i] += start
	}
	_, err := f.file.WriteAt(s.bytes, start)
	return block, f.explain(err)
}

// Bytes returns the size of the block's rows.
func (b Block) Bytes() int64 { return b.offsets[len(b.types)] - b.offsets[0] }

// Read loads the block into a batch, whose buffers it reuses, and returns that batch.
func (b Block) Read(into *vec.Batch) (*vec.Batch, error) {
	if len(into.Cols) != len(b.types) {
		*into = *vec.NewBatch(b.types)
	}
	into.Len = b.Len
	return into, b.ReadColumns(0, into.Cols...)
}

// ReadColumns loads neighbouring columns of the block.
func (b Block) ReadColumns(first int, into ...*vec.Vector) error {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	s.bytes = vec.Resize(s.bytes, int(b.offsets[first+len(into)]-b.offsets[first]))
	if _, err := b.file.file.ReadAt(s.bytes, b.offsets[first]); err != nil {
		return b.file.explain(err)
	}
	data := s.bytes
	for i, column := range into {
		data = column.ReadBinary(b.types[first+i], data)
	}
	return nil
}

func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	return sqlerr.New("SPILL_FAILED", "Rows past the memory limit cannot be kept in %s: %v.", f.dir, err).
		WithHint("Free some space there, or change matchbook.spill.dir or matchbook.memory.limit.")
}
