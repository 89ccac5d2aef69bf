package text

import (
	"context"
	"regexp"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"matchbook/engine/internal/compile/plan"
	"matchbook/engine/internal/run/function/fn"
	"matchbook/engine/types"
)

var words = []*fn.Def{
	{
		Name: "levenshtein",
		Doc: "How many characters must be inserted, removed or changed to turn one string into another; " +
			"-1 if more than a limit.",
		Examples:  fn.Examples{"levenshtein('flaw', 'lawn')": "2", "levenshtein('flaw', 'lawn', 1)": "-1"},
		Args:      fn.Args(types.String, types.String, fn.Optional(types.Int)),
		Collation: fn.Carries,
		Result:    fn.Returns(types.Int),
		Impl: fn.Interruptible(func(ctx context.Context, c *plan.Call) fn.Impl {
			d := &editDistance{ctx: ctx}
			if len(c.Args) == 2 {
				return fn.Row2(d.between)
			}
			return fn.Row3(func(a, b string, limit int32) int32 {
				if distance := d.between(a, b); distance <= limit {
					return distance
				}
				return -1
			})
		}),
	},
	{
		Name:     "soundex",
		Doc:      "A letter and three digits that are the same for English names that sound alike.",
		Examples: fn.Examples{"soundex('Rupert')": "R163"},
		Args:     fn.Args(fn.ExactText),
		Result:   fn.Returns(types.String),
		Impl:     fn.Append1(appendSoundex),
	},
	{
		Name:     "sentences",
		Doc:      "The words of each sentence of a text. A language and a country may follow, and change nothing.",
		Examples: fn.Examples{"sentences('It rains. Stay in!')": `[["It","rains"],["Stay","in"]]`},
		Args:     fn.Args(types.String, fn.Default(types.String, fn.Text("")), fn.Default(types.String, fn.Text(""))),
		Result:   func(s *fn.Site) *types.Type { return types.Array(types.Array(s.Type(0), false), false) },
		Impl: fn.Interruptible(func(ctx context.Context, _ *plan.Call) fn.Impl {
			return fn.BoxedWithNulls(func(args []any) (any, error) {
				if text, ok := args[0].(string); ok {
					return sentences(ctx, text), nil
				}
				return nil, nil
			})
		}).Safe(),
	},
	{
		Name:     "luhn_check",
		Doc:      "Whether a string of digits has a correct Luhn check digit, as card numbers do.",
		Examples: fn.Examples{"luhn_check('1230')": "true", "luhn_check('1231')": "false"},
		Args:     oneString,
		Result:   fn.Returns(types.Boolean),
		Impl:     fn.Row1(luhn),
	},
	{
		Name: "mask",
		Doc: "A string with its capitals, small letters, " +
			"digits and other characters each replaced by one character, or kept for NULL.",
		Examples: fn.Examples{"mask('Pin: 4711')": "Xxx: nnnn", "mask('Pin: 4711', NULL, NULL, '#')": "Pin: ####"},
		Args: fn.Args(
			fn.Keyword("str", fn.ExactText),
			maskCharacter("upperChar", fn.Text("X")), maskCharacter("lowerChar", fn.Text("x")),
			maskCharacter("digitChar", fn.Text("n")), maskCharacter("otherChar", fn.Null())),
		Prepare: func(s *fn.Site) error {
			for i := 1; i < len(s.Args); i++ {
				if replacement, ok := s.Value(i).(string); ok && utf8.RuneCountInString(replacement) != 1 {
					return s.Mismatch("INPUT_SIZE_NOT_ONE", "argument %d must be one character", i+1)
				}
			}
			return nil
		},
		Collation: fn.Carries,
		Result:    fn.SameAs(0),
		Impl:      mask,
	},
}

func appendSoundex(sound []byte, s string) []byte {
	// The codes of A to Z. A vowel, 0, parts equal codes; H and W, 7, do not.
	const codes = "01230127022455012623017202"
	codeOf := func(b byte) byte {
		if letter := b&^0x20 - 'A'; letter < 26 {
			return codes[letter]
		}
		return 0
	}

	if s == "" || codeOf(s[0]) == 0 {
		return append(sound, s...)
	}

	end := len(sound) + 4
	sound = append(sound, s[0]&^0x20)
	last := codeOf(s[0])
	for i := 1; i < len(s) && len(sound) < end; i++ {
		code := codeOf(s[i])
		if code == '7' {
			continue
		}
		if code > '0' && code != last {
			sound = append(sound, code)
		}
		last = code
	}
	return append(sound, "000"...)[:end]
}

// wordSyntax keeps together what Java does: 1,000.50, didn't, e-mail and A4, but not 1-2.
var wordSyntax = regexp.MustCompile(`(?:\pN+(?:[.,']\pN+)*[%‰¢]?|[\pL\pM]+(?:[-_'.][\pL\pM]+)*)+`)

func sentences(ctx context.Context, text string) []any {
	all := []any{}
	for state := -1; text != "" && ctx.Err() == nil; {
		var sentence string
		sentence, text, state = uniseg.FirstSentenceInString(text, state)
		all = append(all, fn.Strings(wordSyntax.FindAllString(sentence, -1)))
	}
	return all
}

func luhn(s string) bool {
	sum := 0
	for i := range len(s) {
		digit := int(s[len(s)-1-i] - '0')
		if digit > 9 {
			return false
		}
		digit <<= i % 2
		sum += digit/10 + digit%10
	}
	return s != "" && sum%10 == 0
}

func maskCharacter(name string, otherwise plan.Expr) fn.Param {
	return fn.Keyword(name, fn.Default(fn.Constant(fn.ExactText), otherwise))
}
