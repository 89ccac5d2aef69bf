package collection

import (
	"slices"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var sets = []*fn.Def{
	{
		Name:     "array_distinct",
		Doc:      "An array with only the first of equal elements.",
		Examples: fn.Examples{"array_distinct(array(2, 1, 2, NULL, NULL))": "[2,1,null]"},
		Args:     fn.Args(arrayOrNull),
		Prepare:  requireOrderedElements,
		Result:   fn.SameAs(0),
		Impl:     fromFirst(union),
	},
	setOperation("array_union",
		"The distinct elements of two arrays.", fn.Examples{"array_union(array(2, 1), array(1, 4))": "[2,1,4]"}, union),
	setOperation("array_intersect", "The distinct elements of an array that another has too.",
		fn.Examples{"array_intersect(array(2, 1, 1), array(1, 4))": "[1]"}, sharing(true)),
	setOperation("array_except", "The distinct elements of an array that another has not.",
		fn.Examples{"array_except(array(2, 1, 2), array(1, 4))": "[2]"}, sharing(false)),
	{
		Name: "arrays_overlap",
		Doc: "Whether two arrays share an element. " +
			"If they do not, but neither is empty and one has a NULL, the answer is NULL.",
		Examples: fn.Examples{
			"arrays_overlap(array(2, 1), array(1, 4))": "true",
			"arrays_overlap(array(2), array(NULL, 4))": "NULL",
		},
		Args:      twoArrays,
		Collation: fn.Compares,
		Prepare:   matchArrays,
		Result:    fn.Returns(types.Boolean),
		Impl:      fn.Columns(overlapLoop).Strict().Safe(),
	},
}

var twoArrays = fn.Args(fn.AnyArray, fn.AnyArray)

func setOperation(name, doc string, examples fn.Examples, over func(pool) picker) *fn.Def {
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Examples:  examples,
		Args:      twoArrays,
		Collation: fn.Compares,
		Prepare:   matchArrays,
		Result:    commonOfArgs,
		Impl:      fromAll(over),
	}
}

func matchArrays(s *fn.Site) error {
	if s.Unify(tightest(s)) != nil {
		return s.Mismatch("BINARY_ARRAY_DIFF_TYPES",
			"%s and %s have different elements", s.Type(0).SQL(), s.Type(1).SQL())
	}
	return requireOrderedElements(s)
}

// keySet remembers values by the keys that GROUP BY would give them.
type keySet struct {
	seen map[string]int32
	key  []byte
}

func (s *keySet) reset() {
	if s.seen == nil || len(s.seen) > 1024 {
		s.seen = map[string]int32{}
	}
	clear(s.seen)
}

// lookup returns the row that was added with the same value as this one.
func (s *keySet) lookup(encode func([]byte, int) []byte, row int32) (int32, bool) {
	s.key = encode(s.key[:0], int(row))
	earlier, ok := s.seen[string(s.key)]
	return earlier, ok
}

// add reports whether a row's value is new.
func (s *keySet) add(encode func([]byte, int) []byte, row int32) bool {
	_, known := s.lookup(encode, row)
	if !known {
		s.seen[string(s.key)] = row
	}
	return !known
}

func union(p pool) picker {
	var set keySet
	encode := vec.KeyEncoder(p.elements())
	all := concatenate(p)
	return func(row int, members []int32) ([]int32, error) {
		members, err := all(row, members)
		set.reset()
		return slices.DeleteFunc(members, func(m int32) bool { return p.Interrupted() || !set.add(encode, m) }), err
	}
}

// sharing keeps the distinct elements of the first array that the second has, or those that it has not.
func sharing(wanted bool) func(pool) picker {
	return func(p pool) picker {
		var kept, others keySet
		encode := vec.KeyEncoder(p.elements())
		return func(row int, members []int32) ([]int32, error) {
			kept.reset()
			others.reset()
			for _, other := range p.members(nil, 1, row) {
				if err := p.Context.Err(); err != nil {
					return nil, err
				}
				others.add(encode, other)
			}
			return slices.DeleteFunc(members, func(m int32) bool {
				if p.Interrupted() {
					return true
				}
				_, shared := others.lookup(encode, m)
				return shared != wanted || !kept.add(encode, m)
			}), nil
		}
	}
}

func overlapLoop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	a, b := in.Args[0].Kids[0], in.Args[1].Kids[0]
	encodeA := vec.KeyEncoder(a)
	encodeB := vec.KeyEncoder(b)
	results := vec.Values[bool](out)
	var set keySet

	for row := range results {
		x := vec.Values[vec.Span](in.Args[0])[row]
		y := vec.Values[vec.Span](in.Args[1])[row]
		set.reset()
		for m := x.Off; m < x.Off+x.Len && !in.Interrupted(); m++ {
			set.add(encodeA, int32(m))
		}

		results[row] = false
		for m := y.Off; m < y.Off+y.Len && !results[row] && !in.Interrupted(); m++ {
			_, shared := set.lookup(encodeB, int32(m))
			results[row] = shared && !b.IsNull(int(m))
		}
		if !results[row] && x.Len > 0 && y.Len > 0 && (hasNull(a, x) || hasNull(b, y)) {
			out.SetNull(row)
		}
	}
	return nil
}
