package analyzer

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/session"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// fitting makes values those of a column of a transactional table. As in Delta, any cast will do, by the ANSI rules.
type fitting struct {
	scope
	at     placed
	column plan.StoredColumn

	byName  bool // the fields of structs go by their names, rather than by their positions
	evolves bool // a struct may lack fields, which are then NULL or stay as they were
}

// omitted returns the value of a column that a statement leaves to the table. It is nil for a generated one.
func (f fitting) omitted() plan.Expr {
	switch {
	case f.column.Generated != nil:
		return nil
	case f.column.Identity != nil:
		next, err := f.site(f.at, "next_identity", nil).Bind(session.NextIdentity(f.column.Identity))
		check(f.at, err)
		return next
	default:
		return f.fit(f.over().expr(defaultOf(f.column)))
	}
}

func (f fitting) checkMayBeGiven() {
	if f.column.Identity != nil && !f.column.TakesOwnNumbers {
		err := sqlerr.New("DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED",
			"`%s` is GENERATED ALWAYS AS IDENTITY, so it takes no value.", f.column.Name)
		check(f.at, err.WithHint("List the other columns, and leave it out."))
	}
}

// fit returns a value as the column stores it.
func (f fitting) fit(value plan.Expr) plan.Expr {
	return f.withinLength(f.at, f.convert(value, coerce.Unbounded(f.column.Type), nil), f.column)
}

// convert returns a value as that of the column, or of a field of it, whose type is t.
// The old value, if there is one, is unresolved.
func (f fitting) convert(value plan.Expr, t *types.Type, old plan.Expr) plan.Expr {
	if f.needsRearranging(value.Type(), t) {
		value = f.rearranged(value, t, old)
	}
	if value.Type().Equal(t) {
		return value
	}
	if !(coerce.Rules{ANSI: true}).Castable(value.Type(), t) {
		reject(f.at, "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
			"`%s` takes %s here, and there is no cast to that from %s.", f.column.Name, t.SQL(), value.Type().SQL())
	}
	return f.storeCast(f.at, value, t, f.column.Name)
}

// needsRearranging reports whether a cast, which goes by position, would not put each field in its place.
// It refuses fields that have no place.
func (f fitting) needsRearranging(from, to *types.Type) (needs bool) {
	switch {
	case from.Kind != to.Kind || !to.IsNested():
		return false
	case to.Kind != types.StructKind:
		return f.needsRearranging(from.Elem, to.Elem)
	}
	needs = len(from.Fields) != len(to.Fields)
	if needs && (!f.evolves || !f.byName) {
		f.rejectFields(from, to)
	}
	for i, field := range from.Fields {
		at := i
		if f.byName {
			at = types.FindField(to.Fields, field.Name)
		}
		if at < 0 {
			f.rejectFields(from, to)
		}
		needs = f.needsRearranging(field.Type, to.Fields[at].Type) || at != i || needs
	}
	return needs
}

func (f fitting) rejectFields(from, to *types.Type) {
	class := "DELTA_METADATA_MISMATCH"
	if _, isInClause := f.at.(plan.RowClause); isInClause {
		class = "DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION"
	} else if len(from.Fields) < len(to.Fields) {
		class = "DELTA_INSERT_COLUMN_ARITY_MISMATCH"
	}
	err := sqlerr.New(class,
		"`%s` takes %s here, whose fields are not those of %s.", f.column.Name, to.SQL(), from.SQL())
	check(f.at, err.WithHint("WITH SCHEMA EVOLUTION lets INSERT and MERGE add fields, and leave some out."))
}

// rearranged returns a value whose structs have the fields of t's, in their order. It computes the value only once.
func (f fitting) rearranged(value plan.Expr, t *types.Type, old plan.Expr) plan.Expr {
	if _, isColumn := value.(*plan.Attribute); isColumn {
		return f.expr(f.reshaped(value, value.Type(), t, old, 0))
	}
	each := f.lambdaOver(value.Type(), t, old, 0, 1)
	alone := f.builtin(f.at, "transform", f.builtin(f.at, "array", value), each)
	return f.builtin(f.at, "[]", alone, plan.Lit(int32(0), types.Int))
}

// reshaped does so for unresolved expressions, inside so many lambdas.
func (f fitting) reshaped(value plan.Expr, from, to *types.Type, old plan.Expr, depth int) plan.Expr {
	call := func(name string, args ...plan.Expr) plan.Expr {
		return &plan.UnresolvedCall{Origin: originOf(f.at), Name: []string{name}, Args: args, Builtin: true}
	}
	switch {
	case !f.needsRearranging(from, to):
		return value
	case to.Kind == types.ArrayKind:
		return call("transform", value, f.lambdaOver(from.Elem, to.Elem, nil, depth, 1))
	case to.Kind == types.MapKind:
		return call("transform_values", value, f.lambdaOver(from.Elem, to.Elem, nil, depth, 2))
	}

	var parts []plan.Expr
	for _, field := range to.Fields {
		part := fieldOf(f.at, old, field.Name)
		if at := types.FindField(from.Fields, field.Name); at >= 0 {
			own := from.Fields[at]
			part = f.reshaped(fieldOf(f.at, value, own.Name), own.Type, field.Type, part, depth)
		} else if part == nil {
			part = plan.Lit(nil, field.Type)
		}
		parts = append(parts, plan.Lit(field.Name, types.String), part)
	}
	return call("if", &plan.IsNull{Child: value}, plan.Lit(nil, types.Null), call("named_struct", parts...))
}

// lambdaOver returns one of so many parameters, which reshapes the last.
func (f fitting) lambdaOver(from, to *types.Type, old plan.Expr, depth, parameters int) plan.Expr {
	names := slices.Clone([]string{fmt.Sprint("key", depth), fmt.Sprint("member", depth)}[2-parameters:])
	member := &plan.Name{Origin: originOf(f.at), Parts: names[parameters-1:]}
	body := f.reshaped(member, from, to, old, depth+1)
	return &plan.UnresolvedLambda{Origin: originOf(f.at), Params: names, Body: body}
}

// fieldOf returns a field of an unresolved struct, or nil of none.
func fieldOf(at placed, value plan.Expr, name string) plan.Expr {
	if value == nil {
		return nil
	}
	return &plan.Extract{Origin: originOf(at), Child: value, Key: plan.Lit(name, types.String)}
}
