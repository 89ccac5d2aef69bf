package magic

import (
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
	"matchbook/kernel/internal/cell"
)

var option = regexp.MustCompile(`--[a-zA-Z][\w-]*`)

// Options returns the options that a magic's usage names, such as --force.
func (m Magic) Options() []string {
	return slices.Compact(option.FindAllString(strings.Join(m.Usage, " "), -1))
}

// checkOptions refuses a mistyped or misplaced option, which SQL would take for a comment.
// Options come first, or after one word.
func (m Magic) checkOptions(arguments string) error {
	if m.Name == "md" {
		return nil
	}
	for _, written := range cell.OptionsInSQL(m.Name, arguments) {
		if slices.Contains(m.Options(), written) {
			return misused(written+" goes before the SQL, and a comment needs a space after its dashes.",
				m.Usage[len(m.Usage)-1])
		}
	}

	line, _, _ := strings.Cut(arguments, "\n")
	first, rest := cutPath(line)
	second, _ := cutWord(rest)
	for _, word := range []string{first, second} {
		written := option.FindString(word)
		switch {
		case written == "" || !strings.HasPrefix(word, written) || slices.Contains(m.Options(), written):
		case len(m.Options()) == 0:
			return misused("%"+m.Name+" has no options, and a comment here needs a space after its dashes.", m.Usage[0])
		default:
			return notAmong("INVALID_MAGIC_ARGUMENTS", "option of %"+m.Name, written, m.Options())
		}
	}
	return nil
}

// notAmong returns the error for a word that is none of the valid ones.
// It names them all, and the nearest if one is near.
func notAmong(class, what, word string, valid []string) error {
	e := sqlerr.New(class, "There is no %s called `%s`.", what, word)
	all := "The choice is " + strings.Join(valid, ", ") + "."
	if nearest := e.Suggesting(word, valid).Hint; strings.HasSuffix(nearest, "?") {
		return e.WithHint("%s %s", nearest, all)
	}
	return e.WithHint("%s", all)
}
