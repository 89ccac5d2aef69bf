package deletes

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"matchbook/engine/internal/data/slice"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
)

// keyColumns returns the columns that hold the fields which equality deletes compare, and no other fields.
// They count even after the table has dropped them.
func keyColumns(t *metadata.Table, ids []int32) ([]*metadata.Field, error) {
	if len(ids) == 0 {
		return nil, errors.New("its manifest names no columns to compare")
	}
	paths := slice.Map(ids, t.LatestPath)
	for i, path := range paths {
		if path == nil || path[len(path)-1].Type.Parts != nil {
			return nil, fmt.Errorf("it compares the field %d, which is no plain field of its table", ids[i])
		}
		if err := path[len(path)-1].CheckReadable(); err != nil {
			return nil, err
		}
	}
	return merged(paths), nil
}

// merged returns the fields with which some paths begin, cut down to the rest of those paths.
func merged(paths [][]*metadata.Field) (fields []*metadata.Field) {
	for len(paths) > 0 {
		field := *paths[0][0]
		field.Name = fmt.Sprintf("%s (id %d)", field.Name, field.ID) // a dropped one may have the name of another
		var through [][]*metadata.Field
		through, paths = slice.Split(paths, func(path []*metadata.Field) bool { return path[0].ID == field.ID })
		if field.Type.Parts != nil {
			rests := slice.Map(through, func(path []*metadata.Field) []*metadata.Field { return path[1:] })
			field.Type = metadata.StructOf(merged(rests)...)
		}
		fields = append(fields, &field)
	}
	return fields
}

// keysOf yields the rows of a batch of such columns, each with its bytes, which are borrowed. NULL equals NULL.
func keysOf(b *vec.Batch) iter.Seq2[int, []byte] {
	encoders := slice.Map(leavesOf(b.Cols), vec.KeyEncoder)
	return func(yield func(int, []byte) bool) {
		var encoded []byte
		for row := range b.Len {
			encoded = encoded[:0]
			for _, encode := range encoders {
				encoded = encode(encoded, row)
			}
			if !yield(row, encoded) {
				return
			}
		}
	}
}

// leavesOf returns the fields of structs at every depth. Each is NULL wherever a struct around it is.
func leavesOf(columns []*vec.Vector) (leaves []*vec.Vector) {
	for _, column := range columns {
		column = new(vec.Vector).Flatten(column)
		if !column.Type.IsNested() {
			leaves = append(leaves, column)
			continue
		}
		inner := leavesOf(column.Kids)
		for i, leaf := range inner {
			inner[i] = vec.New(leaf.Type).Alias(leaf)
			inner[i].AddNulls(column)
		}
		leaves = slices.Concat(leaves, inner)
	}
	return leaves
}
