package text

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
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
		Impl:     fn.Compiled(1, findCharset, charset.encode).Total(),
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
		Impl:     fn.Append1(appendBase64),
	},
	{
		Name:     "unbase64",
		Doc:      "The bytes that Base64 text stands for. Characters outside its alphabet are passed over.",
		Examples: fn.Examples{"unbase64('dGVh')": "tea"},
		Args:     oneString,
		Result:   fn.Returns(types.Binary),
		Impl:     decoding(appendUnbase64).Total(),
	},
	{
		Name:     "hex",
		Doc:      "A whole number, or the bytes of a string, in hexadecimal.",
		Examples: fn.Examples{"hex(255)": "FF", "hex('Az')": "417A"},
		Args:     fn.Args(fn.OneOf(types.Long, types.Binary, types.String)),
		Result:   stringLike(0),
		Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
			if c.Args[0].Type().Kind == types.LongKind {
				return fn.Append1(appendHexNumber)
			}
			return fn.Append1(appendHex)
		}),
	},
	{
		Name:     "unhex",
		Doc:      "The bytes that hexadecimal text stands for, or NULL if it is not that.",
		Examples: fn.Examples{"unhex('417A')": "Az", "unhex('4G')": "NULL"},
		Args:     oneString,
		Result:   fn.Returns(types.Binary),
		Impl: decoding(func(b []byte, s string) ([]byte, error) {
			b, ok := appendUnhex(b, s)
			if !ok {
				return b, fn.ErrNull
			}
			return b, nil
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
	Impl:   fn.Compiled(1, findCharset, charset.decode).Total(),
}

var charsets = map[string]encoding.Encoding{
	"US-ASCII": unicode.UTF8, "UTF-8": unicode.UTF8, "ISO-8859-1": charmap.ISO8859_1,
	"UTF-16":   unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
	"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"UTF-32":   utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
}

type charset struct {
	encoding.Encoding
	name            string
	asciiOnly       bool
	supersetOfASCII bool
}

func findCharset(name string) (charset, error) {
	canonical := strings.ToUpper(name)
	if known, ok := charsets[canonical]; ok {
		return charset{known, name, canonical == "US-ASCII", known == unicode.UTF8 || known == charmap.ISO8859_1}, nil
	}
	return charset{}, sqlerr.New("INVALID_PARAMETER_VALUE.CHARSET", "'%s' is not one of the character sets %s.",
		name, strings.Join(slices.Sorted(maps.Keys(charsets)), ", "))
}

func (c charset) malformed() error {
	return sqlerr.New("MALFORMED_CHARACTER_CODING", "The text has a character that %s lacks.", c.name)
}

// keeps reports whether s is the same bytes in c as in UTF-8.
func (c charset) keeps(s string) bool {
	return c.supersetOfASCII && vec.IsASCII(s) || c.Encoding == unicode.UTF8 && !c.asciiOnly && utf8.ValidString(s)
}

func (c charset) encode(s string) (string, error) {
	if s == "" || c.keeps(s) {
		return s, nil
	}
	encoded, err := c.NewEncoder().String(s)
	if err != nil || c.asciiOnly {
		return "", c.malformed()
	}
	return encoded, nil
}

func (c charset) decode(s string) (string, error) {
	if c.keeps(s) {
		return s, nil
	}
	decoded, err := c.NewDecoder().String(s)
	// The decoders put U+FFFD for what they cannot read, which then does not encode back to the same bytes.
	if strings.ContainsRune(decoded, utf8.RuneError) || c.asciiOnly {
		if again, failed := c.encode(decoded); failed != nil || !strings.HasSuffix(again, s) {
			return "", c.malformed()
		}
	}
	return decoded, err
}
