package manifest

import (
	"math"

	"matchbook/engine/internal/storage/source"
	"matchbook/engine/internal/storage/table/iceberg/metadata"
	"matchbook/engine/types"
)

// Summarize returns what is known of a column of a file, without opening it.
func (m *Metrics) Summarize(f *metadata.Field) source.Summary {
	if f.Type.Name == metadata.StructType {
		return source.Summary{Field: func(name string) source.Summary {
			s := m.Summarize(f.Type.Parts[types.FindField(f.Type.SQL.Fields, name)])
			s.NoNull = false // some writers do not count the rows in which a struct around it is NULL
			return s
		}}
	}
	if f.Type.SQL.IsNested() || f.Type.SQL.Kind == types.VariantKind {
		return source.Summary{}
	}

	values, nulls, nans := m.Values.Of(f.ID), m.Nulls.Of(f.ID), m.NaNs.Of(f.ID)
	s := summarizeBounds(f.Type, m.Lower.Of(f.ID), m.Upper.Of(f.ID), nans == nil || *nans != 0)
	s.NoNull = nulls != nil && *nulls == 0
	s.OnlyNull = nulls != nil && values != nil && *nulls == *values && *values > 0
	return s
}

// Summarize returns what is known of a partition field, of some type, without reading the manifest.
func (f FieldSummary) Summarize(t *metadata.Type) source.Summary {
	mayHaveNaN := t.SQL.IsFloating() && (f.HasNaN == nil || *f.HasNaN)
	s := summarizeBounds(t, f.Lower, f.Upper, mayHaveNaN)
	s.NoNull = !f.HasNull
	s.OnlyNull = f.HasNull && f.Lower == nil && !mayHaveNaN
	return s
}

func summarizeBounds(t *metadata.Type, lower, upper *[]byte, mayHaveNaN bool) source.Summary {
	s := source.Summary{Type: t.SQL}
	if t.Name == metadata.UUIDType { // writers disagree on their order
		return s
	}
	s.Min, s.Max = t.Bound(lower), t.Bound(upper)
	switch {
	case isNaN(s.Min) || isNaN(s.Max): // an early writer compared with NaN, which spoils both
		s.Min, s.Max = nil, nil
	case t.SQL.IsFloating() && mayHaveNaN: // bounds leave out NaN, which Spark puts above all numbers
		s.Max = nil
	}
	return s
}

func isNaN(value any) bool {
	single, _ := value.(float32)
	double, _ := value.(float64)
	return math.IsNaN(float64(single)) || math.IsNaN(double)
}
