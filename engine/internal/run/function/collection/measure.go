package collection

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var measures = []*fn.Def{
	{
		Name:     "size",
		Aliases:  []string{"cardinality"},
		Doc:      "How many elements an array has, or entries a map. Of NULL it is NULL, or -1 outside ANSI mode.",
		Examples: fn.Examples{"size(array(5, NULL, 7))": "3"},
		Args: fn.Args(fn.Exactly(arrayOrMap.Label,
			func(t *types.Type) bool { return isList(t) || t.Kind == types.NullKind }, nil)),
		Result: fn.Returns(types.Int),
		Impl:   fn.PerCall(func(c *plan.Call) fn.Impl { return sizing(!c.Env.ANSI) }),
	},
	{
		Name:     "array_size",
		Doc:      "How many elements an array has.",
		Examples: fn.Examples{"array_size(array())": "0"},
		Args:     fn.Args(arrayOrNull),
		Result:   fn.Returns(types.Int),
		Impl:     sizing(false),
	},
	{
		Name:      "array_contains",
		Doc:       "Whether an array has a value. If it has not, but has a NULL, the answer is NULL.",
		Examples:  fn.Examples{"array_contains(array(2, 3), 3)": "true", "array_contains(array(2, NULL), 3)": "NULL"},
		Args:      fn.Args(fn.Any, fn.Any),
		Collation: fn.Compares,
		Prepare:   seekElement,
		Result:    fn.Returns(types.Boolean),
		Impl: seeking(func(elements *vec.Vector, list vec.Span, found int) (bool, bool) {
			return found >= 0, found >= 0 || !hasNull(elements, list)
		}),
	},
	{
		Name:      "array_position",
		Doc:       "The position, from 1, at which an array first has a value, or 0.",
		Examples:  fn.Examples{"array_position(array('x', 'y', 'y'), 'y')": "2"},
		Args:      fn.Args(fn.Any, fn.Any),
		Collation: fn.Compares,
		Prepare:   seekElement,
		Result:    fn.Returns(types.Long),
		Impl: seeking(func(_ *vec.Vector, _ vec.Span, found int) (int64, bool) {
			return int64(found + 1), true
		}).Total(),
	},
	arrayExtreme("array_max", 1, "The largest element of an array that is not NULL.",
		fn.Examples{"array_max(array(4, NULL, 9))": "9"}),
	arrayExtreme("array_min", -1, "The smallest element of an array that is not NULL.",
		fn.Examples{"array_min(array(4, NULL, 9))": "4"}),
	{
		Name: "array_join",
		Doc: "The strings of an array joined by a separator. " +
			"NULLs are left out, unless a third argument stands for them.",
		Examples: fn.Examples{
			"array_join(array('a', NULL, 'c'), '/')":      "a/c",
			"array_join(array('a', NULL, 'c'), '/', '?')": "a/?/c",
		},
		Args:      fn.Args(arrayOfStrings, fn.ExactText, fn.Optional(fn.ExactText)),
		Collation: fn.Carries,
		Result:    fn.SameAs(1),
		Impl:      fn.PerCall(joining).Total().Safe(),
	},
}

var (
	arrayOrNull    = fn.Exactly("an ARRAY", fn.IsKind(types.ArrayKind), types.Array(types.Null, true))
	arrayOfStrings = fn.Accepts{Label: "ARRAY<STRING>", Coerce: func(rules coerce.Rules, from *types.Type) *types.Type {
		if from.Kind == types.ArrayKind && from.Elem.Kind == types.StringKind {
			return from
		}
		return fn.OneOf(types.Array(types.String, true)).Coerce(rules, from)
	}}
)

func joining(*plan.Call) fn.Impl {
	var scratch fn.Scratch
	return fn.CheckedRows(func(in fn.Input) func(row int) (string, error) {
		arrays, elements := vec.Values[vec.Span](in.Args[0]), in.Args[0].Kids[0]
		return func(row int) (string, error) {
			joined, separator := scratch.Empty(), ""
			for element := int(arrays[row].Off); element < int(arrays[row].Off+arrays[row].Len); element++ {
				text := elements.Str(element)
				if elements.IsNull(element) {
					if len(in.Args) < 3 {
						continue
					}
					text = in.Args[2].Str(row)
				}
				if len(joined)+len(separator)+len(text) > fn.MaxTextBytes {
					return "", fn.ErrTooLong
				}
				joined = append(joined, separator...)
				joined = append(joined, text...)
				separator = in.Args[1].Str(row)
			}
			return scratch.Text(joined), nil
		}
	})
}

func isList(t *types.Type) bool { return t.Kind == types.ArrayKind || t.Kind == types.MapKind }

func sizing(nullIsMinusOne bool) fn.Impl {
	return func(*plan.Call) fn.Body {
		return fn.Body{Strict: !nullIsMinusOne, Total: true, Loop: func(in fn.Input, out *vec.Vector) error {
			lists := in.Args[0]
			sizes := vec.Values[int32](out)
			if lists.Type.Kind == types.NullKind { // which has no spans
				for row := range sizes {
					sizes[row] = -1
				}
			} else {
				for row, list := range vec.Values[vec.Span](lists) {
					sizes[row] = int32(list.Len) | -int32(vec.Bit(lists.IsNull(row)))
				}
			}
			if !nullIsMinusOne {
				out.AddNulls(lists)
			}
			return nil
		}}
	}
}

// matchElement gives the elements of the first argument, and argument i, one type.
func matchElement(s *fn.Site, i int, common func(...*types.Type) *types.Type) error {
	s.Require(0, fn.AnyArray)
	if s.Err() != nil {
		return nil
	}
	array := s.Type(0)
	elem := common(array.Elem, s.Type(i))
	if elem == nil {
		return s.Mismatch("ARRAY_FUNCTION_DIFF_TYPES",
			"the elements are %s, but the value is %s", array.Elem.SQL(), s.Type(i).SQL())
	}
	s.CastArg(0, types.Array(elem, array.ElemNull))
	s.CastArg(i, elem)
	return nil
}

func tightest(s *fn.Site) func(...*types.Type) *types.Type {
	return func(ts ...*types.Type) *types.Type { return s.Rules().Tightest(ts[0], ts[1]) }
}

func seekElement(s *fn.Site) error {
	contains := s.Name == "array_contains"
	if s.Type(0).Kind == types.NullKind || contains && s.Type(1).Kind == types.NullKind {
		return s.Mismatch("NULL_TYPE", "a NULL needs a type")
	}
	if contains {
		s.Fail(matchElement(s, 1, s.Rules().WiderWithoutStrings))
	} else {
		s.Fail(matchElement(s, 1, tightest(s)))
	}
	return s.RequireOrder(s.Type(1))
}

// seeking lifts a function of the offset at which an array first has a value, which is -1 if it has not.
func seeking[R any](result func(elements *vec.Vector, list vec.Span, found int) (_ R, known bool)) fn.Impl {
	return fn.Columns(func(in fn.Input, out *vec.Vector) error {
		out.AddNulls(in.Args...)
		elements := in.Args[0].Kids[0]
		results := vec.Values[R](out)
		find := finder(elements, in.Args[1])
		for row, list := range vec.Values[vec.Span](in.Args[0]) {
			if in.Interrupted() {
				break
			}
			var known bool
			results[row], known = result(elements, list, find(list, row))
			if !known {
				out.SetNull(row)
			}
		}
		return nil
	}).Strict().Safe()
}

func hasNull(elements *vec.Vector, list vec.Span) bool {
	return elements.Nulls != nil && slices.Contains(elements.Nulls[list.Off:list.Off+list.Len], true)
}

func requireOrderedElements(s *fn.Site) error { return s.RequireOrder(s.Type(0)) }

func arrayExtreme(name string, sign int, doc string, examples fn.Examples) *fn.Def {
	return &fn.Def{
		Name:     name,
		Doc:      doc,
		Examples: examples,
		Args:     fn.Args(arrayOrNull),
		Prepare:  requireOrderedElements,
		Result:   elementType,
		Impl: selecting(0, func(in fn.Input) func(int, vec.Span) (int, error) {
			elements := in.Args[0].Kids[0]
			compare := vec.Comparer(elements, elements)
			return func(_ int, list vec.Span) (int, error) {
				first := int(list.Off)
				best := -1
				for offset := range int(list.Len) {
					if !elements.IsNull(first+offset) && (best < 0 || sign*compare(first+offset, first+best) > 0) {
						best = offset
					}
				}
				return best, nil
			}
		}).Safe(),
	}
}
