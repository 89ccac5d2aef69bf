package datafile

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"matchbook/engine/internal/data/variant/shredded"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/types"
)

// converter returns what the table has for some values of a file. The result may be a view of them.
type converter func(stored *vec.Vector) (*vec.Vector, error)

func flat(v *vec.Vector) *vec.Vector { return new(vec.Vector).Flatten(v) }

func spellUUIDs(stored *vec.Vector) (*vec.Vector, error) {
	stored = flat(stored)
	spelled := vec.New(types.String).Reset(stored.Len())
	for row := range stored.Len() {
		if stored.IsNull(row) {
			spelled.SetNull(row)
			continue
		}
		id, err := uuid.FromBytes(vec.Raw(stored.Str(row)))
		if err != nil {
			return nil, fmt.Errorf("a column of UUIDs holds something else: %w", err)
		}
		spelled.SetStr(row, id.String())
	}
	return spelled, nil
}

func assembleVariants(stored *vec.Vector) (*vec.Vector, error) {
	assembled := vec.New(types.Variant)
	return assembled, shredded.Assemble(flat(stored), assembled)
}

func relabel(t *types.Type) converter {
	return func(stored *vec.Vector) (*vec.Vector, error) { return vec.New(t).Alias(flat(stored)), nil }
}

func fill(t *types.Type, value any) converter {
	return func(stored *vec.Vector) (*vec.Vector, error) { return vec.New(t).Fill(value, stored.Len()), nil }
}

// convertParts returns the converter to a nested type, or nil if none of its parts has one.
func convertParts(t *types.Type, converters []converter) converter {
	if !slices.ContainsFunc(converters, func(c converter) bool { return c != nil }) {
		return nil
	}
	return func(stored *vec.Vector) (_ *vec.Vector, err error) {
		stored = flat(stored)
		kids := slices.Clone(stored.Kids)
		for i, convert := range converters {
			if convert == nil {
				continue
			}
			kids[i], err = convert(kids[i])
			if err != nil {
				return nil, err
			}
		}

		converted := new(vec.Vector)
		if t.Kind == types.StructKind {
			converted.ViewFields(t, kids, stored.Len())
		} else {
			converted.ResetLists(t, kids, stored.Len())
			copy(vec.Values[vec.Span](converted), vec.Values[vec.Span](stored))
		}
		converted.AddNulls(stored)
		return converted, nil
	}
}
