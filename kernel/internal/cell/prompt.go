package cell

import (
	"slices"
	"strings"
)

// IsEntered is IsComplete for a prompt, where text is often pasted. An empty line ends nothing there,
// and a magic that holds a query, or still lacks one, waits for its semicolon as the query would.
func IsEntered(code string, lacksQuery func(magic, arguments string) bool) bool {
	parts := Split(code)
	if len(parts) == 0 {
		return true
	}
	last := parts[len(parts)-1]
	beginsQuery := func(t Token) bool {
		return slices.Contains([]string{"SELECT", "WITH", "FROM", "VALUES", "INSERT"}, t.Text)
	}
	awaitsQuery := slices.ContainsFunc(Tokens(last.Text), beginsQuery) || lacksQuery(last.Magic, last.Text)
	standsAlone := last.Magic == proseMagic || last.IsMagic && !awaitsQuery
	return !last.open && (last.terminated || standsAlone)
}

// OneLine returns code on a single line, with the same meaning. Comments that run to a line's end are left out.
func OneLine(code string) string {
	if !strings.Contains(code, "\n") {
		return code
	}
	var line strings.Builder
	s := scanner{text: code, seesFlags: true}
	for s.at < len(code) {
		rest := code[s.at:]
		switch {
		case strings.HasPrefix(rest, "--") && !magicFlag.MatchString(rest):
			s.at += lineCommentLength(rest)
		case strings.HasPrefix(rest, "/*") && blockCommentLength(rest) > 0: // which may be a hint
			line.WriteString(strings.Join(strings.Fields(rest[:blockCommentLength(rest)]), " "))
			s.at += blockCommentLength(rest)
		case strings.IndexFunc(rest, isBlank) == 0:
			s.at = len(code) - len(strings.TrimLeftFunc(rest, isBlank))
			if !strings.HasSuffix(line.String(), " ") {
				line.WriteByte(' ')
			}
		default:
			start := s.at
			s.next()
			line.WriteString(strings.ReplaceAll(code[start:s.at], "\n", `\n`))
		}
	}
	return strings.TrimSpace(line.String())
}

// TabAfter returns what means the same as a tab at the end of some code, and can be shown on a line that is edited.
func TabAfter(code string) string {
	if endsInQuote(code) {
		return `\t`
	}
	return " "
}
