package text

import (
	"slices"
	"strings"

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
		Impl: fn.BoxedWithNulls(func(args []any) (any, error) {
			n, ok := args[0].(int32)
			if ok && (n < 1 || int(n) >= len(args)) {
				return nil, sqlerr.New("INVALID_ARRAY_INDEX", "There is no choice %d among %d.", n, len(args)-1)
			}
			return args[n], nil
		}).NullUnlessANSI(),
	},
	{
		Name:     "repeat",
		Doc:      "A string a number of times over.",
		Examples: fn.Examples{"repeat('ha', 3)": "hahaha"},
		Args:     fn.Args(types.String, types.Int),
		Result:   fn.SameAs(0),
		Impl: fn.Boxed(func(args []any) (any, error) {
			s := args[0].(string)
			n := max(int(args[1].(int32)), 0)
			if len(s)*n > fn.MaxTextBytes {
				return nil, fn.ErrTooLong
			}
			return strings.Repeat(s, n), nil
		}).Total(),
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

func concatLoop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args...)
	var joined []byte
	for i := range in.Len {
		joined = joined[:0]
		for _, arg := range in.Args {
			part := arg.Str(i)
			if len(joined)+len(part) > fn.MaxTextBytes {
				return fn.ErrTooLong
			}
			joined = append(vec.Reserve(joined, len(part)), part...)
		}
		out.SetStr(i, vec.Borrow(joined))
	}
	return nil
}

func separatedLoop(in fn.Input, out *vec.Vector) error {
	out.AddNulls(in.Args[0])
	var joined []byte
	for i := range in.Len {
		separator := in.Args[0].Str(i)
		joined = joined[:0]
		for _, arg := range in.Args[1:] {
			if arg.IsNull(i) {
				continue
			}
			items := arg
			rows := vec.Span{Off: uint32(i), Len: 1}
			if arg.Type.Kind == types.ArrayKind {
				items = arg.Kids[0]
				rows = vec.Values[vec.Span](arg)[i]
			}
			for row := int(rows.Off); row < int(rows.Off+rows.Len); row++ {
				if !items.IsNull(row) {
					joined = append(append(joined, separator...), items.Str(row)...)
				}
				if len(joined) > fn.MaxTextBytes {
					return fn.ErrTooLong
				}
			}
		}
		out.SetStr(i, strings.TrimPrefix(vec.Borrow(joined), separator))
	}
	return nil
}
