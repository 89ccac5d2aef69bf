package collection

import (
	"strings"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var extractors = []*fn.Def{
	subscript, elementAt,
	elementAt.Trying("try_element_at", "element_at, with NULL for a position past either end.",
		fn.Examples{"try_element_at(array('x', 'y'), 3)": "NULL"}),
	{
		Name:     "get",
		Doc:      "The element of an array at a position counted from 0, or NULL if there is none.",
		Examples: fn.Examples{"get(array('x', 'y'), 1)": "y", "get(array('x', 'y'), -1)": "NULL"},
		Args:     fn.Args(fn.AnyArray, types.Int),
		Result:   elementType,
		Spelling: fn.Template("get(%s, %s)"),
		Impl:     byPosition(func(*plan.Call, int64, int64) (int64, error) { return -1, nil }, 0).Safe(),
	},
}

var subscript = &fn.Def{
	Name:   "[]",
	Hidden: true,
	Args:   fn.Args(fn.Any, fn.Any),
	Inline: true,
	Overload: func(s *fn.Site) *fn.Def {
		base := s.Type(0)
		_, named := fn.LiteralText(s.Args[1])
		switch {
		case base.Kind == types.MapKind:
			return mapValue
		case base.Kind == types.ArrayKind && (!named || base.Elem.Kind != types.StructKind):
			return arrayItem
		case !base.IsNested():
			s.Fail(sqlerr.New("INVALID_EXTRACT_BASE_FIELD_TYPE",
				"%s is %s, which has no fields, elements or keys.", plan.AsWritten(s.Args[0]), base.SQL()))
		case !named:
			s.Fail(sqlerr.New("INVALID_EXTRACT_FIELD_TYPE",
				"A field is named by a string literal, which %s is not.", plan.AsWritten(s.Args[1])))
		}
		return nil
	},
	Rewrite: field,
}

func field(s *fn.Site) plan.Expr {
	name, _ := fn.LiteralText(s.Args[1])
	t := s.Type(0)
	if t.Kind == types.ArrayKind {
		t = t.Elem
	}

	found := -1
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
		if f.Name != name && (s.Env.CaseSensitive || !strings.EqualFold(f.Name, name)) {
			continue
		}
		if found >= 0 {
			s.Fail(sqlerr.New("AMBIGUOUS_REFERENCE_TO_FIELDS", "%s has more than one field `%s`.", t.SQL(), name))
		}
		found = i
	}

	if found < 0 {
		s.Fail(sqlerr.New("FIELD_NOT_FOUND", "%s has no field `%s`.", t.SQL(), name).Suggesting(name, names))
	}
	return &plan.GetField{Origin: s.Origin, Child: s.Args[0], Index: found, Name: name}
}

func elementType(s *fn.Site) *types.Type { return s.Type(0).Elem }

var arrayItem = &fn.Def{
	Name:     "getarrayitem",
	Args:     fn.Args(fn.Any, fn.Integral),
	Result:   elementType,
	Spelling: fn.Template("%s[%s]"),
	Prepare: func(s *fn.Site) error {
		if s.Type(1).Kind != types.LongKind {
			s.CastArg(1, types.Int)
		}
		return nil
	},
	Impl: byPosition(func(c *plan.Call, index, length int64) (int64, error) {
		return -1, outOfBounds(c, "INVALID_ARRAY_INDEX", "get", index, length)
	}, 0),
}

var mapValue = &fn.Def{
	Name:     "getmapvalue",
	Args:     fn.Args(fn.Any, fn.Any),
	Result:   elementType,
	Spelling: fn.Template("%s[%s]"),
	Impl:     byKey,
	Prepare: func(s *fn.Site) error {
		s.Require(1, fn.OneOf(s.Type(0).Key))
		s.CastArg(1, s.Type(0).Key)
		return s.RequireOrder(s.Type(1))
	},
}

var elementAt = &fn.Def{
	Name: "element_at",
	Doc: "The value of a map's key, or the element of an array at a position counted from 1, " +
		"or from the end if negative.",
	Examples: fn.Examples{"element_at(array('x', 'y', 'z'), -1)": "z", "element_at(map('k', 5), 'k')": "5"},
	Args:     fn.Args(arrayOrMap, fn.Any),
	Result:   elementType,
	Prepare: func(s *fn.Site) error {
		if s.Type(0).Kind == types.MapKind {
			return matchKey(s)
		}
		s.Require(1, position)
		return nil
	},
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		if c.Args[0].Type().Kind == types.MapKind {
			return byKey
		}
		// The position 0 is an error even for try_element_at, which the adapters would make NULL.
		return byPosition(func(c *plan.Call, index, length int64) (int64, error) {
			switch {
			case index == 0:
				return -1, errIndexZero
			case index < 0 && -index <= length:
				return length + index, nil
			default:
				return -1, outOfBounds(c, "INVALID_ARRAY_INDEX_IN_ELEMENT_AT", "try_element_at", index, length)
			}
		}, 1)
	}),
}

var errIndexZero = sqlerr.New("INVALID_INDEX_OF_ZERO",
	"There is no position 0: the first element is at 1, and the last at -1.")

// position accepts what widens to INT.
var position = fn.Accepts{Label: "INT", Coerce: func(_ coerce.Rules, from *types.Type) *types.Type {
	if from.Kind == types.NullKind || from.IsIntegral() && from.Kind != types.LongKind {
		return types.Int
	}
	return nil
}}

// matchKey gives a map's keys and the key sought one type.
func matchKey(s *fn.Site) error {
	m := s.Type(0)
	key := s.Rules().WiderWithoutStrings(m.Key, s.Type(1))
	if key == nil {
		return s.Mismatch("MAP_FUNCTION_DIFF_TYPES",
			"the keys are %s, but the one sought is %s", m.Key.SQL(), s.Type(1).SQL())
	}
	s.CastArg(0, types.Map(key, m.Elem, m.ElemNull))
	s.CastArg(1, key)
	return s.RequireOrder(key)
}

func outOfBounds(c *plan.Call, class, lenient string, index, length int64) error {
	if c.Env.Mode != plan.ANSI {
		return nil
	}
	return sqlerr.New(class, "There is no position %d in an array of %d.", index, length).
		WithHint("Use %s to get NULL for such rows.", lenient)
}

// byPosition takes elements by positions counted from first. For any other position,
// outside returns the offset meant, or a negative one for NULL.
func byPosition(outside func(c *plan.Call, index, length int64) (int64, error), first int64) fn.Impl {
	return func(c *plan.Call) fn.Body {
		var words []int64
		body := selecting(0, func(in fn.Input) func(int, vec.Span) (int, error) {
			indexes := vec.Words(in.Args[1], &words)
			return func(row int, list vec.Span) (_ int, err error) {
				offset := indexes[row] - first
				if offset < 0 || offset >= int64(list.Len) {
					offset, err = outside(c, indexes[row], int64(list.Len))
				}
				return int(offset), err
			}
		})(c)
		body.CanFail = c.Env.Mode == plan.ANSI || first == 1
		return body
	}
}

var byKey = selecting(1, func(in fn.Input) func(int, vec.Span) (int, error) {
	find := finder(in.Args[0].Kids[0], in.Args[1])
	return func(row int, entries vec.Span) (int, error) { return find(entries, row), nil }
}).Safe()

// selecting lifts a strict function that chooses one member of each array or map, by its offset,
// from the given child of the first argument. A negative offset is NULL.
func selecting(kid int, over func(fn.Input) func(row int, list vec.Span) (int, error)) fn.Impl {
	return func(*plan.Call) fn.Body {
		var chosen []int32
		return fn.Body{Strict: true, CanFail: true, Loop: func(in fn.Input, out *vec.Vector) error {
			choose := over(in)
			out.AddNulls(in.Args...)
			chosen = vec.Resize(chosen, in.Len)
			for row, list := range vec.Values[vec.Span](in.Args[0]) {
				chosen[row] = -1
				if out.IsNull(row) {
					continue
				}
				offset, err := choose(row, list)
				if err != nil {
					return err
				}
				if offset >= 0 {
					chosen[row] = int32(list.Off) + int32(offset)
				}
			}

			out.GatherOrNull(in.Args[0].Kids[kid], chosen)
			return nil
		}}
	}
}
