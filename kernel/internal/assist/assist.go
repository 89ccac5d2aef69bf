// Package assist guesses what is meant by a cell that is still being typed. Such a cell seldom
// parses, so the guesses go by its tokens, and the back end is asked only about the finished pieces.
package assist

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/backend"
	"matchbook/kernel/internal/cell"
	"matchbook/kernel/internal/magic"
)

// Match is one way to complete what is before the cursor.
type Match struct{ Text, Kind, Detail string }

const (
	wordPattern = `[\w\x{c0}-\x{ffff}]` // Unicode's own classes would slow the kernel's start
	namePattern = "(?:" + wordPattern + "+|`[^`]*`)"
	typedName   = "(`[^`]*|" + wordPattern + "*)$"
)

// What the statement before the cursor may end in. The last group of each is the text to complete.
var (
	atMagic  = regexp.MustCompile(`^%%?(\w*)$`)
	atOption = regexp.MustCompile(`^%%?(\w+)\s(?:.*\s)?(--\w*)$`)
	atRule   = regexp.MustCompile(`(?i)(?:--without[\s=]+|excludedRules\s*=\s*['"]?)(?:[\w.]+\s*,\s*)*(\w*)$`)
	atPath   = regexp.MustCompile(`(?i)(?:(?:\b(?:from|join|stream|path|location|desc|describe)\s*=?\s*` +
		`|read_files\s*\(\s*)['"]` +
		"|\\b(?:csv|json|parquet|orc|avro|text|delta)\\.`" +
		`|^%%?(?:run|export)\s+(?:--force\s+)?['"]|^%.*\s')` +
		"([^'\"`\\n]*)$")
	atFile    = regexp.MustCompile(`^%%?(?:run|export)\s+(?:--force\s+)?([^\s'"]*)$`)
	atSetting = regexp.MustCompile(`(?i)^(?:re)?set\s+([\w.]*)$`)
	atFirst   = regexp.MustCompile(`^%%?(connect|explain|plot|help)\s+(\w*)$`)
	atSubject = regexp.MustCompile(`^%%?(?:(?:un)?cache|summary|(?:cache|explain|export|pull)\s+\S+)\s+(\w*)$`)
	atCatalog = regexp.MustCompile(`(?i)^(?:use|set|drop|desc|describe)\s+catalog\s+(?:if\s+exists\s+)?(\w*)$`)
	atUse     = regexp.MustCompile(`(?i)^(?:use|\w+\s+(?:database|schema))\s+(\w*)$`)
	atMarker  = regexp.MustCompile(`[\s(,=<>]:(\w*)$`)
	atMember  = regexp.MustCompile(`(` + namePattern + `(?:\.` + namePattern + `)*)\.` + typedName)
	atWord    = regexp.MustCompile(`(` + wordPattern + `*)$`)

	restWord = regexp.MustCompile(`^` + wordPattern + `*`)
)

// maxStatement is the most bytes in a statement that is completed. It also bounds how deep its parentheses nest.
const maxStatement = 1 << 20

// Complete returns what could replace the code between the bytes from and cursor, likeliest first.
func Complete(
	ctx context.Context, code string, cursor int, b backend.Backend, names *backend.Names,
) (matches []Match, from int) {
	before, after := statementAround(code, cursor)
	if len(before)+len(after) > maxStatement {
		return nil, cursor
	}

	typed := typedWord(before)
	// A plain name stands in for the one being typed, which may be empty, a keyword so far, or in an open quote.
	at := len(before) - len(typed)
	standIn := before[:at] + "_ " + after[len(restWord.FindString(after)):]
	c := completer{scope: readScope(standIn, at), backend: b, names: names}

	var found []string
	ends := func(pattern *regexp.Regexp) bool {
		found = pattern.FindStringSubmatch(before)
		if found != nil {
			typed = found[len(found)-1]
		}
		return found != nil
	}

	switch {
	case ends(atMagic):
		matches = magics()
	case ends(atOption):
		matches = options(found[1])
	case ends(atRule):
		matches = c.rules()
	case c.call == "READ_FILES" && slices.Contains(c.before, ",") && isInText(before): // an option's value
	case ends(atPath), ends(atFile):
		matches = c.paths(ctx, typed)
	case isInText(before):
	case ends(atSetting):
		matches = c.settings()
	case ends(atFirst):
		matches = c.firstArguments(found[1], typed)
	case ends(atPlotValue):
		matches = c.plotValues(ctx, found[1], after)
	case ends(atPlotWord):
		matches = append(c.subjects(typed), plotOptions()...)
	case c.clause == "" && c.call == "" && ends(atSubject):
		matches = c.subjects(typed)
	case ends(atCatalog):
		matches = plain("namespace", names.Catalogs)
	case ends(atUse):
		matches = plain("namespace", names.Databases)
	case ends(atMarker):
		matches = c.variables()
	case c.previous() == "." && ends(atMember):
		matches = c.members(ctx, found[1])
	default:
		matches = fitting(c.words(ctx, typed), typed)
		if len(matches) == 0 && typed != "" {
			matches = keywords(names.Keywords, typed) // the rarer syntax
		}
	}
	return fitting(matches, typed), cursor - len(typed)
}

// statementAround returns the statement or magic that holds the cursor, in two halves.
func statementAround(code string, cursor int) (before, after string) {
	start, end := cursor, cursor
	for _, part := range cell.Split(code) {
		first := part.Offset
		last := part.Offset + len(part.Text)
		if part.IsMagic {
			first = len(strings.TrimRight(code[:strings.LastIndex(code[:first], "%")], "%"))
		}
		switch {
		case first > cursor || last < cursor && strings.Contains(code[last:cursor], ";"):
		case part.Magic == "md" && isInBraces(code[first:cursor]):
			after, _, _ = strings.Cut(code[cursor:], "}}")
			return strings.TrimLeft(code[strings.LastIndex(code[:cursor], "{{"):cursor], "{ \n"), after
		default:
			start = first
			end = max(last, cursor)
		}
	}
	return code[start:cursor], code[cursor:end]
}

// isInBraces reports whether Markdown ends inside the {{ }} that hold SQL.
func isInBraces(text string) bool {
	return strings.LastIndex(text, "{{") > strings.LastIndex(text, "}}")
}

// typedWord returns the part of a name at the end of text, which may begin with a backtick.
func typedWord(text string) string {
	if tokens := cell.Tokens(text); len(tokens) > 0 {
		if last := tokens[len(tokens)-1].Text; last[0] == '`' && strings.Count(last, "`") == 1 {
			return last
		}
	}
	return atWord.FindString(text)
}

// isInText reports whether text ends inside a string or a comment, either of which would swallow one more token.
func isInText(text string) bool {
	tokens := cell.Tokens(text + " ?")
	return len(tokens) == 0 || !strings.ContainsAny(tokens[len(tokens)-1].Text[:1], "?`")
}

// words returns the names and keywords that may come next in SQL.
// There are too many functions to offer before a letter is typed.
func (c completer) words(ctx context.Context, typed string) []Match {
	matches := keywords(c.phraseKeywords(), typed)
	switch options := c.callOptions(); {
	case options != nil:
		return options
	case mergeKeywords(c.before) != nil:
		return matches
	case c.expectsTable():
		return slices.Concat(c.tables(), matches, c.tableFunctions(typed))
	case c.expectsOperand():
		known := append(c.columns(ctx), c.variables()...)
		if typed == "" && len(known) > 0 {
			return known
		}
		return slices.Concat(known, matches, keywords(c.operandKeywords(), typed), c.functions(), c.anyColumns(typed))
	case c.expectsType():
		return keywords(typeNames, typed)
	case matches != nil || c.clause == "":
		return matches
	default:
		return keywords(c.followingKeywords(), typed)
	}
}

// subjects returns what the SQL of a magic may begin with.
func (c completer) subjects(typed string) []Match {
	return slices.Concat(c.tables(), keywords([]string{"SELECT", "WITH"}, typed), c.tableFunctions(typed))
}

func (c completer) firstArguments(name, typed string) []Match {
	switch name {
	case "connect":
		return plain("keyword", []string{"local", "sc://"})
	case "plot":
		return plain("keyword", magic.PlotKinds())
	case "explain":
		openings := keywords(continuations(statements, nil), typed)
		// OPTIMIZE has no plan to show, and would keep the view optimized from being completed.
		openings = slices.DeleteFunc(openings, func(m Match) bool { return strings.EqualFold(m.Text, "OPTIMIZE") })
		return slices.Concat(plain("keyword", magic.Views()), c.tables(), openings)
	default:
		lists := plain("keyword", []string{"functions", "settings"})
		return slices.Concat(lists, magics(), c.tables(), c.functions(), c.rules())
	}
}

func magics() (matches []Match) {
	for _, m := range magic.All() {
		matches = append(matches, Match{m.Name, "magic", m.Usage[0]})
	}
	return matches
}

func options(name string) []Match {
	for _, m := range magic.All() {
		if m.Name == name {
			return plain("keyword", m.Options())
		}
	}
	return nil
}

// fitting keeps the first of each match that begins with what is typed.
func fitting(matches []Match, typed string) []Match {
	bare := func(name string) string { return strings.ToLower(strings.TrimPrefix(name, "`")) }
	seen := map[string]bool{}
	return slices.DeleteFunc(matches, func(m Match) bool {
		repeated := seen[m.Text]
		seen[m.Text] = true
		return repeated || !strings.HasPrefix(bare(m.Text), bare(typed))
	})
}

var (
	openCall   = regexp.MustCompile(`(\w+)\s*\((?:[^()]|\([^()]*\))*$`)
	dottedName = regexp.MustCompile(`[\w.]*$`)
	restDotted = regexp.MustCompile(`^[\w.]*`)
	anyMagic   = regexp.MustCompile(`^%%?(\w+)`)
)

// Topics returns what help at the cursor may be about: the name there, then the call around it, then the magic.
func Topics(code string, cursor int) []string {
	before, after := statementAround(code, cursor)
	upToWord := before + restWord.FindString(after)
	topics := []string{dottedName.FindString(before) + restDotted.FindString(after), atWord.FindString(upToWord)}
	if atMagic.MatchString(upToWord) {
		topics = nil
	}
	if found := openCall.FindStringSubmatch(upToWord); found != nil {
		topics = append(topics, found[1])
	}
	if found := anyMagic.FindStringSubmatch(before + after); found != nil {
		topics = append(topics, "%"+found[1])
	}
	return topics
}
