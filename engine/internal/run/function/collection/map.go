package collection

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var maps = []*fn.Def{
	{
		Name:     "map",
		Doc:      "A map of keys and values given in turn.",
		Examples: fn.Examples{"map('h', 24, 'w', 80)": `{"h":24,"w":80}`},
		Args:     anyValues,
		Null:     plan.NeverNull,
		Result:   mapOfArgs,
		Impl: withUniqueKeys(fn.Columns(func(in fn.Input, out *vec.Vector) error {
			var halves [2][]*vec.Vector
			for i, arg := range in.Args {
				halves[i%2] = append(halves[i%2], arg)
			}
			interleave(out, 0, halves[0])
			interleave(out, 1, halves[1])
			return nil
		})),
	},
	{
		Name:     "map_from_arrays",
		Doc:      "A map of an array of keys and one of values.",
		Examples: fn.Examples{"map_from_arrays(array('h', 'w'), array(24, 80))": `{"h":24,"w":80}`},
		Args:     fn.Args(arrayOrNull, arrayOrNull),
		Result: func(s *fn.Site) *types.Type {
			return mapType(s, s.Type(0).Elem, s.Type(1).Elem, s.Type(1).ElemNull)
		},
		Impl: withUniqueKeys(stateful(mapsFromArrays).Strict().Total()),
	},
	{
		Name:     "map_from_entries",
		Doc:      "A map of an array of structs that each have a key and a value.",
		Examples: fn.Examples{"map_from_entries(array(('h', 24), ('w', 80)))": `{"h":24,"w":80}`},
		Args: fn.Args(fn.Exactly("an ARRAY of pairs", func(t *types.Type) bool {
			return t.Kind == types.ArrayKind && len(t.Elem.Fields) == 2
		}, nil)),
		Result: func(s *fn.Site) *types.Type {
			pair := s.Type(0).Elem.Fields
			return mapType(s, pair[0].Type, pair[1].Type, pair[1].Nullable)
		},
		Impl: withUniqueKeys(stateful(mapsFromEntries).Strict()),
	},
	{
		Name:     "map_concat",
		Doc:      "The entries of several maps, which must have no key in common.",
		Examples: fn.Examples{"map_concat(map('h', 24), map('w', 80))": `{"h":24,"w":80}`},
		Args:     fn.Args(fn.Optional(fn.Repeated(fn.Exactly("a MAP", fn.IsKind(types.MapKind), nil)))),
		Result:   commonOfArgs,
		Impl:     withUniqueKeys(fromAll(concatenate)),
		Prepare: func(s *fn.Site) error {
			if len(s.Args) == 0 {
				s.Args = append(s.Args, plan.Lit(vec.Map{}, types.Map(types.String, types.String, false)))
			}
			return s.Unify(s.Rules().Wider)
		},
	},
	{
		Name:     "map_keys",
		Doc:      "The keys of a map.",
		Examples: fn.Examples{"map_keys(map('h', 24, 'w', 80))": `["h","w"]`},
		Args:     fn.Args(fn.AnyMap),
		Result:   func(s *fn.Site) *types.Type { return types.Array(s.Type(0).Key, false) },
		Impl:     viewing(func(m *vec.Vector, _ *types.Type) *vec.Vector { return m.Kids[0] }),
	},
	{
		Name:     "map_values",
		Doc:      "The values of a map.",
		Examples: fn.Examples{"map_values(map('h', 24, 'w', 80))": "[24,80]"},
		Args:     fn.Args(fn.AnyMap),
		Result:   func(s *fn.Site) *types.Type { return types.Array(s.Type(0).Elem, s.Type(0).ElemNull) },
		Impl:     viewing(func(m *vec.Vector, _ *types.Type) *vec.Vector { return m.Kids[1] }),
	},
	{
		Name:     "map_entries",
		Doc:      "The entries of a map, as structs of key and value.",
		Examples: fn.Examples{"map_entries(map('h', 24))": `[{"key":"h","value":24}]`},
		Args:     fn.Args(fn.AnyMap),
		Result: func(s *fn.Site) *types.Type {
			m := s.Type(0)
			key := types.Field{Name: "key", Type: m.Key}
			value := types.Field{Name: "value", Type: m.Elem, Nullable: m.ElemNull}
			return types.Array(types.Struct(key, value), false)
		},
		Impl: viewing(func(m *vec.Vector, entry *types.Type) *vec.Vector {
			return new(vec.Vector).ViewFields(entry, m.Kids, m.Kids[0].Len())
		}),
	},
	{
		Name:     "map_contains_key",
		Doc:      "Whether a map has a key.",
		Examples: fn.Examples{"map_contains_key(map('h', NULL), 'h')": "true"},
		Args:     fn.Args(fn.AnyMap, fn.Any),
		Prepare: func(s *fn.Site) error {
			if s.Type(1).Kind == types.NullKind {
				return s.Mismatch("NULL_TYPE", "a NULL needs a type")
			}
			return matchKey(s)
		},
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Call("array_contains", s.Call("map_keys", s.Args[0]), s.Args[1])
		},
	},
}

func mapOfArgs(s *fn.Site) *types.Type {
	if len(s.Args)%2 != 0 {
		s.Fail(fn.WrongArgCount(s.Name, "an even number of", len(s.Args)))
		return nil
	}
	var halves [2][]plan.Expr
	for half, subclass := range []string{"CREATE_MAP_KEY_DIFF_TYPES", "CREATE_MAP_VALUE_DIFF_TYPES"} {
		var positions []int
		for i := half; i < len(s.Args); i += 2 {
			positions = append(positions, i)
		}
		if s.Unify(s.Rules().Wider, positions...) != nil {
			s.Fail(s.Mismatch(subclass, "the keys must have one type, and so must the values"))
			return nil
		}
		for _, i := range positions {
			halves[half] = append(halves[half], s.Args[i])
		}
	}
	return mapType(s, commonType(s, halves[0]), commonType(s, halves[1]), plan.AnyNullable(halves[1]))
}

func mapType(s *fn.Site, key, value *types.Type, valueNull bool) *types.Type {
	if key.Contains(fn.IsKind(types.MapKind, types.VariantKind)) {
		s.Fail(s.Mismatch("INVALID_MAP_KEY_TYPE", "a key cannot be %s", key.SQL()))
	}
	return types.Map(key, value, valueNull)
}

// viewing presents each map as an array of one vector that runs beside its entries.
func viewing(elements func(m *vec.Vector, elem *types.Type) *vec.Vector) fn.Impl {
	return fn.Columns(func(in fn.Input, out *vec.Vector) error {
		out.Alias(in.Args[0]).Kids = []*vec.Vector{elements(in.Args[0], out.Type.Elem)}
		return nil
	}).Strict().Total().Safe()
}

func mapsFromArrays(halves *[2]listBuilder, in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	keys, values := vec.Values[vec.Span](in.Args[0]), vec.Values[vec.Span](in.Args[1])
	for half, arrays := range [][]vec.Span{keys, values} {
		err := halves[half].build(&in, out, func(members []int32, row int) ([]int32, error) {
			if keys[row].Len != values[row].Len {
				return nil, sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH",
					"There are %d keys for %d values.", keys[row].Len, values[row].Len)
			}
			return appendMembers(members, arrays[row]), nil
		})
		if err != nil {
			return err
		}
		out.Kids[half].Gather(in.Args[half].Kids[0], halves[half].members)
	}
	return nil
}

func mapsFromEntries(b *listBuilder, in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	arrays, entries := vec.Values[vec.Span](in.Args[0]), in.Args[0].Kids[0]
	err := b.build(&in, out, func(members []int32, row int) ([]int32, error) {
		if hasNull(entries, arrays[row]) {
			return nil, fn.ErrNull
		}
		return appendMembers(members, arrays[row]), nil
	})
	for half, kid := range out.Kids {
		kid.Gather(entries.Kids[half], b.members)
	}
	return err
}
