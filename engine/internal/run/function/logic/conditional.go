package logic

import (
	"math"
	"reflect"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var floating = fn.OneOf(types.Double, types.Float)

var conditionals = []*fn.Def{
	{
		Name:    "when",
		Aliases: []string{"case"},
		Doc: "CASE WHEN: the value after the first condition that holds, " +
			"or else the one after ELSE, or else NULL.",
		Examples:  fn.Examples{"CASE WHEN 7 < 5 THEN 'low' WHEN 7 < 9 THEN 'mid' ELSE 'high' END": "mid"},
		Args:      fn.Args(fn.Any, fn.Repeated(fn.Any)),
		Collation: fn.Carries,
		Inline:    true,
		Rewrite:   func(s *fn.Site) plan.Expr { return caseWhen(s) },
	},
	{
		Name:      "if",
		Doc:       "The second argument if the first is true, and otherwise the third.",
		Examples:  fn.Examples{"if(3 > 4, 'yes', 'no')": "no"},
		Args:      fn.Args(fn.Any, fn.Any, fn.Any),
		Collation: fn.Carries,
		Inline:    true,
		Rewrite:   ifElse,
	},
	{
		Name:        "iff",
		Doc:         "Databricks' other name for if.",
		Examples:    fn.Examples{"iff(3 < 4, 'yes', 'no')": "yes"},
		Args:        fn.Args(fn.Any, fn.Any, fn.Any),
		Collation:   fn.Carries,
		Inline:      true,
		Rewrite:     ifElse,
		BeyondSpark: true,
	},
	{
		Name:      "coalesce",
		Doc:       "The first argument that is not NULL. Later ones are not evaluated.",
		Examples:  fn.Examples{"coalesce(NULL, 'spare', 'last')": "spare"},
		Args:      fn.Args(fn.Repeated(fn.Any)),
		Collation: fn.Carries,
		Inline:    true,
		Rewrite: func(s *fn.Site) plan.Expr {
			s.Fail(s.Unify(s.Rules().Wider))
			alignNullability(s, s.Args)
			return &plan.Coalesce{Origin: s.Origin, Args: s.Args}
		},
	},
	{
		Name:     "nvl",
		Aliases:  []string{"ifnull"},
		Doc:      "The first argument, or the second if the first is NULL.",
		Examples: fn.Examples{"nvl(NULL, 40)": "40"},
		Args:     fn.Args(fn.Any, fn.Any),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("coalesce", s.Args...) },
	},
	{
		Name:     "nvl2",
		Doc:      "The second argument if the first is not NULL, and otherwise the third.",
		Examples: fn.Examples{"nvl2(0, 'set', 'unset')": "set"},
		Args:     fn.Args(fn.Any, fn.Any, fn.Any),
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Call("if", s.Call("isnotnull", s.Args[0]), s.Args[1], s.Args[2])
		},
	},
	{
		Name:     "nullif",
		Doc:      "NULL if the arguments are equal, and otherwise the first.",
		Examples: fn.Examples{"nullif('n/a', 'n/a')": "NULL", "nullif(5, 0)": "5"},
		Args:     fn.Args(fn.Any, fn.Any),
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Let(s.Args[0], func(x plan.Expr) plan.Expr {
				return s.Call("if", s.Call("=", x, s.Args[1]), plan.Lit(nil, x.Type()), x)
			})
		},
	},
	{
		Name:     "nullifzero",
		Doc:      "NULL for zero, and any other number as it is.",
		Examples: fn.Examples{"nullifzero(0.0)": "NULL"},
		Args:     fn.Args(fn.Any),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("nullif", s.Args[0], fn.Int(0)) },
	},
	{
		Name:     "zeroifnull",
		Doc:      "Zero for NULL, and any other number as it is.",
		Examples: fn.Examples{"zeroifnull(nullif(6, 6))": "0"},
		Args:     fn.Args(fn.Any),
		Rewrite:  func(s *fn.Site) plan.Expr { return s.Call("coalesce", s.Args[0], fn.Int(0)) },
	},
	{
		Name:     "isnan",
		Doc:      "Whether a number is NaN. It is false for NULL.",
		Examples: fn.Examples{"isnan(sqrt(-1))": "true"},
		Args:     fn.Args(types.Double),
		Result:   fn.Returns(types.Boolean),
		Null:     plan.NeverNull,
		Impl: fn.Columns(func(in fn.Input, out *vec.Vector) error {
			results := vec.Values[bool](out)
			for i, x := range vec.Values[float64](in.Args[0]) {
				results[i] = math.IsNaN(x) && !in.Args[0].IsNull(i)
			}
			return nil
		}).Safe(),
	},
	{
		Name:     "nanvl",
		Doc:      "The first number, or the second if the first is NaN.",
		Examples: fn.Examples{"nanvl(sqrt(-1), 0)": "0.0"},
		Args:     fn.Args(floating, floating),
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Let(s.Args[0], func(x plan.Expr) plan.Expr {
				return s.Call("if", s.Call("isnan", x), s.Args[1], x)
			})
		},
	},
	extreme("greatest", 1, "The largest of the arguments that are not NULL.",
		fn.Examples{"greatest(4, NULL, 11, 7)": "11"}),
	extreme("least", -1, "The smallest of the arguments that are not NULL.",
		fn.Examples{"least('pear', 'fig', NULL)": "fig"}),
}

// caseWhen takes conditions and values in turn, and then perhaps the value of ELSE.
func caseWhen(s *fn.Site) *plan.Case {
	var positions []int
	for i := range s.Args {
		if i%2 == 1 || i == len(s.Args)-1 {
			positions = append(positions, i)
		} else if s.Type(i).Kind != types.BooleanKind {
			s.Fail(s.WrongType(i, "BOOLEAN"))
		}
	}
	s.Fail(s.Unify(s.Rules().Wider, positions...))

	values := make([]plan.Expr, len(positions))
	for i, at := range positions {
		values[i] = s.Args[at]
	}
	alignNullability(s, values)

	e := &plan.Case{Origin: s.Origin}
	for i, value := range values {
		if 2*i+1 < len(s.Args) {
			e.Branches = append(e.Branches, plan.Branch{When: s.Args[2*i], Then: value})
		} else {
			e.Else = value
		}
	}
	return e
}

// alignNullability lets the first of values, which gives the result its type, admit the nested NULLs of all.
func alignNullability(s *fn.Site, values []plan.Expr) {
	t := values[0].Type()
	if s.Err() != nil || !t.IsNested() {
		return
	}
	for _, value := range values[1:] {
		t = s.Rules().Tightest(t, value.Type())
	}
	if !reflect.DeepEqual(t, values[0].Type()) {
		values[0] = &plan.Cast{Origin: s.Origin, Child: values[0], To: t, Env: s.Env}
	}
}

func extreme(name string, sign int, doc string, examples fn.Examples) *fn.Def {
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Examples:  examples,
		Args:      fn.Args(fn.Any, fn.Repeated(fn.Any)),
		Collation: fn.Compares,
		Result:    fn.SameAs(0),
		Null:      plan.NullIfArgIs,
		Prepare: func(s *fn.Site) error {
			s.Fail(s.Unify(s.Rules().WiderWithoutStrings))
			return s.RequireOrder(s.Type(0))
		},
		Impl: func(*plan.Call) fn.Body {
			var rows []int32
			var winners vec.Vector
			return fn.Body{Loop: func(in fn.Input, out *vec.Vector) error {
				out.Reset(0).Append(in.Args[0], nil)
				for _, rival := range in.Args[1:] {
					compare := vec.Comparer(rival, out)
					rows = rows[:0]
					for i := range in.Len {
						if !rival.IsNull(i) && (out.IsNull(i) || sign*compare(i, i) > 0) {
							rows = append(rows, int32(i))
						}
					}
					out.Scatter(winners.Gather(rival, rows), rows)
				}
				return nil
			}}
		},
	}
}

func ifElse(s *fn.Site) plan.Expr {
	if s.Type(0).Kind == types.NullKind {
		s.CastArg(0, types.Boolean)
	}
	e := caseWhen(s)
	e.IsIf = true
	return e
}
