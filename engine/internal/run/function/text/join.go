package text

import (
	"slices"

	"matchbook/engine/internal/compile/coerce"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var joiners = []*fn.Def{
	{
		Name:     "concat",
		Aliases:  []string{"||"},
		Doc:      "Strings, binary strings or arrays joined end to end; NULL if any is.",
		Examples: fn.Examples{"concat('route ', 66)": "route 66", "array(1) || array(2, 3)": "[1,2,3]"},
		Args:     fn.Args(fn.Optional(fn.Repeated(fn.Any))),
		Overload: func(s *fn.Site) *fn.Def {
			if len(s.Args) > 0 && all(s.Args, types.ArrayKind) {
				return s.Lookup("concat arrays")
			}
			requireText(s, 0)
			return nil
		},
		Collation: fn.Carries,
		Result: func(s *fn.Site) *types.Type {
			if len(s.Args) == 0 {
				return types.String
			}
			return s.Type(0)
		},
		Impl: fn.Columns(concatLoop).Strict().Total().Safe(),
	},
	{
		Name:      "concat_ws",
		Doc:       "Strings, and those in arrays, joined by a separator. NULLs are left out.",
		Examples:  fn.Examples{"concat_ws('-', 'a', NULL, array('b', 'c'))": "a-b-c"},
		Args:      fn.Args(types.String, fn.Optional(fn.Repeated(stringOrStrings))),
		Collation: fn.Carries,
		Null:      plan.NullIfFirstIs,
		Result:    fn.SameAs(0),
		Impl:      fn.Columns(separatedLoop).Total().Safe(),
	},
	{
		Name:      "elt",
		Doc:       "The n-th of the arguments that follow n.",
		Examples:  fn.Examples{"elt(3, 'gold', 'silver', 'bronze')": "bronze"},
		Args:      fn.Args(types.Int, fn.Repeated(fn.Any)),
		Collation: fn.Carries,
		Result:    fn.SameAs(1),
		Overload: func(s *fn.Site) *fn.Def {
			requireText(s, 1)
			return nil
		},
		Impl: fn.PerCall(choice).NullUnlessANSI(),
	},
	{
		Name:     "repeat",
		Doc:      "A string a number of times over.",
		Examples: fn.Examples{"repeat('ha', 3)": "hahaha"},
		Args:     fn.Args(types.String, types.Int),
		Result:   fn.SameAs(0),
		Impl:     fn.Append2(appendRepeated).Total(),
	},
	{
		Name:     "space",
		Doc:      "A string of so many spaces.",
		Examples: fn.Examples{"'a' || space(3) || 'b'": "a   b"},
		Args:     fn.Args(types.Int),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("repeat", fn.Text(" "), s.Args[0]) },
	},
}

var stringOrStrings = fn.Accepts{
	Label: "STRING or ARRAY<STRING>",
	Coerce: func(rules coerce.Rules, from *types.Type) *types.Type {
		if from.Kind != types.ArrayKind {
			return fn.OneOf(types.String).Coerce(rules, from)
		}
		if elem := fn.OneOf(types.String).Coerce(rules, from.Elem); elem != nil {
			return types.Array(elem, from.ElemNull)
		}
		return nil
	},
}

func all(args []plan.Expr, kind types.Kind) bool {
	return !slices.ContainsFunc(args, func(arg plan.Expr) bool { return arg.Type().Kind != kind })
}

// requireText reads the arguments from first on as strings, unless all of them are binary.
func requireText(s *fn.Site, first int) {
	if all(s.Args[first:], types.BinaryKind) {
		return
	}
	for i := first; i < len(s.Args); i++ {
		s.Require(i, fn.OneOf(types.String))
	}
}

func appendRepeated(b []byte, s string, n int32) ([]byte, error) {
	size := len(s) * int(max(n, 0))
	if size > fn.MaxTextBytes {
		return b, fn.ErrTooLong
	}
	start := len(b)
	b = vec.Reserve(b, size)[:start+size]
	repeats := b[start:]
	for done := copy(repeats, s); done < size; {
		done += copy(repeats[done:], repeats[:done])
	}
	return b, nil
}

func choice(c *plan.Call) fn.Impl {
	return fn.Columns(func(in fn.Input, out *vec.Vector) error {
		out.AddNulls(in.Args[0])
		for i, n := range vec.Values[int32](in.Args[0]) {
			exists := n >= 1 && int(n) < len(in.Args)
			switch {
			case out.IsNull(i):
			case !exists && c.Env.Mode == plan.ANSI:
				return sqlerr.New("INVALID_ARRAY_INDEX", "There is no choice %d among %d.", n, len(in.Args)-1)
			case !exists || in.Args[n].IsNull(i):
				out.SetNull(i)
			default:
				out.SetStr(i, in.Args[n].Str(i))
			}
			if err := fn.CheckBatch(in, out); err != nil {
				return err
			}
		}
		return nil
	})
}

// joiner builds a row of text at the end of a vector's Heap.
type joiner struct {
	heap    []byte
	limit   int
	tooLong bool
}

func newJoiner(out *vec.Vector) joiner {
	return joiner{heap: out.Heap, limit: len(out.Heap) + fn.MaxTextBytes}
}

// add appends a row of a vector. A short text moves as one block, whose surplus the next overwrites.
func (j *joiner) add(from *vec.Vector, row int) {
	const block = 16
	s := vec.Values[vec.Span](from)[row]
	at, off, size := len(j.heap), int(s.Off), int(s.Len)
	switch {
	case at+size > j.limit:
		j.tooLong = true
	case size <= block && off+block <= len(from.Heap) && at+block <= cap(j.heap):
		*(*[block]byte)(j.heap[at : at+block]) = [block]byte(from.Heap[off:])
		j.heap = j.heap[:at+size]
	default:
		j.heap = append(vec.Reserve(j.heap, size), from.Heap[off:off+size]...)
	}
}

func concatLoop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	for i := range in.Len {
		if out.IsNull(i) {
			continue
		}
		j := newJoiner(out)
		for _, arg := range in.Args {
			j.add(arg, i)
		}
		if j.tooLong {
			return fn.ErrTooLong
		}
		out.SetAppended(i, j.heap)
	}
	return nil
}

func separatedLoop(in fn.Input, out *vec.Vector) error {
	separators := in.Args[0]
	out.AddNulls(separators)
	for i := range in.Len {
		if out.IsNull(i) {
			continue
		}
		j := newJoiner(out)
		begun := false
		for _, arg := range in.Args[1:] {
			items, rows := itemsOf(arg, i)
			for row := int(rows.Off); row < int(rows.Off+rows.Len); row++ {
				if items.IsNull(row) {
					continue
				}
				if begun {
					j.add(separators, i)
				}
				j.add(items, row)
				begun = true
			}
		}
		if j.tooLong {
			return fn.ErrTooLong
		}
		out.SetAppended(i, j.heap)
	}
	return nil
}

// itemsOf returns the strings in a row of an argument of concat_ws.
func itemsOf(arg *vec.Vector, row int) (items *vec.Vector, rows vec.Span) {
	if arg.Type.Kind != types.ArrayKind || arg.IsNull(row) {
		return arg, vec.Span{Off: uint32(row), Len: 1}
	}
	return arg.Kids[0], vec.Values[vec.Span](arg)[row]
}
