package regex

import (
	"context"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var likeArgs = fn.Args(types.String, types.String, fn.Optional(fn.Constant(types.String)))

var like = &fn.Def{
	Name: "like",
	Doc: "Whether a string fits a pattern in which % stands for any text and _ for one character. " +
		"A backslash, or the ESCAPE character, makes either plain.",
	Examples:  fn.Examples{"'notebook' LIKE 'n_t%k'": "true", "'50%' LIKE '%!%' ESCAPE '!'": "true"},
	Args:      likeArgs,
	Collation: fn.Compares,
	Result:    fn.Returns(types.Boolean),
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
	Impl: fn.Interruptible(func(ctx context.Context, c *plan.Call) fn.Impl {
		return fn.Matcher(func(pattern string) (func(string) bool, error) { return likeTest(ctx, c, pattern) })
	}),
}

func likeTest(ctx context.Context, c *plan.Call, pattern string) (func(string) bool, error) {
	escape := `\`
	if len(c.Args) == 3 {
		escape, _ = fn.LiteralText(c.Args[2])
	}
	if !fn.CollationOf(c.Args[0].Type()).IgnoresCase {
		w, err := compileLike(pattern, escape)
		return func(s string) bool { return w.matches(ctx, s) }, err
	}
	w, err := compileLike(strings.ToLower(pattern), strings.ToLower(escape))
	return func(s string) bool { return w.matches(ctx, strings.ToLower(s)) }, err
}

var ilike = &fn.Def{
	Name:     "ilike",
	Doc:      "LIKE, without regard to letter case.",
	Examples: fn.Examples{"'Notebook' ILIKE 'NOTE%'": "true"},
	Args:     likeArgs,
	Spelling: fn.Leading(2),
	Rewrite: func(s *fn.Site) plan.Expr {
		s.Args[0] = s.Call("lower", s.Args[0])
		s.Args[1] = s.Call("lower", s.Args[1])
		return s.CallDef(like, s.Args...)
	},
}

// wildcard is a LIKE pattern: the runs between its %s.
type wildcard []run

// run is pieces of plain text with one _ between each and the next.
type run []string

func compileLike(pattern, escape string) (wildcard, error) {
	w := wildcard{nil}
	escaped := false
	var piece strings.Builder
	endPiece := func() {
		w[len(w)-1] = append(w[len(w)-1], piece.String())
		piece.Reset()
	}

	for _, r := range pattern {
		switch c := string(r); {
		case escaped && c != escape && c != "%" && c != "_":
			return nil, sqlerr.New("INVALID_FORMAT.ESC_IN_THE_MIDDLE",
				"In '%s', the escape stands before %s, which needs none.", pattern, c)
		case !escaped && c == escape:
			escaped = true
		case !escaped && c == "%":
			endPiece()
			w = append(w, nil)
		case !escaped && c == "_":
			endPiece()
		default:
			piece.WriteString(c)
			escaped = false
		}
	}

	if escaped {
		return nil, sqlerr.New("INVALID_FORMAT.ESC_AT_THE_END", "The pattern '%s' ends with its escape.", pattern)
	}
	endPiece()
	return w, nil
}

// matches pins the first and last runs to the ends of s, and takes each other at its earliest place.
func (w wildcard) matches(ctx context.Context, s string) bool {
	s, ok := w[0].cutPrefix(s)
	if !ok || len(w) == 1 {
		return ok && s == ""
	}
	s, ok = w[len(w)-1].cutSuffix(s)
	for i := 1; ok && i < len(w)-1; i++ {
		s, ok = w[i].cutThrough(ctx, s)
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

// cutThrough returns what follows the first occurrence of r in s. It gives up once ctx is done.
func (r run) cutThrough(ctx context.Context, s string) (string, bool) {
	for ctx.Err() == nil {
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
	return "", false
}
