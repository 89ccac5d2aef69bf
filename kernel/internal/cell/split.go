// Package cell divides the text of a cell into statements and magics.
package cell

import (
	"regexp"
	"slices"
	"strings"
)

// Part is one SQL statement, or one magic with its arguments.
type Part struct {
	Magic  string // the name after the percent sign, in lower case
	Text   string // the statement, or all that follows the magic's name; without the semicolon
	Offset int    // of Text in the cell

	IsMagic    bool
	terminated bool // by a semicolon
	open       bool // a quote, comment, parenthesis or block is still open
}

// proseMagic takes the rest of the cell as it is, semicolons and all.
const proseMagic = "md"

// sqlMagic is how other kernels are told that a cell is SQL.
// It means nothing here, unless it has options, which we lack.
var (
	sqlMagic    = regexp.MustCompile(`^%%?sql\b[ \t]*`)
	magicOption = regexp.MustCompile(`^--\w`)
)

// Split returns the parts of a cell. Blank parts and those of comments alone are left out.
func Split(code string) []Part {
	var parts []Part
	s := scanner{text: code}
	for {
		s.skipBlanks()
		if s.at == len(code) {
			return parts
		}
		if part := s.part(); part.IsMagic || part.Text != "" {
			parts = append(parts, part)
		}
	}
}

// IsComplete reports whether a console should run code now, rather than wait for another line.
// A statement may always go on, so it takes a semicolon or an empty line to end one.
func IsComplete(code string) bool {
	parts := Split(code)
	if len(parts) == 0 {
		return true
	}
	last := parts[len(parts)-1]
	endsInEmptyLine := strings.HasSuffix(strings.TrimRight(code, " \t"), "\n")
	return !last.open && (last.terminated || endsInEmptyLine || last.IsMagic && !strings.Contains(last.Text, "\n"))
}

func (s *scanner) part() Part {
	var part Part
	prefix := sqlMagic.FindString(s.text[s.at:])
	if prefix != "" && !magicOption.MatchString(s.text[s.at+len(prefix):]) {
		s.at += len(prefix)
		s.skipBlanks()
	}
	if rest := s.text[s.at:]; strings.HasPrefix(rest, "%") {
		named := strings.TrimPrefix(rest[1:], "%")
		arguments := strings.TrimLeftFunc(named, isWordPart)
		part = Part{IsMagic: true, Magic: strings.ToLower(named[:len(named)-len(arguments)])}
		s.at = len(s.text) - len(strings.TrimLeftFunc(arguments, isBlank))
	}

	part.Offset = s.at
	if part.Magic == proseMagic {
		part.Text = s.text[s.at:]
		s.at = len(s.text)
		return part
	}
	if part.Magic == connectMagic && connectArgument.MatchString(s.text[s.at:]) {
		argument := connectArgument.FindString(s.text[s.at:])
		s.at += len(argument)
		part.Text = strings.Trim(argument, `'"`)
		part.terminated = true
		return part
	}

	var end int
	s.skipHead(part.Magic)
	end, part.terminated, part.open = s.statement()
	part.Text = strings.TrimRightFunc(s.text[part.Offset:end], isBlank)
	return part
}

// statement scans up to the first semicolon outside a BEGIN ... END block.
func (s *scanner) statement() (end int, terminated, open bool) {
	isScript := s.startsScript()
	blocks, parentheses := 0, 0
	for previous, token := "", s.next(); token != ""; previous, token = token, s.next() {
		switch {
		case token == ";" && blocks == 0:
			return s.at - 1, true, false
		case token == "(":
			parentheses++
		case token == ")":
			parentheses--
		case isScript && token == "BEGIN" && opensBlock(previous, s.peek()):
			blocks++
		case blocks > 0 && token == "END" && closesBlock(previous, s.peek()):
			blocks--
		}
	}
	return s.at, false, s.unclosed || blocks > 0 || parentheses > 0
}

func (s scanner) startsScript() bool {
	first := s.next()
	second := s.next()
	third := s.next()
	return first == "BEGIN" || second == ":" && third == "BEGIN"
}

// opensBlock tells the keyword BEGIN from a column of that name by its neighbours.
func opensBlock(previous, next string) bool {
	if previous == "" {
		return next != ";"
	}
	precedesName := []string{
		".", ",", "(", "=", "<", ">", "+", "-", "*", "/", "AS", "SELECT", "DECLARE", "BY", "WHERE", "AND", "OR",
	}
	followsName := []string{";", ".", ",", ")", "=", "<", ">", "+", "-", "*", "/", "AS"}
	return !slices.Contains(precedesName, previous) && !slices.Contains(followsName, next)
}

// closesBlock tells a block's END, which follows a whole statement, from that of a CASE, a condition or a loop.
func closesBlock(previous, next string) bool {
	return slices.Contains([]string{";", "BEGIN", "ATOMIC"}, previous) &&
		!slices.Contains([]string{"IF", "CASE", "WHILE", "LOOP", "REPEAT", "FOR"}, next)
}
