// Package collection holds the functions of arrays, maps and structs.
package collection

import (
	"fmt"
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(constructors, extractors, measures, rearrangers, sets, builders, maps)

var (
	arrayOrMap = fn.Exactly("an ARRAY or a MAP", isList, nil)
	anyValues  = fn.Args(fn.Optional(fn.Repeated(fn.Any)))
)

var constructors = []*fn.Def{
	{
		Name:      "array",
		Doc:       "An array of the arguments.",
		Examples:  fn.Examples{"array(3, 1, NULL)": "[3,1,null]"},
		Args:      anyValues,
		Collation: fn.Carries,
		Null:      plan.NeverNull,
		Prepare:   func(s *fn.Site) error { return s.Unify(s.Rules().Wider) },
		Result:    func(s *fn.Site) *types.Type { return types.Array(commonType(s, s.Args), plan.AnyNullable(s.Args)) },
		Impl: fn.Columns(func(in fn.Input, out *vec.Vector) error {
			interleave(out, 0, in.Args)
			return nil
		}).Safe(),
	},
	{
		Name: "struct",
		Doc: "A struct of the arguments. " +
			"A field is named after its column or alias, or else col1, col2 and so on.",
		Examples: fn.Examples{"struct('oak' AS tree, 12)": `{"tree":"oak","col2":12}`},
		Args:     anyValues,
		Spelling: spellStruct,
		Rewrite: func(s *fn.Site) plan.Expr {
			var named []plan.Expr
			for i, arg := range s.Args {
				named = append(named, fn.Text(memberName(arg, fmt.Sprint("col", i+1))), plan.Unalias(arg))
			}
			return s.Call("named_struct", named...)
		},
	},
	{
		Name:     "named_struct",
		Doc:      "A struct of names and values given in turn.",
		Examples: fn.Examples{"named_struct('tree', 'oak', 'age', 12)": `{"tree":"oak","age":12}`},
		Args:     anyValues,
		Null:     plan.NeverNull,
		Result:   namedStructType,
		Impl: fn.Columns(func(in fn.Input, out *vec.Vector) error {
			for i, kid := range out.Kids {
				kid.Alias(in.Args[2*i+1])
			}
			return nil
		}).Safe(),
	},
}

// commonType returns the type of expressions that differ at most in which nested values may be NULL.
func commonType(s *fn.Site, exprs []plan.Expr) *types.Type {
	t := types.Null
	for _, e := range exprs {
		t = s.Rules().Tightest(t, e.Type())
	}
	return t
}

// interleave makes each row of out a list of that row's values in columns, kept in the given child.
func interleave(out *vec.Vector, kid int, columns []*vec.Vector) {
	lists := vec.Values[vec.Span](out)
	width := len(columns)
	for row := range lists {
		lists[row] = vec.Span{Off: uint32(row * width), Len: uint32(width)}
	}
	out.Kids[kid].Extend(width * len(lists))
	out.Kids[kid].Interleave(columns, width)
}

func memberName(e plan.Expr, otherwise string) string {
	switch e := e.(type) {
	case *plan.Alias:
		return e.Name
	case *plan.Attribute:
		return e.Name
	case *plan.OuterRef:
		return e.Attr.Name
	case *plan.LambdaVar:
		return e.Name
	case *plan.GetField:
		return e.Name
	default:
		return otherwise
	}
}

func namedStructType(s *fn.Site) *types.Type {
	if len(s.Args)%2 != 0 {
		s.Fail(fn.WrongArgCount(s.Name, "an even number of", len(s.Args)))
	}
	fields := make([]types.Field, len(s.Args)/2)
	for i := range fields {
		if s.Type(2*i).Kind != types.StringKind || !plan.Foldable(s.Args[2*i]) {
			s.Fail(s.Mismatch("CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING",
				"argument %d must be a constant string", 2*i+1))
		}
		name, ok := s.Value(2 * i).(string)
		if !ok {
			s.Fail(s.Mismatch("UNEXPECTED_NULL", "a field's name cannot be NULL"))
		}
		fields[i] = types.Field{Name: name, Type: s.Type(2*i + 1), Nullable: s.Args[2*i+1].Nullable()}
	}
	return types.Struct(fields...)
}

// spellStruct writes a row, (a, b), as the named_struct that it stands for.
func spellStruct(c *plan.Call, args []string, style plan.Style) string {
	name := "struct"
	if c.Nameless {
		name = "named_struct"
	} else if style == plan.NameStyle {
		return fn.Named(name)(c, args, style)
	}
	var named []string
	for i, f := range c.T.Fields {
		named = append(named, f.Name, args[i])
	}
	return fn.Named(name)(c, named, style)
}
