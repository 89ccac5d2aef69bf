package regex

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// translator rewrites a Java pattern into the syntax that Go's regexp and regexp2 share,
// leaving in place what only regexp2 can run.
type translator struct {
	rest             string
	out              []byte
	atom             int // where in out the latest atom begins, or -1
	open             []openGroup
	groups           int
	names            map[string]int
	dotAll, comments bool
	fault            string
}

type openGroup struct {
	start            int
	dotAll, comments bool // to restore at the group's end
}

var (
	quantifier  = regexp.MustCompile(`^(?:[*+?]|\{\d+(?:,\d*)?\})`)
	groupName   = regexp.MustCompile(`^<([A-Za-z][A-Za-z0-9]*)>`)
	groupPrefix = regexp.MustCompile(`^(?:[=!>]|<[=!])`)
	inlineFlags = regexp.MustCompile(`^([idmsuxU]*)(?:-([idmsuxU]*))?([:)])`)
	numericRune = regexp.MustCompile(`^(?:0([0-3]?[0-7]{1,2})|x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|x\{([[:xdigit:]]+)\})`)
	quotedText  = regexp.MustCompile(`(?s)\\Q(.*?)(?:\\E|$)|\\.`)
)

const lineEnds = `\n\r\x{85}\x{2028}\x{2029}`

func translate(pattern string) *translator {
	t := &translator{atom: -1, names: map[string]int{}}
	t.rest = quotedText.ReplaceAllStringFunc(pattern, unquote)
	for t.rest != "" {
		t.step()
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

func (t *translator) fail(fault string) {
	if t.rest = ""; t.fault == "" {
		t.fault = fault
	}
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

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	if t.rest = t.rest[size:]; size == 0 {
		t.fail("it ends too soon")
	}
	return r
}

func (t *translator) emit(atom string) { t.atom, t.out = len(t.out), append(t.out, atom...) }

func (t *translator) step() {
	if m := t.take(quantifier); m != nil {
		t.repeat(m[0])
		return
	}
	switch r := t.next(); {
	case t.comments && strings.ContainsRune(" \t\r\n\f", r):
	case t.comments && r == '#':
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case r == '\\':
		t.escape()
	case r == '[':
		set, negated := t.class(0)
		t.emit(set.syntax(negated))
	case r == '(':
		t.openGroup()
	case r == ')':
		t.closeGroup()
	case r == '{':
		t.fail("a { begins no repetition")
	case r == '|':
		t.atom, t.out = -1, append(t.out, '|')
	case r == '.' && t.dotAll:
		t.emit("(?s:.)")
	case r == '.':
		t.emit("[^" + lineEnds + "]")
	default:
		t.emit(string(r))
	}
}

func (t *translator) repeat(quantifier string) {
	if t.atom < 0 {
		t.fail(quantifier + " has nothing to repeat")
		return
	}
	t.out = append(t.out, quantifier...)
	if t.accept("?") {
		t.out = append(t.out, '?')
	} else if t.accept("+") {
		t.out = append(slices.Insert(t.out, t.atom, []byte("(?>")...), ')')
	}
	t.atom = -1
}

func (t *translator) openGroup() {
	t.open = append(t.open, openGroup{len(t.out), t.dotAll, t.comments})
	t.atom, t.out = -1, append(t.out, '(')
	if !t.accept("?") {
		t.groups++
	} else if m := t.take(groupName); m != nil {
		t.groups++
		t.names[m[1]] = t.groups
	} else if m := t.take(groupPrefix); m != nil {
		t.out = append(t.out, "?"+m[0]...)
	} else if m := t.take(inlineFlags); m != nil {
		t.setFlags(m[1], m[2], m[3])
	} else {
		t.fail("a group begins with an unknown (?")
	}
}

// setFlags applies s and x here, and passes i and m on.
func (t *translator) setFlags(on, off, closer string) {
	t.dotAll = (t.dotAll || strings.Contains(on, "s")) && !strings.Contains(off, "s")
	t.comments = (t.comments || strings.Contains(on, "x")) && !strings.Contains(off, "x")
	if strings.ContainsAny(on, "Ud") {
		t.fail("the flags U and d are not supported")
	}
	own := strings.NewReplacer("s", "", "x", "", "u", "", "U", "", "d", "")
	flags := strings.TrimSuffix(own.Replace(on+"-"+off), "-")
	if closer == ")" {
		if t.open = t.open[:len(t.open)-1]; flags == "" {
			closer = ":)"
		}
	}
	t.out = append(t.out, "?"+flags+closer...)
}

func (t *translator) closeGroup() {
	if len(t.open) == 0 {
		t.fail("a ) closes nothing")
		return
	}
	group := t.open[len(t.open)-1]
	t.open, t.out = t.open[:len(t.open)-1], append(t.out, ')')
	t.atom, t.dotAll, t.comments = group.start, group.dotAll, group.comments
}

func (t *translator) escape() {
	switch {
	case strings.IndexAny(t.rest, "bBAzZG") == 0:
		t.emit(`\` + string(t.next()))
	case strings.IndexAny(t.rest, "123456789") == 0:
		group := int(t.next() - '0')
		if strings.IndexAny(t.rest, "0123456789") == 0 && group*10+int(t.rest[0]-'0') <= t.groups {
			group = group*10 + int(t.next()-'0')
		}
		t.emit(fmt.Sprintf(`(?:\%d)`, group))
	case t.accept("k"):
		if m := t.take(groupName); m != nil && t.names[m[1]] > 0 {
			t.emit(fmt.Sprintf(`(?:\%d)`, t.names[m[1]]))
		} else {
			t.fail(`\k names no group`)
		}
	case t.accept("R"):
		t.emit(`(?:\r\n|[\v\f` + lineEnds + `])`)
	default:
		t.emit(t.escapedSet().syntax(false))
	}
}

// escapedSet reads an escape that stands for one character or for a class of them.
func (t *translator) escapedSet() runeSet {
	if m := t.take(numericRune); m != nil {
		code, _ := strconv.ParseInt(m[2]+m[3]+m[4], 16, 32)
		if m[1] != "" {
			code, _ = strconv.ParseInt(m[1], 8, 32)
		}
		return single(rune(code))
	}
	r := t.next()
	if i := strings.IndexRune("tnrfae", r); i >= 0 {
		return single(rune("\t\n\r\f\a\x1b"[i]))
	}
	lower := r | 0x20
	if lower < 'a' || lower > 'z' {
		return single(r)
	}
	if r == 'c' {
		return single(t.next() ^ 0x40)
	}
	name := `\` + string(lower)
	if lower == 'p' && t.accept("{") {
		name, t.rest, _ = strings.Cut(t.rest, "}")
	} else if lower == 'p' {
		name = string(t.next())
	}
	set, ok := namedSet(name)
	if !ok {
		t.fail(name + " is no known class of characters")
	}
	if r != lower {
		return set.complement()
	}
	return set
}
