package secret

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// sqlToken is a comment, a string, a quoted name, a word with its dots, or a sign. The text need not parse.
	sqlToken = regexp.MustCompile(`(?s)--[^\n]*|/\*.*?\*/` +
		`|'(?:[^'\\]|\\.|'')*'?|"(?:[^"\\]|\\.|"")*"?` +
		"|`[^`]*`" +
		`|[\w.:-]+|=>|\S`)
	// credentials are those inside a value, as in the URL of a database.
	credentials = regexp.MustCompile(`(?i)(?:secret|password|token|access.?key)\w*\s*=|://[^/\s:@]*:[^/\s@]+@`)
	// reference is a value that only says where the secret is.
	reference = regexp.MustCompile(`^['"]?\$\{[^}]*\}['"]?$`)
)

// listOpeners are the words before a list of keys and values in parentheses.
var listOpeners = []string{"OPTIONS", "PROPERTIES", "TBLPROPERTIES", "DBPROPERTIES", "SERDEPROPERTIES", "WITH"}

// InSQL returns statements with Redacted for each secret that they give to a setting, a variable, an option,
// a property or a named argument.
func InSQL(sql string) string { return InAddresses(inValues(sql, redactValue)) }

// Masked is InSQL with asterisks, so that every byte keeps its place.
func Masked(sql string) string { return inAddresses(inValues(sql, mask), mask) }

func redactValue(value string) string {
	if strings.ContainsAny(value, `'"`) {
		return "'" + Redacted + "'"
	}
	return Redacted
}

func mask(secret string) string {
	masked := []byte(secret)
	for i, c := range masked {
		if c != '\n' && c != '\'' && c != '"' {
			masked[i] = '*'
		}
	}
	return string(masked)
}

// inValues replaces the values that are secrets.
func inValues(sql string, replace func(string) string) string {
	if !IsKey(sql) && !strings.Contains(sql, "://") {
		return sql
	}
	s := scanner{sql: sql, replace: replace}
	for _, bounds := range sqlToken.FindAllStringIndex(sql, -1) {
		if text := sql[bounds[0]:]; !strings.HasPrefix(text, "--") && !strings.HasPrefix(text, "/*") {
			s.tokens = append(s.tokens, [2]int(bounds))
		}
	}
	for i := 0; i < len(s.tokens); i++ {
		switch word := s.word(i); {
		case (word == "SET" || word == "DECLARE") && s.startsStatement(i):
			i = s.assignment(i + 1)
		case word == "(" && slices.Contains(listOpeners, s.word(i-1)):
			i = s.list(i + 1)
		case word == "=>" && i > 0:
			end := s.endOfItem(i + 1)
			s.hide(s.text(i-1), i+1, end)
			i = end
		}
	}
	return s.shown.String() + sql[s.copied:]
}

type scanner struct {
	sql     string
	replace func(secret string) string
	tokens  [][2]int // without comments
	shown   strings.Builder
	copied  int // how much of sql has its counterpart in shown
}

// text returns "" outside the tokens.
func (s *scanner) text(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.sql[s.tokens[i][0]:s.tokens[i][1]]
}

func (s *scanner) word(i int) string { return strings.ToUpper(s.text(i)) }

func (s *scanner) startsStatement(i int) bool {
	return i == 0 || s.word(i-1) == ";" || s.word(i-1) == "BEGIN" || s.startsLine(i)
}

// startsLine finds the statement below a magic, which needs no semicolon.
func (s *scanner) startsLine(i int) bool {
	return strings.Contains(s.sql[s.tokens[i-1][1]:s.tokens[i][0]], "\n")
}

// maxKeyTokens is the most that may come before an assignment's =, as in DECLARE OR REPLACE VARIABLE name STRING.
const maxKeyTokens = 10

// assignment reads a key, and then a value up to the end of the statement. It returns the last token that it has read.
func (s *scanner) assignment(first int) int {
	key := ""
	for i := first; i < first+maxKeyTokens && s.text(i) != ";" && s.text(i) != "("; i++ {
		if s.text(i) != "=" && s.word(i) != "DEFAULT" {
			key += s.text(i) + " "
			continue
		}
		end := i + 1
		for end < len(s.tokens) && s.text(end) != ";" {
			end++
		}
		s.hide(key, i+1, end)
		return end
	}
	return first - 1
}

// list reads keys and values, and returns the token that closes them.
func (s *scanner) list(key int) int {
	for {
		value := key + 1
		if s.text(value) == "=" {
			value++
		}
		end := s.endOfItem(key)
		s.hide(s.text(key), value, end)
		if s.text(end) != "," {
			return end
		}
		key = end + 1
	}
}

// endOfItem returns the token that ends an argument, or an entry of a list.
func (s *scanner) endOfItem(i int) int {
	for depth := 0; i < len(s.tokens); i++ {
		switch text := s.text(i); {
		case text == ";" || depth == 0 && (text == "," || text == ")"):
			return i
		case text == "(":
			depth++
		case text == ")":
			depth--
		}
	}
	return i
}

// hide redacts the tokens [first, end), if they are a secret.
func (s *scanner) hide(key string, first, end int) {
	if first >= end {
		return
	}
	from, to := s.tokens[first][0], s.tokens[end-1][1]
	value := s.sql[from:to]
	if reference.MatchString(value) || !IsKey(key) && !credentials.MatchString(value) {
		return
	}
	s.shown.WriteString(s.sql[s.copied:from] + s.replace(value))
	s.copied = to
}
