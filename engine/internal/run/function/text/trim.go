package text

import (
	"context"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var trimmers = []*fn.Def{
	trimmer("trim", "BOTH", strings.TrimFunc,
		"A string without spaces, or without the given characters, at either end.",
		fn.Examples{"trim('  tea ')": "tea", "trim('*-' FROM '*-tea-*')": "tea"}),
	trimmer("ltrim", "LEADING", strings.TrimLeftFunc,
		"A string without spaces, or without the given characters, at its start.",
		fn.Examples{"trim(LEADING '0' FROM '00420')": "420", "ltrim('  tea')": "tea"}),
	trimmer("rtrim", "TRAILING", strings.TrimRightFunc,
		"A string without spaces, or without the given characters, at its end.",
		fn.Examples{"rtrim('0', '4.200')": "4.2"}),
	{
		Name:     "btrim",
		Doc:      "trim, with the string first and the characters to remove second.",
		Examples: fn.Examples{"btrim('[tea]', '][')": "tea"},
		Args:     fn.Args(types.String, fn.Optional(types.String)),
		Rewrite: func(s *fn.Site) plan.Expr {
			slices.Reverse(s.Args)
			return s.Call("trim", s.Args...)
		},
	},
}

func trimmer(name, side string, trim func(string, func(rune) bool) string, doc string, examples fn.Examples) *fn.Def {
	left, right := side != "TRAILING", side != "LEADING"
	return &fn.Def{
		Name:      name,
		Doc:       doc,
		Examples:  examples,
		Args:      fn.Args(types.String, fn.Optional(types.String)),
		Collation: fn.Compares,
		Prepare:   requireSearchable,
		Result:    fn.SameAs(0),
		Spelling: func(c *plan.Call, args []string, style plan.Style) string {
			if len(args) == 1 {
				return fn.Named(name)(c, args, style)
			}
			return "TRIM(" + side + " " + args[0] + " FROM " + args[1] + ")"
		},
		Impl: fn.Interruptible(func(ctx context.Context, call *plan.Call) fn.Impl {
			if len(call.Args) == 1 {
				return fn.Row1(func(s string) string { return trimBytes(s, left, right, &spaces) })
			}
			c := fn.CollationOf(call.T).Searcher(ctx)
			compiled := fn.Memo(newCutset)
			return fn.Row2(func(unwanted, s string) string {
				cutset, _ := compiled(unwanted)
				if cutset.isASCII && c.IsBinary() {
					return trimBytes(s, left, right, &cutset.bytes)
				}
				body := c.Trim(s)
				isUnwanted := func(r rune) bool { return c.IndexRune(cutset.characters, r) >= 0 }
				if !right || body == s || isUnwanted(' ') {
					return trim(s, isUnwanted)
				}
				// Trailing spaces that the collation ignores stay, and do not shield what they follow.
				return trim(body, isUnwanted) + s[len(body):]
			})
		}),
	}
}

// cutset is the characters to remove.
type cutset struct {
	characters []rune
	isASCII    bool
	bytes      [256]bool
}

var spaces = [256]bool{' ': true}

func newCutset(characters string) (*cutset, error) {
	c := &cutset{characters: []rune(characters), isASCII: vec.IsASCII(characters)}
	for _, b := range []byte(characters) {
		c.bytes[b] = true
	}
	return c, nil
}

func trimBytes(s string, left, right bool, unwanted *[256]bool) string {
	for left && s != "" && unwanted[s[0]] {
		s = s[1:]
	}
	for right && s != "" && unwanted[s[len(s)-1]] {
		s = s[:len(s)-1]
	}
	return s
}
