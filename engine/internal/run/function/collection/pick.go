package collection

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/internal/run/function/random"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// pool holds the members of a function's arrays or maps in one vector, so that a result is just
// a list of its rows, whatever their type.
type pool struct {
	fn.Input
	lists *vec.Vector // the first argument's rows, then the second's, and so on
	sets  *[2]keySet  // for a picker to use
}

func (p pool) elements() *vec.Vector { return p.lists.Kids[0] }

// list returns the pool's rows that make up one row of an argument.
func (p pool) list(arg, row int) vec.Span { return vec.Values[vec.Span](p.lists)[arg*p.Len+row] }

// picker turns the members of one row's lists, which it may change in place, into those of its result.
type picker func(row int, members []int32) ([]int32, error)

// fromFirst lifts a strict function whose result has only members of its first argument.
func fromFirst(over func(pool) picker) fn.Impl { return picking(false, over) }

// fromAll is fromFirst for a function all of whose arguments are pooled. The picker is given the first's members.
func fromAll(over func(pool) picker) fn.Impl { return picking(true, over) }

func picking(poolsAll bool, over func(pool) picker) fn.Impl {
	return func(c *plan.Call) fn.Body {
		var copied vec.Vector
		var sets [2]keySet
		var members []int32
		var picked listBuilder
		return fn.Body{Strict: true, Total: true, Loop: func(in fn.Input, out *vec.Vector) error {
			p := pool{Input: in, lists: &copied, sets: &sets}
			if poolsAll {
				copied.ResetAs(c.Args[0].Type(), 0)
				for _, arg := range in.Args {
					copied.Append(arg, nil)
				}
			} else {
				p.lists = trimmed(&copied, in.Args[0])
			}
			out.AddNulls(in.Args...)

			pick := over(p)
			err := picked.build(&in, out, func(all []int32, row int) ([]int32, error) {
				if err := in.Context.Err(); err != nil {
					return nil, err
				}
				members = appendMembers(members[:0], p.list(0, row))
				chosen, err := pick(row, members)
				if cap(chosen) > cap(members) {
					members = chosen
				}
				return append(vec.Reserve(all, len(chosen)), chosen...), err
			})
			for i, kid := range out.Kids {
				kid.Gather(p.lists.Kids[i], picked.members)
			}
			return err
		}}
	}
}

var rearrangers = []*fn.Def{
	{
		Name:     "slice",
		Doc:      "At most so many elements of an array, from a position counted from 1 or from the end.",
		Examples: fn.Examples{"slice(array('a', 'b', 'c', 'd'), -3, 2)": `["b","c"]`},
		Args:     fn.Args(arrayOrNull, types.Int, types.Int),
		Result:   fn.SameAs(0),
		Impl:     fromFirst(slice).Failing(),
	},
	{
		Name: "sort_array",
		Doc:  "An array in ascending order with NULLs first or, if the second argument is false, the reverse.",
		Examples: fn.Examples{
			"sort_array(array(3, NULL, 1))":        "[null,1,3]",
			"sort_array(array(3, NULL, 1), false)": "[3,1,null]",
		},
		Args: fn.Args(arrayOrNull,
			fn.Default(fn.Constant(fn.Exactly("BOOLEAN", types.Boolean.Equal, types.Boolean)), plan.True)),
		Prepare: requireOrderedElements,
		Result:  fn.SameAs(0),
		Impl: fromFirst(func(p pool) picker {
			compare := vec.Comparer(p.elements(), p.elements())
			return func(row int, members []int32) ([]int32, error) {
				sign := 2*vec.Bit(vec.Values[bool](p.Args[1])[row]) - 1
				slices.SortStableFunc(members, func(a, b int32) int {
					if p.Interrupted() {
						return 0
					}
					return sign * compare(int(a), int(b))
				})
				return members, nil
			}
		}),
	},
	{
		Name:      "array_remove",
		Doc:       "An array without the elements that equal a value.",
		Examples:  fn.Examples{"array_remove(array(0, 5, NULL, 0), 0)": "[5,null]"},
		Args:      fn.Args(fn.Any, fn.Any),
		Collation: fn.Compares,
		Result:    fn.SameAs(0),
		Prepare: func(s *fn.Site) error {
			s.Fail(matchElement(s, 1, tightest(s)))
			return s.RequireOrder(s.Type(1))
		},
		Impl: fromFirst(func(p pool) picker {
			compare := vec.Comparer(p.elements(), p.Args[1])
			return func(row int, members []int32) ([]int32, error) {
				return slices.DeleteFunc(members, func(m int32) bool { return compare(int(m), row) == 0 }), nil
			}
		}),
	},
	{
		Name:     "array_compact",
		Doc:      "An array without its NULLs.",
		Examples: fn.Examples{"array_compact(array(NULL, 'x', NULL))": `["x"]`},
		Args:     fn.Args(arrayOrNull),
		Result:   func(s *fn.Site) *types.Type { return types.Array(s.Type(0).Elem, false) },
		Impl: fromFirst(func(p pool) picker {
			return func(_ int, members []int32) ([]int32, error) {
				return slices.DeleteFunc(members, func(m int32) bool { return p.elements().IsNull(int(m)) }), nil
			}
		}),
	},
	{
		Name:     "shuffle",
		Doc:      "An array in a random order, which a seed makes repeatable.",
		Examples: fn.Examples{"sort_array(shuffle(array(3, 1, 2)))": "[1,2,3]"},
		Args:     fn.Args(arrayOrNull, fn.Optional(random.Seed)),
		Result:   fn.SameAs(0),
		Random:   true,
		Spelling: fn.Leading(1),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			twister := random.NewTwister(random.SeedOf(c, 1))
			return fromFirst(func(p pool) picker {
				return func(_ int, members []int32) ([]int32, error) {
					for i, member := range members {
						if p.Interrupted() {
							break
						}
						j := twister.Below(i + 1)
						members[i] = members[j]
						members[j] = member
					}
					return members, nil
				}
			})
		}),
	},
	{
		Name:   "reverse array",
		Hidden: true,
		Args:   fn.Args(fn.AnyArray),
		Result: fn.SameAs(0),
		Impl: fromFirst(func(pool) picker {
			return func(_ int, members []int32) ([]int32, error) {
				slices.Reverse(members)
				return members, nil
			}
		}),
	},
	{
		Name:      "concat arrays",
		Hidden:    true,
		Args:      fn.Args(fn.Repeated(fn.AnyArray)),
		Collation: fn.Carries,
		Prepare:   func(s *fn.Site) error { return s.Unify(s.Rules().Wider) },
		Result:    commonOfArgs,
		Impl:      fromAll(concatenate),
	},
}

func commonOfArgs(s *fn.Site) *types.Type { return commonType(s, s.Args) }

func concatenate(p pool) picker {
	return func(row int, members []int32) ([]int32, error) {
		for arg := 1; arg < len(p.Args); arg++ {
			members = appendMembers(members, p.list(arg, row))
			if len(members) > fn.MaxElements {
				return nil, fn.ErrTooManyElements
			}
		}
		return members, nil
	}
}

func slice(p pool) picker {
	return func(row int, members []int32) ([]int32, error) {
		start := int(vec.Values[int32](p.Args[1])[row])
		length := int(vec.Values[int32](p.Args[2])[row])
		first := start - 1
		if start < 0 {
			first = len(members) + start
		}
		switch {
		case start == 0:
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.START",
				"A slice cannot start at 0: the first element is at 1.")
		case length < 0:
			return nil, sqlerr.New("INVALID_PARAMETER_VALUE.LENGTH", "A slice cannot have the length %d.", length)
		case first < 0 || first >= len(members):
			return members[:0], nil
		default:
			return members[first:min(first+length, len(members))], nil
		}
	}
}
