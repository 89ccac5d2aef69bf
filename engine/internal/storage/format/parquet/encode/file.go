// Package encode writes vectors as a Parquet file. The Parquet library builds only the footer.
//
// Pages are of version 1, and hold PLAIN values or the codes of a dictionary, which every reader takes.
// A column chunk is encoded from all of its values at once, so it never changes its encoding halfway.
package encode

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// Magic begins and ends a file.
const Magic = "PAR1"

// File is a Parquet file that is being written.
type File struct {
	columns []types.Field
	codec   compress.Compression

	to      io.Writer
	written int64
	footer  *metadata.FileMetaDataBuilder
}

// RowGroup is encoded rows that have no place in the file yet.
type RowGroup struct {
	rows   int
	pages  []byte
	chunks []chunk
}

// Fresh memory must be zeroed and faulted in, which costs about as much as encoding into it.
var (
	rowGroups = sync.Pool{New: func() any { return new(RowGroup) }}
	encoders  = sync.Pool{New: func() any { return new(encoder) }}
)

// NewFile starts a file whose footer will have one entry of metadata.
func NewFile(to io.Writer, s Schema, codec compress.Compression, key, value string) (*File, error) {
	stored, err := schemaOf(s)
	if err != nil {
		return nil, err
	}
	entries := metadata.NewKeyValueMetadata()
	if err := entries.Append(key, value); err != nil {
		return nil, err
	}

	properties := pq.NewWriterProperties(pq.WithCompression(codec), pq.WithCreatedBy("matchbook"))
	f := &File{
		columns: s.Columns,
		codec:   codec,
		to:      to,
		footer:  metadata.NewFileMetadataBuilder(stored, properties, entries),
	}
	return f, f.write([]byte(Magic))
}

// Encode returns rows as a row group. Several goroutines may call it at once, and beside Append.
func (f *File) Encode(rows *vec.Batch) (*RowGroup, error) {
	group := rowGroups.Get().(*RowGroup)
	*group = RowGroup{rows: rows.Len, pages: group.pages[:0], chunks: group.chunks[:0]}

	e := encoders.Get().(*encoder)
	e.group = group
	e.codec = f.codec
	for i, column := range f.columns {
		if err := e.optional(column.Type, rows.Cols[i], entries{count: rows.Len}); err != nil {
			return nil, err
		}
		e.forgetColumn()
	}
	e.group = nil
	encoders.Put(e)
	return group, nil
}

// Append adds the next row group, which must not be used again.
func (f *File) Append(group *RowGroup) error {
	defer rowGroups.Put(group)
	described := f.footer.AppendRowGroup()
	described.SetNumRows(group.rows)
	for _, c := range group.chunks {
		if err := c.describe(described.NextColumnChunk(), f.written); err != nil {
			return err
		}
	}
	if err := described.Finish(0, 0); err != nil {
		return err
	}
	return f.write(group.pages)
}

// Close writes the footer.
func (f *File) Close() error {
	footer, err := f.footer.Finish()
	if err != nil {
		return err
	}
	for _, group := range footer.RowGroups {
		group.Ordinal = nil // it has 16 bits, and only encrypted files need it
	}

	var encoded bytes.Buffer
	if _, err := footer.WriteTo(&encoded, nil); err != nil {
		return err
	}
	ending := binary.LittleEndian.AppendUint32(encoded.Bytes(), uint32(encoded.Len()))
	return f.write(append(ending, Magic...))
}

func (f *File) write(content []byte) error {
	f.written += int64(len(content))
	_, err := f.to.Write(content)
	return err
}
