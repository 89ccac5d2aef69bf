package document

import (
	"encoding/hex"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var urlDefs = []*fn.Def{
	parseURL, urlDecode,
	parseURL.Trying("try_parse_url", "parse_url, with NULL for text that is not a URL.",
		fn.Examples{"try_parse_url('no such url', 'PATH')": "NULL"}),
	urlDecode.Trying("try_url_decode", "url_decode, with NULL for a faulty escape.",
		fn.Examples{"try_url_decode('100%')": "NULL"}),
	{
		Name:     "url_encode",
		Doc:      "A string escaped as in a web form's query.",
		Examples: fn.Examples{"url_encode('tea & café')": "tea+%26+caf%C3%A9"},
		Args:     fn.Args(types.String),
		Result:   fn.SameAs(0),
		Impl:     fn.Append1(appendFormEscaped),
	},
}

// appendFormEscaped follows Java's URLEncoder, which unlike Go's keeps * and escapes ~.
func appendFormEscaped(b []byte, s string) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(s) {
		switch c := s[i]; {
		case urlBytes[c]&(urlLetter|urlDigit) != 0, c == '.', c == '-', c == '_', c == '*':
			b = append(b, c)
		case c == ' ':
			b = append(b, '+')
		default:
			b = append(b, '%', digits[c>>4], digits[c&0xf])
		}
	}
	return b
}

func appendFormUnescaped(b []byte, s string) ([]byte, bool) {
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '+':
			b = append(b, ' ')
		case '%':
			longer, err := hex.AppendDecode(b, vec.Raw(s[i+1:min(i+3, len(s))]))
			if err != nil || len(longer) == len(b) {
				return b, false
			}
			b = longer
			i += 2
		default:
			b = append(b, s[i])
		}
	}
	return b, true
}

var urlDecode = &fn.Def{
	Name:     "url_decode",
	Doc:      "A string with the escapes of a web form's query undone.",
	Examples: fn.Examples{"url_decode('tea+%26+caf%C3%A9')": "tea & café"},
	Args:     fn.Args(types.String),
	Result:   fn.SameAs(0),
	Impl: fn.PerCall(func(*plan.Call) fn.Impl {
		var scratch fn.Scratch
		return fn.Checked1(func(s string) (string, error) {
			decoded, ok := appendFormUnescaped(scratch.Empty(), s)
			if !ok {
				return "", sqlerr.New("CANNOT_DECODE_URL", "'%s' has a %% without two hexadecimal digits.", s)
			}
			return cast.ValidUTF8(scratch.Text(decoded)), nil
		})
	}).Total(),
}

var parseURL = &fn.Def{
	Name: "parse_url",
	Doc: "The PROTOCOL, AUTHORITY, USERINFO, HOST, PATH, QUERY, FILE or REF of a URL, as it is written; " +
		"or the value of a key in its QUERY.",
	Examples: fn.Examples{
		"parse_url('https://example.org:8080/menu?drink=tea', 'HOST')":      "example.org",
		"parse_url('https://example.org/menu?drink=tea', 'QUERY', 'drink')": "tea",
	},
	Args:   fn.Args(fn.ExactText, fn.ExactText, fn.Optional(fn.ExactText)),
	Result: fn.SameAs(0),
	Impl:   fn.PerCall(urlPart).NullUnlessANSI(),
}

func urlPart(c *plan.Call) fn.Impl {
	part := func(field func(urlParts) (string, bool), text string) (string, error) {
		u, ok := cutURL(text)
		if !ok && c.Env.Mode == plan.ANSI {
			return "", sqlerr.New("INVALID_URL", "'%s' is not a URL.", text).
				WithHint("Use try_parse_url to get NULL for such values.")
		}
		if ok && field != nil {
			if part, present := field(u); present {
				return part, nil
			}
		}
		return "", fn.ErrNull
	}
	if len(c.Args) == 2 {
		fieldNamed := func(name string) (func(urlParts) (string, bool), error) { return urlFields[name], nil }
		return fn.Compiled(1, fieldNamed, part)
	}

	queryField := urlFields["QUERY"]
	return fn.Checked3(func(text, name, key string) (string, error) {
		if name != "QUERY" {
			return "", fn.ErrNull
		}
		query, err := part(queryField, text)
		if err != nil {
			return "", err
		}
		for pair := range strings.SplitSeq(query, "&") {
			if len(pair) > len(key) && pair[len(key)] == '=' && strings.HasPrefix(pair, key) {
				return pair[len(key)+1:], nil
			}
		}
		return "", fn.ErrNull
	})
}
