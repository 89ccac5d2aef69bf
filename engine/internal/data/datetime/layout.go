package datetime

import (
	"encoding/binary"
	"slices"
	"strings"
)

// layout is a pattern in which each field is a number at a fixed place, such as dd/MM/yyyy HH:mm. It reads and
// writes the usual text of that pattern without a step for each part, and leaves any other to the Pattern.
type layout struct {
	template []byte // the text, with 0 for each digit
	// overflow sets the top bit of a byte that differs from the template's by more than it may, once added to that.
	overflow []byte

	year, month, day, hour, minute, second place
	fraction                               place
	fractionDigits                         int
}

// place is where a field starts in the text, or is absent.
type place int

const absent place = -1

const wordSize = 8

// newLayout returns nil for a pattern that has no layout.
func newLayout(parts []part) *layout {
	l := &layout{
		year: absent, month: absent, day: absent, hour: absent, minute: absent, second: absent, fraction: absent,
	}
	for _, p := range parts {
		if p.kind == literalPart && !strings.ContainsAny(p.literal, "0123456789") {
			l.template = append(l.template, p.literal...)
			l.overflow = append(l.overflow, strings.Repeat("\x7f", len(p.literal))...)
			continue
		}
		field := l.placeOf(p)
		if field == nil || *field != absent {
			return nil
		}
		*field = place(len(l.template))
		if p.kind == fractionPart {
			l.fractionDigits = p.count
		}
		l.template = append(l.template, strings.Repeat("0", p.count)...)
		l.overflow = append(l.overflow, slices.Repeat([]byte{0x7f - 9}, p.count)...)
	}
	if len(l.template) < wordSize {
		return nil
	}
	return l
}

func (l *layout) placeOf(p part) *place {
	switch {
	case p.letter == 'y' && p.count == 4:
		return &l.year
	case p.letter == 'S':
		return &l.fraction
	case p.count == 2:
		return map[byte]*place{'M': &l.month, 'd': &l.day, 'H': &l.hour, 'm': &l.minute, 's': &l.second}[p.letter]
	default:
		return nil
	}
}

// fits reports whether text has a digit wherever the template has one, and is otherwise the same.
func (l *layout) fits(text string) bool {
	if l == nil || len(text) != len(l.template) {
		return false
	}
	var faults uint64
	for next := 0; next < len(text); next += wordSize {
		at := min(next, len(text)-wordSize)
		word := binary.LittleEndian.Uint64([]byte(text[at : at+wordSize]))
		differences := word ^ binary.LittleEndian.Uint64(l.template[at:])
		faults |= differences | (differences + binary.LittleEndian.Uint64(l.overflow[at:]))
	}
	return faults&0x8080808080808080 == 0
}

// read returns the fields of a text that fits, and whether they are in range.
func (l *layout) read(text string) (date int32, clock int64, ok bool) {
	year := 1970
	if l.year != absent {
		year = 100*l.year.read(text, 0) + (l.year+2).read(text, 0)
	}
	micros := 0
	if l.fraction != absent {
		digits := scanner{rest: text[l.fraction:]}
		micros = digits.fraction(1, l.fractionDigits)
	}
	date, isDate := Date(year, l.month.read(text, 1), l.day.read(text, 1))
	clock, isClock := Clock(l.hour.read(text, 0), l.minute.read(text, 0), l.second.read(text, 0), micros)
	return date, clock, isDate && isClock
}

// appendLocal appends a local time, unless its year does not have four digits.
func (l *layout) appendLocal(b []byte, date int32, clock int64) ([]byte, bool) {
	if l == nil {
		return b, false
	}
	year, month, day := Civil(date)
	if year < 0 || year > 9999 {
		return b, false
	}
	start := len(b)
	b = append(b, l.template...)
	text := b[start:]
	if l.year != absent {
		l.year.write(text, year/100)
		(l.year + 2).write(text, year%100)
	}
	l.month.write(text, month)
	l.day.write(text, day)

	seconds := int(clock / Second)
	l.hour.write(text, seconds/3600)
	l.minute.write(text, seconds/60%60)
	l.second.write(text, seconds%60)
	if l.fraction != absent {
		var digits [6]byte
		micros := int(clock % Second)
		place(0).write(digits[:], micros/10000)
		place(2).write(digits[:], micros/100%100)
		place(4).write(digits[:], micros%100)
		copy(text[l.fraction:][:l.fractionDigits], digits[:])
	}
	return b, true
}

// read returns the two digits at p.
func (p place) read(text string, ifAbsent int) int {
	if p == absent {
		return ifAbsent
	}
	return int(text[p]-'0')*10 + int(text[p+1]-'0')
}

// write puts two digits at p.
func (p place) write(text []byte, n int) {
	if p != absent {
		text[p] = '0' + byte(n)/10
		text[p+1] = '0' + byte(n)%10
	}
}

func layoutOf(pattern string) *layout {
	p, _ := CompileParse(pattern)
	return p.layout
}

// The layouts of the text that casts read and write.
var (
	dateLayout      = layoutOf("yyyy-MM-dd")
	timestampLayout = layoutOf("yyyy-MM-dd HH:mm:ss")
	isoLayout       = layoutOf("yyyy-MM-dd'T'HH:mm:ss")
)
