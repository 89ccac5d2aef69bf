package collection

import (
	"slices"
	"strconv"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var builders = []*fn.Def{
	insertion("array_append",
		"An array with a value added at its end.", fn.Examples{"array_append(array(1, 2), 9)": "[1,2,9]"}, -1),
	insertion("array_prepend",
		"An array with a value added at its start.", fn.Examples{"array_prepend(array(1, 2), 9)": "[9,1,2]"}, 1),
	arrayInsert, sequence,
	{
		Name:     "array_repeat",
		Doc:      "An array of a value so many times.",
		Examples: fn.Examples{"array_repeat('x', 3)": `["x","x","x"]`},
		Args:     fn.Args(fn.Any, fn.Exactly("INT", types.Int.Equal, types.Int)),
		Result:   func(s *fn.Site) *types.Type { return types.Array(s.Type(0), s.Args[0].Nullable()) },
		Impl:     stateful(repeat).Total().Failing(),
	},
	{
		Name:     "flatten",
		Doc:      "The elements of an array's arrays in one array; NULL if one of those is NULL.",
		Examples: fn.Examples{"flatten(array(array('a'), array(), array('b', 'c')))": `["a","b","c"]`},
		Args: fn.Args(fn.Exactly("an ARRAY of ARRAYs",
			func(t *types.Type) bool { return t.Kind == types.ArrayKind && t.Elem.Kind == t.Kind }, nil)),
		Result: elementType,
		Impl:   stateful(flatten).Strict(),
	},
	{
		Name: "arrays_zip",
		Doc: "An array of structs of the arrays' first elements, their second, " +
			"and so on, with NULLs past the end of a shorter one.",
		Examples: fn.Examples{"arrays_zip(array('a', 'b'), array(1))": `[{"0":"a","1":1},{"0":"b","1":null}]`},
		Args:     fn.Args(fn.Optional(fn.Repeated(arrayOrNull))),
		Result: func(s *fn.Site) *types.Type {
			fields := make([]types.Field, len(s.Args))
			for i, arg := range s.Args {
				fields[i] = types.Field{Name: memberName(arg, strconv.Itoa(i)), Type: arg.Type().Elem, Nullable: true}
			}
			return types.Array(types.Struct(fields...), false)
		},
		Impl: stateful(zip).Strict().Total(),
	},
}

func repeat(b *listBuilder, in fn.Input, out *vec.Vector) error {
	values, counts := in.Args[0], vec.Values[int32](in.Args[1])
	out.AddNulls(in.Args[1])
	err := b.build(&in, out, func(members []int32, row int) ([]int32, error) {
		n := int(counts[row])
		if n*values.Weight(row, row+1, fn.MaxTextBytes) > fn.MaxTextBytes {
			return nil, fn.ErrTooManyElements
		}
		if err := admit(&in, len(members), n); err != nil {
			return nil, err
		}
		return appendCopies(members, int32(row), n), nil
	})
	out.Kids[0].Gather(values, b.members)
	return err
}

func flatten(b *listBuilder, in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	outer, inner := vec.Values[vec.Span](in.Args[0]), in.Args[0].Kids[0]
	err := b.build(&in, out, func(members []int32, row int) ([]int32, error) {
		if hasNull(inner, outer[row]) {
			return nil, fn.ErrNull
		}
		first := len(members)
		for _, array := range vec.Values[vec.Span](inner)[outer[row].Off:][:outer[row].Len] {
			if err := admit(&in, first, len(members)-first+int(array.Len)); err != nil {
				return nil, err
			}
			members = appendMembers(members, array)
		}
		return members, nil
	})
	out.Kids[0].Gather(inner.Kids[0], b.members)
	return err
}

func zip(b *listBuilder, in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	structs := out.Kids[0]
	for field, arrays := range in.Args {
		err := b.build(&in, out, func(members []int32, row int) ([]int32, error) {
			longest := uint32(0)
			for _, other := range in.Args {
				longest = max(longest, vec.Values[vec.Span](other)[row].Len)
			}
			own := vec.Values[vec.Span](arrays)[row]
			return appendCopies(appendMembers(members, own), -1, int(longest-own.Len)), nil
		})
		if err != nil {
			return err
		}
		structs.Kids[field].GatherOrNull(arrays.Kids[0], b.members)
	}
	structs.ViewFields(structs.Type, structs.Kids, len(b.members))
	return nil
}

func insertion(name, doc string, examples fn.Examples, at int32) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(fn.Any, fn.Any),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.CallDef(arrayInsert, s.Args[0], fn.Int(at), s.Args[1]) },
	}
}

var arrayInsert = &fn.Def{
	Name: "array_insert",
	Doc:  "An array with a value put at a position, counted from 1 or from the end. NULLs fill any gap.",
	Examples: fn.Examples{
		"array_insert(array('a', 'c'), 2, 'b')": `["a","b","c"]`,
		"array_insert(array(1), 3, 9)":          "[1,null,9]",
	},
	Args:      fn.Args(fn.Any, position, fn.Any),
	Collation: fn.Carries,
	Prepare:   func(s *fn.Site) error { return matchElement(s, 2, tightest(s)) },
	Result:    func(s *fn.Site) *types.Type { return types.Array(s.Rules().Tightest(s.Type(0).Elem, s.Type(2)), true) },
	Impl:      stateful((*inserter).loop).Total().Failing(),
}

type inserter struct {
	listBuilder
	pooled vec.Vector // a copy of the arrays, with the values after their elements
}

func (b *inserter) loop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args[:2]...)
	b.pooled.ResetAs(out.Type, 0).Append(in.Args[0], nil)
	arrays, elements := vec.Values[vec.Span](&b.pooled), b.pooled.Kids[0]
	firstValue := int32(elements.Len())
	elements.Append(in.Args[2], nil)

	err := b.build(&in, out, func(members []int32, row int) ([]int32, error) {
		at, array := int(vec.Values[int32](in.Args[1])[row]), arrays[row]
		if at == 0 {
			return nil, errIndexZero
		}
		if err := admit(&in, len(members), max(at, -at)); err != nil {
			return nil, err
		}

		first, gap := len(members), max(at, -at)-1-int(array.Len)
		if at > 0 {
			members = appendCopies(appendMembers(members, array), -1, gap)
			return slices.Insert(members, first+at-1, firstValue+int32(row)), nil
		}
		members = appendMembers(appendCopies(members, -1, gap), array)
		return slices.Insert(members, len(members)+at+1, firstValue+int32(row)), nil
	})
	out.Kids[0].GatherOrNull(elements, b.members)
	return err
}
