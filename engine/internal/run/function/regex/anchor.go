package regex

import (
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/data/vec"
)

// Java's anchors need to look around, which the linear engine cannot. It gets its own, which mean
// the same in most texts. The other texts go to the backtracking engine.

// approximations is a set of anchors of the linear engine.
type approximations uint8

const (
	textEnd      approximations = 1 << iota // Java's also matches before a last line end
	lineStart                               // Java's never matches at the end of the text
	lineFeedOnly                            // Java has more line ends than \n
	asciiWords                              // Java's words have the letters of every script
)

const otherLineEnds = "\r\u0085\u2028\u2029"

// holdIn reports whether the anchors all mean in s what Java's do.
func (a approximations) holdIn(s string) bool {
	if a == 0 {
		return true
	}
	last, _ := utf8.DecodeLastRuneInString(s)
	switch {
	case a&textEnd != 0 && (last < ' ' || last >= utf8.RuneSelf) && javaLineEnds.contains(last):
		return false
	case a&lineStart != 0 && (s == "" || last == '\n'):
		return false
	case a&lineFeedOnly != 0 && strings.ContainsAny(s, otherLineEnds):
		return false
	default:
		return a&asciiWords == 0 || vec.IsASCII(s)
	}
}

// anchor writes the form of an anchor that suits the engine.
func (t *translator) anchor(exact, approximate string, kind approximations) {
	if t.engine == backtracking {
		t.emit("(?:" + exact + ")")
		return
	}
	t.approximate |= kind
	t.emit("(?:" + approximate + ")")
}

var (
	javaLineEnds  = setOf("\n" + otherLineEnds)
	verticalSpace = setOf("\n\v\f" + otherLineEnds)
)

func (t *translator) lineEnds() runeSet {
	if t.flags.has(unixLines) {
		return single('\n')
	}
	return javaLineEnds
}

// notWithinCRLF holds anywhere but between the two halves of one line end.
const notWithinCRLF = `(?!(?<=\r)\n)`

// lineStart writes ^.
func (t *translator) lineStart() {
	switch {
	case !t.flags.has(multiline):
		t.emit(`(?:\A)`)
	case t.flags.has(unixLines):
		t.anchor(`(?<![^\n])(?!\z)`, `(?m:^)`, lineStart)
	default:
		t.anchor(`(?<!`+javaLineEnds.complement().syntax()+`)(?!\z)`+notWithinCRLF, `(?m:^)`, lineStart|lineFeedOnly)
	}
}

// lineEnd writes $ or \Z, which match at the end of every line or of the last one.
func (t *translator) lineEnd(everyLine bool) {
	switch unix := t.flags.has(unixLines); {
	case everyLine && unix:
		t.emit(`(?m:$)`)
	case everyLine:
		t.anchor(`(?!`+javaLineEnds.complement().syntax()+`)`+notWithinCRLF, `(?m:$)`, lineFeedOnly)
	case unix:
		t.anchor(`(?=\n?\z)`, `\z`, textEnd)
	default:
		t.anchor(`(?=(?:\r\n|`+javaLineEnds.syntax()+`)?\z)`+notWithinCRLF, `\z`, textEnd)
	}
}

// lineBreak writes \R. Java may give back the \n of \r\n, unless the \R is repeated.
func (t *translator) lineBreak() {
	t.skipComments()
	either := `\r\n|` + verticalSpace.syntax()
	if quantifier.MatchString(t.rest) {
		t.anchor("(?>"+either+")", either, lineFeedOnly)
	} else {
		t.emit("(?:" + either + ")")
	}
}

// wordBoundary writes \b or \B. A combining mark belongs to the word of the letter that it follows.
func (t *translator) wordBoundary(negated bool) {
	const letter = `[\p{L}\p{Nd}]`
	before := `_|` + letter + `\p{Mn}*`
	after := `_|` + letter + `|\p{Mn}(?<=` + letter + `\p{Mn}+)`
	if t.flags.has(unicodeClasses) {
		before = unicodeWord().syntax()
		after = before
	}
	boundary := `(?<=` + before + `)(?!` + after + `)|(?<!` + before + `)(?=` + after + `)`
	if negated {
		t.anchor(`(?!`+boundary+`)`, `\B`, asciiWords)
	} else {
		t.anchor(boundary, `\b`, asciiWords)
	}
}
