package regex

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"matchbook/engine/sqlerr"
)

// engine is what runs a translated pattern.
type engine uint8

const (
	linear       engine = iota // Go's regexp, which cannot look around or back
	backtracking               // regexp2
)

// flags are the letters of Java's (?...) that are in force. The translator applies them all itself,
// because neither engine gives them Java's meaning.
type flags string

const (
	ignoreCase     = 'i'
	unicodeCase    = 'u'
	unicodeClasses = 'U'
	unixLines      = 'd'
	multiline      = 'm'
	dotAll         = 's'
	comments       = 'x'
)

func (f flags) has(letter rune) bool { return strings.ContainsRune(string(f), letter) }

// with returns the flags after (?on-off).
func (f flags) with(on, off string) (changed flags) {
	alsoCase := strings.NewReplacer("U", "Uu")
	on, off = alsoCase.Replace(on), alsoCase.Replace(off)
	for _, letter := range "iuUdmsx" {
		if (f.has(letter) || flags(on).has(letter)) && !flags(off).has(letter) {
			changed += flags(letter)
		}
	}
	return changed
}

// translator rewrites a Java pattern into the syntax that the two engines share,
// leaving in place what only the backtracking one can run.
type translator struct {
	pattern, rest string
	engine        engine
	flags         flags
	out           []byte
	atom          int // where in out the latest atom begins, or -1
	open          []openGroup
	groups        int
	lastReferred  int // the highest group that a back reference names
	names         map[string]int
	err           error

	// approximate says in which texts the anchors that were written for the linear engine are not Java's.
	approximate approximations
	// beyondASCII has the groups that may capture more than ASCII, and foldsASCIIOnly says that one of
	// them is referred to under (?i) without (?u).
	beyondASCII    map[int]bool
	foldsASCIIOnly bool
}

type openGroup struct {
	start  int
	number int   // 0 unless it captures
	flags  flags // to restore at the group's end
}

var (
	quantifier  = regexp.MustCompile(`^(?:[*+?]|\{\d+(?:,\d*)?\})`)
	groupName   = regexp.MustCompile(`^<([A-Za-z][A-Za-z0-9]*)>`)
	groupPrefix = regexp.MustCompile(`^(?:[=!>]|<[=!])`)
	inlineFlags = regexp.MustCompile(`^([cidmsuxU]*)(?:-([cidmsuxU]*))?([:)])`)
	numericRune = regexp.MustCompile(
		`^(?:0([0-3]?[0-7]{1,2})|x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|x\{([[:xdigit:]]+)\})`)
	surrogatePair = regexp.MustCompile(`^u([dD][89abAB][[:xdigit:]]{2})\\u([dD][c-fC-F][[:xdigit:]]{2})`)
	lackedEscape  = regexp.MustCompile(`^(?:X|N\{|b\{g\})`)
	quotedText    = regexp.MustCompile(`(?s)\\Q(.*?)(?:\\E|$)|\\.`)
)

func translate(pattern string, to engine) *translator {
	t := &translator{pattern: pattern, engine: to, atom: -1, names: map[string]int{}, beyondASCII: map[int]bool{}}
	t.rest = quotedText.ReplaceAllStringFunc(pattern, unquote)
	for t.skipComments(); t.rest != ""; t.skipComments() {
		t.step()
	}
	if len(t.open) > 0 {
		t.fail("a ( is not closed")
	}
	if missing := t.lastReferred - t.groups; missing > 0 {
		// Java lets a pattern refer to a group that it lacks, and takes that for one that did not match.
		t.out = append(t.out, "|(?!)"+strings.Repeat("()", missing)...)
	}
	return t
}

// unquote turns \Q...\E into escapes, and leaves any other escape alone.
func unquote(escape string) string {
	text, quoted := strings.CutPrefix(escape, `\Q`)
	if !quoted {
		return escape
	}
	var b []byte
	for _, r := range strings.TrimSuffix(text, `\E`) {
		b = appendRune(b, r)
	}
	return string(b)
}

func appendRune(b []byte, r rune) []byte { return fmt.Appendf(b, `\x{%x}`, r) }

func (t *translator) fail(fault string) { t.stop(invalidPattern(t.pattern, fault)) }

func (t *translator) lack(feature string) {
	t.stop(sqlerr.NotImplemented("%s in a regular expression", feature))
}

func (t *translator) stop(err error) {
	t.rest = ""
	if t.err == nil {
		t.err = err
	}
}

func invalidPattern(pattern, fault string) error {
	return sqlerr.New("INVALID_PARAMETER_VALUE.PATTERN", "'%s' is not a regular expression: %s.", pattern, fault)
}

func (t *translator) accept(token string) (ok bool) {
	t.rest, ok = strings.CutPrefix(t.rest, token)
	return ok
}

func (t *translator) take(token *regexp.Regexp) []string {
	m := token.FindStringSubmatch(t.rest)
	if m != nil {
		t.rest = t.rest[len(m[0]):]
	}
	return m
}

func (t *translator) startsWithAny(characters string) bool {
	return t.rest != "" && strings.IndexByte(characters, t.rest[0]) >= 0
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	if size == 0 {
		t.fail("it ends too soon")
	}
	t.rest = t.rest[size:]
	return r
}

// skipComments passes over the blanks and comments that (?x) allows.
func (t *translator) skipComments() {
	for t.flags.has(comments) {
		t.rest = strings.TrimLeft(t.rest, " \t\n\v\f\r")
		if !t.accept("#") {
			return
		}
		t.rest = strings.TrimLeftFunc(t.rest, func(r rune) bool { return !t.lineEnds().contains(r) })
	}
}

func (t *translator) emit(atom string) {
	t.atom = len(t.out)
	t.out = append(t.out, atom...)
}

func (t *translator) emitSet(set runeSet) {
	if !set.isASCII() {
		t.captureBeyondASCII()
	}
	t.emit(set.syntax())
}

func (t *translator) captureBeyondASCII() {
	for _, group := range t.open {
		t.beyondASCII[group.number] = true
	}
}

func (t *translator) step() {
	if m := t.take(quantifier); m != nil {
		t.repeat(m[0])
		return
	}
	switch r := t.next(); r {
	case '\\':
		t.escape()
	case '[':
		t.emitSet(t.class(0))
	case '(':
		t.openGroup()
	case ')':
		t.closeGroup()
	case '{':
		t.fail("a { begins no repetition")
	case '|':
		t.atom = -1
		t.out = append(t.out, '|')
	case '^':
		t.lineStart()
	case '$':
		t.lineEnd(t.flags.has(multiline))
	case '.':
		t.emitSet(t.dot())
	default:
		t.emitSet(t.flags.character(r))
	}
}

func (t *translator) dot() runeSet {
	if t.flags.has(dotAll) {
		return everyRune
	}
	return t.lineEnds().complement()
}

func (t *translator) repeat(quantifier string) {
	if t.atom < 0 && quantifier[0] != '{' {
		t.fail(quantifier + " has nothing to repeat")
		return
	}
	if t.atom < 0 {
		t.emit("(?:)") // Java counts repetitions of nothing
	}
	t.out = append(t.out, quantifier...)
	t.skipComments()
	if t.accept("?") {
		t.out = append(t.out, '?')
	} else if t.accept("+") {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	}
	t.atom = -1
}

func (t *translator) openGroup() {
	group := openGroup{start: len(t.out), flags: t.flags}
	opener := "("
	t.atom = -1
	t.skipComments()

	if !t.accept("?") {
		group.number = t.newGroup()
	} else if m := t.take(groupName); m != nil {
		if t.names[m[1]] > 0 {
			t.fail("two groups are named " + m[1])
		}
		group.number = t.newGroup()
		t.names[m[1]] = group.number
	} else if m := t.take(groupPrefix); m != nil {
		opener = "(?" + m[0]
	} else if m := t.take(inlineFlags); m != nil {
		if strings.Contains(m[1], "c") {
			t.lack("the flag c")
		}
		t.flags = t.flags.with(m[1], m[2])
		opener = "(?:"
		if m[3] == ")" {
			return // the flags last until the enclosing group ends
		}
	} else {
		t.fail("a group begins with an unknown (?")
	}

	t.open = append(t.open, group)
	t.out = append(t.out, opener...)
}

func (t *translator) newGroup() int {
	t.groups++
	return t.groups
}

func (t *translator) closeGroup() {
	if len(t.open) == 0 {
		t.fail("a ) closes nothing")
		return
	}
	group := t.open[len(t.open)-1]
	t.open = t.open[:len(t.open)-1]
	t.out = append(t.out, ')')
	t.atom = group.start
	t.flags = group.flags
}

const digits = "0123456789"

func (t *translator) escape() {
	switch {
	case lackedEscape.MatchString(t.rest):
		t.lack(`\X, \N{...} or \b{g}`)
	case t.startsWithAny("AzG"):
		t.emit(`(?:\` + string(t.next()) + `)`)
	case t.startsWithAny("bB"):
		t.wordBoundary(t.next() == 'B')
	case t.accept("Z"):
		t.lineEnd(false)
	case t.accept("R"):
		t.lineBreak()
	case t.startsWithAny(digits[1:]):
		group := int(t.next() - '0')
		for t.startsWithAny(digits) && group*10+int(t.rest[0]-'0') <= t.groups {
			group = group*10 + int(t.next()-'0')
		}
		t.backReference(group)
	case t.accept("k"):
		if m := t.take(groupName); m != nil && t.names[m[1]] > 0 {
			t.backReference(t.names[m[1]])
		} else {
			t.fail(`\k names no group`)
		}
	case t.startsWithAny(classEscapes):
		t.emitSet(t.escapedClass())
	default:
		t.emitSet(t.flags.character(t.escapedRune()))
	}
}

func (t *translator) backReference(group int) {
	t.lastReferred = max(t.lastReferred, group)
	if t.beyondASCII[group] {
		t.captureBeyondASCII()
	}
	if !t.flags.has(ignoreCase) {
		t.emit(fmt.Sprintf(`(?:\%d)`, group))
		return
	}
	t.foldsASCIIOnly = t.foldsASCIIOnly || t.beyondASCII[group] && !t.flags.has(unicodeCase)
	t.emit(fmt.Sprintf(`(?i:\%d)`, group))
}

// escapedRune reads an escape that stands for one character.
func (t *translator) escapedRune() rune {
	if m := t.take(surrogatePair); m != nil {
		return utf16.DecodeRune(t.codePoint(m[1], 16), t.codePoint(m[2], 16))
	}
	if m := t.take(numericRune); m != nil && m[1] != "" {
		return t.codePoint(m[1], 8)
	} else if m != nil {
		return t.codePoint(m[2]+m[3]+m[4], 16)
	}

	r := t.next()
	switch control := strings.IndexRune("tnrfae", r); {
	case control >= 0:
		return rune("\t\n\r\f\a\x1b"[control])
	case r == 'c':
		return t.next() ^ 0x40
	case r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		t.fail(`\` + string(r) + " has no meaning there")
	}
	return r
}

func (t *translator) codePoint(number string, base int) rune {
	code, err := strconv.ParseInt(number, base, 32)
	if err != nil || code > unicode.MaxRune {
		t.fail("no character has the number " + number)
		return 0
	}
	return rune(code)
}
