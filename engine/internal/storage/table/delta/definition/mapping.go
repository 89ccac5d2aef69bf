package definition

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
)

// The modes of column mapping.
const (
	noMapping   = "none"
	nameMapping = "name"
	idMapping   = "id"
)

// askedMode returns the mode that a table's properties ask for.
func askedMode(properties map[string]string) string {
	if mode := properties[mappingModeKey]; mode != "" {
		return strings.ToLower(mode)
	}
	return noMapping
}

// mappingMode returns the mode in force, which takes a protocol that has readers look for it.
func mappingMode(p Protocol, properties map[string]string) string {
	if p.MinReaderVersion != features[ColumnMapping].reader && !p.has(ColumnMapping) {
		return noMapping
	}
	return askedMode(properties)
}

func readMapping(n *node, mode string) (format.Mapping, error) {
	if mode != nameMapping && mode != idMapping {
		return nil, sqlerr.NotImplemented("the column mapping mode %s", mode)
	}
	if n.userDefined != nil {
		return nil, nil
	}
	var mapping format.Mapping
	for _, p := range n.parts {
		parts, err := readMapping(p, mode)
		if err != nil {
			return nil, err
		}
		stored := format.StoredField{Parts: parts}
		if p.isField() {
			var hasID bool
			stored.ID, hasID = get[int32](p, fieldIDKey)
			stored.Name = p.text(physicalNameKey)
			stored.ByID = mode == idMapping
			if stored.Name == "" || stored.ByID && !hasID {
				return nil, fmt.Errorf("its schema does not say how the column %s is known in files", p.name)
			}
		}
		mapping = append(mapping, stored)
	}
	return mapping, nil
}

// physicalName returns the name by which files, and the log, know a field.
func physicalName(mode string) func(*node) string {
	if mode == noMapping {
		return nameOf
	}
	return func(n *node) string { return n.text(physicalNameKey) }
}

func randomName(*node) string { return "col-" + uuid.NewString() }

// mapColumns gives an id and a physical name to each field that lacks them. No id is ever used again.
func (d *draft) mapColumns(name func(*node) string) {
	last, _ := strconv.Atoi(d.properties[maxColumnIDKey])
	for n := range d.schema.all() {
		id, _ := get[int](n, fieldIDKey)
		last = max(last, id)
	}
	for n := range d.schema.all() {
		if n.isField() && !n.has(fieldIDKey) {
			last++
			n.set(fieldIDKey, last)
		}
		if n.isField() && !n.has(physicalNameKey) {
			n.set(physicalNameKey, name(n))
		}
	}
	d.properties[maxColumnIDKey] = strconv.Itoa(last)
}

// inheritMapping keeps the id and physical name that a column had in a replaced table, for readers of changes.
func (n *node) inheritMapping(old *node) {
	for _, key := range []string{fieldIDKey, physicalNameKey} {
		if old.has(key) {
			n.metadata[key] = old.metadata[key]
		}
	}
	for i, p := range n.parts {
		p.inheritMapping(old.parts[i])
	}
}
