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
		Impl:      stateful((*overlap).loop).Strict(),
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

func union(p pool) picker {
	set := &p.sets[0]
	set.over(p.elements())
	all := concatenate(p)
	return func(row int, members []int32) ([]int32, error) {
		members, err := all(row, members)
		set.reset(len(members))
		return slices.DeleteFunc(members, func(m int32) bool { return !set.add(m) }), err
	}
}

// sharing keeps the distinct elements of the first array that the second has, or those that it has not.
func sharing(wanted bool) func(pool) picker {
	return func(p pool) picker {
		kept, others := &p.sets[0], &p.sets[1]
		kept.over(p.elements())
		others.own = kept.own
		return func(row int, members []int32) ([]int32, error) {
			kept.reset(len(members))
			others.fill(p.list(1, row))
			isDropped := func(m int32) bool { return others.has(m) != wanted || !kept.add(m) }
			return slices.DeleteFunc(members, isDropped), nil
		}
	}
}

type overlap struct {
	trimmed [2]vec.Vector
	first   keySet
	second  keys
}

func (o *overlap) loop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	first, second := trimmed(&o.trimmed[0], in.Args[0]), trimmed(&o.trimmed[1], in.Args[1])
	a, b := first.Kids[0], second.Kids[0]
	o.first.over(a)
	o.second.over(a, b)

	results := vec.Values[bool](out)
	for row := 0; row < in.Len && !in.Interrupted(); row++ {
		x, y := vec.Values[vec.Span](first)[row], vec.Values[vec.Span](second)[row]
		o.first.fill(x)
		results[row] = false
		for m := y.Off; m < y.Off+y.Len && !results[row]; m++ {
			_, shared := o.first.lookup(&o.second, int32(m))
			results[row] = shared && !b.IsNull(int(m))
		}
		if !results[row] && x.Len > 0 && y.Len > 0 && (hasNull(a, x) || hasNull(b, y)) {
			out.SetNull(row)
		}
	}
	return nil
}
