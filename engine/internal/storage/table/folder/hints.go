package folder

import (
	"slices"
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/run/codec"
	"matchbook/engine/internal/storage/format"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// adjustments are the options of read_files that change the columns after they are inferred.
type adjustments struct {
	hints   []syntax.TypeHint
	rescued string // the column for what fits no other, or empty
}

func (t *Table) adjustments(o *codec.Options) (a adjustments) {
	if !t.detecting || t.def.Format == "text" { // whose one column is fixed
		return a
	}
	a.hints = t.hintsOf(o)
	a.rescued = rescuedColumnOf(o)

	// In other formats, the columns that are inferred hold every value, so nothing is ever left to rescue.
	canRescue := t.def.Format == "csv" || t.def.Format == "json"
	if a.rescued != "" && !canRescue && (t.declared != nil || a.hints != nil || !o.Flag(true, "mergeSchema")) {
		o.Fail(sqlerr.NotImplemented("rescuedDataColumn for %s with schema, schemaHints or mergeSchema => false",
			t.def.Format))
	}
	return a
}

func (t *Table) hintsOf(o *codec.Options) []syntax.TypeHint {
	written, given := o.Lookup("schemaHints")
	if !given {
		return nil
	}
	hints, err := syntax.TypeHints(written)
	if err != nil {
		o.Refuse("schemaHints", written, "a list of columns such as 'id BIGINT, shop.opened DATE'")
	}
	if t.declared != nil {
		o.Refuse("schemaHints", written, "left out where the option schema gives every type")
	}
	return hints
}

func rescuedColumnOf(o *codec.Options) string {
	name, given := o.Lookup("rescuedDataColumn")
	if given && name == "" {
		o.Refuse("rescuedDataColumn", name, "the name of a column")
	}
	if o.Choice("schemaEvolutionMode", "NONE", "RESCUE") == "RESCUE" && !given {
		return "_rescued_data"
	}
	return name
}

// silence keeps back the advice on how to get a type for a column that a hint gives one.
func (a adjustments) silence(job format.Job) {
	for _, hint := range a.hints {
		job.Withhold("column " + hint.Path[0])
	}
}

// apply returns the columns that were inferred or declared, with the hints' types, and last the rescued column.
func (a adjustments) apply(schema []types.Field, isDeclared bool) ([]types.Field, error) {
	row := types.Struct(schema...)
	for _, hint := range a.hints {
		row = withHint(row, hint.Path, coerce.Unbounded(hint.Type))
		if row == nil {
			return nil, sqlerr.New("INVALID_OPTIONS.INVALID_VALUE",
				"The files have nothing like `%s`, which schemaHints names.", strings.Join(hint.Path, ".")).
				WithHint("Name a field, an element, a key or a value, as in 'items.element.price DOUBLE'.")
		}
	}
	schema = slices.Clone(row.Fields)
	if a.rescued == "" {
		return schema, nil
	}
	if at := types.FindField(schema, a.rescued); at >= 0 {
		if !isDeclared || schema[at].Type.Kind != types.StringKind {
			return nil, sqlerr.New("COLUMN_ALREADY_EXISTS", "There is a column `%s` already.", a.rescued).
				WithHint("Choose another name with rescuedDataColumn => '...'.")
		}
		schema = slices.Delete(schema, at, at+1)
	}
	return append(schema, types.Field{Name: a.rescued, Type: types.String, Nullable: true}), nil
}

// withHint returns t with another type at a path, or nil if the path cannot lead into t.
// It adds the fields that t lacks.
func withHint(t *types.Type, path []string, hinted *types.Type) *types.Type {
	if len(path) == 0 {
		return hinted
	}
	changed := *t
	var part **types.Type
	switch step := strings.ToLower(path[0]); {
	case t.Kind == types.StructKind:
		changed.Fields = slices.Clone(t.Fields)
		at := types.FindField(t.Fields, path[0])
		if at < 0 {
			at = len(changed.Fields)
			changed.Fields = append(changed.Fields, types.Field{Name: path[0], Type: types.Struct(), Nullable: true})
		}
		part = &changed.Fields[at].Type
	case t.Kind == types.ArrayKind && step == "element", t.Kind == types.MapKind && step == "value":
		part = &changed.Elem
	case t.Kind == types.MapKind && step == "key":
		part = &changed.Key
	default:
		return nil
	}
	*part = withHint(*part, path[1:], hinted)
	if *part == nil {
		return nil
	}
	return &changed
}
