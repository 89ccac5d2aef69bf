package frame

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// member is a column, or a field of a STRUCT.
type member struct {
	types.Field
	value plan.Expr // parsed
}

func membersOf(columns []*plan.Attribute) []member {
	members := make([]member, len(columns))
	for i, field := range plan.Schema(columns) {
		members[i] = member{field, columns[i]}
	}
	return members
}

// reshaper builds values of one shape from those of another, whose fields are found by name.
type reshaper struct {
	plan.Expansion
	// check, if set, may refuse a value that is to stand for a field. Found is nil if there is none.
	check func(found *member, wanted types.Field) error
	// casts says that the values are to have the wanted types too, and not only their shapes.
	casts bool
	depth int // of lambdas
}

func (r reshaper) find(members []member, name string) (*member, error) {
	found := slice.Keep(members, func(m member) bool { return r.Same(m.Name, name) })
	switch len(found) {
	case 0:
		return nil, nil
	case 1:
		return &found[0], nil
	default:
		return nil, sqlerr.New("AMBIGUOUS_COLUMN_OR_FIELD", "Several columns or fields are named `%s`.", name)
	}
}

// arrange returns a value for each wanted field, which is NULL if no member has its name.
func (r reshaper) arrange(members []member, wanted []types.Field) ([]plan.Expr, error) {
	values := make([]plan.Expr, len(wanted))
	for i, field := range wanted {
		found, err := r.find(members, field.Name)
		if err == nil && r.check != nil {
			err = r.check(found, field)
		}
		if err != nil {
			return nil, err
		}
		if found == nil {
			values[i] = plan.Lit(nil, field.Type)
			continue
		}
		values[i], err = r.reshape(*found, field.Type)
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (r reshaper) reshape(m member, to *types.Type) (plan.Expr, error) {
	switch {
	case m.Type.Equal(to):
		return m.value, nil
	case m.Type.Kind == to.Kind && to.Kind == types.StructKind:
		return r.reshapeStruct(m, to)
	case m.Type.Kind == to.Kind && to.Kind == types.ArrayKind:
		return r.reshapeEach("transform", m, to, 1)
	case m.Type.Kind == to.Kind && to.Kind == types.MapKind:
		return r.reshapeEach("transform_values", m, to, 2)
	case r.casts:
		return cast(m.value, to), nil
	default:
		return m.value, nil
	}
}

func (r reshaper) reshapeStruct(m member, to *types.Type) (plan.Expr, error) {
	fields := slice.Map(m.Type.Fields, func(f types.Field) member {
		return member{f, &plan.Extract{Child: m.value, Key: text(f.Name)}}
	})
	values, err := r.arrange(fields, to.Fields)
	if err != nil {
		return nil, err
	}
	var args []plan.Expr
	for i, value := range values {
		args = append(args, text(to.Fields[i].Name), value)
	}
	if !m.Nullable {
		return call("named_struct", args...), nil
	}
	present := plan.Branch{When: &plan.IsNull{Child: m.value, Negated: true}, Then: call("named_struct", args...)}
	return &plan.Case{Branches: []plan.Branch{present}}, nil
}

// reshapeEach reshapes the elements of an ARRAY or the values of a MAP, which are the last parameter of a lambda.
func (r reshaper) reshapeEach(function string, m member, to *types.Type, parameters int) (plan.Expr, error) {
	r.depth++
	names := []string{fmt.Sprint("key_", r.depth), fmt.Sprint("element_", r.depth)}
	element := member{types.Field{Name: m.Name, Type: m.Type.Elem, Nullable: m.Type.ElemNull}, column(names[1])}
	body, err := r.reshape(element, to.Elem)
	if err != nil {
		return nil, err
	}
	var reshaped plan.Expr = call(function, m.value, &plan.UnresolvedLambda{Params: names[2-parameters:], Body: body})
	if r.casts && !m.Type.Key.Equal(to.Key) {
		reshaped = cast(reshaped, to)
	}
	return reshaped, nil
}

// ToSchema chooses, orders and casts columns and fields by their names.
func ToSchema(child plan.Node, schema []types.Field) plan.Node {
	args := slice.Map(schema, func(f types.Field) plan.Expr { return cast(column(f.Name), f.Type) })
	return macro("ToSchema", child, args, func(in input) (plan.Node, error) {
		values, err := reshaper{Expansion: in, check: checkFits, casts: true}.arrange(membersOf(in.columns), schema)
		if err != nil {
			return nil, err
		}
		for i, field := range schema {
			if c, isKept := values[i].(*plan.Attribute); !isKept || c.Name != field.Name || field.Metadata != "" {
				values[i] = &plan.Alias{Child: values[i], Name: field.Name, Metadata: field.Metadata}
			}
		}
		return in.project(values)
	})
}

func checkFits(found *member, wanted types.Field) error {
	switch {
	case found == nil && wanted.Nullable:
		return nil
	case found == nil:
		return sqlerr.New("UNRESOLVED_COLUMN.WITH_SUGGESTION", "There is no column or field named `%s`.", wanted.Name)
	case found.Nullable && !wanted.Nullable:
		return sqlerr.New("NULLABLE_COLUMN_OR_FIELD", "`%s` may be NULL, which the schema forbids.", wanted.Name)
	case !isAssignable(found.Type, wanted.Type):
		return sqlerr.New("INVALID_COLUMN_OR_FIELD_DATA_TYPE",
			"`%s` is %s, which cannot be stored as %s.", wanted.Name, found.Type.SQL(), wanted.Type.SQL())
	default:
		return nil
	}
}

// isAssignable leaves the fields of a STRUCT to be checked when they have been matched.
func isAssignable(from, to *types.Type) bool {
	switch {
	case from.Kind != to.Kind || !to.IsNested():
		return coerce.Assignable(from, to)
	case to.Kind == types.StructKind:
		return true
	default:
		return slices.EqualFunc(from.Children(), to.Children(), isAssignable)
	}
}

// UnionByName matches the columns of two inputs, and their fields, by name. What one lacks is NULL, if that is allowed.
func UnionByName(left, right plan.Node, allowMissing bool) plan.Node {
	return &plan.Macro{
		Name: "UnionByName", Inputs: []plan.Node{left, right},
		Expand: func(x plan.Expansion) (plan.Node, error) {
			inputs := []plan.Node{x.Input(0), x.Input(1)}
			first, second := plan.Schema(inputs[0].Output()), plan.Schema(inputs[1].Output())
			merged, err := mergeFields(x, first, second, allowMissing)
			if err != nil {
				return nil, err
			}
			for i, side := range inputs {
				values, err := reshaper{Expansion: x}.arrange(membersOf(side.Output()), merged)
				if err != nil {
					return nil, err
				}
				for c, value := range values {
					if !plan.IsNamed(value) {
						values[c] = as(value, merged[c].Name)
					}
				}
				if !slices.Equal(values, plan.Exprs(side.Output())) {
					inputs[i] = &plan.Project{List: values, Child: side}
				}
			}
			return &plan.Union{Inputs: inputs}, nil
		},
	}
}

// mergeFields returns the left fields, and then those that only the right has.
func mergeFields(x plan.Expansion, left, right []types.Field, allowMissing bool) ([]types.Field, error) {
	merged := slices.Clone(left)
	others := slices.Clone(right)
	for i, field := range left {
		at := slices.IndexFunc(others, func(other types.Field) bool { return x.Same(other.Name, field.Name) })
		if at < 0 && !allowMissing {
			return nil, sqlerr.New("_LEGACY_ERROR_TEMP_1201", "Only the first side of the union has `%s`.", field.Name).
				WithHint("Pass allowMissingColumns=True to fill it with NULL.")
		}
		if at < 0 {
			continue
		}
		t, err := mergeTypes(x, field.Type, others[at].Type, allowMissing)
		if err != nil {
			return nil, err
		}
		merged[i].Type = t
		others = slices.Delete(others, at, at+1)
	}
	if len(others) > 0 && !allowMissing {
		return nil, sqlerr.New("NUM_COLUMNS_MISMATCH", "Only the second side of the union has `%s`.", others[0].Name).
			WithHint("Pass allowMissingColumns=True to fill it with NULL.")
	}
	return append(merged, others...), nil
}

func mergeTypes(x plan.Expansion, left, right *types.Type, allowMissing bool) (*types.Type, error) {
	switch {
	case left.Kind != right.Kind || !left.IsNested():
		return left, nil
	case left.Kind == types.StructKind:
		fields, err := mergeFields(x, left.Fields, right.Fields, allowMissing)
		return types.Struct(fields...), err
	default:
		element, err := mergeTypes(x, left.Elem, right.Elem, allowMissing)
		return plan.Edit(left, func(t *types.Type) { t.Elem = element }), err
	}
}
