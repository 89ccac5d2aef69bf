package xlsx

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/storage/format"
)

// tokenizer reads the XML of sheets and of shared strings. They are nearly all of a workbook, and encoding/xml takes
// ten times as long over them. Names have no prefixes here. All text stays valid, but holds on to its block.
type tokenizer struct {
	token
	content io.Reader // nil once it has all been read
	unread  string
	open    []string // the elements around the token, by their full names
	closing bool     // the token is an empty element, whose end is yet to come
}

type token struct {
	kind       tokenKind
	name       string
	attributes []attribute // valid until the next token
	text       string
}

type tokenKind uint8

const (
	otherToken tokenKind = iota // such as a comment
	startToken
	endToken
	textToken
)

// attribute is one as it is written.
type attribute struct{ name, value string }

const (
	blockBytes    = 64 << 10
	maxTokenBytes = 64 << 20
)

// errCutShort means that a token goes on past what has been read.
var errCutShort = errors.New("its XML is cut short")

// next moves to the next token, or returns io.EOF.
func (t *tokenizer) next() error {
	if t.closing {
		t.closing = false
		t.kind = endToken
		t.open = t.open[:len(t.open)-1]
		return nil
	}
	for {
		size, err := t.scan()
		switch {
		case err != errCutShort: //nolint:errorlint // it is never wrapped
			t.unread = t.unread[size:]
			return err
		case t.content != nil:
			if err := t.refill(); err != nil {
				return err
			}
		case len(t.open) == 0 && !strings.HasPrefix(t.unread, "<"):
			return io.EOF
		default:
			return err
		}
	}
}

func (t *tokenizer) refill() error {
	if len(t.unread) > maxTokenBytes {
		return errors.New("a value in it is longer than 64 MiB")
	}
	block := make([]byte, max(blockBytes, 2*len(t.unread)))
	kept := copy(block, t.unread)
	n, err := format.ReadFully(t.content, block[kept:])
	t.unread = vec.Borrow(block[:kept+n])
	if errors.Is(err, io.EOF) {
		t.content = nil
		return nil
	}
	return err
}

// scan reads the token that unread starts with, and returns its size.
func (t *tokenizer) scan() (size int, err error) {
	switch s := t.unread; {
	case len(s) < len("<a>"):
		return 0, errCutShort
	case s[0] != '<':
		size = strings.IndexByte(s, '<')
		if size < 0 {
			return 0, errCutShort
		}
		t.kind = textToken
		t.text, err = unescapeXML(s[:size])
		return size, err
	case s[1] == '/':
		return t.scanEnd(s)
	case s[1] == '!' || s[1] == '?':
		return t.scanSection(s)
	default:
		return t.scanStart(s)
	}
}

func (t *tokenizer) scanStart(s string) (size int, err error) {
	at, name := scanName(s, len("<"))
	fullName := s[len("<"):at]
	t.attributes = t.attributes[:0]
	for at = skipSpace(s, at); at < len(s) && s[at] != '>' && s[at] != '/'; at = skipSpace(s, at) {
		at, err = t.scanAttribute(s, at)
		if err != nil {
			return 0, err
		}
	}

	isEmpty := at < len(s) && s[at] == '/'
	at += vec.Bit(isEmpty)
	switch {
	case at >= len(s):
		return 0, errCutShort
	case s[at] != '>' || name == "":
		return 0, malformedXML(s)
	}
	t.kind, t.name, t.closing = startToken, name, isEmpty
	t.open = append(t.open, fullName)
	return at + 1, nil
}

func (t *tokenizer) scanAttribute(s string, start int) (end int, err error) {
	equals, name := scanName(s, start)
	equals = skipSpace(s, equals)
	quote := skipSpace(s, equals+1)
	switch {
	case quote >= len(s):
		return 0, errCutShort
	case name == "" || s[equals] != '=' || s[quote] != '"' && s[quote] != '\'':
		return 0, malformedXML(s)
	}

	for end = quote + 1; end < len(s); end++ {
		if s[end] == s[quote] {
			t.attributes = append(t.attributes, attribute{name, s[quote+1 : end]})
			return end + 1, nil
		}
	}
	return 0, errCutShort
}

func (t *tokenizer) scanEnd(s string) (size int, err error) {
	nameEnd, name := scanName(s, len("</"))
	at := skipSpace(s, nameEnd)
	innermost := len(t.open) - 1
	switch {
	case at == len(s):
		return 0, errCutShort
	case s[at] != '>' || innermost < 0 || t.open[innermost] != s[len("</"):nameEnd]:
		return 0, malformedXML(s)
	}
	t.kind, t.name = endToken, name
	t.open = t.open[:innermost]
	return at + 1, nil
}

var sections = []struct {
	start, end string
	kind       tokenKind
}{{"<![CDATA[", "]]>", textToken}, {"<!--", "-->", otherToken}, {"<?", "?>", otherToken}}

// scanSection reads what is neither a tag nor plain text. A part may have no document type declaration.
func (t *tokenizer) scanSection(s string) (size int, err error) {
	for _, section := range sections {
		inside, isSection := strings.CutPrefix(s, section.start)
		content, rest, ends := strings.Cut(inside, section.end)
		switch {
		case isSection && ends:
			t.kind, t.text = section.kind, lineBreaks.Replace(content)
			return len(s) - len(rest), checkUTF8(content)
		case isSection || strings.HasPrefix(section.start, s):
			return 0, errCutShort
		}
	}
	return 0, malformedXML(s)
}

var endsName = [256]bool{
	' ': true, '\t': true, '\r': true, '\n': true, '<': true, '>': true, '/': true, '=': true, '"': true, '\'': true,
}

// scanName returns the end of a name, and its part after any prefix.
func scanName(s string, start int) (end int, local string) {
	for end = start; end < len(s) && !endsName[s[end]]; end++ {
		if s[end] == ':' {
			start = end + 1
		}
	}
	return end, s[start:end]
}

func skipSpace(s string, at int) int {
	for at < len(s) && s[at] <= ' ' {
		at++
	}
	return at
}

func malformedXML(near string) error { return fmt.Errorf("its XML is malformed at %.40q", near) }

func checkUTF8(text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("its text %.40q is not UTF-8", text)
	}
	return nil
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

var entities = map[string]byte{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

func unescapeXML(written string) (string, error) {
	if err := checkUTF8(written); err != nil {
		return "", err
	}
	if strings.IndexByte(written, '\r') >= 0 {
		written = lineBreaks.Replace(written)
	}
	if strings.IndexByte(written, '&') < 0 {
		return written, nil
	}

	text := make([]byte, 0, len(written))
	for rest := written; ; {
		plain, reference, found := strings.Cut(rest, "&")
		text = append(text, plain...)
		if !found {
			return vec.Borrow(text), nil
		}
		name, after, ends := strings.Cut(reference, ";")
		if !ends || entities[name] == 0 {
			return unescapeNumbered(written)
		}
		text = append(text, entities[name])
		rest = after
	}
}

// unescapeNumbered is for the rarer text that has the number of a character, or a mistake.
func unescapeNumbered(written string) (text string, err error) {
	err = xml.Unmarshal([]byte("<t>"+written+"</t>"), &text)
	return text, err
}

// attribute returns the value of one of a start token, or "".
func (t *tokenizer) attribute(name string) string {
	for _, a := range t.attributes {
		if a.name != name {
			continue
		}
		if strings.IndexByte(a.value, '&') < 0 {
			return a.value
		}
		value, _ := unescapeXML(a.value) // one that is malformed is as good as none
		return value
	}
	return ""
}

// nextChild moves to the start of the next element in the one that is open, or else to the end of that.
// The caller must read each child to its end.
func (t *tokenizer) nextChild() (found bool, err error) {
	for {
		if err := t.next(); err != nil || t.kind == endToken {
			return false, err
		}
		if t.kind == startToken {
			return true, nil
		}
	}
}

// readText reads the element that has just started to its end, and returns the text that is directly in it.
func (t *tokenizer) readText() (string, error) {
	if written, ok := t.cutPlainContent(); ok {
		return unescapeXML(written)
	}
	var few [2]string
	pieces := few[:0]
	for depth := len(t.open); len(t.open) >= depth; {
		if err := t.next(); err != nil {
			return "", err
		}
		if t.kind == textToken && len(t.open) == depth {
			pieces = append(pieces, t.text)
		}
	}
	return strings.Join(pieces, ""), nil
}

// cutPlainContent reads the element that has just started to its end, if it is at hand and has nothing but text.
func (t *tokenizer) cutPlainContent() (written string, ok bool) {
	innermost := len(t.open) - 1
	size := strings.IndexByte(t.unread, '<')
	if t.closing || size < 0 {
		return "", false
	}
	tag, isEnd := strings.CutPrefix(t.unread[size:], "</")
	rest, isOwn := strings.CutPrefix(tag, t.open[innermost])
	if !isEnd || !isOwn || !strings.HasPrefix(rest, ">") {
		return "", false
	}
	written, t.unread = t.unread[:size], rest[len(">"):]
	t.kind, t.open = endToken, t.open[:innermost]
	return written, true
}

// readRichText is readText for text that is whole or in runs of different fonts. Its phonetic guides are left out.
func (t *tokenizer) readRichText() (string, error) {
	var few [2]string
	runs := few[:0]
	for depth := len(t.open); len(t.open) >= depth; {
		if err := t.next(); err != nil {
			return "", err
		}
		if t.kind != startToken || t.name == "r" {
			continue
		}
		isRun := t.name == "t"
		text, err := t.readText()
		if err != nil {
			return "", err
		}
		if isRun {
			runs = append(runs, text)
		}
	}
	return unescape(strings.Join(runs, "")), nil
}
