package cell

import "regexp"

const (
	pathPattern  = "(?:'[^'\n]*'|\"[^\"\n]*\"|`[^`\n]*`|[^\\s;]+)"
	forcePattern = `--force\b`
)

// magicHeads match the arguments before a magic's SQL, where SQL's rules would find a comment
// or an open quote: an option, or a path such as bob's/q1--final.csv.
var magicHeads = map[string]*regexp.Regexp{
	"explain": regexp.MustCompile(`^(?:[^\s;]+\s+)?--without\b`),
	"export":  regexp.MustCompile(`^(?:` + forcePattern + `\s+)?` + pathPattern + `(?:\s+` + forcePattern + `)?`),
	"run":     regexp.MustCompile(`^` + pathPattern),
	"stream":  regexp.MustCompile(`^(?:[^\s;]+\s+)?--once\b`),
}

// skipHead moves past those arguments of a magic that are not SQL.
func (s *scanner) skipHead(magic string) {
	if head := magicHeads[magic]; head != nil {
		s.at += len(head.FindString(s.text[s.at:]))
	}
}

// loneOption is an option that no prose follows, as it would in a comment that only begins like one.
var loneOption = regexp.MustCompile(`^--(?:force|once|without[ =][A-Z][\w,]*)[ \t]*(?:[;\r\n]|$)`)

// OptionsInSQL returns the options that follow the start of a magic's SQL, where they would pass for comments.
func OptionsInSQL(magic, arguments string) (options []string) {
	s := scanner{text: arguments, seesFlags: true}
	s.skipHead(magic)
	for s.skipBlanks(); s.at < len(arguments); s.skipBlanks() {
		rest := arguments[s.at:]
		if loneOption.MatchString(rest) {
			options = append(options, magicFlag.FindString(rest))
		}
		if magicFlag.MatchString(rest) {
			s.at += lineCommentLength(rest)
		} else {
			s.next()
		}
	}
	return options
}
