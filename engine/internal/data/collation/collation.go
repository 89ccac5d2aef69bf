// Package collation compares and searches strings under Spark's collations.
package collation

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// Indeterminate is the collation of a string built from others whose collations conflict.
// Such a string can be shown, but not compared.
const Indeterminate = "null"

// Collation is a way of comparing strings. It is safe for concurrent use.
type Collation struct {
	Name                  string
	IgnoresCase           bool
	IgnoresAccents        bool
	IgnoresTrailingSpaces bool
	Linguistic            bool         // follows the Unicode collation algorithm
	language              language.Tag // whose rules it follows, if any's
	tailoring             tailoring
	scripts               func() scriptOrder // nil for Unicode's order of scripts
	collators             sync.Pool
}

var known sync.Map // of *Collation, by name

// Of returns the collation with a name in its normal spelling. The empty name is UTF8_BINARY.
func Of(name string) *Collation {
	if c, ok := known.Load(name); ok {
		return c.(*Collation)
	}

	c := &Collation{Name: name}
	locale := name
	locale, c.IgnoresTrailingSpaces = strings.CutSuffix(locale, "_RTRIM")
	locale, c.IgnoresAccents = strings.CutSuffix(locale, "_AI")
	locale, c.IgnoresCase = strings.CutSuffix(locale, "_CI")

	switch locale {
	case "", "UTF8_BINARY", Indeterminate:
	case "UTF8_LCASE":
		c.IgnoresCase = true
	default:
		c.Linguistic = true
		if locale != "UNICODE" {
			c.language = tagOf(locale)
		}
		c.tailoring, _ = tailoringOf(locale)
		if first := strings.Fields(c.tailoring.scripts); len(first) > 0 {
			c.scripts = sync.OnceValue(func() scriptOrder { return newScriptOrder(c.newCollator(), first) })
		}
		c.collators.New = func() any { return c.newCollator() }
	}

	known.Store(name, c)
	return c
}

func (c *Collation) newCollator() *collate.Collator {
	rules := c.language
	if c.tailoring.rules != "" {
		rules = language.Make(c.tailoring.rules)
	}
	switch {
	case c.IgnoresAccents:
		return collate.New(rules, collate.Loose)
	case c.IgnoresCase:
		return collate.New(rules, collate.IgnoreCase)
	default:
		return collate.New(rules)
	}
}

// IsBinary reports whether strings are equal only when their bytes are.
func (c *Collation) IsBinary() bool { return c.bytewise() && !c.IgnoresTrailingSpaces }

func (c *Collation) bytewise() bool { return !c.Linguistic && !c.IgnoresCase }

// Trim removes the trailing spaces that c ignores.
func (c *Collation) Trim(s string) string {
	if c.IgnoresTrailingSpaces {
		return strings.TrimRight(s, " ")
	}
	return s
}

// Key returns bytes that compare, and are equal, as s does under c.
func (c *Collation) Key(s string) string { return c.untrimmedKey(c.Trim(s)) }

// Compare orders two strings.
func (c *Collation) Compare(a, b string) int { return strings.Compare(c.Key(a), c.Key(b)) }

func (c *Collation) untrimmedKey(s string) string {
	switch {
	case c.Linguistic:
		return c.linguisticKey(s)
	case c.IgnoresCase:
		return strings.ToLower(caseExceptions.Replace(s))
	default:
		return s
	}
}

// caseExceptions are the letters that UTF8_LCASE does not fold one to one.
var caseExceptions = strings.NewReplacer("İ", "i\u0307", "ς", "σ")

func (c *Collation) linguisticKey(s string) string {
	collator := c.collators.Get().(*collate.Collator)
	defer c.collators.Put(collator)

	if c.tailoring.upperFirst {
		s = strings.Map(otherCase, s)
	}
	key := collator.KeyFromString(new(collate.Buffer), s)
	if c.scripts != nil {
		key = c.scripts().apply(key)
	}

	if c.IgnoresAccents && !c.IgnoresCase {
		// The collator cannot drop accents and keep case, so case follows as a level of its own.
		key = append(key, 0, 0)
		for _, r := range s {
			if unicode.IsUpper(r) {
				key = append(key, 2)
			} else if !unicode.IsMark(r) {
				key = append(key, 1)
			}
		}
	}
	return string(key)
}

// otherCase leaves alone a letter, such as İ, that would not come back from its other case.
func otherCase(r rune) rune {
	switch upper, lower := unicode.ToUpper(r), unicode.ToLower(r); {
	case unicode.Is(unicode.Georgian, r): // its capitals are newer than the collator's tables
		return r
	case r == upper && unicode.ToUpper(lower) == r:
		return lower
	case r == lower && unicode.ToLower(upper) == r:
		return upper
	default:
		return r
	}
}
