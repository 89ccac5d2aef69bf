package kafka

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Kafka reads sasl.jaas.config with Java's StreamTokenizer, whose tokens these are.
var (
	jaasToken = regexp.MustCompile(`(?s)/\*.*?(?:\*/|$)|/[^\r\n]*` + // even a single slash starts a comment
		`|"(?:[^"\\\r\n]|\\.)*"|'(?:[^'\\\r\n]|\\.)*'` +
		`|` + jaasWord + `|[^\x00-\x20]`)
	jaasEscape = regexp.MustCompile(`(?s)\\(?:[0-3][0-7]{2}|[0-7]{1,2}|.)`)
	isJAASWord = regexp.MustCompile(`^` + jaasWord).MatchString
)

const jaasWord = `[\w.$\x{a0}-\x{10ffff}-]+`

var (
	jaasFlags    = []string{"required", "requisite", "sufficient", "optional"}
	jaasControls = map[string]string{"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
)

// parseJAAS returns the options of a login module, which is written as: CLASS FLAG name=value ...;
// Its errors quote nothing, since any part may be a password.
func parseJAAS(config string) (map[string]string, error) {
	isComment := func(token string) bool { return token[0] == '/' }
	tokens := slices.DeleteFunc(jaasToken.FindAllString(config, -1), isComment)
	switch end := slices.Index(tokens, ";"); {
	case len(tokens) == 0:
		return nil, nil
	case end == len(tokens)-1:
		tokens = tokens[:end]
	case end >= 0:
		return nil, invalidJAAS("must have one login module, and nothing after its semicolon")
	case !isQuoted(tokens[len(tokens)-1]): // a slash may have cut the last value short
		return nil, invalidJAAS("must end with a semicolon")
	}
	if len(tokens) < 2 || !slices.Contains(jaasFlags, strings.ToLower(jaasText(tokens[1]))) {
		return nil, invalidJAAS("must start with a login module and a flag, such as required")
	}

	options := map[string]string{}
	for option := range slices.Chunk(tokens[2:], 3) {
		if len(option) < 3 || !isText(option[0]) || option[1] != "=" || !isText(option[2]) {
			return nil, invalidJAAS("must list name=value, with quotes around a value that is more than a word")
		}
		options[jaasText(option[0])] = jaasText(option[2])
	}
	return options, nil
}

func invalidJAAS(rule string) error {
	return invalid("The option kafka.sasl.jaas.config %s.", rule).
		WithHint(`Write: org.apache.kafka.common.security.plain.PlainLoginModule required ` +
			`username="..." password="...";`)
}

func isQuoted(token string) bool { return len(token) > 1 && (token[0] == '"' || token[0] == '\'') }
func isText(token string) bool   { return isQuoted(token) || isJAASWord(token) }

// jaasText returns what a word or a quoted string stands for.
func jaasText(token string) string {
	if !isQuoted(token) {
		return token
	}
	return jaasEscape.ReplaceAllStringFunc(token[1:len(token)-1], func(escape string) string {
		escaped := escape[1:]
		if code, err := strconv.ParseUint(escaped, 8, 8); err == nil {
			return string(rune(code))
		}
		if control, isControl := jaasControls[escaped]; isControl {
			return control
		}
		return escaped
	})
}
