package text

import (
	"encoding/base64"
	"encoding/hex"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/data/vec"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

// Bytes as text: hexadecimal and Base64.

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
	Impl: fn.PerCall(func(c *plan.Call) fn.Impl {
		format := "hex"
		if len(c.Args) == 2 {
			format, _ = fn.LiteralText(c.Args[1])
		}
		if read := binaryFormats[strings.ToLower(format)]; read != nil {
			return decoding(read)
		}
		return fn.Checked1(func(string) (string, error) { return "", fn.ErrNull })
	}),
}

// decoder appends the bytes that text stands for.
type decoder func(b []byte, s string) ([]byte, error)

// binaryFormats are the ways in which to_binary reads text.
var binaryFormats = map[string]decoder{
	"hex": func(b []byte, s string) ([]byte, error) {
		b, ok := appendUnhex(b, s)
		if !ok {
			return b, notInFormat(s, "hexadecimal")
		}
		return b, nil
	},
	"utf-8": appendAsItIs,
	"utf8":  appendAsItIs,
	"base64": func(b []byte, s string) ([]byte, error) {
		if !isAllBase64(s) && (!isAllBase64(strings.Join(strings.Fields(s), "")) || spacedPadding.MatchString(s)) {
			return b, notInFormat(s, "Base64")
		}
		return appendUnbase64(b, s)
	},
}

func decoding(decode decoder) fn.Impl {
	return fn.PerCall(func(*plan.Call) fn.Impl {
		var scratch fn.Scratch
		return fn.Checked1(func(s string) (string, error) {
			b, err := decode(scratch.Empty(), s)
			return scratch.Text(b), err
		})
	})
}

func notInFormat(s, format string) error {
	return sqlerr.New("CONVERSION_INVALID_INPUT", "'%s' is not %s.", s, format).
		WithHint("Use try_to_binary to get NULL for such values.")
}

func appendAsItIs(b []byte, s string) ([]byte, error) { return append(b, s...), nil }

const hexDigits = "0123456789ABCDEF"

func appendHex(b []byte, s string) []byte {
	b = vec.Reserve(b, 2*len(s))
	for i := range len(s) {
		b = append(b, hexDigits[s[i]>>4], hexDigits[s[i]&0xf])
	}
	return b
}

func appendHexNumber(b []byte, n int64) []byte {
	for shift := (bits.Len64(uint64(n)|1) - 1) &^ 3; shift >= 0; shift -= 4 {
		b = append(b, hexDigits[n>>shift&0xf])
	}
	return b
}

func appendUnhex(b []byte, s string) ([]byte, bool) {
	if len(s)%2 == 1 {
		s = "0" + s
	}
	b, err := hex.AppendDecode(b, vec.Raw(s))
	return b, err == nil
}

func appendBase64(b []byte, s string) []byte {
	const bytesPerLine = 76 / 4 * 3
	for ; len(s) > bytesPerLine; s = s[bytesPerLine:] {
		b = append(base64.StdEncoding.AppendEncode(b, vec.Raw(s[:bytesPerLine])), '\r', '\n')
	}
	return base64.StdEncoding.AppendEncode(b, vec.Raw(s))
}

var spacedPadding = regexp.MustCompile(`=\s`)

var inBase64 = func() (members [256]bool) {
	for _, b := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=") {
		members[b] = true
	}
	return members
}()

func outsideBase64(b byte) bool { return !inBase64[b] }

func isAllBase64(s string) bool { return !slices.ContainsFunc(vec.Raw(s), outsideBase64) }

func appendUnbase64(b []byte, s string) ([]byte, error) {
	digits := vec.Raw(s)
	if !isAllBase64(s) {
		digits = slices.DeleteFunc([]byte(s), outsideBase64)
	}
	codec := base64.RawStdEncoding
	if strings.Contains(s, "=") {
		codec = base64.StdEncoding
	}
	b, err := codec.AppendDecode(b, digits)
	if err != nil {
		return b, notInFormat(s, "Base64")
	}
	return b, nil
}
