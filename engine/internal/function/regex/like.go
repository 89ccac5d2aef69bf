package regex

import (
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/function/fn"
	"matchbook/engine/internal/plan"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var likeArgs = fn.Args(types.String, types.String, fn.Optional(fn.Constant(types.String)))

var like = &fn.Def{
	Name: "like", Doc: "Whether a string fits a pattern in which % stands for any text and _ for one character. A backslash, or the ESCAPE character, makes either plain.",
	Examples: fn.Examples{"'notebook' LIKE 'n_t%k'": "true", "'50%' LIKE '%!%' ESCAPE '!'": "true"},
	Args:     likeArgs, Collation: fn.Compares, Result: fn.Returns(types.Boolean),
	Prepare: func(s *fn.Site) error {
		if escape, _ := fn.LiteralText(s.Args[len(s.Args)-1]); len(s.Args) == 3 && utf8.RuneCountInString(escape) != 1 {
			return sqlerr.New("INVALID_ESCAPE_CHAR", "The escape must be exactly one character.")
		}
		return requireMatchable(s)
	},
	Spelling: func(_ *plan.Call, args []string, _ plan.Style) string {
		if len(args) == 3 && args[2] != `\` {
			return args[0] + " LIKE " + args[1] + " ESCAPE '" + args[2] + "'"
		}
		return args[0] + " LIKE " + args[1]
	},
	Impl: fn.Matcher(func(c *plan.Call, pattern string) (func(string) bool, error) {
		escape := `\`
		if len(c.Args) == 3 {
			escape, _ = fn.LiteralText(c.Args[2])
		}
		if !fn.CollationOf(c.Args[0].Type()).IgnoresCase {
			w, err := compileLike(pattern, escape)
			return w.matches, err
		}
		w, err := compileLike(strings.ToLower(pattern), strings.ToLower(escape))
		return func(s string) bool { return w.matches(strings.ToLower(s)) }, err
	}),
}

var ilike = &fn.Def{
	Name: "ilike", Doc: "LIKE, without regard to letter case.",
	Examples: fn.Examples{"'Notebook' ILIKE 'NOTE%'": "true"},
	Args:     likeArgs, Spelling: fn.Leading(2),
	Rewrite: func(s *fn.Site) plan.Expr {
		s.Args[0], s.Args[1] = s.Call("lower", s.Args[0]), s.Call("lower", s.Args[1])
		return s.CallDef(like, s.Args...)
	},
}

// wildcard is a LIKE pattern: the runs between its %s.
type wildcard []run

// run is pieces of plain text with one _ between each and the next.
type run []string

func compileLike(pattern, escape string) (wildcard, error) {
	w, escaped := wildcard{{""}}, false
	for _, r := range pattern {
		last := &w[len(w)-1]
		switch c := string(r); {
		case escaped && c != escape && c != "%" && c != "_":
			return nil, sqlerr.New("INVALID_FORMAT.ESC_IN_THE_MIDDLE", "In '%s', the escape stands before %s, which needs none.", pattern, c)
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == "%":
			w = append(w, run{""})
		case !escaped && c == "_":
			*last = append(*last, "")
		default:
			(*last)[len(*last)-1] += c
			escaped = false
		}
	}
	if escaped {
		return nil, sqlerr.New("INVALID_FORMAT.ESC_AT_THE_END", "The pattern '%s' ends with its escape.", pattern)
	}
	return w, nil
}

// matches pins the first and last runs to the ends of s, and takes each other at its earliest place.
func (w wildcard) matches(s string) bool {
	s, ok := w[0].cutPrefix(s)
	if !ok || len(w) == 1 {
		return ok && s == ""
	}
	s, ok = w[len(w)-1].cutSuffix(s)
	for i := 1; ok && i < len(w)-1; i++ {
		s, ok = w[i].cutThrough(s)
	}
	return ok
}

func (r run) cutPrefix(s string) (string, bool) {
	s, ok := strings.CutPrefix(s, r[0])
	for _, piece := range r[1:] {
		if !ok || s == "" {
			return "", false
		}
		_, size := utf8.DecodeRuneInString(s)
		s, ok = strings.CutPrefix(s[size:], piece)
	}
	return s, ok
}

func (r run) cutSuffix(s string) (string, bool) {
	s, ok := strings.CutSuffix(s, r[len(r)-1])
	for i := len(r) - 2; i >= 0; i-- {
		if !ok || s == "" {
			return "", false
		}
		_, size := utf8.DecodeLastRuneInString(s)
		s, ok = strings.CutSuffix(s[:len(s)-size], r[i])
	}
	return s, ok
}

// cutThrough returns what follows the first occurrence of r in s.
func (r run) cutThrough(s string) (string, bool) {
	for {
		at := strings.Index(s, r[0])
		if at < 0 {
			return "", false
		}
		if rest, ok := r.cutPrefix(s[at:]); ok || s == "" {
			return rest, ok
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		s = s[at+size:]
	}
}
