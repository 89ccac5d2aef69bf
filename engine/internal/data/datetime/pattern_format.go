package datetime

import (
	"slices"
	"time"
)

// moment is what a pattern can print.
type moment struct {
	instant, offset, clock int64
	zone                   *time.Location
	date                   int32
	year, month, day       int
	beforeEra              bool
}

// Format spells an instant as zone's clocks show it. For a local time or a date's midnight, pass UTC.
func (p *Pattern) Format(instant int64, zone *time.Location) string {
	return string(p.Append(make([]byte, 0, 40), instant, zone))
}

// Append appends what Format returns.
func (p *Pattern) Append(b []byte, instant int64, zone *time.Location) []byte {
	m := moment{instant: instant, zone: zone, offset: Offset(instant, zone)}
	m.date, m.clock = Split(instant + m.offset)
	if longer, ok := p.layout.appendLocal(b, m.date, m.clock); ok {
		return longer
	}
	m.year, m.month, m.day = Civil(m.date)
	if p.hasEra && m.year <= 0 {
		m.year = 1 - m.year
		m.beforeEra = true
	}
	if p.legacy != nil {
		return m.appendLegacy(b, p.parts)
	}
	return m.appendParts(b, p.parts)
}

func (m *moment) appendParts(b []byte, parts []part) []byte {
	for i := range parts {
		switch p := &parts[i]; {
		case p.kind == literalPart:
			b = append(b, p.literal...)
		case p.kind == optionalPart:
			b = m.appendParts(b, p.optional)
		case p.kind == zonePart:
			b = m.appendZone(b, *p)
		case p.kind == wordPart:
			b = append(b, p.names[m.field(p.letter)-p.firstValue()]...)
		case p.kind == fractionPart:
			b = append(appendPadded(b, m.clock%Second, 6), "000"...)[:len(b)+p.count]
		case p.letter == 'y' && p.count == 2:
			b = appendPadded(b, int64(max(m.year, -m.year)%100), 2)
		default:
			start := len(b)
			b = appendPadded(b, int64(m.field(p.letter)), p.count)
			if p.letter == 'y' && p.count >= 4 && m.year > 0 && len(b)-start > p.count {
				b = slices.Insert(b, start, '+')
			}
		}
	}
	return b
}

func (m *moment) field(letter byte) int {
	hour := int(m.clock / Hour)
	switch letter {
	case 'G':
		if m.beforeEra {
			return 0
		}
		return 1
	case 'y':
		return m.year
	case 'Q', 'q':
		return (m.month + 2) / 3
	case 'M', 'L':
		return m.month
	case 'D':
		return DayOfYear(m.date)
	case 'd':
		return m.day
	case 'E':
		return int(Weekday(m.date))
	case 'F':
		return (m.day-1)%7 + 1
	case 'a':
		return hour / 12
	case 'H':
		return hour
	case 'k':
		return (hour+23)%24 + 1
	case 'K':
		return hour % 12
	case 'h':
		return (hour+11)%12 + 1
	case 'm':
		return int(m.clock / Minute % 60)
	default:
		return int(m.clock / Second % 60)
	}
}

// words are the short and the full names of a field's values.
type words struct{ short, full []string }

func abbreviated(full ...string) words {
	w := words{full: full}
	for _, name := range full {
		w.short = append(w.short, name[:3])
	}
	return w
}

var (
	monthWords = abbreviated("January", "February", "March", "April", "May", "June",
		"July", "August", "September", "October", "November", "December")
	quarterWords = words{
		[]string{"Q1", "Q2", "Q3", "Q4"}, []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"},
	}
	letterWords = map[byte]words{
		'M': monthWords, 'L': monthWords, 'Q': quarterWords, 'q': quarterWords,
		'E': abbreviated("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"),
		'G': {[]string{"BC", "AD"}, []string{"Before Christ", "Anno Domini"}},
		'a': {short: []string{"AM", "PM"}},
	}
)

// firstValue is the value of the first of p's names: months and quarters count from one.
func (p *part) firstValue() int {
	if p.letter == 'G' || p.letter == 'E' || p.letter == 'a' {
		return 0
	}
	return 1
}

// canonical rewrites Z, whose counts are synonyms of other letters.
func (p *part) canonical() part {
	switch {
	case p.letter != 'Z':
		return *p
	case p.count == 4:
		return part{letter: 'O', count: 4}
	case p.count == 5:
		return part{letter: 'X', count: 5}
	default:
		return part{letter: 'x', count: 2}
	}
}

func (m *moment) appendZone(b []byte, p part) []byte {
	p = p.canonical()
	switch {
	case p.letter == 'V':
		return append(b, m.zone.String()...)
	case p.letter == 'z':
		return append(b, zoneName(m.instant, m.zone, p.count == 4)...)
	case p.letter == 'X' && m.offset == 0:
		return append(b, 'Z')
	case p.letter != 'O':
		return appendOffset(b, m.offset, p.count)
	case m.offset == 0:
		return append(b, "GMT"...)
	}

	offset := appendOffset(nil, m.offset, 5)
	if p.count == 1 {
		if m.offset%Hour == 0 {
			offset = offset[:3]
		}
		if offset[1] == '0' {
			offset = slices.Delete(offset, 1, 2)
		}
	}
	return append(append(b, "GMT"...), offset...)
}

// appendOffset writes the style of x, xx ... xxxxx: +01[30], +0130, +01:30, +0130[15], +01:30[:15].
func appendOffset(b []byte, offset int64, style int) []byte {
	sign := byte('+')
	colon := ""
	if offset < 0 {
		sign = '-'
		offset = -offset
	}
	if style == 3 || style == 5 {
		colon = ":"
	}
	b = appendPadded(append(b, sign), offset/Hour, 2)
	if minutes := offset / Minute % 60; style > 1 || minutes != 0 {
		b = appendPadded(append(b, colon...), minutes, 2)
	}
	if seconds := offset / Second % 60; style > 3 && seconds != 0 {
		b = appendPadded(append(b, colon...), seconds, 2)
	}
	return b
}
