package text

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var encodings = []*fn.Def{
	{
		Name:     "encode",
		Doc:      "A string's bytes in US-ASCII, ISO-8859-1, UTF-8, UTF-16, UTF-16BE, UTF-16LE or UTF-32.",
		Examples: fn.Examples{"hex(encode('é', 'ISO-8859-1'))": "E9"},
		Args:     twoStrings,
		Result:   fn.Returns(types.Binary),
		Impl:     fn.Checked2(encode).Total(),
	},
	{
		Name: "decode",
		Doc: "With two arguments, bytes read as a string in a character set. " +
			"With more, the result that follows the first candidate equal to the first argument, " +
			"or else a last, unpaired one.",
		Examples: fn.Examples{"decode(X'E9', 'ISO-8859-1')": "é", "decode('b', 'a', 10, 'b', 20, 0)": "20"},
		Args:     fn.Args(fn.Any, fn.Repeated(fn.Any)),
		Rewrite: func(s *fn.Site) plan.Expr {
			if len(s.Args) == 2 {
				return s.CallDef(decodeBytes, s.Args...)
			}
			return s.Let(s.Args[0], func(subject plan.Expr) plan.Expr {
				branches := slices.Clone(s.Args[1:])
				for i := 0; i+1 < len(branches); i += 2 {
					branches[i] = s.Call("<=>", subject, branches[i])
				}
				if len(branches)%2 == 0 {
					branches = append(branches, plan.Lit(nil, types.String))
				}
				return s.Call("when", branches...)
			})
		},
	},
	{
		Name:     "base64",
		Doc:      "Bytes in Base64, in lines of 76 characters.",
		Examples: fn.Examples{"base64('tea')": "dGVh"},
		Args:     fn.Args(types.Binary),
		Result:   fn.Returns(types.String),
		Impl: fn.Row1(func(s string) string {
			encoded := base64.StdEncoding.AppendEncode(nil, []byte(s))
			lines := slices.Collect(slices.Chunk(encoded, 76))
			return string(bytes.Join(lines, []byte("\r\n")))
		}),
	},
	{
		Name:     "unbase64",
		Doc:      "The bytes that Base64 text stands for. Characters outside its alphabet are passed over.",
		Examples: fn.Examples{"unbase64('dGVh')": "tea"},
		Args:     oneString,
		Result:   fn.Returns(types.Binary),
		Impl:     fn.Checked1(unbase64).Total(),
	},
	{
		Name:     "hex",
		Doc:      "A whole number, or the bytes of a string, in hexadecimal.",
		Examples: fn.Examples{"hex(255)": "FF", "hex('Az')": "417A"},
		Args:     fn.Args(fn.OneOf(types.Long, types.Binary, types.String)),
		Result:   stringLike(0),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			if c.Args[0].Type().Kind == types.LongKind {
				return fn.Row1(func(n int64) string { return strings.ToUpper(strconv.FormatUint(uint64(n), 16)) })
			}
			return fn.Row1(func(s string) string { return strings.ToUpper(hex.EncodeToString([]byte(s))) })
		}),
	},
	{
		Name:     "unhex",
		Doc:      "The bytes that hexadecimal text stands for, or NULL if it is not that.",
		Examples: fn.Examples{"unhex('417A')": "Az", "unhex('4G')": "NULL"},
		Args:     oneString,
		Result:   fn.Returns(types.Binary),
		Impl: fn.Checked1(func(s string) (string, error) {
			if decoded, err := unhex(s); err == nil {
				return decoded, nil
			}
			return "", fn.ErrNull
		}).Safe(),
	},
	toBinary,
	toBinary.Trying("try_to_binary", "to_binary, with NULL for text that is not in the format.",
		fn.Examples{"try_to_binary('4G')": "NULL"}),
}

// stringLike is the Result of a function that gives a string, collated as argument i is if that is one.
func stringLike(i int) fn.Result {
	return func(s *fn.Site) *types.Type { return types.Collated(s.Type(i).Collation) }
}

var decodeBytes = &fn.Def{
	Name:   "decode",
	Args:   fn.Args(types.Binary, types.String),
	Result: fn.Returns(types.String),
	Impl:   fn.Checked2(decode).Total(),
}

var charsets = map[string]encoding.Encoding{
	"US-ASCII": unicode.UTF8, "UTF-8": unicode.UTF8, "ISO-8859-1": charmap.ISO8859_1,
	"UTF-16":   unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-32":   utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

func findCharset(name string) (encoding.Encoding, error) {
	if charset, ok := charsets[strings.ToUpper(name)]; ok {
		return charset, nil
	}
	return nil, sqlerr.New("INVALID_PARAMETER_VALUE.CHARSET", "'%s' is not one of the character sets %s.",
		name, strings.Join(slices.Sorted(maps.Keys(charsets)), ", "))
}

func malformed(charset string) error {
	return sqlerr.New("MALFORMED_CHARACTER_CODING", "The text has a character that %s lacks.", charset)
}

func encode(s, name string) (string, error) {
	charset, err := findCharset(name)
	if err != nil || s == "" {
		return "", err
	}
	encoded, err := charset.NewEncoder().String(s)
	if err != nil || strings.EqualFold(name, "US-ASCII") && !isASCII(s) {
		return "", malformed(name)
	}
	return encoded, nil
}

func decode(s, name string) (string, error) {
	charset, err := findCharset(name)
	if err != nil {
		return "", err
	}
	decoded, err := charset.NewDecoder().String(s)
	// The decoders put U+FFFD for what they cannot read, which then does not encode back to the same bytes.
	if strings.ContainsRune(decoded, utf8.RuneError) || strings.EqualFold(name, "US-ASCII") {
		if again, failed := encode(decoded, name); failed != nil || !strings.HasSuffix(again, s) {
			return "", malformed(name)
		}
	}
	return decoded, err
}

func notInFormat(s, format string) error {
	return sqlerr.New("CONVERSION_INVALID_INPUT", "'%s' is not %s.", s, format).
		WithHint("Use try_to_binary to get NULL for such values.")
}

func unhex(s string) (string, error) {
	decoded, err := hex.DecodeString(strings.Repeat("0", len(s)%2) + s)
	if err != nil {
		return "", notInFormat(s, "hexadecimal")
	}
	return string(decoded), nil
}

var (
	outsideBase64 = regexp.MustCompile(`[^A-Za-z0-9+/=]+`)
	spacedPadding = regexp.MustCompile(`=\s`)
)

func unbase64(s string) (string, error) {
	codec := base64.RawStdEncoding
	digits := outsideBase64.ReplaceAllString(s, "")
	if strings.Contains(digits, "=") {
		codec = base64.StdEncoding
	}
	decoded, err := codec.DecodeString(digits)
	if err != nil {
		return "", notInFormat(s, "Base64")
	}
	return string(decoded), nil
}

// binaryFormats are the ways in which to_binary reads text.
var binaryFormats = map[string]func(string) (string, error){
	"hex":   unhex,
	"utf-8": func(s string) (string, error) { return s, nil },
	"utf8":  func(s string) (string, error) { return s, nil },
	"base64": func(s string) (string, error) {
		if outsideBase64.MatchString(strings.Join(strings.Fields(s), "")) || spacedPadding.MatchString(s) {
			return "", notInFormat(s, "Base64")
		}
		return unbase64(s)
	},
}

var toBinary = &fn.Def{
	Name:     "to_binary",
	Doc:      "The bytes that text stands for in the format 'hex', which is the default, 'base64' or 'utf-8'.",
	Examples: fn.Examples{"to_binary('746561')": "tea", "to_binary('dGVh', 'base64')": "tea"},
	Args:     fn.Args(types.String, fn.Optional(fn.Constant(types.String))),
	Result:   fn.Returns(types.Binary),
	Prepare: func(s *fn.Site) error {
		format, ok := fn.LiteralText(s.Args[len(s.Args)-1])
		if ok && len(s.Args) == 2 && s.Env.Mode != plan.Try && binaryFormats[strings.ToLower(format)] == nil {
			return s.Mismatch("INVALID_ARG_VALUE", "the format must be 'hex', 'base64' or 'utf-8'")
		}
		return nil
	},
	Impl: fn.Boxed(func(args []any) (any, error) {
		read := unhex
		if len(args) == 2 {
			read = binaryFormats[strings.ToLower(args[1].(string))]
		}
		if read == nil {
			return nil, nil
		}
		return read(args[0].(string))
	}),
}
