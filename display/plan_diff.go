package display

import (
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"matchbook/engine/backend"
)

// The marks of a change, as in a unified diff.
const (
	kept    = ' '
	removed = '-'
	added   = '+'
)

const (
	removedTint = "background-color:rgba(248,81,73,0.12)"
	addedTint   = "background-color:rgba(46,160,67,0.13)"
	// maxComparedWords bounds the work of comparing two lines, which grows with the square of their length.
	maxComparedWords = 300
	// wordsAround is how much is shown of the unchanged text on each side of a change within a line.
	wordsAround = 24
)

// change is a line of one plan, as it stands to another plan.
type change struct {
	mark byte
	operatorRow
	pieces []piece // of the line, where it has a counterpart in the other plan
}

// piece is a part of a line.
type piece struct {
	text    string
	differs bool
}

// run is operators that two plans share, or that differ between them.
type run struct {
	same          bool
	before, after []change
}

// comparePlans aligns two plans. An operator that only moved to another depth is unchanged.
func comparePlans(before, after *backend.Node, key func(*backend.Node) string) (runs []run) {
	old, current := operatorRows(before), operatorRows(after)
	keys := func(lines []operatorRow) (keys []string) {
		for _, line := range lines {
			keys = append(keys, key(line.Node))
		}
		return keys
	}
	for _, op := range difflib.NewMatcherWithJunk(keys(old), keys(current), false, nil).GetOpCodes() {
		if op.Tag == 'e' {
			runs = append(runs, run{true, marked(kept, old[op.I1:op.I2]), marked(kept, current[op.J1:op.J2])})
			continue
		}
		r := run{false, marked(removed, old[op.I1:op.I2]), marked(added, current[op.J1:op.J2])}
		r.pairOperators()
		runs = append(runs, r)
	}
	return runs
}

func marked(mark byte, lines []operatorRow) []change {
	changes := make([]change, len(lines))
	for i, line := range lines {
		changes[i] = change{mark: mark, operatorRow: line}
	}
	return changes
}

// pairOperators compares each removed operator with the next added one of its name.
func (r run) pairOperators() {
	candidates := r.after
	for i := range r.before {
		old := &r.before[i]
		name := strings.TrimPrefix(old.Node.Name(), "'")
		isNamesake := func(c change) bool { return strings.TrimPrefix(c.Node.Name(), "'") == name }
		if j := slices.IndexFunc(candidates, isNamesake); j >= 0 {
			old.pieces, candidates[j].pieces = compareLines(old.Node.Text, candidates[j].Node.Text)
			candidates = candidates[j+1:]
		}
	}
}

var word = regexp.MustCompile(`(?s)[\pL\d_#.']+|.`)

func compareLines(before, after string) (old, current []piece) {
	a, b := word.FindAllString(before, -1), word.FindAllString(after, -1)
	for _, op := range alignWords(a, b) {
		old = appendPiece(old, a[op.I1:op.I2], op.Tag != 'e')
		current = appendPiece(current, b[op.J1:op.J2], op.Tag != 'e')
	}
	return old, current
}

func alignWords(a, b []string) []difflib.OpCode {
	if len(a) <= maxComparedWords && len(b) <= maxComparedWords {
		isPunctuation := func(w string) bool { return w == " " || w == "," }
		return difflib.NewMatcherWithJunk(a, b, false, isPunctuation).GetOpCodes()
	}

	var head, tail int
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	i, j := len(a)-tail, len(b)-tail
	return []difflib.OpCode{
		{Tag: 'e', I2: head, J2: head},
		{Tag: 'r', I1: head, I2: i, J1: head, J2: j},
		{Tag: 'e', I1: i, I2: len(a), J1: j, J2: len(b)},
	}
}

func appendPiece(pieces []piece, words []string, differs bool) []piece {
	if !differs && len(words) > 3*wordsAround {
		words = slices.Concat(words[:wordsAround], []string{" … "}, words[len(words)-wordsAround:])
	}
	if len(words) == 0 {
		return pieces
	}
	return append(pieces, piece{strings.Join(words, ""), differs})
}

func (c change) text() string { return string(c.mark) + " " + c.Branches + c.Node.Text }

// html shows about so many characters of the line at most.
func (c change) html(limit int) string {
	tag, tint, stress := "div", "", ""
	switch c.mark {
	case removed:
		tag = "del"
		tint = removedTint
		stress = "background-color:rgba(248,81,73,0.3)"
	case added:
		tag = "ins"
		tint = addedTint
		stress = "background-color:rgba(46,160,67,0.32)"
	}

	pieces := c.pieces
	if pieces == nil {
		pieces = []piece{{text: c.Node.Text}}
	}
	var line strings.Builder
	for _, p := range pieces {
		text := shortened(p.text, limit)
		if p.differs {
			line.WriteString(styled("b", stress, text))
		} else {
			line.WriteString(html.EscapeString(text))
		}
		limit -= len(p.text)
		if limit <= 0 {
			break
		}
	}

	margin := styled("span", muted, string(c.mark)+" "+c.indent)
	const format = `<%s%s style="display:block;text-decoration:none;%s">%s</%[1]s>`
	return fmt.Sprintf(format, tag, pointsAt(c.Node.Places), tint, margin+line.String())
}

func diffBox(lines string) string {
	const box = "white-space:pre;display:grid;overflow:auto;margin:4px 0 8px 0;border-radius:4px;border:" + hairline
	return div(code+box, lines)
}
