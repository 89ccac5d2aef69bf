package text

import (
	"unicode/utf8"

	"matchbook/engine/internal/run/cast"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/sqlerr"
	"matchbook/engine/types"
)

var validators = []*fn.Def{
	{
		Name:     "is_valid_utf8",
		Doc:      "Whether a string's bytes are well-formed UTF-8.",
		Examples: fn.Examples{"is_valid_utf8(X'C3A9')": "true", "is_valid_utf8(X'C3')": "false"},
		Args:     oneString,
		Result:   fn.Returns(types.Boolean),
		Impl:     fn.Row1(utf8.ValidString),
	},
	{
		Name:     "make_valid_utf8",
		Doc:      "A string with U+FFFD in place of each malformed sequence of bytes.",
		Examples: fn.Examples{"hex(make_valid_utf8(X'41FF'))": "41EFBFBD"},
		Args:     oneString,
		Result:   fn.SameAs(0),
		Impl:     fn.Row1(cast.ValidUTF8),
	},
	validateUTF8,
	validateUTF8.Trying("try_validate_utf8", "A string if it is well-formed UTF-8, and otherwise NULL.",
		fn.Examples{"try_validate_utf8(X'C3')": "NULL"}),
}

var validateUTF8 = &fn.Def{
	Name:     "validate_utf8",
	Doc:      "A string if it is well-formed UTF-8, and otherwise an error.",
	Examples: fn.Examples{"validate_utf8(X'C3A9')": "é"},
	Args:     oneString,
	Result:   fn.SameAs(0),
	Impl: fn.Checked1(func(s string) (string, error) {
		if !utf8.ValidString(s) {
			return "", sqlerr.New("INVALID_UTF8_STRING", "The bytes %X are not well-formed UTF-8.", s)
		}
		return s, nil
	}).Total(),
}
