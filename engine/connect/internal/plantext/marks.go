package plantext

import (
	"regexp"
	"strings"

	"matchbook/engine/backend"
)

var (
	lineStart = regexp.MustCompile(`^(\*\(\d+\) )?(['!]?\w*)`)
	idOrQuote = regexp.MustCompile(`#\d+L?|'[\pL_][\pL\d_.]*`)
)

// Marks returns the parts of an operator's line.
// Spark writes strings without quotes, so this can only go by their look.
func Marks(text string) (marks []backend.Mark) {
	head := lineStart.FindStringSubmatch(text)
	nameStart, nameEnd := len(head[1]), len(head[0])
	if nameStart > 0 {
		marks = append(marks, backend.Mark{Kind: backend.PipelineMark, End: nameStart})
	}
	marks = append(marks, backend.Mark{Kind: backend.OperatorMark, Start: nameStart, End: nameEnd})
	isUnresolved := strings.HasPrefix(head[2], "'")
	for _, found := range idOrQuote.FindAllStringIndex(text[nameEnd:], -1) {
		start, end := nameEnd+found[0], nameEnd+found[1]
		switch {
		case text[start] == '#':
			marks = append(marks, backend.Mark{Kind: backend.IDMark, Start: start, End: end})
		case isUnresolved && standsAlone(text, start, end):
			marks = append(marks, backend.Mark{Kind: backend.UnresolvedMark, Start: start, End: end})
		}
	}
	return marks
}

// standsAlone tells the name 'd from the start of the path 'd/orders.csv', or of the string 'd'.
func standsAlone(text string, start, end int) bool {
	const separators = " ,()[]"
	return strings.Contains(separators, text[start-1:start]) &&
		(end == len(text) || strings.Contains(separators, text[end:end+1]))
}
