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
