package regex

import (
	"context"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = []*fn.Def{
	like, ilike,
	{
		Name:      "rlike",
		Aliases:   []string{"regexp", "regexp_like"},
		Doc:       "Whether some part of a string matches a regular expression, in Java's syntax.",
		Examples:  fn.Examples{"'order 66' RLIKE '[0-9]+$'": "true"},
		Args:      fn.Args(types.String, types.String),
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    fn.Returns(types.Boolean),
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			return fn.Named(strings.ToUpper(c.Name))(c, args, style)
		},
		Impl: fn.Interruptible(func(ctx context.Context, c *plan.Call) fn.Impl {
			compiled := compiler(c)
			return fn.Checked2(func(s, pattern string) (bool, error) {
				p, err := compiled(pattern)
				if err != nil {
					return false, err
				}
				return p.Matches(ctx, cast.ValidUTF8(s))
			}).Total()
		}),
	},
	{
		Name:      "regexp_extract",
		Doc:       "A group, by default the first, of a regular expression's first match; '' if there is no match.",
		Examples:  fn.Examples{"regexp_extract('width=80', '([a-z]+)=([0-9]+)', 2)": "80"},
		Args:      groupArgs,
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    fn.SameAs(0),
		Impl: matching(func(ctx context.Context, p *Pattern, s string, more []any) (any, error) {
			groups, err := p.extract(ctx, s, int(more[0].(int32)), 1)
			return strings.Join(groups, ""), err
		}),
	},
	{
		Name:      "regexp_extract_all",
		Doc:       "A group, by default the first, of each match of a regular expression.",
		Examples:  fn.Examples{"regexp_extract_all('w=80 h=24', '=([0-9]+)')": `["80","24"]`},
		Args:      groupArgs,
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    arrayOfParts,
		Impl: matching(func(ctx context.Context, p *Pattern, s string, more []any) (any, error) {
			groups, err := p.extract(ctx, s, int(more[0].(int32)), fn.MaxElements+1)
			return fn.Strings(groups), err
		}),
	},
	{
		Name:     "regexp_substr",
		Doc:      "The first match of a regular expression, or NULL.",
		Examples: fn.Examples{"regexp_substr('room 101b', '[0-9]+')": "101"},
		Args:     fn.Args(types.String, types.String),
		Rewrite: func(s *fn.Site) plan.Expr {
			return s.Call("nullif", s.Call("regexp_extract", s.Args[0], s.Args[1], fn.Int(0)), fn.Text(""))
		},
	},
	{
		Name:      "regexp_count",
		Doc:       "How many times a regular expression matches.",
		Examples:  fn.Examples{"regexp_count('banana', 'an')": "2"},
		Args:      fn.Args(types.String, types.String),
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    fn.Returns(types.Int),
		Impl: matching(func(ctx context.Context, p *Pattern, s string, _ []any) (any, error) {
			var count int32
			err := p.each(ctx, s, func(match) bool {
				count++
				return true
			})
			return count, err
		}),
	},
	{
		Name:      "regexp_instr",
		Doc:       "The position, from 1, of a regular expression's first match, or 0.",
		Examples:  fn.Examples{"regexp_instr('room 101b', '[0-9]')": "6"},
		Args:      fn.Args(types.String, types.String, fn.Default(types.Int, fn.Int(0))),
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    fn.Returns(types.Int),
		Impl: matching(func(ctx context.Context, p *Pattern, s string, _ []any) (any, error) {
			var position int32
			err := p.each(ctx, s, func(m match) bool {
				position = int32(len(utf16.Encode([]rune(s[:m[0]]))) + 1) // Java counts in UTF-16
				return false
			})
			return position, err
		}),
	},
	{
		Name: "regexp_replace",
		Doc: "A string with each match of a regular expression, from a position on, replaced. " +
			"$1 in the replacement is the first group.",
		Examples:  fn.Examples{"regexp_replace('Lovelace, Ada', '(.+), (.+)', '$2 $1')": "Ada Lovelace"},
		Args:      fn.Args(types.String, types.String, types.String, fn.Default(fn.Constant(types.Int), fn.Int(1))),
		Collation: fn.Compares,
		Result:    fn.SameAs(0),
		Prepare: func(s *fn.Site) error {
			if position, ok := s.Value(3).(int32); ok && position < 1 {
				return s.Mismatch("VALUE_OUT_OF_RANGE", "the position must be at least 1")
			}
			return requireMatchable(s)
		},
		Impl: matching(func(ctx context.Context, p *Pattern, s string, more []any) (any, error) {
			from := 0
			for position := more[1].(int32); position > 1; position-- {
				_, size := utf8.DecodeRuneInString(s[from:])
				from += size
				if from == len(s) {
					return s, nil
				}
			}
			rest, err := p.replace(ctx, s[from:], more[0].(string))
			return s[:from] + rest, err
		}),
	},
	{
		Name: "split",
		Doc: "The parts of a string around the matches of a regular expression; " +
			"at most a limit of them, if it is positive.",
		Examples:  fn.Examples{"split('a, b,c', ', *')": `["a","b","c"]`, "split('k=v=w', '=', 2)": `["k","v=w"]`},
		Args:      fn.Args(types.String, types.String, fn.Default(types.Int, fn.Int(-1))),
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    arrayOfParts,
		Impl: matching(func(ctx context.Context, p *Pattern, s string, more []any) (any, error) {
			parts, err := p.split(ctx, s, int(more[0].(int32)))
			return fn.Strings(parts), err
		}),
	},
	{
		Name: "str_to_map",
		Doc: "A map read from text, with regular expressions for what parts the entries, " +
			"',', and each key from its value, ':'.",
		Examples: fn.Examples{"str_to_map('w=80;h=24', ';', '=')": `{"h":"24","w":"80"}`},
		Args: fn.Args(fn.ExactText, fn.Default(fn.ExactText, fn.Text(",")),
			fn.Default(fn.ExactText, fn.Text(":"))),
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Rewrite:   func(s *fn.Site) plan.Expr { return s.Call("map_from_entries", s.CallDef(splitEntries, s.Args...)) },
	},
}

var groupArgs = fn.Args(types.String, types.String, fn.Default(types.Int, fn.Int(1)))

func arrayOfParts(s *fn.Site) *types.Type { return types.Array(s.Type(0), false) }

func requireMatchable(s *fn.Site) error {
	if c := fn.CollationOf(s.Type(0)); c.Linguistic {
		return s.WrongType(0, "a string collated as UTF8_BINARY or UTF8_LCASE")
	}
	return nil
}

func compiler(c *plan.Call) func(string) (*Pattern, error) {
	ignoresCase := fn.CollationOf(c.Args[0].Type()).IgnoresCase
	return fn.Memo(func(pattern string) (*Pattern, error) {
		if ignoresCase && pattern != "" {
			pattern = "(?iu)" + pattern
		}
		return Compile(cast.ValidUTF8(pattern))
	})
}

// matching lifts a function of a string, a regular expression and perhaps more arguments.
func matching(f func(ctx context.Context, p *Pattern, s string, more []any) (any, error)) fn.Impl {
	return fn.Interruptible(func(ctx context.Context, c *plan.Call) fn.Impl {
		compiled := compiler(c)
		return fn.Boxed(func(args []any) (any, error) {
			p, err := compiled(args[1].(string))
			if err != nil {
				return nil, err
			}
			return f(ctx, p, cast.ValidUTF8(args[0].(string)), args[2:])
		}).Total()
	})
}

var splitEntries = &fn.Def{
	Name: "split_entries",
	Args: fn.Args(types.String, types.String, types.String),
	Result: func(s *fn.Site) *types.Type {
		key := types.Field{Name: "key", Type: s.Type(0)}
		value := types.Field{Name: "value", Type: s.Type(0), Nullable: true}
		return types.Array(types.Struct(key, value), false)
	},
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		compiled := compiler(c)
		return matching(func(ctx context.Context, between *Pattern, s string, more []any) (any, error) {
			within, err := compiled(more[0].(string))
			if err != nil {
				return nil, err
			}
			texts, err := between.split(ctx, s, -1)
			entries := make([]any, len(texts))
			for i := 0; i < len(texts) && err == nil; i++ {
				var pair []string
				pair, err = within.split(ctx, texts[i], 2)
				entries[i] = append(fn.Strings(pair), nil)[:2]
			}
			return entries, err
		})
	}),
}
