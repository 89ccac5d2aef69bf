package document

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The grammar is java.net.URI's, which is stricter than net/url's and keeps parts as they are written.
// An authority that is not a well-formed server has no HOST or USERINFO, and an opaque URL has no PATH.

// urlParts is a URL cut at its delimiters. Each part keeps its own, so that one which is absent is empty.
type urlParts struct {
	scheme    string // up to and with the :
	authority string // from the //
	file      string // the path, and the query from the ?
	fragment  string // from the #
	opaque    bool
}

// urlFields are the parts that parse_url knows. Each reports whether the URL has it.
var urlFields = map[string]func(urlParts) (string, bool){
	"PROTOCOL": func(u urlParts) (string, bool) { return strings.CutSuffix(u.scheme, ":") },
	"REF":      func(u urlParts) (string, bool) { return strings.CutPrefix(u.fragment, "#") },
	"FILE":     func(u urlParts) (string, bool) { return u.file, !u.opaque },
	"PATH":     func(u urlParts) (string, bool) { return u.path(), !u.opaque },
	"QUERY":    func(u urlParts) (string, bool) { return strings.CutPrefix(u.file[len(u.path()):], "?") },
	"AUTHORITY": func(u urlParts) (string, bool) {
		authority := strings.TrimPrefix(u.authority, "//")
		return authority, authority != ""
	},
	"USERINFO": func(u urlParts) (string, bool) {
		user, _, ok := u.server()
		return strings.TrimSuffix(user, "@"), ok && user != ""
	},
	"HOST": func(u urlParts) (string, bool) {
		_, host, ok := u.server()
		return host, ok
	},
}

// The kinds of byte in a URL.
const (
	urlLetter = 1 << iota
	urlDigit
	urlHexLetter
	urlInScheme
	urlPlain // allowed anywhere, with nothing more to check
)

var urlBytes = func() (kinds [256]uint8) {
	mark := func(kind uint8, members string) {
		for _, b := range []byte(members) {
			kinds[b] |= kind
		}
	}
	mark(urlLetter|urlInScheme|urlPlain, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	mark(urlDigit|urlInScheme|urlPlain, "0123456789")
	mark(urlHexLetter, "abcdefABCDEF")
	mark(urlInScheme|urlPlain, "+.-")
	mark(urlPlain, "!$&'()*,/:;=?@_~")
	return kinds
}()

// leading returns how many bytes at the start of s are of one of some kinds.
func leading(s string, kinds uint8) int {
	for i := range len(s) {
		if urlBytes[s[i]]&kinds == 0 {
			return i
		}
	}
	return len(s)
}

func cutBefore(s string, delimiter byte) (before, from string) {
	if i := strings.IndexByte(s, delimiter); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

// cutURL reports false for text that is not a URL.
func cutURL(text string) (u urlParts, ok bool) {
	rest := text
	plain := leading(text, urlPlain) == len(text)
	if !plain {
		rest, u.fragment = cutBefore(text, '#')
		if !hasOnlyURLCharacters(text) || strings.Count(u.fragment, "#") > 1 {
			return u, false
		}
	}

	if n := leading(rest, urlInScheme); n < len(rest) && rest[n] == ':' && urlBytes[rest[0]]&urlLetter != 0 {
		u.scheme, rest = rest[:n+1], rest[n+1:]
		u.opaque = rest != "" && rest[0] != '/'
	}
	if u.opaque {
		return u, true
	}

	beforeQuery, _ := cutBefore(rest, '?')
	if strings.HasPrefix(rest, "//") {
		name, _ := cutBefore(beforeQuery[2:], '/')
		u.authority = rest[:2+len(name)]
	} else if segment, _ := cutBefore(beforeQuery, '/'); strings.Contains(segment, ":") {
		return u, false
	}
	u.file = rest[len(u.authority):]
	return u, plain || u.hasBracketsInPlace()
}

func hasOnlyURLCharacters(s string) bool {
	for s = s[leading(s, urlPlain):]; s != ""; s = s[leading(s, urlPlain):] {
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		switch {
		case r == '%' && leading(s[:min(len(s), 2)], urlDigit|urlHexLetter) == 2:
		case r == '#', r == '[', r == ']':
		case r < utf8.RuneSelf, unicode.In(r, unicode.Z, unicode.Cc):
			return false
		}
	}
	return true
}

// hasBracketsInPlace reports whether those before the query are all in a well-formed server.
func (u urlParts) hasBracketsInPlace() bool {
	_, _, isServer := u.server()
	return !strings.ContainsAny(u.path(), "[]") && (isServer || !strings.ContainsAny(u.authority, "[]"))
}

func (u urlParts) path() string {
	path, _ := cutBefore(u.file, '?')
	return path
}

// server reads the authority as [user@]host[:port]. The user keeps its @.
func (u urlParts) server() (user, host string, ok bool) {
	host = strings.TrimPrefix(u.authority, "//")
	at := strings.IndexByte(host, '@')
	user, host = host[:at+1], host[at+1:]

	end := len(host)
	for end > 0 && urlBytes[host[end-1]]&urlDigit != 0 {
		end--
	}
	if end > 0 && host[end-1] == ':' {
		host = host[:end-1]
	}
	return user, host, isHostName(host) || isIPv4(host) || isIPv6(host)
}

// isHostName takes labels of letters, digits and inner hyphens. The last of several begins with a letter.
func isHostName(host string) bool {
	host = strings.TrimSuffix(host, ".")
	label := 0 // where the latest begins
	for i := range len(host) {
		switch c := host[i]; {
		case urlBytes[c]&(urlLetter|urlDigit) != 0:
		case i == label:
			return false
		case c == '.' && host[i-1] != '-':
			label = i + 1
		case c != '-':
			return false
		}
	}
	return label < len(host) && host[len(host)-1] != '-' && (label == 0 || urlBytes[host[label]]&urlLetter != 0)
}

func isIPv4(host string) bool {
	for number := range strings.SplitSeq(host, ".") {
		if number == "" || leading(number, urlDigit) < len(number) {
			return false
		}
	}
	return strings.Count(host, ".") == 3
}

func isIPv6(host string) bool {
	return len(host) > 2 && host[0] == '[' && strings.TrimLeft(host[1:], "0123456789abcdefABCDEF:.") == "]"
}
