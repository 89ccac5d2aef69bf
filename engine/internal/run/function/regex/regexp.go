package regex

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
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
		Impl: matching(func(r *cursor) (bool, error) { return r.pattern.Matches(r.ctx, r.text) }),
	},
	{
		Name:      "regexp_extract",
		Doc:       "A group, by default the first, of a regular expression's first match; '' if there is no match.",
		Examples:  fn.Examples{"regexp_extract('width=80', '([a-z]+)=([0-9]+)', 2)": "80"},
		Args:      groupArgs,
		Collation: fn.Compares,
		Prepare:   requireMatchable,
		Result:    fn.SameAs(0),
		Impl: matching(func(r *cursor) (string, error) {
			var first vec.Span
			err := r.pattern.eachGroup(r.ctx, r.text, r.number(2), func(group vec.Span) bool {
				first = group
				return false
			})
			return textOf(r.text, first), err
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
		Impl: cutting(func(groups []vec.Span, r *cursor) ([]vec.Span, error) {
			most := len(groups) + fn.MaxElements
			err := r.pattern.eachGroup(r.ctx, r.text, r.number(2), func(group vec.Span) bool {
				groups = append(groups, group)
				return len(groups) <= most
			})
			return groups, err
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
		Impl: matching(func(r *cursor) (count int32, err error) {
			err = r.pattern.each(r.ctx, r.text, func(match) bool {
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
		Impl: matching(func(r *cursor) (position int32, err error) {
			err = r.pattern.each(r.ctx, r.text, func(m match) bool {
				position = 1
				for _, c := range r.text[:m[0]] {
					position += int32(utf16.RuneLen(c)) // Java counts in UTF-16
				}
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
		Impl: fn.PerCall(func(*plan.Call) fn.Impl {
			var scratch fn.Scratch
			return matching(func(r *cursor) (string, error) {
				s := r.text
				from := 0
				for range r.number(3) - 1 {
					_, size := utf8.DecodeRuneInString(s[from:])
					from += size
					if from == len(s) {
						return s, nil
					}
				}
				kept := append(scratch.Empty(), s[:from]...)
				replaced, err := r.pattern.appendReplaced(r.ctx, kept, s[from:], r.args[2].Str(r.index))
				return scratch.Text(replaced), err
			})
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
		Impl: cutting(func(parts []vec.Span, r *cursor) ([]vec.Span, error) {
			return r.pattern.appendSplit(r.ctx, parts, r.text, r.number(2))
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
