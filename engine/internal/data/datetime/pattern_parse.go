package datetime

import (
	"slices"
	"strings"
	"time"
)

// Parse reads text as an instant, in the given zone unless the text names its own.
// For a local time, use ParseLocal.
func (p *Pattern) Parse(text string, zone *time.Location) (int64, bool) {
	w, ok := p.scan(text)
	if !ok {
		return 0, false
	}
	return w.instant(zone)
}

// ParseLocal reads text as a local time, and reports whether it also named a zone.
func (p *Pattern) ParseLocal(text string) (local int64, namesZone, ok bool) {
	w, ok := p.scan(text)
	local, fits := Join(w.date, w.clock)
	return local, w.zone != nil, ok && fits
}

// ParseDate reads text as a date, ignoring any time of day and zone in it.
func (p *Pattern) ParseDate(text string) (int32, bool) {
	w, ok := p.scan(text)
	return w.date, ok
}

// readLetters are the fields that parsing fills.
const readLetters = "GyMDdaHkKhmsS"

// slotOf is the position of each of readLetters.
var slotOf = func() (slots [256]uint8) {
	for i := range len(readLetters) {
		slots[readLetters[i]] = uint8(i)
	}
	slots['L'] = slots['M']
	return slots
}()

// patternParser is a parse in progress. It is copied, and restored when an optional section fails.
type patternParser struct {
	scanner
	values [len(readLetters)]int
	seen   [len(readLetters)]bool
	zone   *time.Location
}

func (r *patternParser) get(letter byte) (int, bool) {
	i := slotOf[letter]
	return r.values[i], r.seen[i]
}

func (r *patternParser) getOr(letter byte, fallback int) int {
	if value, ok := r.get(letter); ok {
		return value
	}
	return fallback
}

// set records a field, which must agree with what was read of it before.
func (r *patternParser) set(letter byte, value int) {
	i := slotOf[letter]
	r.require(!r.seen[i] || r.values[i] == value)
	r.values[i] = value
	r.seen[i] = true
}

func (p *Pattern) scan(text string) (written, bool) {
	if p.layout.fits(text) {
		date, clock, ok := p.layout.read(text)
		return written{date: date, clock: clock}, ok
	}
	if p.legacy != nil {
		return p.legacy.scan(text, p.parts)
	}
	r := patternParser{scanner: scanner{rest: text}}
	r.readParts(p.parts)
	w := written{date: r.resolveDate(), clock: r.resolveClock(), zone: r.zone}
	return w, !r.failed && r.rest == ""
}

func (r *patternParser) readParts(parts []part) {
	for i := 0; i < len(parts) && !r.failed; i++ {
		switch p := &parts[i]; p.kind {
		case optionalPart:
			before := *r
			r.readParts(p.optional)
			if r.failed {
				*r = before
			}
		case literalPart:
			r.require(len(p.literal) == 1 && r.accept(p.literal[0]) || r.acceptWord(p.literal))
		case zonePart:
			r.readZone(p.canonical())
		case wordPart:
			index := slices.IndexFunc(p.names, r.acceptWord)
			r.require(index >= 0)
			r.set(p.letter, index+p.firstValue())
		case fractionPart:
			r.set('S', r.fraction(1, p.count))
		case numberPart:
			r.readNumber(p)
		}
	}
}

func (r *patternParser) readNumber(p *part) {
	if p.width > 0 {
		value := r.number(p.width, p.width)
		if p.letter == 'y' {
			value += 2000
		}
		r.set(p.letter, value)
		return
	}

	sign := 1
	signed := false
	if p.letter == 'y' {
		before := len(r.rest)
		sign = r.sign()
		signed = len(r.rest) < before
	}

	width := min(max(r.digitsAhead()-p.reserved, p.count), 9)
	if p.letter == 'y' && sign > 0 {
		r.require(signed == (p.count >= 4 && width > p.count))
	}
	r.set(p.letter, sign*r.number(p.count, width))
}

func (r *patternParser) readZone(p part) {
	switch {
	case p.letter == 'V' || p.letter == 'z':
		r.readZoneName(p.letter == 'z')
	case p.letter == 'X' && r.acceptWord("Z"):
		r.zone = time.UTC
	case p.letter != 'O':
		r.readOffset(2, p.count)
	default:
		r.require(r.acceptWord("GMT"))
		r.zone = time.UTC
		if strings.IndexAny(r.rest, "+-") == 0 {
			r.readOffset(min(p.count, 2), 5)
		}
	}
}

// readOffset reads what appendOffset writes; an hour of one digit may also stand alone.
func (r *patternParser) readOffset(hourDigits, style int) {
	r.require(strings.IndexAny(r.rest, "+-") == 0)
	next := func() bool {
		if style == 3 || style == 5 {
			return r.accept(':')
		}
		return r.digitsAhead() >= 2
	}

	var minutes, seconds int
	sign := r.sign()
	hours := r.number(hourDigits, 2)
	if next() {
		minutes = r.number(2, 2)
		if style > 3 && next() {
			seconds = r.number(2, 2)
		}
	} else {
		r.require(style == 1 || hourDigits == 1)
	}

	offset, ok := Clock(hours, minutes, seconds, 0)
	r.require(ok && offset <= maxOffset)
	r.zone = offsetOnlyZone(int64(sign) * offset)
}

// namedRegions are the regions that Java takes a zone's name to mean, in summer and winter alike.
var namedRegions = map[string]string{
	"PST": "America/Los_Angeles", "PDT": "America/Los_Angeles", "MST": "America/Denver", "MDT": "America/Denver",
	"CST": "America/Chicago", "CDT": "America/Chicago", "EST": "America/New_York", "EDT": "America/New_York",
	"CET": "Europe/Paris", "CEST": "Europe/Paris", "EET": "Europe/Bucharest", "EEST": "Europe/Bucharest",
}

func (r *patternParser) readZoneName(allowWords bool) {
	const longestID = 40
	for _, name := range zoneNames {
		if allowWords && name.offset != 0 && (r.acceptWord(name.long) || r.acceptWord(name.short)) {
			r.zone, _ = LoadZone(namedRegions[name.short])
			if r.zone == nil {
				r.zone = offsetOnlyZone(name.offset)
			}
			return
		}
	}
	for end := min(len(r.rest), longestID); end > 0; end-- {
		if zone, err := LoadZone(r.rest[:end]); err == nil {
			r.zone = zone
			r.rest = r.rest[end:]
			return
		}
	}
	r.failed = true
}

func (r *patternParser) resolveDate() int32 {
	year := r.getOr('y', 1970)
	if era, ok := r.get('G'); ok {
		r.require(year > 0)
		if era == 0 {
			year = 1 - year
		}
	}

	dayOfYear, byOrdinal := r.get('D')
	if !byOrdinal {
		date, ok := Date(year, r.getOr('M', 1), r.getOr('d', 1))
		r.require(ok)
		return date
	}

	date, ok := Date(year, 1, 1)
	date += int32(dayOfYear) - 1
	y, month, day := Civil(date)
	r.require(ok && y == year && month == r.getOr('M', month) && day == r.getOr('d', day))
	return date
}

func (r *patternParser) resolveClock() int64 {
	if hour, ok := r.get('k'); ok {
		r.require(hour >= 1 && hour <= 24)
		r.set('H', hour%24)
	}
	if hour, ok := r.get('h'); ok {
		r.require(hour >= 1 && hour <= 12)
		r.set('K', hour%12)
	}
	if hour, ok := r.get('H'); ok {
		r.set('K', hour%12)
		r.set('a', hour/12)
	}
	hour := r.getOr('K', 0)
	clock, ok := Clock(r.getOr('a', 0)*12+hour, r.getOr('m', 0), r.getOr('s', 0), r.getOr('S', 0))
	r.require(ok && hour < 12)
	return clock
}
