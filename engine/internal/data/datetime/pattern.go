package datetime

import (
	"slices"
	"strings"

	"matchbook/engine/sqlerr"
)

// Pattern is a compiled datetime pattern in Java's notation, such as yyyy-MM-dd.
type Pattern struct {
	text   string
	parts  []part
	hasEra bool    // years then count from the era's start, and are never negative
	layout *layout // may be nil
	legacy *legacy // nil unless it is one of Spark 2's
}

// String returns the pattern as it was written.
func (p *Pattern) String() string { return p.text }

// part is a run of one pattern letter, some literal text, or an [optional section].
type part struct {
	kind     partKind
	letter   byte
	count    int
	literal  string
	optional []part

	names    []string // of a wordPart's values
	width    int      // how many digits it always takes, or zero
	reserved int      // digits that it leaves for the fields that follow with nothing in between, as in yyyyMMdd
}

type partKind uint8

const (
	literalPart partKind = iota
	optionalPart
	zonePart
	wordPart
	fractionPart
	numberPart
)

// longestRun gives the letters that a pattern may use, and how often each may repeat.
var longestRun = map[byte]int{
	'G': 4, 'y': 6, 'Q': 4, 'q': 4, 'M': 4, 'L': 4, 'D': 3, 'd': 2, 'E': 4, 'F': 1, 'a': 1,
	'H': 2, 'h': 2, 'K': 2, 'k': 2, 'm': 2, 's': 2, 'S': 9, 'V': 2, 'z': 4, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

const (
	weekLetters       = "YWwuec"
	wordLetters       = "GyMLEQq" // whose overlong runs have an error class of their own
	refusedLetters    = "ABnNp"
	formatOnlyLetters = "EFQq"
	// Spark 2 knew these letters, and patterns made of them alone fail under a class of their own.
	spark2Letters = "GyMdkHmsSEDFwWahKzZYuXL"

	maxOptionalDepth = 64
)

// CompileFormat compiles a pattern for formatting.
func CompileFormat(text string) (*Pattern, error) { return compile(text, refusedLetters) }

// CompileParse compiles a pattern for parsing, which allows fewer letters.
func CompileParse(text string) (*Pattern, error) {
	return compile(text, refusedLetters+formatOnlyLetters)
}

func compile(text, refused string) (*Pattern, error) {
	c := patternCompiler{scanner: scanner{rest: text}, refused: refused, spark2: true}
	parts := c.section(0)
	reserveDigits(parts)
	if c.fault == "" {
		return &Pattern{text: text, parts: parts, hasEra: c.hasEra, layout: newLayout(parts)}, nil
	}
	if c.spark2 {
		c.class = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
	}
	return nil, sqlerr.New(c.class, "'%s' is not a datetime pattern: %s.", text, c.fault).
		WithHint("A typical pattern is yyyy-MM-dd'T'HH:mm:ss.SSS, with plain text in single quotes.")
}

type patternCompiler struct {
	scanner
	refused        string
	hasEra, spark2 bool
	class, fault   string
}

// fail keeps the first fault, unless a later one has a more telling class.
func (c *patternCompiler) fail(class, fault string) {
	if c.fault == "" || c.class == malformedPattern || class == weekBasedPattern {
		c.class = class
		c.fault = fault
	}
}

const (
	malformedPattern = "INVALID_DATETIME_PATTERN.WITH_SUGGESTION"
	weekBasedPattern = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN"
)

func (c *patternCompiler) section(depth int) []part {
	parts := []part{}
	for c.rest != "" {
		switch next := c.rest[0]; {
		case next|0x20 >= 'a' && next|0x20 <= 'z':
			parts = append(parts, c.run(next))
		case c.accept('\''):
			parts = append(parts, part{literal: c.quoted()})
		case depth < maxOptionalDepth && c.accept('['):
			parts = append(parts, part{kind: optionalPart, optional: c.section(depth + 1)})
		case depth > 0 && c.accept(']'):
			return parts
		default:
			if strings.IndexByte("[]{}#", next) >= 0 {
				c.fail(malformedPattern, string(next)+" is reserved")
			}
			parts = append(parts, part{literal: c.rest[:1]})
			c.rest = c.rest[1:]
		}
	}
	return parts
}

func (c *patternCompiler) run(letter byte) part {
	count := 0
	for c.accept(letter) {
		count++
	}

	name := string(letter)
	c.hasEra = c.hasEra || letter == 'G'
	c.spark2 = c.spark2 && strings.Contains(spark2Letters, name) && (letter != 'X' || count <= 3)

	switch longest, known := longestRun[letter]; {
	case strings.Contains(weekLetters, name):
		c.fail(weekBasedPattern, name+" counts by weeks, for which there is extract")
	case strings.Contains(c.refused, name):
		c.fail("INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", name+" cannot be used here")
	case !known:
		c.fail(malformedPattern, name+" has no meaning")
	case count > longest && strings.Contains(wordLetters, name):
		c.fail("INVALID_DATETIME_PATTERN.LENGTH", name+" is repeated too often")
	case count > longest, letter == 'V' && count != 2, letter == 'O' && count != 1 && count != 4:
		c.fail(malformedPattern, strings.Repeat(name, count)+" has no meaning")
	}
	return newField(letter, count)
}

func newField(letter byte, count int) part {
	p := part{kind: numberPart, letter: letter, count: count}
	switch words := letterWords[letter]; {
	case strings.IndexByte("VzOXxZ", letter) >= 0:
		p.kind = zonePart
	case letter == 'S':
		p.kind = fractionPart
	case words.short != nil && count == 4:
		p.kind, p.names = wordPart, words.full
	case words.short != nil && (count >= 3 || p.firstValue() == 0):
		p.kind, p.names = wordPart, words.short
	}
	if letter == 'D' && count == 3 || count == 2 && strings.IndexByte("yMLdHkKhms", letter) >= 0 {
		p.width = count
	}
	return p
}

func reserveDigits(parts []part) {
	reserved := 0
	for i := range slices.Backward(parts) {
		p := &parts[i]
		p.reserved = reserved
		switch {
		case p.kind == fractionPart:
			reserved += p.count
		case p.width > 0:
			reserved += p.width
		default:
			reserved = 0
			reserveDigits(p.optional)
		}
	}
}

// quoted reads literal text after its opening quote. Two quotes stand for one.
func (c *patternCompiler) quoted() string {
	var pieces []string
	for more := true; more; more = c.accept('\'') {
		piece, rest, closed := strings.Cut(c.rest, "'")
		if !closed {
			c.spark2 = false
			c.fail(malformedPattern, "a quote is not closed")
		}
		pieces = append(pieces, piece)
		c.rest = rest
	}
	if text := strings.Join(pieces, "'"); text != "" {
		return text
	}
	return "'"
}
