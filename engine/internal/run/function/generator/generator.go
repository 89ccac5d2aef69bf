// Package generator holds the functions that make rows of a row. Each gives an ARRAY of STRUCTs,
// and the Generate operator turns the elements into rows and their fields into columns.
package generator

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the generators.
var Defs = slices.Concat(
	withOuter(fn.Def{
		Name:     "explode",
		Doc:      "A row for each element of an array, or each entry of a map.",
		Args:     collectionArg,
		Result:   func(s *fn.Site) *types.Type { return rowsOf(members(s.Type(0))...) },
		Impl:     exploding(false),
		Examples: fn.Examples{"SELECT explode(map('a', 1, 'b', 2))": "a\t1\nb\t2"},
	}, "CAST(array() AS ARRAY<INT>)", "NULL"),
	withOuter(fn.Def{
		Name:     "posexplode",
		Doc:      "Like explode, with each element's position from 0 in front.",
		Args:     collectionArg,
		Impl:     exploding(true),
		Result:   func(s *fn.Site) *types.Type { return rowsOf(slices.Insert(members(s.Type(0)), 0, position)...) },
		Examples: fn.Examples{"SELECT posexplode(array('x', 'y'))": "0\tx\n1\ty"},
	}, "CAST(array() AS ARRAY<INT>)", "NULL\tNULL"),
	withOuter(fn.Def{
		Name:   "inline",
		Doc:    "A row for each struct in an array, with a column for each field.",
		Args:   fn.Args(fn.Keyword("input", fn.Exactly("an ARRAY of STRUCTs", isRows, nil))),
		Result: fn.SameAs(0),
		Impl: fn.Columns(func(in fn.Input, out *vec.Vector) error {
			out.Alias(in.Args[0])
			return nil
		}),
		Examples: fn.Examples{"SELECT inline(array((1, 'one'), (2, 'two')))": "1\tone\n2\ttwo"},
	}, "CAST(array() AS ARRAY<STRUCT<n: INT>>)", "NULL"),
	withOuter(fn.Def{
		Name: "variant_explode",
		Doc:  "A row of position, key and value for each member of a variant object or array.",
		Args: fn.Args(fn.Keyword("input", types.Variant)),
		Impl: fn.Rowwise(variantMembers),
		Result: fn.Returns(rowsOf(
			position,
			types.Field{Name: "key", Type: types.String, Nullable: true},
			types.Field{Name: "value", Type: types.Variant},
		)),
		Examples: fn.Examples{`SELECT * FROM variant_explode(parse_json('{"on":true}'))`: "0\ton\ttrue"},
	}, "parse_json('[]')", "NULL\tNULL\tNULL"),
	[]*fn.Def{
		{
			Name:    "stack",
			Doc:     "Deals the other arguments out into the given number of rows, with NULL where they run out.",
			Args:    fn.Args(fn.Constant(fn.Exactly("an INT", fn.IsKind(types.IntKind), nil)), fn.Repeated(fn.Any)),
			Prepare: prepareStack,
			Result: func(s *fn.Site) *types.Type {
				return numbered("col", plan.Types(s.Args[1:][:stackWidth(s.Args)]))
			},
			Impl:      fn.Columns(stack),
			Generator: true,
			Examples:  fn.Examples{"SELECT stack(2, 'a', 1, 'b')": "a\t1\nb\tNULL"},
		},
		{
			Name: "json_tuple",
			Doc:  "One row with the named members of a JSON object, as text.",
			Args: fn.Args(text, fn.Repeated(text)),
			Result: func(s *fn.Site) *types.Type {
				return numbered("c", slices.Repeat([]*types.Type{types.String}, len(s.Args)-1))
			},
			Impl:      fn.RowwiseWithNulls(jsonTuple),
			Generator: true,
			Examples:  fn.Examples{`SELECT json_tuple('{"n":1,"s":"x"}', 's', 'z')`: "x\tNULL"},
		},
	},
	listings,
)

var (
	collectionArg = fn.Args(fn.Keyword("collection",
		fn.Exactly("an ARRAY or a MAP", func(t *types.Type) bool { return t.Elem != nil }, nil)))
	text     = fn.Exactly("a STRING", fn.IsKind(types.StringKind), nil)
	position = types.Field{Name: "pos", Type: types.Int}
)

// withOuter returns a generator and its twin that keeps a row which generates none.
// The analyzer knows the twin by its name.
func withOuter(def fn.Def, empty, nulls string) []*fn.Def {
	def.Generator = true
	outer := def
	outer.Name = def.Name + "_outer"
	outer.Doc = "Like " + def.Name + ", but gives one row of NULLs where that gives none."
	outer.Examples = fn.Examples{fmt.Sprintf("SELECT * FROM %s(%s)", outer.Name, empty): nulls}
	return []*fn.Def{&def, &outer}
}

func isRows(t *types.Type) bool { return t.Kind == types.ArrayKind && t.Elem.Kind == types.StructKind }

func rowsOf(fields ...types.Field) *types.Type { return types.Array(types.Struct(fields...), false) }

func numbered(prefix string, columns []*types.Type) *types.Type {
	fields := make([]types.Field, len(columns))
	for i, t := range columns {
		fields[i] = types.Field{Name: fmt.Sprint(prefix, i), Type: t, Nullable: true}
	}
	return rowsOf(fields...)
}

func members(t *types.Type) []types.Field {
	if t.Kind == types.MapKind {
		return []types.Field{{Name: "key", Type: t.Key}, {Name: "value", Type: t.Elem, Nullable: t.ElemNull}}
	}
	return []types.Field{{Name: "col", Type: t.Elem, Nullable: t.ElemNull}}
}

// exploding presents a collection's own elements as the fields of structs, and copies none.
func exploding(withPosition bool) fn.Impl {
	return func(*plan.Call) fn.Body {
		var structs, elements vec.Vector
		positions := vec.New(types.Int)
		return fn.Body{Loop: func(in fn.Input, out *vec.Vector) error {
			collections := in.Args[0]
			if withPosition {
				// Rows may share elements, and then would disagree about their positions.
				elements.ResetAs(collections.Type, 0).Append(collections, nil)
				collections = &elements
			}

			fields := collections.Kids
			if withPosition {
				fields = append([]*vec.Vector{positions.Reset(fields[0].Len())}, fields...)
				for _, span := range vec.Values[vec.Span](collections) {
					copy(vec.Values[int32](positions)[span.Off:], vec.Identity(int(span.Len)))
				}
			}

			structs.ViewFields(out.Type.Elem, fields, fields[0].Len())
			out.Alias(collections).Kids = []*vec.Vector{&structs}
			return nil
		}}
	}
}

func stackWidth(args []plan.Expr) int {
	rows := int(args[0].(*plan.Literal).Value.(int32))
	return (len(args) - 1 + rows - 1) / rows
}

func prepareStack(s *fn.Site) error {
	if rows, _ := s.Value(0).(int32); rows < 1 {
		return s.Mismatch("VALUE_OUT_OF_RANGE", "the number of rows must be positive")
	} else if rows > fn.MaxElements {
		return fn.ErrTooManyElements
	}
	width := stackWidth(s.Args)
	for column := 1; column <= width; column++ {
		t := types.Null
		for i := column; i < len(s.Args); i += width {
			if t.Kind == types.NullKind {
				t = s.Type(i)
			} else if s.Type(i).Kind != types.NullKind && !s.Type(i).Equal(t) {
				return s.Mismatch("STACK_COLUMN_DIFF_TYPES",
					"column %d would hold both %s and %s", column, t.SQL(), s.Type(i).SQL())
			}
		}
		for i := column; i < len(s.Args); i += width {
			s.CastArg(i, t)
		}
	}
	return nil
}

func stack(in fn.Input, out *vec.Vector) error {
	if in.Len == 0 {
		return nil
	}
	height := int(vec.Values[int32](in.Args[0])[0])
	structs := out.Kids[0]
	if err := in.Admit(in.Len * height * len(structs.Kids) * 8); err != nil {
		return err
	}

	for row := range in.Len {
		vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(row * height), Len: uint32(height)}
	}
	structs.Extend(in.Len * height)
	for position, field := range structs.Kids {
		var values []*vec.Vector
		for i := 1 + position; i < len(in.Args); i += len(structs.Kids) {
			values = append(values, in.Args[i])
		}
		field.Interleave(values, height)
		for i := 0; i < field.Len() && len(values) < height; i++ {
			if i%height >= len(values) {
				field.SetNull(i)
			}
		}
	}
	return nil
}
