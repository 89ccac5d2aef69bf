package collection

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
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
	total := countMembers(lists)
	if err := in.Admit(total * memberBytes); err != nil {
		return nil, err
	}

	s.rows = vec.Resize(s.rows, total)
	s.members = vec.Resize(s.members, total)
	positions := vec.Values[int32](s.params[1].ResetAs(types.Int, total))
	results := vec.Values[vec.Span](out)
	at := 0
	for row, list := range vec.Values[vec.Span](lists) {
		length := int32(list.Len) * int32(vec.Bit(!lists.IsNull(row)))
		results[row] = vec.Span{Off: uint32(at), Len: uint32(length)}
		for offset := range length {
			s.rows[at] = int32(row)
			s.members[at] = int32(list.Off) + offset
			positions[at] = offset
			at++
		}
	}

	for i, kid := range lists.Kids {
		s.params[i].Gather(kid, s.members)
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

	lists := vec.Values[vec.Span](out)
	for row := range lists {
		lists[row].Len = 0
	}
	n := 0
	for i, isTrue := range vec.Values[bool](passed) {
		isKept := vec.Bit(isTrue) &^ vec.Bit(passed.IsNull(i))
		s.members[n] = s.members[i]
		lists[s.rows[i]].Len += uint32(isKept)
		n += isKept
	}
	first := uint32(0)
	for row := range lists {
		lists[row].Off = first
		first += lists[row].Len
	}

	kept := s.members[:n]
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
	if arrays.Nulls != nil {
		r.rows = slices.DeleteFunc(r.rows, func(row int32) bool { return arrays.Nulls[row] })
	}
}

// advance drops the arrays that end before an offset, and gathers the elements of the others.
func (r *round) advance(arrays *vec.Vector, offset uint32) bool {
	lists := vec.Values[vec.Span](arrays)
	members := vec.Resize(r.members, len(r.rows))
	n := 0
	for _, row := range r.rows {
		r.rows[n] = row
		members[n] = int32(lists[row].Off + offset)
		n += vec.Bit(offset < lists[row].Len)
	}
	r.rows, r.members = r.rows[:n], members[:n]
	r.elements.Gather(arrays.Kids[0], r.members)
	return n > 0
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
			r.dropDecided(answers, decisive, out)
		}
		return nil
	})
}

// dropDecided notes a round's answers in out. NULL stands until a later answer decides.
func (r *round) dropDecided(answers *vec.Vector, decisive bool, out *vec.Vector) {
	results := vec.Values[bool](out)
	n := 0
	for i, answer := range vec.Values[bool](answers) {
		row := r.rows[i]
		switch {
		case answers.IsNull(i):
			out.SetNull(int(row))
			answer = !decisive
		case out.Nulls != nil && answer == decisive:
			out.Nulls[row] = false
		}
		results[row] = answer
		r.rows[n] = row
		n += vec.Bit(answer != decisive)
	}
	r.rows = r.rows[:n]
}

// fold is the value so far of each array.
type fold struct {
	round
	present         []int32
	states, spare   vec.Vector
	current, copied vec.Vector
	live            int64 // the size of states when it last held nothing else
}

var folding = stateful(func(f *fold, in fn.Input, out *vec.Vector) error {
	f.states.ResetAs(in.Args[1].Type, 0).Append(in.Args[1], nil)
	f.live = f.states.Bytes()
	f.begin(in.Args[0])
	f.present = append(vec.Resize(f.present, 0), f.rows...)

	for offset := uint32(0); f.advance(in.Args[0], offset); offset++ {
		next, err := in.Lambdas[2](f.rows, f.current.Gather(&f.states, f.rows), &f.elements)
		if err != nil {
			return err
		}
		f.store(next)
		if err := in.Admit(int(f.live)); err != nil {
			return err
		}
	}

	finished, err := in.Lambdas[3](f.present, f.current.Gather(&f.states, f.present))
	if err != nil {
		return err
	}
	out.Scatter(finished, f.present)
	out.AddNulls(in.Args[0])
	return nil
})

func (f *fold) store(next *vec.Vector) {
	if next.Type.IsNested() { // it may be a view of the members that Scatter adds to
		f.copied.ResetAs(next.Type, 0).Append(next, nil)
		next = &f.copied
	}
	f.states.Scatter(next, f.rows)

	// Scatter leaves the old strings and elements behind, and a copy drops them.
	if f.states.Bytes() > 2*f.live {
		f.spare.ResetAs(f.states.Type, 0).Append(&f.states, nil)
		f.states, f.spare = f.spare, f.states
		f.live = f.states.Bytes()
	}
}

// pairing is the places of the values that go together in two lists; -1 stands for NULL.
type pairing struct {
	rows, left, right []int32
	values            [2]vec.Vector
}

// mapPairing pairs values by their keys.
type mapPairing struct {
	pairing
	leftKeys  keySet
	rightKeys keys
	trimmed   [2]vec.Vector
	allKeys   vec.Vector // those of the left maps' Kids, and then the right's
	chosen    []int32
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

var zippingMaps = stateful(func(p *mapPairing, in fn.Input, out *vec.Vector) error {
	in.Args = []*vec.Vector{trimmed(&p.trimmed[0], in.Args[0]), trimmed(&p.trimmed[1], in.Args[1])}
	left, right := in.Args[0].Kids[0], in.Args[1].Kids[0]
	p.leftKeys.over(left)
	p.rightKeys.over(left, right)
	p.chosen = p.chosen[:0]

	p.pairUp(in, out, func(row int, a, b vec.Span) {
		first := int32(len(p.rows))
		p.leftKeys.fill(a)
		p.chosen = appendMembers(p.chosen, a)
		for entry := int32(a.Off); entry < int32(a.Off+a.Len); entry++ {
			p.add(row, entry, -1)
		}
		for entry := int32(b.Off); entry < int32(b.Off+b.Len); entry++ {
			if match, shared := p.leftKeys.lookup(&p.rightKeys, entry); shared {
				p.right[first+match-int32(a.Off)] = entry
			} else {
				p.chosen = append(p.chosen, int32(left.Len())+entry)
				p.add(row, -1, entry)
			}
		}
	})

	p.allKeys.ResetAs(out.Type.Key, 0).Append(left, nil)
	p.allKeys.Append(right, nil)
	keys := out.Kids[0].Gather(&p.allKeys, p.chosen)
	results, err := in.Lambdas[2](p.rows, keys, &p.values[0], &p.values[1])
	if err == nil {
		out.Kids[1].Alias(results)
	}
	return err
}).Total()
