package datetime

import (
	"strconv"
	"strings"
	"time"

	"matchbook/engine/internal/data/checked"
)

// scanner reads text from left to right. After a mismatch, failed stays set.
type scanner struct {
	rest   string
	failed bool
}

// accept consumes c if it is next.
func (s *scanner) accept(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// acceptWord consumes word, in any letter case, if it is next.
func (s *scanner) acceptWord(word string) bool {
	if len(s.rest) < len(word) || !strings.EqualFold(s.rest[:len(word)], word) {
		return false
	}
	s.rest = s.rest[len(word):]
	return true
}

func (s *scanner) require(ok bool) { s.failed = s.failed || !ok }

// sign consumes an optional + or -.
func (s *scanner) sign() int {
	if s.accept('-') {
		return -1
	}
	s.accept('+')
	return 1
}

func (s *scanner) digitsAhead() int {
	n := 0
	for n < len(s.rest) && s.rest[n]-'0' <= 9 {
		n++
	}
	return n
}

// number consumes between least and most digits; most is at most 18.
func (s *scanner) number(least, most int) int {
	n, value := 0, 0
	for ; n < min(most, len(s.rest)) && s.rest[n]-'0' <= 9; n++ {
		value = value*10 + int(s.rest[n]-'0')
	}
	s.require(n >= least)
	s.rest = s.rest[n:]
	return value
}

// fraction consumes between least and most digits that follow a point, as microseconds.
func (s *scanner) fraction(least, most int) int {
	n := min(s.digitsAhead(), most)
	micros := 0
	s.require(n >= least)
	for i := range 6 {
		micros *= 10
		if i < n {
			micros += int(s.rest[i] - '0')
		}
	}
	s.rest = s.rest[n:]
	return micros
}

// date consumes year[-month[-day]], and reports whether the day was there.
func (s *scanner) date(yearDigits int) (date int32, complete bool) {
	year := s.sign() * s.number(4, yearDigits)
	month := 1
	day := 1
	if s.accept('-') {
		month = s.number(1, 2)
		complete = s.accept('-')
		if complete {
			day = s.number(1, 2)
		}
	}
	date, ok := Date(year, month, day)
	s.require(ok)
	return date, complete
}

// clock consumes hour[:minute[:second[.fraction][zone]]].
func (s *scanner) clock() (clock int64, zone *time.Location) {
	var minute, second, micros int
	hour := s.number(1, 2)
	if s.accept(':') {
		minute = s.number(1, 2)
		if s.accept(':') {
			second = s.number(1, 2)
			micros, zone = s.afterSeconds()
		}
	}

	clock, ok := Clock(hour, minute, second, micros)
	s.require(ok)
	return clock, zone
}

// afterSeconds consumes [.fraction][zone].
func (s *scanner) afterSeconds() (micros int, zone *time.Location) {
	if s.accept('.') {
		micros = s.fraction(0, len(s.rest))
	}
	switch s.rest {
	case "":
	case "Z":
		zone = time.UTC
	default:
		zone, _ = LoadZone(Trim(s.rest))
		s.require(zone != nil)
	}
	s.rest = ""
	return micros, zone
}

// Trim removes the spaces and control characters that a CAST from a string ignores.
func Trim(s string) string {
	for s != "" && (s[0] <= ' ' || s[0] == 0x7f) {
		s = s[1:]
	}
	for s != "" && (s[len(s)-1] <= ' ' || s[len(s)-1] == 0x7f) {
		s = s[:len(s)-1]
	}
	return s
}

// ParseDate reads text as CAST(text AS DATE) does.
func ParseDate(text string) (int32, bool) {
	if dateLayout.fits(text) {
		date, _, ok := dateLayout.read(text)
		return date, ok
	}
	s := scanner{rest: Trim(text)}
	date, complete := s.date(7)
	ends := s.rest == "" || complete && (s.accept(' ') || s.accept('T'))
	return date, ends && !s.failed
}

// written is a timestamp as its text gives it.
type written struct {
	date     int32
	clock    int64
	zone     *time.Location // nil unless the text names one
	timeOnly bool
}

func scanTimestamp(text string) (w written, ok bool) {
	s := scanner{rest: Trim(text)}
	if head := s.rest[:min(len(s.rest), len(isoLayout.template))]; timestampLayout.fits(head) || isoLayout.fits(head) {
		w.date, w.clock, ok = isoLayout.read(head)
		s.rest = s.rest[len(head):]
		micros, zone := s.afterSeconds()
		w.clock += int64(micros)
		w.zone = zone
		return w, ok && !s.failed
	}

	digits := s.digitsAhead()
	w.timeOnly = s.accept('T') || strings.HasPrefix(s.rest[digits:], ":")
	hasClock := w.timeOnly
	if !w.timeOnly {
		var complete bool
		w.date, complete = s.date(6)
		hasClock = complete && (s.accept(' ') || s.accept('T'))
	}
	if hasClock {
		w.clock, w.zone = s.clock()
	}
	return w, s.rest == "" && !s.failed
}

// instant places w in its own zone, or else in the one given.
func (w written) instant(zone *time.Location) (int64, bool) {
	if w.zone != nil {
		zone = w.zone
	}
	if w.timeOnly {
		w.date = DateOf(time.Now().UnixMicro(), zone)
	}
	local, ok := Join(w.date, w.clock)
	instant, fits := checked.Sub(local, local-FromLocal(local, zone))
	return instant, ok && fits
}

// ParseTimestamp reads text as CAST(text AS TIMESTAMP) does in the given zone.
func ParseTimestamp(text string, zone *time.Location) (int64, bool) {
	w, ok := scanTimestamp(text)
	if !ok {
		return 0, false
	}
	return w.instant(zone)
}

// ParseLocal reads text as CAST(text AS TIMESTAMP_NTZ) does: a zone in it is ignored.
func ParseLocal(text string) (int64, bool) {
	w, ok := scanTimestamp(text)
	local, fits := Join(w.date, w.clock)
	return local, ok && fits && !w.timeOnly
}

// ParseZoneless is ParseLocal for text that must name no zone.
func ParseZoneless(text string) (int64, bool) {
	if w, _ := scanTimestamp(text); w.zone != nil {
		return 0, false
	}
	return ParseLocal(text)
}

// ParseSpecial reads epoch, now, today, yesterday or tomorrow as an instant.
// For a DATE or a TIMESTAMP_NTZ, pass the local time and UTC.
func ParseSpecial(text string, now int64, zone *time.Location) (int64, bool) {
	word, rest, _ := strings.Cut(Trim(text), " ")
	word = strings.ToLower(word)
	if rest != "" {
		if _, err := LoadZone(Trim(rest)); err != nil || word == "now" {
			return 0, false
		}
	}

	switch word {
	case "epoch":
		return 0, true
	case "now":
		return now, true
	case "yesterday":
		return Midnight(DateOf(now, zone)-1, zone)
	case "today":
		return Midnight(DateOf(now, zone), zone)
	case "tomorrow":
		return Midnight(DateOf(now, zone)+1, zone)
	}
	return 0, false
}

// FormatDate spells a date as yyyy-MM-dd.
func FormatDate(date int32) string { return string(AppendDate(make([]byte, 0, 16), date)) }

// FormatLocal spells a local time as yyyy-MM-dd HH:mm:ss, with a fraction if it has one.
func FormatLocal(local int64) string { return string(AppendLocal(make([]byte, 0, 32), local)) }

// AppendLocal appends what FormatLocal returns.
func AppendLocal(b []byte, local int64) []byte {
	date, clock := Split(local)
	b, ok := timestampLayout.appendLocal(b, date, clock)
	if !ok {
		b = append(AppendDate(b, date), ' ')
		b = append(appendPadded(b, clock/Hour, 2), ':')
		b = append(appendPadded(b, clock/Minute%60, 2), ':')
		b = appendPadded(b, clock/Second%60, 2)
	}
	return appendFraction(b, clock%Second)
}

// FormatTimestamp spells an instant as zone's clocks show it.
func FormatTimestamp(instant int64, zone *time.Location) string {
	return FormatLocal(ToLocal(instant, zone))
}

// AppendDate appends what FormatDate returns.
func AppendDate(b []byte, date int32) []byte {
	if longer, ok := dateLayout.appendLocal(b, date, 0); ok {
		return longer
	}
	year, month, day := Civil(date)
	if year > 9999 {
		b = append(b, '+')
	}
	b = append(appendPadded(b, int64(year), 4), '-')
	b = append(appendPadded(b, int64(month), 2), '-')
	return appendPadded(b, int64(day), 2)
}

func appendPadded(b []byte, n int64, width int) []byte {
	if width == 2 && n >= 0 && n < 100 {
		return append(b, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	if n < 0 {
		b = append(b, '-')
		n = -n
	}
	for limit := int64(10); width > 1; limit, width = limit*10, width-1 {
		if n < limit {
			b = append(b, '0')
		}
	}
	return strconv.AppendInt(b, n, 10)
}

// appendFraction appends microseconds after a point, without trailing zeros.
func appendFraction(b []byte, micros int64) []byte {
	if micros == 0 {
		return b
	}
	b = appendPadded(append(b, '.'), micros, 6)
	for b[len(b)-1] == '0' {
		b = b[:len(b)-1]
	}
	return b
}
