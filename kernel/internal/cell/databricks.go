package cell

import (
	"regexp"
	"strings"
)

// Databricks exports a notebook as one file, in comments of its main language: -- for SQL, and # or // for others.
// A line divides the cells, and those in another language are commented out.
var (
	exportHeading = regexp.MustCompile(`^\x{FEFF}?(--|#|//) Databricks notebook source[ \t]*\r?(\n|$)`)
	cellDivider   = regexp.MustCompile(`(?m)^(?:--|#|//) COMMAND -{10,}[ \t]*\r?$`)
	cellTitle     = regexp.MustCompile(`(?m)^(?:--|#|//) DBTITLE \d,.*$`)
	magicComment  = regexp.MustCompile(`(?m)^(?:--|#|//) MAGIC\b ?`)
	cellLanguage  = regexp.MustCompile(`^(?:\s|(?:--|#|//).*\n)*(%[\w-]+)`)
)

// foreignMagics are those of Databricks' cells that are not SQL.
var foreignMagics = regexp.MustCompile(`^(python|py|scala|r|sh|fs|pip|conda)$`)

// Notebook is a file that Databricks exported.
type Notebook struct {
	// Code is the file with Databricks' own marks blanked, so that all else keeps its place.
	Code  string
	Parts []Part
	// Foreign is the first cell that is in a language other than SQL, with that for its Magic, or nil.
	Foreign *Part
}

// ReadNotebook returns the notebook that some code is, or nil if it is none.
func ReadNotebook(code string) *Notebook {
	if !strings.Contains(code, " COMMAND --") && !strings.Contains(code, " Databricks notebook source") {
		return nil
	}
	heading := exportHeading.FindStringSubmatch(code)
	dividers := cellDivider.FindAllStringIndex(code, -1)
	if heading == nil && (dividers == nil || endsInQuote(code[:dividers[0][0]])) {
		return nil
	}

	n := &Notebook{Code: code}
	for _, mark := range []*regexp.Regexp{exportHeading, cellDivider, cellTitle, magicComment} {
		n.Code = mark.ReplaceAllStringFunc(n.Code, blank)
	}
	language := "sql"
	if heading != nil {
		language = map[string]string{"--": "sql", "#": "python", "//": "scala"}[heading[1]]
	}
	start := 0
	for _, divider := range append(dividers, []int{len(code), len(code)}) {
		n.addCell(language, code[start:divider[0]], start)
		start = divider[1]
	}
	return n
}

// blank returns as many bytes of white space as text has, with its line breaks.
func blank(text string) string {
	blanks := []byte(text)
	for i, b := range blanks {
		if b != '\n' {
			blanks[i] = ' '
		}
	}
	return string(blanks)
}

func endsInQuote(code string) bool {
	s := scanner{text: code}
	for s.next() != "" {
		continue
	}
	return s.unclosed
}

// addCell takes a cell as it is written at some offset of the file.
func (n *Notebook) addCell(language, written string, offset int) {
	code := n.Code[offset : offset+len(written)]
	start := len(code) - len(strings.TrimLeftFunc(code, isBlank))
	if named := cellLanguage.FindStringSubmatchIndex(code); named != nil {
		start = named[2]
		language = strings.ToLower(code[start+1 : named[3]])
	}

	switch {
	case strings.TrimSpace(code) == "":
	case language == "md" || language == "md-sandbox":
		prose := magicComment.ReplaceAllString(written[start:], "")
		prose = strings.TrimSpace(prose[len("%"+language):])
		n.Parts = append(n.Parts, Part{IsMagic: true, Magic: proseMagic, Text: prose, Offset: offset + start})
	case foreignMagics.MatchString(language):
		if n.Foreign == nil {
			n.Foreign = &Part{Magic: language, Offset: offset + start}
		}
	default:
		for _, part := range Split(code[start:]) {
			part.Offset += offset + start
			n.Parts = append(n.Parts, part)
		}
	}
}
