package metadata

import (
	"slices"
	"strconv"
	"strings"
)

// Spec says how rows were divided among files at some time.
type Spec struct {
	ID     int32            `json:"spec-id"`
	Fields []PartitionField `json:"fields"`
}

// PartitionField is a transform of a column, whose result is the same throughout each file.
type PartitionField struct {
	ID        int32     `json:"field-id"`
	Name      string    `json:"name"`
	SourceID  int32     `json:"source-id"`
	Transform Transform `json:"transform"`
}

// Transform is a function such as day or bucket[16]. One that is unknown does not keep a table from being read.
type Transform struct {
	Name     string
	Argument int32 // the number of buckets, or the width to truncate to
}

// The names of the transforms.
const (
	Identity = "identity"
	Bucket   = "bucket"
	Truncate = "truncate"
	Year     = "year"
	Month    = "month"
	Day      = "day"
	Hour     = "hour"
	Void     = "void"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Transform) UnmarshalText(text []byte) error {
	*t = Transform{Name: strings.ToLower(string(text))}
	name, rest, _ := strings.Cut(t.Name, "[")
	if argument, err := strconv.ParseInt(strings.TrimSuffix(rest, "]"), 10, 32); err == nil {
		*t = Transform{Name: name, Argument: int32(argument)}
	}
	return nil
}

// ResultType returns that of a transform of a type, or nil if the transform is unknown.
func (t Transform) ResultType(source *Type) *Type {
	switch t.Name {
	case Identity, Truncate, Void:
		return source
	case Bucket, Year, Month, Hour:
		return Int
	case Day:
		return Date
	default:
		return nil
	}
}

// IsPartitioned is false too for a spec whose fields have all been dropped, which the first format makes void.
func (s *Spec) IsPartitioned() bool {
	return slices.ContainsFunc(s.Fields, func(f PartitionField) bool { return f.Transform.Name != Void })
}

// numberFields gives the fields the ids that the first format may leave out.
func (s *Spec) numberFields() {
	const firstID = 1000
	for i, f := range s.Fields {
		if f.ID == 0 {
			s.Fields[i].ID = firstID + int32(i)
		}
	}
}
