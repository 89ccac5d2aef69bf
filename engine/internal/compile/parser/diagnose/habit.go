package diagnose

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	g "matchbook/engine/internal/compile/parser/generated"
	"matchbook/engine/sqlerr"
)

// habit is a way of writing that belongs to another dialect or language.
type habit struct {
	// pattern ignores case, and a space in it is any run of them. Its first group is where the caret goes.
	// It counts only where it touches the place of the error.
	pattern string
	// message and hint may refer to the groups, as $2. Without a message, the error keeps its own.
	message, hint string
}

type compiledHabit struct {
	habit
	expression *regexp.Regexp
}

// habits compiles a list at its first use.
func habits(list ...habit) func() []compiledHabit {
	return sync.OnceValue(func() (compiled []compiledHabit) {
		spaces := strings.NewReplacer(" ?", `\s*`, " ", `\s+`)
		for _, h := range list {
			compiled = append(compiled, compiledHabit{h, regexp.MustCompile("(?i)" + spaces.Replace(h.pattern))})
		}
		return compiled
	})
}

// margin is how many bytes on each side of a place a habit may cover.
const margin = 300

// habitAt returns the first of the habits that is written at a place, or nil.
func (s *statement) habitAt(place sqlerr.Span, habits []compiledHabit) *cause {
	place.End = min(max(place.End, place.Start+1), place.Start+margin)
	start := max(place.Start-margin, 0)
	end := min(place.End+margin, len(s.text))
	written := s.text[start:end]
	code := s.code()[start:end]

	for _, h := range habits {
		for _, match := range h.expression.FindAllSubmatchIndex(code, -1) {
			if !overlap(sqlerr.Span{Start: start + match[0], End: start + match[1]}, place) {
				continue
			}
			expand := func(template string) string {
				return string(h.expression.ExpandString(nil, template, written, match))
			}
			span := sqlerr.Span{Text: s.text, Start: start + match[2], End: start + match[3]}
			return &cause{span, expand(h.message), expand(h.hint)}
		}
	}
	return nil
}

// code returns the text with spaces over its comments, and underscores inside its strings.
func (s *statement) code() []byte {
	code := bytes.Repeat([]byte(" "), len(s.text))
	for _, t := range s.tokens {
		copy(code[t.Start:], t.Fragment())
		if t.is(g.SqlLexerQUOTED_TEXT) {
			copy(code[t.Start+1:], bytes.Repeat([]byte("_"), len(t.inner())))
		}
	}
	return code
}

// habitBehind explains an error in what parsed, but not as it does in the dialect that it comes from.
func (s *statement) habitBehind(e *sqlerr.Error) *cause {
	for class, habits := range habitsByClass {
		if isOf(e, class) {
			return s.habitAt(e.Span, habits())
		}
	}
	return nil
}
