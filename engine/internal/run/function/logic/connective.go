package logic

import (
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var connectives = []*fn.Def{
	{
		Name:     "and",
		Doc:      "True if both sides are, false if either is, and otherwise NULL.",
		Examples: fn.Examples{"2 > 1 AND 3 > 4": "false", "1 = 1 AND NULL": "NULL"},
		Args:     fn.Args(types.Boolean, types.Boolean),
		Inline:   true,
		Rewrite:  func(s *fn.Site) plan.Expr { return &plan.And{Origin: s.Origin, Left: s.Args[0], Right: s.Args[1]} },
	},
	{
		Name:     "or",
		Doc:      "True if either side is, false if both are, and otherwise NULL.",
		Examples: fn.Examples{"2 > 1 OR NULL": "true"},
		Args:     fn.Args(types.Boolean, types.Boolean),
		Inline:   true,
		Rewrite:  func(s *fn.Site) plan.Expr { return &plan.Or{Origin: s.Origin, Left: s.Args[0], Right: s.Args[1]} },
	},
	{
		Name:     "not",
		Aliases:  []string{"!"},
		Doc:      "The opposite of a Boolean.",
		Examples: fn.Examples{"NOT 2 > 1": "false"},
		Args:     fn.Args(types.Boolean),
		Inline:   true,
		Rewrite:  func(s *fn.Site) plan.Expr { return &plan.Not{Origin: s.Origin, Child: s.Args[0]} },
	},
	{
		Name:     "isnull",
		Doc:      "Whether a value is NULL.",
		Examples: fn.Examples{"isnull('')": "false"},
		Args:     fn.Args(fn.Any),
		Inline:   true,
		Rewrite:  func(s *fn.Site) plan.Expr { return &plan.IsNull{Origin: s.Origin, Child: s.Args[0]} },
	},
	{
		Name:     "isnotnull",
		Doc:      "Whether a value is other than NULL.",
		Examples: fn.Examples{"isnotnull('')": "true"},
		Args:     fn.Args(fn.Any),
		Inline:   true,
		Rewrite:  func(s *fn.Site) plan.Expr { return &plan.IsNull{Origin: s.Origin, Child: s.Args[0], Negated: true} },
	},
}
