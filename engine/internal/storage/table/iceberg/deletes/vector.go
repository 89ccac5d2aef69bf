package deletes

import (
	"math"

	"matchbook/engine/internal/storage/table/delta/deletion"
	"matchbook/engine/internal/storage/table/iceberg/manifest"
	"matchbook/engine/sqlerr"
)

func (f *finder) applyVectors(all []manifest.Entry) error {
	var needed []*manifest.File
	for _, vector := range all {
		if vector.ReferencedFile == nil || vector.VectorOffset == nil || vector.VectorSize == nil {
			return f.unreadable(vector.File, "its manifest does not say where a deletion vector lies, or whose it is")
		}
		file := f.byPath[*vector.ReferencedFile]
		if file == nil || file.SequenceNumber > vector.SequenceNumber {
			continue
		}
		if f.hasVector[file] {
			return f.unreadable(file, "it has two deletion vectors in one snapshot")
		}
		f.hasVector[file] = true
		needed = append(needed, vector.File)
	}
	return f.each(needed, f.applyVector)
}

// applyVector reads one blob of a Puffin file. The manifest says where that lies, so the footer is not needed.
// The blob is framed as Delta frames a vector: between its length and its checksum.
func (f *finder) applyVector(vector *manifest.File) error {
	const framingBytes = 8
	offset, size := *vector.VectorOffset, *vector.VectorSize
	if offset < 0 || size < framingBytes {
		return f.unreadable(vector, "its manifest gives a deletion vector an impossible place")
	}
	if offset > math.MaxInt32 || size > math.MaxInt32 {
		return sqlerr.NotImplemented("Puffin files of more than 2 GiB, such as %s", vector.Path)
	}
	puffin, err := f.tree.LocateFile(vector)
	if err != nil {
		return err
	}

	blob := deletion.Descriptor{
		Offset:      new(int32(offset)),
		SizeInBytes: int32(size - framingBytes),
		Cardinality: vector.Rows,
	}
	rows, err := blob.ReadFile(f.tree.Job.Context, puffin.Store, puffin.Entry)
	if err != nil {
		return puffin.Unreadable(err)
	}
	f.mark(f.byPath[*vector.ReferencedFile], rows)
	return nil
}
