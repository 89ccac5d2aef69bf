package analyzer

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// updateFields resolves withField and dropFields, as a new STRUCT of the old one's fields.
func (s scope) updateFields(written *plan.UpdateFields) plan.Expr {
	resolved := written.WithChildren(s.exprs(written.Children())).(*plan.UpdateFields)
	draft := &structDraft{value: resolved.Struct}
	for _, update := range resolved.Updates {
		s.applyUpdate(draft, update)
	}
	return spelledAs(written, s.rebuilt(draft), nil, func(_ *plan.Call, _ []string, style plan.Style) string {
		return resolved.Spell(style)
	})
}

// structDraft is a value, which is taken apart into fields once one of them is to change.
type structDraft struct {
	name   string
	value  plan.Expr
	isOpen bool
	fields []*structDraft
}

func (s scope) open(d *structDraft) {
	if d.isOpen {
		return
	}
	if t := d.value.Type(); t.Kind != types.StructKind {
		reject(d.value, "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
			"Only a STRUCT has fields to change, and %s is %s.", plan.AsWritten(d.value), t.SQL())
	}
	d.isOpen = true
	for i, f := range d.value.Type().Fields {
		field := &plan.GetField{Child: d.value, Index: i, Name: f.Name}
		d.fields = append(d.fields, &structDraft{name: f.Name, value: field})
	}
}

func (s scope) applyUpdate(d *structDraft, update plan.FieldUpdate) {
	s.open(d)
	name := update.Path[0]
	hasName := func(field *structDraft) bool { return s.same(field.name, name) }
	named := slice.Keep(d.fields, hasName)

	switch isLast := len(update.Path) == 1; {
	case !isLast && len(named) == 0:
		names := slice.Map(d.fields, func(field *structDraft) string { return field.name })
		check(d.value, sqlerr.New("FIELD_NOT_FOUND", "The STRUCT has no field `%s`.", name).Suggesting(name, names))
	case !isLast && len(named) > 1:
		reject(d.value, "AMBIGUOUS_REFERENCE_TO_FIELDS", "The STRUCT has several fields named `%s`.", name)
	case !isLast:
		s.applyUpdate(named[0], plan.FieldUpdate{Path: update.Path[1:], Value: update.Value})
	case update.Value == nil:
		d.fields = slices.DeleteFunc(d.fields, hasName)
	case len(named) == 0:
		d.fields = append(d.fields, &structDraft{name: name, value: update.Value})
	default:
		for _, field := range named {
			*field = structDraft{name: name, value: update.Value}
		}
	}
}

// rebuilt returns the value of a draft. A STRUCT that was NULL stays so.
func (s scope) rebuilt(d *structDraft) plan.Expr {
	if !d.isOpen {
		return d.value
	}
	if len(d.fields) == 0 {
		reject(d.value, "DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS", "A STRUCT must keep at least one field.")
	}
	var args []plan.Expr
	for _, field := range d.fields {
		args = append(args, plan.Lit(field.name, types.String), s.rebuilt(field))
	}
	built := s.builtin(d.value, "named_struct", args...)
	if !d.value.Nullable() {
		return built
	}
	return plan.If(&plan.IsNull{Child: d.value}, plan.Lit(nil, built.Type()), built)
}
