package aggregate

import (
	"slices"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/variant"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var listDefs = []*fn.Def{
	{
		Name:      "collect_list",
		Aliases:   []string{"array_agg"},
		Doc:       "The values that are not NULL, as an array.",
		Args:      fn.Args(fn.Any),
		Result:    arrayOfArg,
		Null:      plan.NeverNull,
		Spelling:  fn.Named("collect_list"),
		Aggregate: collectingLists,
		Examples:  fn.Examples{"SELECT collect_list(x) FROM VALUES (3), (NULL), (3) t(x)": "[3,3]"},
	},
	{
		Name:   "collect_set",
		Doc:    "The different values that are not NULL, as an array in no promised order.",
		Args:   fn.Args(fn.Any),
		Result: arrayOfArg,
		Null:   plan.NeverNull,
		Prepare: func(s *fn.Site) error {
			if s.Type(0).Contains(fn.IsKind(types.MapKind)) {
				return s.Mismatch("UNSUPPORTED_INPUT_TYPE", "values that hold a MAP cannot be compared")
			}
			return nil
		},
		Aggregate: collectingSets,
		Examples:  fn.Examples{"SELECT collect_set(id % 2) FROM range(5)": "[0,1]"},
	},
	{
		Name:      "listagg",
		Aliases:   []string{"string_agg"},
		Doc:       "The values that are not NULL, joined with a separator, in the order that WITHIN GROUP gives.",
		Args:      fn.Args(fn.OneOf(types.String, types.Binary), fn.Default(fn.Constant(fn.Any), fn.Null())),
		Prepare:   prepareJoining,
		Result:    fn.SameAs(0),
		Aggregate: withinGroup(inOrder(gathered(joined))),
		Examples: fn.Examples{
			"SELECT listagg(x, '/') WITHIN GROUP (ORDER BY x) FROM VALUES ('up'), ('down') t(x)": "down/up",
		},
	},
	{
		Name: "mode",
		Doc: "The most frequent value. Among equally frequent ones, " +
			"WITHIN GROUP says which comes first, and true as the second argument picks the least.",
		Args:      fn.Args(fn.Optional(fn.Any), fn.Optional(fn.Constant(fn.Any))),
		Prepare:   prepareMode,
		Aggregate: withinGroup(findingMode()),
		Result:    func(s *fn.Site) *types.Type { return slices.Concat(s.Args, plan.Exprs(s.Order))[0].Type() },
		Examples:  fn.Examples{"SELECT mode(x) FROM VALUES ('tea'), ('milk'), ('tea') t(x)": "tea"},
	},
	{
		Name:   "schema_of_variant_agg",
		Doc:    "The type that holds all the variants.",
		Args:   fn.Args(types.Variant),
		Result: fn.Returns(types.String),
		Null:   plan.NeverNull,
		Aggregate: gathered(func(_ *plan.AggCall, g group) (any, error) {
			schema := types.Null
			for _, row := range g.rows {
				if err := g.ctx.Err(); err != nil {
					return nil, err
				}
				schema = variant.Open(g.columns[0].Str(int(row))).Widen(schema)
			}
			return variant.SchemaText(schema), nil
		}),
		Examples: fn.Examples{
			`SELECT schema_of_variant_agg(parse_json(j)) ` +
				`FROM VALUES ('{"a":1}'), ('{"b":true}') t(j)`: "OBJECT<a: BIGINT, b: BOOLEAN>",
		},
	},
}

func arrayOfArg(s *fn.Site) *types.Type { return types.Array(s.Type(0), false) }

func inOrder(a *fn.Aggregate) *fn.Aggregate {
	a.OrderSensitive = true
	return a
}

func unframed(a *fn.Aggregate) *fn.Aggregate {
	a.Unframed = true
	return a
}

func withinGroup(a *fn.Aggregate) *fn.Aggregate {
	a.WithinGroup = true
	return a
}

const withinGroupClass = "INVALID_WITHIN_GROUP_EXPRESSION."

func prepareJoining(s *fn.Site) error {
	if s.Type(1).Kind != types.NullKind {
		s.Require(1, fn.OneOf(types.String, types.Binary))
		s.Value(1) // folds it to a literal
		if s.Type(1).Kind != s.Type(0).Kind {
			return s.Mismatch("DATA_DIFF_TYPES", "the values and the separator must both be STRING or both be BINARY")
		}
	}
	if s.Distinct && len(s.Order) > 0 && (len(s.Order) > 1 || !plan.Equal(s.Order[0].Child, s.Args[0])) {
		return sqlerr.New(withinGroupClass+"MISMATCH_WITH_DISTINCT_INPUT",
			"With DISTINCT, the values can only be ordered by themselves.")
	}
	return nil
}

func joined(c *plan.AggCall, g group) (any, error) {
	if len(g.rows) == 0 {
		return nil, nil
	}
	separator, _ := constantArg(c, 1).(string)
	// Gathering the spans first lets their cache misses overlap.
	values := new(vec.Vector).Gather(g.columns[0], g.sorted(2, c.Order...))
	texts := make([]string, values.Len())
	for i, span := range vec.Values[vec.Span](values) {
		texts[i] = values.Text(span)
	}
	return fn.Join(texts, separator)
}

// prepareMode puts a tie-break in the form in which Spark names it, where DESC means that the least wins.
func prepareMode(s *fn.Site) error {
	switch {
	case len(s.Args) == 0 && len(s.Order) == 0:
		return sqlerr.New(withinGroupClass+"WITHIN_GROUP_MISSING", "mode needs an argument, or WITHIN GROUP.")
	case s.Distinct:
		return sqlerr.New(withinGroupClass+"DISTINCT_UNSUPPORTED", "mode takes no DISTINCT.")
	case len(s.Order) > 0 && len(s.Args)+len(s.Order) > 1:
		return sqlerr.New(withinGroupClass+"WRONG_NUM_ORDERINGS", "mode takes an argument, or one key in WITHIN GROUP.")
	case len(s.Order) > 0:
		s.Order = []*plan.SortOrder{{Child: s.Order[0].Child, Descending: !s.Order[0].Descending}}
	case len(s.Args) == 2:
		least, ok := s.Value(1).(bool)
		if !ok {
			return s.WrongType(1, "true or false")
		}
		s.Args = s.Args[:1]
		if least {
			s.Order = []*plan.SortOrder{{Child: s.Args[0], Descending: true}}
			s.Args = nil
		}
	}
	return nil
}
