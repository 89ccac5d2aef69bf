// Package text holds the functions of strings and binary strings.
package text

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"matchbook/engine/internal/compile/parser/syntax"
	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/collation"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

// Defs lists the family.
var Defs = slices.Concat(basics, slicers, trimmers, searches,
	joiners, encodings, validators, words, formatters, numberFormats)

var (
	oneString      = fn.Args(types.String)
	twoStrings     = fn.Args(types.String, types.String)
	stringOrBinary = fn.OneOf(types.String, types.Binary)
)

var basics = []*fn.Def{
	{
		Name:     "length",
		Aliases:  []string{"len", "char_length", "character_length"},
		Doc:      "The number of characters in a string, or of bytes in a binary string.",
		Examples: fn.Examples{"length('crème ')": "6"},
		Args:     fn.Args(stringOrBinary),
		Result:   fn.Returns(types.Int),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			u := unitOf(c.Args[0].Type())
			return fn.Row1(func(s string) int32 { return int32(u.count(s)) })
		}),
	},
	{
		Name:     "octet_length",
		Doc:      "The number of bytes in a string.",
		Examples: fn.Examples{"octet_length('crème')": "6"},
		Args:     fn.Args(stringOrBinary),
		Result:   fn.Returns(types.Int),
		Impl:     fn.Row1(func(s string) int32 { return int32(len(s)) }),
	},
	{
		Name:     "bit_length",
		Doc:      "The number of bits in a string.",
		Examples: fn.Examples{"bit_length('tea')": "24"},
		Args:     fn.Args(stringOrBinary),
		Result:   fn.Returns(types.Int),
		Impl:     fn.Row1(func(s string) int32 { return int32(8 * len(s)) }),
	},
	{
		Name:     "upper",
		Aliases:  []string{"ucase"},
		Doc:      "A string in capital letters.",
		Examples: fn.Examples{"upper('Straße')": "STRASSE"},
		Args:     oneString,
		Result:   fn.SameAs(0),
		Impl:     recasing(toUpper),
	},
	{
		Name:     "lower",
		Aliases:  []string{"lcase"},
		Doc:      "A string in small letters.",
		Examples: fn.Examples{"lower('ÉCOLE')": "école"},
		Args:     oneString,
		Result:   fn.SameAs(0),
		Impl:     recasing(toLower),
	},
	{
		Name:     "initcap",
		Doc:      "A string with a capital letter after each space, and small letters elsewhere.",
		Examples: fn.Examples{"initcap('new YORK')": "New York"},
		Args:     oneString,
		Result:   fn.SameAs(0),
		Impl:     collated(initcap),
	},
	{
		Name:     "ascii",
		Doc:      "The code point of a string's first character, or 0 if it is empty.",
		Examples: fn.Examples{"ascii('Zoo')": "90"},
		Args:     oneString,
		Result:   fn.Returns(types.Int),
		Impl: fn.Row1(func(s string) int32 {
			for _, first := range s {
				return first
			}
			return 0
		}),
	},
	{
		Name:     "chr",
		Aliases:  []string{"char"},
		Doc:      "The character whose code is a number modulo 256, or '' for a negative number.",
		Examples: fn.Examples{"chr(233)": "é"},
		Args:     fn.Args(types.Long),
		Result:   fn.Returns(types.String),
		Impl: fn.Append1(func(b []byte, code int64) []byte {
			if code < 0 {
				return b
			}
			return utf8.AppendRune(b, rune(code%256))
		}),
	},
	{
		Name:     "reverse",
		Doc:      "A string's characters, or an array's elements, in the opposite order.",
		Examples: fn.Examples{"reverse('drawer')": "reward", "reverse(array(1, 2, 3))": "[3,2,1]"},
		Args:     fn.Args(fn.Any),
		Result:   fn.SameAs(0),
		Overload: func(s *fn.Site) *fn.Def {
			if s.Type(0).Kind == types.ArrayKind {
				return s.Lookup("reverse array")
			}
			s.Require(0, fn.OneOf(types.String))
			return nil
		},
		Impl: fn.Append1(appendReversed),
	},
	{
		Name:     "quote",
		Doc:      "A string in single quotes, with a backslash before each one inside it.",
		Examples: fn.Examples{`quote("o'clock")`: `'o\'clock'`},
		Args:     oneString,
		Result:   fn.SameAs(0),
		Impl:     fn.Append1(appendQuoted),
	},
	{
		Name:     "collate",
		Doc:      "A string that is compared under the named collation.",
		Examples: fn.Examples{"'Tea' COLLATE UTF8_LCASE = 'TEA'": "true"},
		Args:     fn.Args(types.String, fn.Constant(types.String)),
		Result: func(s *fn.Site) *types.Type {
			written, ok := s.Value(1).(string)
			if !ok {
				s.Fail(s.Mismatch("UNEXPECTED_NULL", "the collation cannot be NULL"))
			}
			name, err := syntax.Collation(written)
			s.Fail(err)
			return types.Collated(name)
		},
		Impl: fn.Row1(func(s string) string { return s }),
	},
	{
		Name:     "collation",
		Doc:      "The full name of a string's collation.",
		Examples: fn.Examples{"collation('tea' COLLATE de_ci)": "SYSTEM.BUILTIN.de_CI"},
		Args:     fn.Args(fn.ExactText),
		Rewrite: func(s *fn.Site) plan.Expr {
			if name := s.Type(0).Collation; name == collation.Indeterminate {
				return fn.Text(name)
			}
			return fn.Text("SYSTEM.BUILTIN." + cmp.Or(s.Type(0).Collation, "UTF8_BINARY"))
		},
	},
}

// collated is the Impl of a function that depends on the collation of its first argument.
func collated(choose func(collation.Searcher) fn.Impl) fn.Impl {
	return fn.Interruptible(func(ctx context.Context, c *plan.Call) fn.Impl {
		return choose(fn.CollationOf(c.Args[0].Type()).Searcher(ctx))
	})
}

func appendReversed(b []byte, s string) []byte {
	if vec.IsASCII(s) {
		b = append(b, s...)
		slices.Reverse(b[len(b)-len(s):])
		return b
	}
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		b = utf8.AppendRune(b, r)
		s = s[:len(s)-size]
	}
	return b
}

func appendQuoted(b []byte, s string) []byte {
	b = append(b, '\'')
	for i := range len(s) {
		if s[i] == '\'' {
			b = append(b, '\\')
		}
		b = append(b, s[i])
	}
	return append(b, '\'')
}
