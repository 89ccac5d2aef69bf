package definition

import (
	"encoding/json"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Evolve appends the columns and nested fields that the table lacks, and widens types if the table allows that.
// It returns d itself if nothing changes.
func (d *Definition) Evolve(columns []types.Field) (*Definition, error) {
	e := d.edit()
	if err := e.merge(nil, e.schema, newNode("", types.Struct(columns...), false)); err != nil {
		return nil, err
	}
	if e.schema.dataType().Equal(d.schema.dataType()) {
		return d, nil
	}
	return e.finish()
}

// merge makes room in n, which a path ends in, for the values of incoming.
func (d *draft) merge(path []*node, n, incoming *node) error {
	switch {
	case n.kind == types.NullKind:
		return n.become(incoming)
	case n.leaf != nil && incoming.leaf != nil:
		if !d.canWiden() || !isWidening(n.leaf, incoming.leaf) || isGenerated(path[0]) {
			return nil
		}
		if err := d.checkUnused(path, "DATA_TYPE_MISMATCH"); err != nil {
			return err
		}
		widen(path, incoming.leaf)
		return nil
	case n.kind != incoming.kind || n.userDefined != nil:
		return nil
	}

	find := types.Finder(n.parts, nameOf)
	for _, p := range incoming.parts {
		if at := find(p.name); at >= 0 {
			if err := d.merge(append(slices.Clip(path), n.parts[at]), n.parts[at], p); err != nil {
				return err
			}
			continue
		}
		p.allowNulls()
		if err := checkNewField(p); err != nil {
			return err
		}
		n.parts = append(n.parts, p)
	}
	return nil
}

// become gives a VOID, which no file holds, another type.
func (n *node) become(other *node) error {
	other.allowNulls()
	n.kind, n.leaf, n.parts = other.kind, other.leaf, other.parts
	return checkNewField(n)
}

func isGenerated(column *node) bool { return column.has(generatedKey) || column.has(startKey) }

func (n *node) allowNulls() {
	n.nullable = true
	for _, p := range n.parts {
		p.allowNulls()
	}
}

func (d *draft) canWiden() bool {
	return isOn(d.properties, typeWideningKey) && d.base.Has(TypeWidening)
}

// isWidening reports whether the protocol lets files of one type be read as another.
func isWidening(from, to *types.Type) bool {
	switch {
	case from.IsIntegral() && to.IsIntegral():
		return from.Kind < to.Kind
	case to.Kind == types.DoubleKind:
		return from.Kind == types.FloatKind || from.IsIntegral() && from.Kind != types.LongKind
	case to.Kind == types.TimestampNTZKind:
		return from.Kind == types.DateKind
	case to.Kind != types.DecimalKind:
		return false
	case from.Kind == types.LongKind:
		return to.Precision-to.Scale >= 20
	case from.IsIntegral():
		return to.Precision-to.Scale >= 10
	}
	return from.Kind == types.DecimalKind && !from.Equal(to) &&
		to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
}

// typeChange records a widening, in the metadata of the nearest field.
type typeChange struct {
	From string `json:"fromType"`
	To   string `json:"toType"`
	Path string `json:"fieldPath,omitempty"`
}

// checkTypeChanges refuses a schema that records a change by which we would not know how to read the older files.
func checkTypeChanges(schema *node) error {
	for n, path := range schema.all() {
		changes, _ := get[[]typeChange](n, typeChangesKey)
		for _, change := range changes {
			if !change.isKnown() {
				return sqlerr.NotImplemented("reading a Delta table whose column %s has changed from %s to %s",
					spell(path), change.From, change.To)
			}
		}
	}
	return nil
}

// isKnown includes the changes that leave the files as they are, which some writers record too.
func (c typeChange) isKnown() bool {
	from, fromErr := parseLeafType(c.From)
	to, toErr := parseLeafType(c.To)
	if fromErr != nil || toErr != nil {
		return false
	}
	isText := from.Kind == types.StringKind && to.Kind == types.StringKind
	return isText || from.Kind == types.NullKind || from.Equal(to) || isWidening(from, to)
}

func widen(path []*node, to *types.Type) {
	at := len(path) - 1
	n := path[at]
	for !path[at].isField() {
		at--
	}
	change := typeChange{From: leafName(n.leaf), To: leafName(to), Path: strings.Join(names(path[at+1:]), ".")}
	changes, _ := get[[]json.RawMessage](path[at], typeChangesKey)
	path[at].set(typeChangesKey, append(changes, encode(change)))
	n.kind, n.leaf = to.Kind, to
}
