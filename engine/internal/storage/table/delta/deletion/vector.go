// Package deletion reads and writes deletion vectors, which mark the rows of a data file that no longer count.
package deletion

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"matchbook/engine/internal/storage/store"
)

// Descriptor says where a deletion vector is.
type Descriptor struct {
	StorageType    string `json:"storageType"`
	PathOrInlineDv string `json:"pathOrInlineDv"`
	Offset         *int32 `json:"offset,omitempty"`
	SizeInBytes    int32  `json:"sizeInBytes"`
	Cardinality    int64  `json:"cardinality"`
}

// The values of StorageType.
const (
	ByUUID = "u" // in a file of the table's folder
	ByPath = "p"
	Inline = "i"
)

// ID tells the vectors of one data file apart. It is empty for no vector.
func (d *Descriptor) ID() string {
	switch {
	case d == nil:
		return ""
	case d.Offset == nil:
		return d.StorageType + d.PathOrInlineDv
	default:
		return fmt.Sprintf("%s%s@%d", d.StorageType, d.PathOrInlineDv, *d.Offset)
	}
}

// Count returns how many rows are marked.
func (d *Descriptor) Count() int64 {
	if d == nil {
		return 0
	}
	return d.Cardinality
}

// uuidLength is that of a UUID in Z85.
const uuidLength = 20

// FileName returns the name of the file of a vector that is stored ByUUID, within its table's folder.
func (d *Descriptor) FileName() (string, error) {
	folderLength := len(d.PathOrInlineDv) - uuidLength
	if folderLength < 0 {
		return "", fmt.Errorf("%q is too short to name a deletion vector", d.PathOrInlineDv)
	}
	id, err := decodeZ85(d.PathOrInlineDv[folderLength:])
	if err != nil {
		return "", err
	}
	return store.Join(d.PathOrInlineDv[:folderLength], fileName(uuid.UUID(id))), nil
}

func fileName(id uuid.UUID) string { return "deletion_vector_" + id.String() + ".bin" }

// ReadInline returns the rows that an Inline vector marks.
func (d *Descriptor) ReadInline() (*roaring64.Bitmap, error) {
	padded, err := decodeZ85(d.PathOrInlineDv)
	if err != nil {
		return nil, err
	}
	if d.SizeInBytes < 0 || int(d.SizeInBytes) > len(padded) {
		return nil, errSize
	}
	return d.decode(padded[:d.SizeInBytes])
}

// A file is its version, and then each vector between its size and its checksum.
const fileVersion, sizeBytes, checksumBytes = 1, 4, 4

var errSize = errors.New("a deletion vector does not have the size that the log gives it")

// ReadFile returns the rows that a vector marks, from the file that holds it.
func (d *Descriptor) ReadFile(ctx context.Context, s store.Store, file store.Entry) (*roaring64.Bitmap, error) {
	offset := int64(1)
	if d.Offset != nil {
		offset = int64(*d.Offset)
	}
	length := sizeBytes + int64(d.SizeInBytes) + checksumBytes
	if offset < 0 || d.SizeInBytes < 0 || offset+length > file.Size {
		return nil, errSize
	}
	reader, err := s.Open(ctx, file)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	framed := make([]byte, length)
	if _, err := io.ReadFull(io.NewSectionReader(reader, offset, length), framed); err != nil {
		return nil, err
	}

	encoded := framed[sizeBytes : length-checksumBytes]
	if binary.BigEndian.Uint32(framed) != uint32(d.SizeInBytes) {
		return nil, errSize
	}
	if binary.BigEndian.Uint32(framed[length-checksumBytes:]) != crc32.ChecksumIEEE(encoded) {
		return nil, errors.New("a deletion vector does not match its checksum")
	}
	return d.decode(encoded)
}

// magic begins a bitmap in Roaring's portable format.
const magic, magicBytes = 1681511377, 4

func (d *Descriptor) decode(encoded []byte) (*roaring64.Bitmap, error) {
	const countBytes = 8
	if len(encoded) < magicBytes+countBytes || binary.LittleEndian.Uint32(encoded) != magic {
		return nil, errors.New("a deletion vector is not a portable Roaring bitmap")
	}
	if buckets := binary.LittleEndian.Uint64(encoded[magicBytes:]); buckets > uint64(len(encoded)) {
		return nil, errSize // for which the library would allocate first
	}
	rows := roaring64.New()
	if _, err := rows.ReadFrom(bytes.NewReader(encoded[magicBytes:])); err != nil {
		return nil, err
	}
	if rows.GetCardinality() != uint64(d.Cardinality) {
		return nil, fmt.Errorf("a deletion vector marks %d rows, not %d", rows.GetCardinality(), d.Cardinality)
	}
	return rows, nil
}

// File gathers the vectors of one commit.
type File struct {
	id      uuid.UUID
	content []byte
}

// NewFile returns one that has a new name, and no vectors.
func NewFile() *File { return &File{id: uuid.New(), content: []byte{fileVersion}} }

// Name returns the file's name in its table's folder.
func (f *File) Name() string { return fileName(f.id) }

// Bytes returns the file's content.
func (f *File) Bytes() []byte { return f.content }

// Add appends the vector that marks some rows.
func (f *File) Add(rows *roaring64.Bitmap) (*Descriptor, error) {
	rows.RunOptimize()
	bitmap, err := rows.ToBytes()
	if err != nil {
		return nil, err
	}
	encoded := append(binary.LittleEndian.AppendUint32(nil, magic), bitmap...)
	d := &Descriptor{
		StorageType:    ByUUID,
		PathOrInlineDv: encodeZ85(f.id[:]),
		Offset:         new(int32(len(f.content))),
		SizeInBytes:    int32(len(encoded)),
		Cardinality:    int64(rows.GetCardinality()),
	}
	f.content = binary.BigEndian.AppendUint32(f.content, uint32(len(encoded)))
	f.content = append(f.content, encoded...)
	f.content = binary.BigEndian.AppendUint32(f.content, crc32.ChecksumIEEE(encoded))
	return d, nil
}
