package metadata

import (
	"encoding/json"
	"fmt"
	"slices"
)

// NameMappingProperty holds a table's NameMapping.
const NameMappingProperty = "schema.name-mapping.default"

// NameMapping gives ids to the fields of imported files, which have only names.
type NameMapping []MappedField

// MappedField is the names that one field has in such files.
type MappedField struct {
	ID    *int32      `json:"field-id"` // nil if the table lacks it
	Names []string    `json:"names"`
	Parts NameMapping `json:"fields"`
}

func parseNameMapping(properties map[string]string) (mapping NameMapping, _ error) {
	written, isSet := properties[NameMappingProperty]
	if !isSet {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(written), &mapping); err != nil {
		return nil, fmt.Errorf("its property %s is damaged: %w", NameMappingProperty, err)
	}
	return mapping, nil
}

// Find returns the field that has a name, or else the zero MappedField.
func (m NameMapping) Find(name string) MappedField {
	for _, f := range m {
		if slices.Contains(f.Names, name) {
			return f
		}
	}
	return MappedField{}
}
