package document

import (
	"net/url"
	"regexp"
	"strings"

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
		Impl:     fn.Row1(func(s string) string { return javaEscapes.Replace(url.QueryEscape(s)) }),
	},
}

// javaEscapes are where Java's URLEncoder differs from Go's.
var javaEscapes = strings.NewReplacer("%2A", "*", "~", "%7E")

var urlDecode = &fn.Def{
	Name:     "url_decode",
	Doc:      "A string with the escapes of a web form's query undone.",
	Examples: fn.Examples{"url_decode('tea+%26+caf%C3%A9')": "tea & café"},
	Args:     fn.Args(types.String),
	Result:   fn.SameAs(0),
	Impl: fn.Checked1(func(s string) (string, error) {
		decoded, err := url.QueryUnescape(s)
		if err != nil {
			return "", sqlerr.New("CANNOT_DECODE_URL", "'%s' has a %% without two hexadecimal digits.", s)
		}
		return cast.ValidUTF8(decoded), nil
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
	Impl: fn.Boxed(func(args []any) (any, error) {
		if len(args) == 3 && args[1] != "QUERY" {
			return nil, nil
		}
		part, err := urlPart(args[0].(string), args[1].(string))
		if part == nil || len(args) == 2 {
			return part, err
		}
		for pair := range strings.SplitSeq(part.(string), "&") {
			if value, ok := strings.CutPrefix(pair, args[2].(string)+"="); ok {
				return value, nil
			}
		}
		return nil, nil
	}).NullUnlessANSI(),
}

// The grammar is java.net.URI's, which is stricter than net/url's and keeps parts as they are written.
// An authority that is not a well-formed server has no HOST or USERINFO, and an opaque URL has no PATH.
const (
	label    = `[[:alnum:]](?:[[:alnum:]-]*[[:alnum:]])?`
	hostname = `(?:` + label + `\.)+[[:alpha:]](?:[[:alnum:]-]*[[:alnum:]])?\.?|` + label + `\.?` +
		`|\d+\.\d+\.\d+\.\d+|\[[[:xdigit:]:.]+\]`
	server = `(?:(?P<USERINFO>[^/?#@]*)@)?(?P<HOST>` + hostname + `)(?::\d*)?`
)

var (
	hierarchicalURL = regexp.MustCompile(`^(?:(?P<PROTOCOL>[[:alpha:]][[:alnum:]+.-]*):)?` +
		`(?://(?P<AUTHORITY>` + server + `|[^/?#\[\]]+)?)?` +
		`(?P<FILE>(?P<PATH>(?:/[^?#\[\]]*)?)(?:\?(?P<QUERY>[^#]*))?)(?:#(?P<REF>[^#]*))?$`)
	opaqueURL   = regexp.MustCompile(`^(?P<PROTOCOL>[[:alpha:]][[:alnum:]+.-]*):[^/#][^#]*(?:#(?P<REF>[^#]*))?$`)
	relativeURL = regexp.MustCompile(
		`^(?P<FILE>(?P<PATH>[^:/?#\[\]]+(?:/[^?#\[\]]*)?)(?:\?(?P<QUERY>[^#]*))?)(?:#(?P<REF>[^#]*))?$`)
	neverInURL = regexp.MustCompile("[\\pZ\\p{Cc}\"<>\\\\^`{|}]|%[[:xdigit:]]?(?:[^[:xdigit:]]|$)")
)

func urlPart(text, name string) (any, error) {
	for _, form := range []*regexp.Regexp{opaqueURL, hierarchicalURL, relativeURL} {
		if bounds := form.FindStringSubmatchIndex(text); bounds != nil && !neverInURL.MatchString(text) {
			if group := form.SubexpIndex(name); group >= 0 && bounds[2*group] >= 0 {
				return text[bounds[2*group]:bounds[2*group+1]], nil
			}
			return nil, nil
		}
	}
	return nil, sqlerr.New("INVALID_URL", "'%s' is not a URL.", text).
		WithHint("Use try_parse_url to get NULL for such values.")
}
