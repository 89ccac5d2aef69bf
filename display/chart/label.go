package chart

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// A label is cut to the first of these widths, in characters, at which all can still be told apart.
var labelWidths = []int{48, 96, 192}

// abbreviate returns labels as they are shown.
func abbreviate(labels []string) (shown []string) {
	for _, width := range labelWidths {
		shown = nil
		for _, label := range labels {
			shown = append(shown, cmp.Or(cutMiddle(printable(label), width), "''"))
		}
		if countDistinct(shown) == countDistinct(labels) {
			break
		}
	}
	return shown
}

func countDistinct(labels []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(labels))))
}

// cutMiddle keeps both ends of a text, since names that begin alike mostly differ at their end.
func cutMiddle(text string, width int) string {
	if len(text) <= width {
		return text
	}
	var characters []string
	for graphemes := uniseg.NewGraphemes(text); graphemes.Next(); {
		characters = append(characters, graphemes.Str())
	}
	if len(characters) <= width {
		return text
	}
	return strings.Join(characters[:width/2], "") + "…" + strings.Join(characters[len(characters)-width/2+1:], "")
}

// printable replaces the characters that XML cannot spell, or that would break a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\uFFFE' || r == '\uFFFF' {
			return ' '
		}
		return r
	}, text)
}

// maxHeading is the most characters in the title of a chart or of an axis, or in a note.
const maxHeading = 160

func heading(text string) string { return cutMiddle(printable(text), maxHeading) }

// The sizes of text, in pixels.
const (
	fontSize      = 11
	titleFontSize = 14
)

// textWidth estimates a label's width in pixels. It errs on the wide side, as the reader's font is not known.
func textWidth(text string) (width float64) {
	for _, r := range text {
		switch {
		case strings.ContainsRune("MWmw@%…", r):
			width += fontSize
		case strings.ContainsRune(" ,.:'ijl", r):
			width += 0.35 * fontSize
		case unicode.IsUpper(r):
			width += 0.75 * fontSize
		default:
			width += 0.63 * fontSize * float64(uniseg.StringWidth(string(r)))
		}
	}
	return width
}
