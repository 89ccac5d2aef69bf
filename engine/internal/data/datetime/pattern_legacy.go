package datetime

import (
	"math"
	"slices"
	"strings"
	"time"

	"matchbook/engine/sqlerr"
)

// A legacy pattern is one of Spark 2's, which are those of Java's SimpleDateFormat. In reading, numbers have any width,
// and what follows the last field is ignored. Weeks begin on Sunday, and a year's first is the one with 1 January.

const legacyWeekLetters = "YwWFu"

// legacy is what a legacy pattern needs beside its parts.
type legacy struct {
	firstYear   int  // of the century in which a year of two digits falls
	hasFraction bool // S counts units of its last digit, and not milliseconds
}

// Legacy compiles legacy patterns.
type Legacy struct {
	Now int64 // a year of two digits is at most 80 before it
	// InFile is set for the options of CSV and JSON, whose SSSSSS is microseconds.
	InFile bool
}

// CompileFormat compiles a pattern for formatting.
func (l Legacy) CompileFormat(text string) (*Pattern, error) {
	c := patternCompiler{scanner: scanner{rest: text}}
	var parts []part
	for c.rest != "" {
		switch next := c.rest[0]; {
		case next|0x20 >= 'a' && next|0x20 <= 'z':
			parts = append(parts, c.legacyRun(next))
		case c.accept('\''):
			parts = append(parts, part{literal: c.quoted()})
		default:
			parts = append(parts, part{literal: c.rest[:1]})
			c.rest = c.rest[1:]
		}
	}
	if c.fault != "" {
		return nil, sqlerr.New(c.class, "'%s' is not a legacy datetime pattern: %s.", text, c.fault)
	}

	for i := 1; i < len(parts); i++ {
		if before := &parts[i-1]; before.kind == numberPart && parts[i].kind == numberPart {
			before.width = before.count
		}
	}
	rules := &legacy{firstYear: time.UnixMicro(l.Now).UTC().Year() - 80, hasFraction: l.InFile}
	return &Pattern{text: text, parts: parts, hasEra: true, legacy: rules}, nil
}

// CompileParse compiles a pattern for parsing.
func (l Legacy) CompileParse(text string) (*Pattern, error) {
	p, err := l.CompileFormat(text)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(p.parts, func(p part) bool { return strings.IndexByte(legacyWeekLetters, p.letter) >= 0 }) {
		return nil, sqlerr.NotImplemented("reading by the pattern '%s', which counts by weeks", text).
			WithHint("The calendar's year is y, and the day of the month is d.")
	}
	return p, nil
}

func (c *patternCompiler) legacyRun(letter byte) part {
	count := 0
	for c.accept(letter) {
		count++
	}
	if strings.IndexByte(spark2Letters, letter) < 0 || letter == 'X' && count > 3 {
		c.fail(malformedPattern, strings.Repeat(string(letter), count)+" has no meaning")
	}

	switch {
	case letter == 'Z' || letter == 'a' || letter == 'G':
		return newField(letter, 1)
	case letter == 'E' || letter == 'z' || letter == 'X' || (letter == 'M' || letter == 'L') && count >= 3:
		return newField(letter, min(count, 4))
	default:
		return part{kind: numberPart, letter: letter, count: count}
	}
}

func (m *moment) appendLegacy(b []byte, parts []part) []byte {
	for i, p := range parts {
		if p.kind != numberPart {
			b = m.appendParts(b, parts[i:i+1])
			continue
		}
		value := m.legacyField(p.letter)
		if (p.letter == 'y' || p.letter == 'Y') && p.count == 2 {
			value %= 100
		}
		b = appendPadded(b, int64(value), p.count)
	}
	return b
}

func (m *moment) legacyField(letter byte) int {
	weekday := int(Weekday(m.date))
	saturday := m.date + int32(6-weekday) // a week belongs to the year in which it ends
	switch letter {
	case 'S':
		return int(m.clock % Second / 1000)
	case 'F':
		return (m.day + 6) / 7
	case 'u':
		return (weekday+6)%7 + 1
	case 'W':
		return (m.day + 12 - weekday) / 7
	case 'w':
		return (DayOfYear(saturday) + 6) / 7
	case 'Y':
		year, _, _ := Civil(saturday)
		return year
	default:
		return m.field(letter)
	}
}

func (l *legacy) scan(text string, parts []part) (written, bool) {
	r := patternParser{scanner: scanner{rest: text}}
	weekday := -1
	for i := 0; i < len(parts) && !r.failed; i++ {
		p := &parts[i]
		if p.kind != literalPart {
			r.rest = strings.TrimLeft(r.rest, " \t")
		}
		switch {
		case p.kind == literalPart:
			rest, found := strings.CutPrefix(r.rest, p.literal)
			r.rest = rest
			r.require(found)
		case p.kind == zonePart:
			r.readLegacyZone(p)
		case p.kind == numberPart:
			r.set(p.letter, l.number(&r.scanner, p))
		case p.letter == 'E':
			weekday = r.eitherWord(p.letter)
		default:
			r.set(p.letter, r.eitherWord(p.letter)+p.firstValue())
		}
	}

	r.require(r.getOr('y', 1) > 0 && r.getOr('S', 0) < int(Second))
	w := written{date: r.resolveDate(), clock: r.resolveClock(), zone: r.zone}
	_, hasDay := r.get('d')
	r.require(weekday < 0 || !hasDay || weekday == int(Weekday(w.date)))
	return w, !r.failed
}

func (l *legacy) number(s *scanner, p *part) int {
	const mostDigits = 9
	digits := min(s.digitsAhead(), mostDigits)
	if p.width > 0 {
		digits = min(digits, p.width)
	}
	value := s.number(1, digits)
	switch {
	case p.letter == 'y' && p.count <= 2 && digits == 2:
		return l.firstYear + (value-l.firstYear%100+100)%100
	case p.letter == 'S' && l.hasFraction:
		return value * int(Second) / int(math.Pow10(min(p.count, mostDigits)))
	case p.letter == 'S':
		return value * 1000
	default:
		return value
	}
}

// eitherWord consumes the full or the short name of a field's value, and returns its position.
func (s *scanner) eitherWord(letter byte) int {
	index := slices.IndexFunc(letterWords[letter].full, s.acceptWord)
	if index < 0 {
		index = slices.IndexFunc(letterWords[letter].short, s.acceptWord)
	}
	s.require(index >= 0)
	return index
}

func (r *patternParser) readLegacyZone(p *part) {
	switch {
	case p.letter == 'X':
		r.readZone(*p)
	case strings.IndexAny(r.rest, "+-") == 0:
		r.readOffset(2, 2)
	default:
		r.readZoneName(true)
	}
}
