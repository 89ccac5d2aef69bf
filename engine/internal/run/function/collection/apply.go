package collection

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// The loops here run a lambda over the members of a whole batch of lists at once.

// flatMembers is the members of the lists in a batch, laid end to end.
type flatMembers struct {
	rows, members []int32 // of each: its list, and its place among the lists' Kids
	params        [2]vec.Vector
}

// apply sets out's NULLs and spans to match the first argument's lists, and evaluates the second over their members.
// It is given a key and a value, or an element and its position.
func (s *flatMembers) apply(in fn.Input, out *vec.Vector) (*vec.Vector, error) {
	lists := in.Args[0]
	out.AddNulls(lists)
	s.rows = vec.Resize(s.rows, 0)
	s.members = vec.Resize(s.members, 0)
	for row, list := range vec.Values[vec.Span](lists) {
		if lists.IsNull(row) {
			continue
		}
		vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(len(s.rows)), Len: list.Len}
		for offset := range list.Len {
			s.rows = append(s.rows, int32(row))
			s.members = append(s.members, int32(list.Off+offset))
		}
	}

	for i, kid := range lists.Kids {
		s.params[i].Gather(kid, s.members)
	}
	if lists.Type.Kind == types.ArrayKind {
		positions := vec.Values[int32](s.params[1].ResetAs(types.Int, len(s.rows)))
		for i, row := range s.rows {
			positions[i] = int32(i) - int32(vec.Values[vec.Span](out)[row].Off)
		}
	}
	return in.Lambdas[1](s.rows, &s.params[0], &s.params[1])
}

// stateful makes the Impl of a loop that keeps buffers of type S. It can fail only as its lambda can.
func stateful[S any](loop func(*S, fn.Input, *vec.Vector) error) fn.Impl {
	return func(*plan.Call) fn.Body {
		var state S
		return fn.Body{Loop: func(in fn.Input, out *vec.Vector) error { return loop(&state, in, out) }}
	}
}

// replacing puts the lambda's results in place of one child of the lists.
func replacing(replaced int) fn.Impl {
	return stateful(func(s *flatMembers, in fn.Input, out *vec.Vector) error {
		results, err := s.apply(in, out)
		if err != nil {
			return err
		}
		for i, kid := range out.Kids {
			if i == replaced {
				kid.Alias(results)
			} else {
				kid.Alias(&s.params[i])
			}
		}
		return nil
	}).Total()
}

var filtering = stateful(func(s *flatMembers, in fn.Input, out *vec.Vector) error {
	passed, err := s.apply(in, out)
	if err != nil {
		return err
	}

	kept := s.members[:0]
	lists := vec.Values[vec.Span](out)
	for row, list := range lists {
		first := len(kept)
		for i := int(list.Off); i < int(list.Off+list.Len); i++ {
			if vec.Values[bool](passed)[i] && !passed.IsNull(i) {
				kept = append(kept, s.members[i])
			}
		}
		lists[row] = vec.Span{Off: uint32(first), Len: uint32(len(kept) - first)}
	}

	for i, kid := range out.Kids {
		kid.Gather(in.Args[0].Kids[i], kept)
	}
	return nil
}).Total()

// round is the arrays that are still being walked, each at the same offset.
type round struct {
	rows, members []int32
	elements      vec.Vector
}

func (r *round) begin(arrays *vec.Vector) {
	r.rows = append(vec.Resize(r.rows, 0), vec.Identity(arrays.Len())...)
	r.rows = slices.DeleteFunc(r.rows, func(row int32) bool { return arrays.IsNull(int(row)) })
}

// advance drops the arrays that end before an offset, and gathers the elements of the others.
func (r *round) advance(arrays *vec.Vector, offset uint32) bool {
	lists := vec.Values[vec.Span](arrays)
	r.rows = slices.DeleteFunc(r.rows, func(row int32) bool { return lists[row].Len <= offset })
	r.members = vec.Resize(r.members, len(r.rows))
	for i, row := range r.rows {
		r.members[i] = int32(lists[row].Off + offset)
	}
	r.elements.Gather(arrays.Kids[0], r.members)
	return len(r.rows) > 0
}

// quantifying looks at an array's elements only until the lambda gives the decisive answer.
func quantifying(decisive bool) fn.Impl {
	return stateful(func(r *round, in fn.Input, out *vec.Vector) error {
		results := vec.Values[bool](out)
		for row := range results {
			results[row] = !decisive
		}
		out.AddNulls(in.Args[0])
		r.begin(in.Args[0])

		for offset := uint32(0); r.advance(in.Args[0], offset); offset++ {
			answers, err := in.Lambdas[1](r.rows, &r.elements)
			if err != nil {
				return err
			}
			for i, row := range r.rows {
				if answers.IsNull(i) || vec.Values[bool](answers)[i] == decisive {
					out.Set(int(row), answers.Get(i))
				}
			}
			r.rows = slices.DeleteFunc(r.rows, func(row int32) bool { return results[row] == decisive })
		}
		return nil
	})
}

var folding = stateful(func(r *round, in fn.Input, out *vec.Vector) error {
	states := in.Args[1].Clone()
	current := new(vec.Vector)
	stale := int64(0)
	r.begin(in.Args[0])
	present := slices.Clone(r.rows)

	for offset := uint32(0); r.advance(in.Args[0], offset); offset++ {
		next, err := in.Lambdas[2](r.rows, current.Gather(states, r.rows), &r.elements)
		if err != nil {
			return err
		}
		// Scatter leaves the old strings and elements behind, and Clone drops them.
		states.Scatter(next.Clone(), r.rows)
		if states.Bytes() > 2*stale {
			states = states.Clone()
			stale = states.Bytes()
		}
	}

	finished, err := in.Lambdas[3](present, current.Gather(states, present))
	if err == nil {
		out.Scatter(finished, present)
		out.AddNulls(in.Args[0])
	}
	return err
})

// pairing is the places of the values that go together in two lists; -1 stands for NULL.
type pairing struct {
	rows, left, right []int32
	values            [2]vec.Vector
}

func (p *pairing) add(row int, left, right int32) {
	p.rows = append(p.rows, int32(row))
	p.left = append(p.left, left)
	p.right = append(p.right, right)
}

// pairUp calls pair for each row in which neither list is NULL, and gathers the values of the pairs.
func (p *pairing) pairUp(in fn.Input, out *vec.Vector, pair func(row int, a, b vec.Span)) {
	p.rows = vec.Resize(p.rows, 0)
	p.left = p.left[:0]
	p.right = p.right[:0]
	a, b := in.Args[0], in.Args[1]
	out.AddNulls(a, b)
	for row := range in.Len {
		if first := len(p.rows); !out.IsNull(row) {
			pair(row, vec.Values[vec.Span](a)[row], vec.Values[vec.Span](b)[row])
			vec.Values[vec.Span](out)[row] = vec.Span{Off: uint32(first), Len: uint32(len(p.rows) - first)}
		}
	}
	p.values[0].GatherOrNull(a.Kids[len(a.Kids)-1], p.left)
	p.values[1].GatherOrNull(b.Kids[len(b.Kids)-1], p.right)
}

var zipping = stateful(func(p *pairing, in fn.Input, out *vec.Vector) error {
	at := func(list vec.Span, offset uint32) int32 {
		if offset >= list.Len {
			return -1
		}
		return int32(list.Off + offset)
	}
	p.pairUp(in, out, func(row int, a, b vec.Span) {
		for offset := range max(a.Len, b.Len) {
			p.add(row, at(a, offset), at(b, offset))
		}
	})
	results, err := in.Lambdas[2](p.rows, &p.values[0], &p.values[1])
	if err == nil {
		out.Kids[0].Alias(results)
	}
	return err
}).Total()

var zippingMaps = stateful(func(p *pairing, in fn.Input, out *vec.Vector) error {
	var set keySet
	leftKeys := in.Args[0].Kids[0]
	rightKeys := in.Args[1].Kids[0]
	keys := out.Kids[0]
	encodeLeft := vec.KeyEncoder(leftKeys)
	encodeRight := vec.KeyEncoder(rightKeys)

	p.pairUp(in, out, func(row int, a, b vec.Span) {
		first := int32(len(p.rows))
		set.reset()
		keys.AppendRange(leftKeys, int(a.Off), int(a.Off+a.Len))
		for entry := int32(a.Off); entry < int32(a.Off+a.Len); entry++ {
			set.add(encodeLeft, entry)
			p.add(row, entry, -1)
		}
		for entry := int32(b.Off); entry < int32(b.Off+b.Len); entry++ {
			if match, shared := set.lookup(encodeRight, entry); shared {
				p.right[first+match-int32(a.Off)] = entry
			} else {
				keys.AppendRange(rightKeys, int(entry), int(entry+1))
				p.add(row, -1, entry)
			}
		}
	})

	results, err := in.Lambdas[2](p.rows, keys, &p.values[0], &p.values[1])
	if err == nil {
		out.Kids[1].Alias(results)
	}
	return err
}).Total()

var sorting = fn.PerCall(func(c *plan.Call) fn.Impl {
	if len(c.Args) == 2 {
		return fromFirst(sortByLambda).Failing()
	}
	return fromFirst(func(p pool) picker {
		elements := p.elements()
		compare := vec.Comparer(elements, elements)
		return func(_ int, members []int32) ([]int32, error) {
			slices.SortStableFunc(members, func(a, b int32) int {
				if elements.IsNull(int(a)) || elements.IsNull(int(b)) {
					return compare(int(b), int(a))
				}
				return compare(int(a), int(b))
			})
			return members, nil
		}
	})
})

func sortByLambda(p pool) picker {
	var x, y vec.Vector
	return func(row int, members []int32) (_ []int32, err error) {
		slices.SortStableFunc(members, func(a, b int32) int {
			var order *vec.Vector
			if err == nil {
				x.Slice(p.elements(), int(a), int(a+1))
				y.Slice(p.elements(), int(b), int(b+1))
				order, err = p.Lambdas[1]([]int32{int32(row)}, &x, &y)
			}
			if err == nil && order.IsNull(0) {
				err = sqlerr.New("COMPARATOR_RETURNS_NULL",
					"The lambda gave NULL, where it must give a negative number, zero or a positive one.")
			}
			if err != nil {
				return 0
			}
			return int(vec.Values[int32](order)[0])
		})
		return members, err
	}
}
