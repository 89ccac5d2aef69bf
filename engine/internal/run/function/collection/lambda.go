package collection

import (
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// LambdaDefs lists the functions that take a lambda.
var LambdaDefs = []*fn.Def{
	{
		Name:     "transform",
		Doc:      "An array of what a lambda makes of each element and, if it takes one, its position from 0.",
		Examples: fn.Examples{"transform(array(10, 20), (x, i) -> x + i)": "[10,21]"},
		Args:     fn.Args(fn.AnyArray, fn.Function),
		Prepare:  overElements,
		Null:     plan.NullIfFirstIs,
		Result:   arrayOfLast,
		Impl:     replacing(0),
	},
	{
		Name: "filter",
		Doc: "The elements of an array for which a lambda, " +
			"of the element and perhaps its position from 0, is true.",
		Examples: fn.Examples{"filter(array(3, 8, 12), x -> x > 5)": "[8,12]"},
		Args:     fn.Args(fn.AnyArray, fn.Function),
		Prepare:  predicate(overElements),
		Null:     plan.NullIfFirstIs,
		Result:   fn.SameAs(0),
		Impl:     filtering,
	},
	{
		Name:     "exists",
		Doc:      "Whether a lambda is true for some element of an array.",
		Examples: fn.Examples{"exists(array(3, 8), x -> x > 5)": "true"},
		Args:     fn.Args(fn.AnyArray, fn.Function),
		Prepare:  predicate(overElementsAlone),
		Result:   fn.Returns(types.Boolean),
		Impl:     quantifying(true),
	},
	{
		Name:     "forall",
		Doc:      "Whether a lambda is true for every element of an array.",
		Examples: fn.Examples{"forall(array(3, 8), x -> x > 5)": "false"},
		Args:     fn.Args(fn.AnyArray, fn.Function),
		Prepare:  predicate(overElementsAlone),
		Result:   fn.Returns(types.Boolean),
		Impl:     quantifying(false),
	},
	{
		Name:    "aggregate",
		Aliases: []string{"reduce"},
		Doc: "An array folded into one value: " +
			"a lambda joins each element to the value so far, and a last one may finish it.",
		Examples: fn.Examples{
			"aggregate(array(2, 3, 4), 1, (product, x) -> product * x)":    "24",
			"reduce(array('a', 'b'), '', (s, x) -> x || s, s -> upper(s))": "BA",
		},
		Args:   fn.Args(fn.AnyArray, fn.Any, fn.Function, fn.Default(fn.Function, identity)),
		Result: fn.SameAs(3),
		Impl:   folding,
		Prepare: func(s *fn.Site) error {
			state := fn.Nullable(s.Type(1))
			s.BindLambda(2, state, s.Type(0).Elem)
			s.BindLambda(3, state)
			if s.Err() == nil && !fn.SameShape(s.Type(2), state) {
				return s.WrongType(2, "a lambda that gives "+state.SQL())
			}
			return nil
		},
	},
	{
		Name: "zip_with",
		Doc: "An array of what a lambda makes of two arrays' elements in pairs, " +
			"with NULLs past the end of the shorter.",
		Examples: fn.Examples{"zip_with(array(1, 2), array(10), (a, b) -> a + b)": "[11,null]"},
		Args:     fn.Args(fn.AnyArray, fn.AnyArray, fn.Function),
		Result:   arrayOfLast,
		Impl:     zipping,
		Prepare: func(s *fn.Site) error {
			s.BindLambda(2, s.Type(0).Elem, s.Type(1).Elem)
			return nil
		},
	},
	{
		Name: "array_sort",
		Doc: "An array in ascending order with NULLs last, " +
			"or by a lambda that is negative where its first argument goes first.",
		Examples: fn.Examples{
			"array_sort(array(3, NULL, 1))":                                        "[1,3,null]",
			"array_sort(array('ccc', 'a', 'bb'), (x, y) -> length(y) - length(x))": `["ccc","bb","a"]`,
		},
		Args:     fn.Args(fn.AnyArray, fn.Optional(fn.Function)),
		Result:   fn.SameAs(0),
		Impl:     sorting,
		Spelling: spellSort,
		Prepare: func(s *fn.Site) error {
			if len(s.Args) == 1 {
				return requireOrderedElements(s)
			}
			s.BindLambda(1, s.Type(0).Elem, s.Type(0).Elem)
			if s.Type(1).Kind != types.IntKind {
				return s.Mismatch("UNEXPECTED_RETURN_TYPE", "the lambda must give INT")
			}
			return nil
		},
	},
	{
		Name:     "map_filter",
		Doc:      "The entries of a map for which a lambda of key and value is true.",
		Examples: fn.Examples{"map_filter(map('h', 24, 'w', 80), (k, v) -> v > 50)": `{"w":80}`},
		Args:     fn.Args(typedMap, fn.Function),
		Prepare:  predicate(overEntries),
		Null:     plan.NullIfFirstIs,
		Result:   fn.SameAs(0),
		Impl:     filtering,
	},
	{
		Name:     "transform_keys",
		Doc:      "A map whose keys are what a lambda makes of each key and value.",
		Examples: fn.Examples{"transform_keys(map('h', 24), (k, v) -> upper(k))": `{"H":24}`},
		Args:     fn.Args(typedMap, fn.Function),
		Prepare:  overEntries,
		Impl:     withUniqueKeys(replacing(0)),
		Null:     plan.NullIfFirstIs,
		Result:   func(s *fn.Site) *types.Type { return mapType(s, s.Type(1), s.Type(0).Elem, s.Type(0).ElemNull) },
	},
	{
		Name:     "transform_values",
		Doc:      "A map whose values are what a lambda makes of each key and value.",
		Examples: fn.Examples{"transform_values(map('h', 24), (k, v) -> v * 2)": `{"h":48}`},
		Args:     fn.Args(typedMap, fn.Function),
		Prepare:  overEntries,
		Null:     plan.NullIfFirstIs,
		Result:   mapOfLast,
		Impl:     replacing(1),
	},
	{
		Name: "map_zip_with",
		Doc:  "A map with the keys of two, and what a lambda makes of each key and its value in either, or NULL.",
		Examples: fn.Examples{
			"map_zip_with(map('a', 1), map('a', 5, 'b', 7), (k, x, y) -> nvl(x, 0) + y)": `{"a":6,"b":7}`,
		},
		Args:   fn.Args(typedMap, typedMap, fn.Function),
		Result: mapOfLast,
		Impl:   zippingMaps,
		Prepare: func(s *fn.Site) error {
			a, b := s.Type(0), s.Type(1)
			key := s.Rules().Wider(a.Key, b.Key)
			if key == nil || coerce.MayYieldNull(a.Key, key) || coerce.MayYieldNull(b.Key, key) {
				return s.Mismatch("MAP_ZIP_WITH_DIFF_TYPES", "the keys are %s and %s", a.Key.SQL(), b.Key.SQL())
			}
			s.CastArg(0, types.Map(key, a.Elem, a.ElemNull))
			s.CastArg(1, types.Map(key, b.Elem, b.ElemNull))
			s.BindLambda(2, key, a.Elem, b.Elem)
			return s.RequireOrder(key)
		},
	},
}

// typedMap refuses a bare NULL, which gives a lambda no types for its parameters.
var typedMap = fn.Exactly(fn.AnyMap.Label, fn.IsKind(types.MapKind), nil)

var identity = &plan.UnresolvedLambda{Params: []string{"id"}, Body: &plan.Name{Parts: []string{"id"}}}

func arrayOfLast(s *fn.Site) *types.Type {
	last := s.Args[len(s.Args)-1]
	return types.Array(last.Type(), last.Nullable())
}

func mapOfLast(s *fn.Site) *types.Type {
	values := arrayOfLast(s)
	return types.Map(s.Type(0).Key, values.Elem, values.ElemNull)
}

func overElements(s *fn.Site) error {
	if s.Arity(1) != 2 {
		return overElementsAlone(s)
	}
	s.BindLambda(1, s.Type(0).Elem, types.Int)
	return nil
}

func overElementsAlone(s *fn.Site) error {
	s.BindLambda(1, s.Type(0).Elem)
	return nil
}

func overEntries(s *fn.Site) error {
	s.BindLambda(1, s.Type(0).Key, s.Type(0).Elem)
	return nil
}

func predicate(bind func(*fn.Site) error) func(*fn.Site) error {
	return func(s *fn.Site) error {
		s.Fail(bind(s))
		if l := s.Args[1].(*plan.Lambda); l.Type().Kind == types.NullKind {
			s.Args[1] = l.WithChildren([]plan.Expr{s.Cast(l.Body, types.Boolean)})
		} else if l.Type().Kind != types.BooleanKind {
			return s.WrongType(1, "a lambda that gives BOOLEAN")
		}
		return nil
	}
}

// spellSort shows, as Spark does, the lambda that the default order stands for.
func spellSort(c *plan.Call, args []string, style plan.Style) string {
	const nullsLast = "lambdafunction((IF(((# IS NULL) AND (# IS NULL)), 0, (IF((# IS NULL), 1, (IF((# IS NULL), -1, " +
		"(IF((# < #), -1, (IF((# > #), 1, 0)))))))))), #, #)"
	if len(args) == 1 && style == plan.NameStyle {
		args = append(args, strings.ReplaceAll(nullsLast, "#", plan.SQL(&plan.LambdaVar{})))
	}
	return fn.Named(c.Name)(c, args, style)
}
