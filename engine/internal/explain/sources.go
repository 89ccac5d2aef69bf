package explain

import (
	"slices"

	"matchbook/engine/backend"
	"matchbook/engine/internal/data/slice"
	"matchbook/engine/sqlerr"
	"matchbook/internal/secret"
)

// sources gathers the texts that a plan came from, such as a statement and its views, into one that may be shown.
type sources struct {
	redact func(string) string
	texts  []sourceText
	shown  string
}

// sourceText is one of them. Redaction may have changed its middle, between a head and a tail that stay as they were.
type sourceText struct {
	parsed     string
	start, end int // in what is shown
	head, tail int // their lengths
}

func (s *sources) textOf(parsed string) sourceText {
	if i := slices.IndexFunc(s.texts, func(t sourceText) bool { return t.parsed == parsed }); i >= 0 {
		return s.texts[i]
	}
	if s.shown != "" {
		s.shown += "\n\n"
	}
	redacted := s.redact(secret.InSQL(parsed))
	t := sourceText{parsed: parsed, start: len(s.shown), end: len(s.shown) + len(redacted)}
	shorter := min(len(parsed), len(redacted))
	for t.head < shorter && parsed[t.head] == redacted[t.head] {
		t.head++
	}
	for t.head+t.tail < shorter && parsed[len(parsed)-1-t.tail] == redacted[len(redacted)-1-t.tail] {
		t.tail++
	}
	s.shown += redacted
	s.texts = append(s.texts, t)
	return t
}

// offset returns where a byte of the parsed text is shown, or ifChanged if redaction may have moved it.
func (t sourceText) offset(at, ifChanged int) int {
	switch fromEnd := len(t.parsed) - at; {
	case at <= t.head:
		return t.start + at
	case fromEnd <= t.tail:
		return t.end - fromEnd
	default:
		return ifChanged
	}
}

// places returns where spans are shown, in order, with those that overlap joined.
func (s *sources) places(spans []sqlerr.Span) (joined []backend.Place) {
	places := slice.Map(spans, func(span sqlerr.Span) backend.Place {
		t := s.textOf(span.Text)
		return backend.Place{Start: t.offset(span.Start, t.start+t.head), End: t.offset(span.End, t.end-t.tail)}
	})
	slices.SortFunc(places, func(a, b backend.Place) int { return a.Start - b.Start })
	for _, place := range places {
		if last := len(joined) - 1; last >= 0 && place.Start <= joined[last].End {
			joined[last].End = max(joined[last].End, place.End)
		} else {
			joined = append(joined, place)
		}
	}
	return joined
}
