package regex

import (
	"strings"
	"sync"
	"unicode"
)

// namedClass returns the class that Java's \p{name} stands for.
func (t *translator) namedClass(name string) runeSet {
	var set runeSet
	switch key, value, keyed := strings.Cut(name, "="); {
	case keyed && isAnyOf(key, "sc", "script"):
		set = script(value)
	case keyed && isAnyOf(key, "gc", "general_category"):
		set = t.flags.category(value)
	case keyed && isAnyOf(key, "blk", "block"):
		return t.block(value)
	case strings.HasPrefix(name, "In"):
		return t.block(name[2:])
	case strings.HasPrefix(name, "Is"):
		set = firstKnown(t.flags.property(name[2:]), t.flags.category(name[2:]), script(name[2:]))
	case t.flags.has(unicodeClasses) && posixClasses[name] != nil:
		set = t.flags.property(name)
	default:
		set = t.flags.category(name)
	}
	if set == nil && strings.HasPrefix(name, "java") {
		t.lack("the class " + name)
	} else if set == nil {
		t.fail(name + " is no known class of characters")
	}
	return set
}

func isAnyOf(word, short, long string) bool {
	return strings.EqualFold(word, short) || strings.EqualFold(word, long)
}

func firstKnown(sets ...runeSet) runeSet {
	for _, set := range sets {
		if set != nil {
			return set
		}
	}
	return nil
}

var (
	asciiLetters = runeSet{{'A', 'Z'}, {'a', 'z'}}
	asciiDigits  = runeSet{{'0', '9'}}
	asciiHex     = runeSet{{'0', '9'}, {'A', 'F'}, {'a', 'f'}}
)

// posixClasses are ASCII only, unless (?U) makes them the properties of the same names.
var posixClasses = map[string]runeSet{
	"Lower": {{'a', 'z'}}, "Upper": {{'A', 'Z'}}, "Alpha": asciiLetters,
	"Digit": asciiDigits, "XDigit": asciiHex, "Alnum": union(asciiLetters, asciiDigits),
	"Punct": {{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}, "Graph": {{'!', '~'}}, "Print": {{' ', '~'}},
	"Blank": setOf(" \t"), "Space": setOf(" \t\n\v\f\r"), "Cntrl": {{0, 0x1f}, {0x7f, 0x7f}},
}

// javaMethods gives, for the classes named after methods of java.lang.Character, the property that they test.
var javaMethods = map[string]string{
	"javaLowerCase": "Lowercase", "javaUpperCase": "Uppercase", "javaTitleCase": "Titlecase",
	"javaAlphabetic": "Alphabetic", "javaIdeographic": "Ideographic", "javaDigit": "Digit",
	"javaLetter": "Letter", "javaDefined": "Assigned", "javaISOControl": "Control",
}

// category returns the class whose name needs no prefix, or nil. Under (?i), a class of one case has them all.
func (f flags) category(name string) runeSet {
	switch {
	case f.has(ignoreCase) && (name == "Lower" || name == "Upper"):
		return asciiLetters
	case f.has(ignoreCase) && (name == "Ll" || name == "Lu" || name == "Lt"):
		return tableSet(unicode.LC)
	case unicode.Categories[name] != nil:
		return tableSet(unicode.Categories[name])
	case javaMethods[name] != "":
		return f.property(javaMethods[name])
	}
	switch name {
	case "ASCII":
		return runeSet{{0, unicode.MaxASCII}}
	case "L1":
		return runeSet{{0, unicode.MaxLatin1}}
	case "all":
		return everyRune
	case "LD", "javaLetterOrDigit":
		return tableSet(unicode.L, unicode.Nd)
	case "javaSpaceChar":
		return tableSet(unicode.Z)
	case "javaWhitespace":
		breaking := tableSet(unicode.Z).intersect(setOf("\u00a0\u2007\u202f").complement())
		return union(breaking, runeSet{{'\t', '\r'}, {0x1c, 0x1f}})
	default:
		return posixClasses[name]
	}
}

var (
	lowercase   = lazySet(unicode.Ll, unicode.Other_Lowercase)
	uppercase   = lazySet(unicode.Lu, unicode.Other_Uppercase)
	alphabetic  = lazySet(unicode.L, unicode.Nl, unicode.Other_Alphabetic)
	unicodeWord = lazySet(unicode.L, unicode.Nl, unicode.Other_Alphabetic,
		unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control)
)

func lazySet(tables ...*unicode.RangeTable) func() runeSet {
	return sync.OnceValue(func() runeSet { return tableSet(tables...) })
}

// word returns the class of \w.
func (f flags) word() runeSet {
	if f.has(unicodeClasses) {
		return unicodeWord()
	}
	return union(asciiLetters, asciiDigits, single('_'))
}

// properties are the binary properties of Unicode that are one table each.
var properties = map[string]*unicode.RangeTable{
	"LETTER": unicode.L, "DIGIT": unicode.Nd, "TITLECASE": unicode.Lt, "IDEOGRAPHIC": unicode.Ideographic,
	"PUNCTUATION": unicode.P, "PUNCT": unicode.P, "CONTROL": unicode.Cc, "CNTRL": unicode.Cc,
	"WHITESPACE": unicode.White_Space, "SPACE": unicode.White_Space,
	"JOINCONTROL": unicode.Join_Control, "NONCHARACTERCODEPOINT": unicode.Noncharacter_Code_Point,
}

// property returns a binary property of Unicode, or nil.
func (f flags) property(name string) runeSet {
	name = strings.ToUpper(strings.ReplaceAll(name, "_", ""))
	switch name {
	case "LOWER", "LOWERCASE", "UPPER", "UPPERCASE", "TITLECASE":
		if f.has(ignoreCase) {
			return union(lowercase(), uppercase(), tableSet(unicode.Lt))
		}
	}

	switch name {
	case "LOWER", "LOWERCASE":
		return lowercase()
	case "UPPER", "UPPERCASE":
		return uppercase()
	case "ALPHA", "ALPHABETIC":
		return alphabetic()
	case "ALNUM":
		return union(alphabetic(), tableSet(unicode.Nd))
	case "XDIGIT", "HEXDIGIT":
		return tableSet(unicode.Nd, unicode.Hex_Digit)
	case "WORD":
		return unicodeWord()
	case "BLANK":
		return union(single('\t'), tableSet(unicode.Zs))
	case "ASSIGNED":
		return tableSet(unicode.Cn).complement()
	case "GRAPH":
		return tableSet(unicode.Z, unicode.Cc, unicode.Cs, unicode.Cn).complement()
	case "PRINT":
		return tableSet(unicode.Zl, unicode.Zp, unicode.Cc, unicode.Cs, unicode.Cn).complement()
	}

	if table := properties[name]; table != nil {
		return tableSet(table)
	}
	return nil
}

// script returns the characters of a script, or nil.
func script(name string) runeSet {
	for known, table := range unicode.Scripts {
		if strings.EqualFold(known, name) {
			return tableSet(table)
		}
	}
	return nil
}

// blocks are the blocks of Unicode that patterns name most. Go has no table of them.
var blocks = map[string][2]rune{
	"BASICLATIN": {0, 0x7f}, "LATIN1SUPPLEMENT": {0x80, 0xff},
	"LATINEXTENDEDA": {0x100, 0x17f}, "LATINEXTENDEDB": {0x180, 0x24f},
	"COMBININGDIACRITICALMARKS": {0x300, 0x36f}, "GREEK": {0x370, 0x3ff}, "CYRILLIC": {0x400, 0x4ff},
	"HEBREW": {0x590, 0x5ff}, "ARABIC": {0x600, 0x6ff}, "DEVANAGARI": {0x900, 0x97f}, "THAI": {0xe00, 0xe7f},
	"GENERALPUNCTUATION": {0x2000, 0x206f}, "CURRENCYSYMBOLS": {0x20a0, 0x20cf},
	"HIRAGANA": {0x3040, 0x309f}, "KATAKANA": {0x30a0, 0x30ff}, "CJKUNIFIEDIDEOGRAPHS": {0x4e00, 0x9fff},
	"HANGULSYLLABLES": {0xac00, 0xd7af}, "EMOTICONS": {0x1f600, 0x1f64f},
}

func (t *translator) block(name string) runeSet {
	bounds, known := blocks[strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToUpper(name))]
	if !known {
		t.lack("the block " + name)
	}
	return runeSet{bounds}
}
