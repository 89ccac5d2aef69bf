package document

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"testing"
)

// The grammar of URLs, as regular expressions.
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

func partByGrammar(text, name string) (part string, present, valid bool) {
	for _, form := range []*regexp.Regexp{opaqueURL, hierarchicalURL, relativeURL} {
		if bounds := form.FindStringSubmatchIndex(text); bounds != nil && !neverInURL.MatchString(text) {
			if group := form.SubexpIndex(name); group >= 0 && bounds[2*group] >= 0 {
				return text[bounds[2*group]:bounds[2*group+1]], true, true
			}
			return "", false, true
		}
	}
	return "", false, false
}

func TestURLsAreCutAsTheirGrammarSays(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	starts := []string{"", "http://", "http://", "//", "a+b:", "x://me@"}
	pieces := []string{
		"a", "org", "b-c", ".", ".", "1", "10.0.0.1", "-", "_", "/", "/", ":", ":80", "@", "?", "#", "[", "]", "[::1]",
		"%", "%2f", "é", "=", "&", " ", "\u00a0", "\xff",
	}
	for range 30_000 {
		text := starts[r.IntN(len(starts))]
		for range r.IntN(7) {
			text += pieces[r.IntN(len(pieces))]
		}
		u, valid := cutURL(text)
		for name, field := range urlFields {
			got, present := field(u)
			want, wantPresent, wantValid := partByGrammar(text, name)
			if valid != wantValid || valid && (present != wantPresent || present && got != want) {
				t.Fatalf("the %s of %q is %q, %t, %t; want %q, %t, %t",
					name, text, got, present, valid, want, wantPresent, wantValid)
			}
		}
	}
}

func TestEscapesAreUndoneAsByTheLibrary(t *testing.T) {
	for _, s := range []string{"", "a+b", "%41%c3%A9z", "%", "a%4", "%4g", "%%41", "%+1", "100%25"} {
		got, ok := appendFormUnescaped(nil, s)
		if want, err := url.QueryUnescape(s); ok != (err == nil) || ok && string(got) != want {
			t.Errorf("%s gives %q, %t; want %q, %v", s, got, ok, want, err)
		}
	}
}
