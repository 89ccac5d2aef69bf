package eval

import (
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/simd"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

func compareLoop(op plan.Op) fn.Loop {
	left := 0
	right := 1
	if op == plan.Gt || op == plan.Ge {
		op = op.Flip()
		left = 1
		right = 0
	}

	var leftWords, rightWords []int64
	return func(in fn.Input, out *vec.Vector) error {
		a := in.Args[left]
		b := in.Args[right]
		result := vec.Values[bool](out)
		switch t := a.Type; {
		case vec.IsText(t) && t.Collation == "":
			compareText(op, a, b, result)
		case vec.IsWhole(t) && a.Width() == 4:
			compareNumbers(op, vec.Values[int32](a), vec.Values[int32](b), result)
		case (vec.IsWhole(t) || t.IsNumeric()) && !a.Wide && !b.Wide:
			compareNumbers(op, vec.Words(a, &leftWords), vec.Words(b, &rightWords), result)
		default:
			compare := vec.Comparer(a, b)
			for i := range result {
				result[i] = holds(op, compare(i, i))
			}
		}

		if op != plan.EqNullSafe {
			out.AddNulls(a, b)
		} else if a.Nulls != nil || b.Nulls != nil {
			for i := range result {
				if x, y := a.IsNull(i), b.IsNull(i); x || y {
					result[i] = x && y
				}
			}
		}
		return nil
	}
}

func holds(op plan.Op, order int) bool {
	switch op {
	case plan.Lt:
		return order < 0
	case plan.Le:
		return order <= 0
	default:
		return order == 0
	}
}

func compareNumbers[T int32 | int64](op plan.Op, a, b []T, result []bool) {
	a, b = a[:len(result)], b[:len(result)]
	switch op {
	case plan.Lt:
		for i := range result {
			result[i] = a[i] < b[i]
		}
	case plan.Le:
		for i := range result {
			result[i] = a[i] <= b[i]
		}
	default:
		for i := range result {
			result[i] = a[i] == b[i]
		}
	}
}

func compareText(op plan.Op, a, b *vec.Vector, result []bool) {
	x, y := vec.Values[vec.Span](a), vec.Values[vec.Span](b)
	if op == plan.Lt || op == plan.Le {
		limit := vec.Bit(op == plan.Le)
		for i := range result {
			result[i] = strings.Compare(a.Text(x[i]), b.Text(y[i])) < limit
		}
		return
	}
	for i := range result {
		result[i] = x[i].Len == y[i].Len && a.Text(x[i]) == b.Text(y[i])
	}
}

func isNullLoop(negated bool) fn.Loop {
	return func(in fn.Input, out *vec.Vector) error {
		result := vec.Values[bool](out)
		if copy(result, in.Args[0].Nulls) == 0 {
			clear(result)
		}
		if negated {
			vec.Not(result, result)
		}
		return nil
	}
}

func notLoop(in fn.Input, out *vec.Vector) error {
	vec.Not(vec.Values[bool](out), vec.Values[bool](in.Args[0]))
	out.AddNulls(in.Args[0])
	return nil
}

func (c compiler) in(e *plan.In) step {
	members := vec.New(e.Value.Type())
	hasNull := false
	for _, item := range e.List {
		literal, ok := item.(*plan.Literal)
		switch {
		case !ok:
			return c.compile(asComparisons(e))
		case literal.Value == nil:
			hasNull = true
		default:
			members.AppendValue(literal.Value)
		}
	}

	contains := membership(members)
	return c.call(e, []plan.Expr{e.Value}, func(in fn.Input, out *vec.Vector) error {
		found := vec.Values[bool](out)
		contains(in.Args[0], found)
		if len(e.List) > 0 {
			out.AddNulls(in.Args[0])
		}
		for i := 0; hasNull && i < len(found); i++ {
			if !found[i] {
				out.SetNull(i)
			}
		}
		return nil
	})
}

func asComparisons(e *plan.In) plan.Expr {
	terms := make([]plan.Expr, len(e.List))
	for i, item := range e.List {
		terms[i] = &plan.Compare{Op: plan.Eq, Left: e.Value, Right: item}
	}
	return plan.AnyOf(terms...)
}

// shortList is the most members that are faster to compare with one by one than to look up.
const shortList = 8

// membership returns a loop that says of each value whether it is among members.
func membership(members *vec.Vector) func(values *vec.Vector, found []bool) {
	if t := members.Type; vec.IsWhole(t) {
		return wordMembership(vec.Words(members, new([]int64)))
	} else if t.Kind == types.StringKind && t.Collation == "" {
		return textMembership(members)
	}

	set := map[string]bool{}
	encode := vec.KeyEncoder(members)
	for i := range members.Len() {
		set[string(encode(nil, i))] = true
	}

	var key []byte
	return func(values *vec.Vector, found []bool) {
		encode := vec.KeyEncoder(values)
		for i := range found {
			key = encode(key[:0], i)
			found[i] = set[string(key)]
		}
	}
}

// maxMemberSpan is how far apart members may lie and still each have a bit.
const maxMemberSpan = 1 << 16

func wordMembership(members []int64) func(*vec.Vector, []bool) {
	if least, greatest := vec.RangeOf(members, nil); least <= greatest && uint64(greatest-least) < maxMemberSpan {
		return bitMembership(members, least, greatest)
	}

	set := map[int64]bool{}
	for _, m := range members {
		set[m] = true
	}
	var buffer []int64
	return func(values *vec.Vector, found []bool) {
		words := vec.Words(values, &buffer)[:len(found)]
		if len(members) > shortList {
			for i, w := range words {
				found[i] = set[w]
			}
			return
		}
		clear(found)
		for _, m := range members {
			for i, w := range words {
				found[i] = vec.Bit(found[i])|vec.Bit(w == m) != 0
			}
		}
	}
}

func bitMembership(members []int64, least, greatest int64) func(*vec.Vector, []bool) {
	set := make([]uint64, (greatest-least)/64+2)
	for _, m := range members {
		set[(m-least)/64] |= 1 << ((m - least) % 64)
	}
	var buffer []int64
	var rows []int32
	return func(values *vec.Vector, found []bool) {
		clear(found)
		rows = simd.Members(vec.Resize(rows, len(found)), vec.Words(values, &buffer), least, set)
		for _, row := range rows {
			found[row] = true
		}
	}
}

func textMembership(members *vec.Vector) func(*vec.Vector, []bool) {
	set := map[string]bool{}
	for i := range members.Len() {
		set[members.Str(i)] = true
	}
	return func(values *vec.Vector, found []bool) {
		for i, s := range vec.Values[vec.Span](values) {
			found[i] = set[values.Text(s)]
		}
	}
}
