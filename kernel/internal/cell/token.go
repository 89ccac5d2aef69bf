package cell

// Token is a word in upper case, a quoted text or any other single character, with its place in bytes.
type Token struct {
	Text       string
	Start, End int
}

// Tokens returns the tokens of any text, without its comments. An unclosed quote runs to the end.
func Tokens(text string) (tokens []Token) {
	s := scanner{text: text, seesFlags: true}
	for s.skipBlanks(); s.at < len(text); s.skipBlanks() {
		start := s.at
		tokens = append(tokens, Token{Text: s.next(), Start: start})
		tokens[len(tokens)-1].End = s.at
	}
	return tokens
}
