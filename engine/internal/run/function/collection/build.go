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
		Impl: fn.BoxedWithNulls(func(args []any) (any, error) {
			n, ok := args[1].(int32)
			elements, bytes := extent(args[0])
			switch {
			case !ok:
				return nil, nil
			case int(n)*elements > fn.MaxElements || int(n)*bytes > fn.MaxTextBytes:
				return nil, fn.ErrTooManyElements
			default:
				return slices.Repeat(args[:1], max(int(n), 0)), nil
			}
		}).Total(),
	},
	{
		Name:     "flatten",
		Doc:      "The elements of an array's arrays in one array; NULL if one of those is NULL.",
		Examples: fn.Examples{"flatten(array(array('a'), array(), array('b', 'c')))": `["a","b","c"]`},
		Args: fn.Args(fn.Exactly("an ARRAY of ARRAYs",
			func(t *types.Type) bool { return t.Kind == types.ArrayKind && t.Elem.Kind == t.Kind }, nil)),
		Result: elementType,
		Impl: fn.Boxed(func(args []any) (any, error) {
			flat := []any{}
			for _, inner := range args[0].([]any) {
				if inner == nil {
					return nil, nil
				}
				flat = append(flat, inner.([]any)...)
			}
			return flat, nil
		}).Safe(),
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
		Impl: fn.Boxed(func(args []any) (any, error) {
			zipped := []any{}
			for field, array := range args {
				for i, element := range array.([]any) {
					if i == len(zipped) {
						zipped = append(zipped, make([]any, len(args)))
					}
					zipped[i].([]any)[field] = element
				}
			}
			return zipped, nil
		}).Total().Safe(),
	},
}

// extent counts the values within a boxed one, itself too, and the bytes of their text.
func extent(value any) (elements, bytes int) {
	var members []any
	switch value := value.(type) {
	case string:
		bytes = len(value)
	case []any:
		members = value
	case vec.Map:
		members = slices.Concat(value.Keys, value.Values)
	}
	for _, member := range members {
		e, b := extent(member)
		elements += e
		bytes += b
	}
	return elements + 1, bytes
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
	Impl: fn.BoxedWithNulls(func(args []any) (any, error) {
		if args[0] == nil || args[1] == nil {
			return nil, nil
		}
		array := args[0].([]any)
		at := int(args[1].(int32))
		if at == 0 {
			return nil, errIndexZero
		}
		if max(at, -at) > fn.MaxElements {
			return nil, fn.ErrTooManyElements
		}
		gap := make([]any, max(max(at, -at)-1-len(array), 0))
		if at > 0 {
			return slices.Insert(append(array, gap...), at-1, args[2]), nil
		}
		array = append(gap, array...)
		return slices.Insert(array, len(array)+at+1, args[2]), nil
	}).Total(),
}
