package display

import (
	"fmt"
	"strings"

	"github.com/rivo/uniseg"

	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// excerptMargin is how many characters of a long line are shown around the start of a fault.
const excerptMargin = 80

// Error returns the lines that report a failure: its class and message, the
// place with a caret under it, and what to try. With colour, they hold ANSI escapes.
func Error(e *sqlerr.Error, colour bool) []string {
	alarm := func(text string) string {
		if colour {
			return "\x1b[1;31m" + text + "\x1b[0m"
		}
		return text
	}

	lines := []string{alarm("["+e.Class+"]") + " " + e.Message}
	if !e.Span.IsZero() {
		number, before, fault, after := excerpt(e.Span)
		gutter := fmt.Sprintf("%4d │ ", number)
		emptyGutter := strings.Repeat(" ", uniseg.StringWidth(gutter)-2) + "│ "
		indent := strings.Repeat(" ", uniseg.StringWidth(before))
		carets := strings.Repeat("^", max(1, uniseg.StringWidth(fault)))
		lines = append(lines, "", gutter+before+fault+after, emptyGutter+indent+alarm(carets))
	}
	if e.Hint != "" {
		lines = append(lines, e.Hint)
	}
	return lines
}

// excerpt divides the line on which span starts into the text before, in and after it.
func excerpt(span sqlerr.Span) (number int, before, fault, after string) {
	span.Text = secret.Masked(span.Text)
	start := min(span.Start, len(span.Text))
	lineStart := strings.LastIndexByte(span.Text[:start], '\n') + 1
	rest, _, _ := strings.Cut(span.Text[start:], "\n")
	rest = strings.TrimSuffix(rest, "\r")
	length := max(0, min(span.End-start, len(rest)))

	before = span.Text[lineStart:start]
	if runes := []rune(before); len(runes) > excerptMargin {
		before = "…" + string(runes[len(runes)-excerptMargin:])
	}

	untab := strings.NewReplacer("\t", "    ").Replace
	return 1 + strings.Count(span.Text[:start], "\n"),
		untab(before), untab(shorten(rest[:length], excerptMargin)), untab(shorten(rest[length:], excerptMargin))
}
